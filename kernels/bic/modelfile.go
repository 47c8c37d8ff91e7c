package bic

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// A training file holds a header of text lines, and then the mean, the eigenvalues and the basis. Each of those
// three parts is a 32-bit count followed by float64 numbers, all big-endian. For the basis, the count is the number
// of vectors, each as long as the mean.
const (
	headerLines = 255 // the header is padded to this length with blank lines
	cutoffLine  = 6   // the header's CUTOFF_PERCENTAGE line, counted from 0
	countBytes  = 4
	numberBytes = 8
)

// A training file is refused beyond these limits. They are chosen to be well above anything that Train makes.
const (
	maxModelBytes = 4 * bytesize.GiB // a basis from Train has at most maxDifferencePixels numbers, which take 1 GiB
	numberLimit   = 1e100            // in magnitude; float32 pixels give eigenvalues below 1e87
)

// ModelFiles returns the names of the two training files of a model, from their
// common stem or from either name.
func ModelFiles(stem string) (intra, extra string) {
	stem = strings.TrimSuffix(stem, ".intra")
	stem = strings.TrimSuffix(stem, ".extra")
	return stem + ".intra", stem + ".extra"
}

// ReadModel reads the training files stem.intra and stem.extra.
func ReadModel(stem string) (m Model, err error) {
	intra, extra := ModelFiles(stem)
	m.Intra, err = readSubspace(intra)
	if err != nil {
		return m, err
	}
	m.Extra, err = readSubspace(extra)
	return m, err
}

// Save writes the training files stem.intra and stem.extra.
func (m Model) Save(ctx context.Context, stem string) error {
	intra, extra := ModelFiles(stem)
	return saveAll(ctx, []output{{path: intra, fill: m.Intra.encode}, {path: extra, fill: m.Extra.encode}})
}

// header returns the text at the start of the subspace's training file.
func (s Subspace) header() string {
	// CSU's readers find entries by line number. The date is left out so that
	// training is repeatable. The lines from USE_LPP on are for a widespread
	// fork of CSU's system, which takes a missing one for "YES".
	entries := fmt.Sprintf(`TRAINING_COMMAND = cellbench bic train
DATE          = none
FILE_LIST     = none
VECTOR_LENGTH = %d
USE_LDA       = NO
CUTOFF_MODE   = SIMPLE
CUTOFF_PERCENTAGE  = %f
BASIS_VALUE_COUNT  = %d
BASIS_VECTOR_COUNT = %d
DROPPED_FROM_FRONT = 0
USE_LPP = NO
NEIGHBOURS = 0
LPP_DIST = none
LPP_VECTORS = 0
ADAPTIVE_K = 0
USE_ICA = NO
BLOCKSIZE = 0
LEARNING_RATE = 0
ITERATIONS = 0
ARCHITECTURE = 0
`, len(s.Mean), s.Cutoff, len(s.Values), s.Basis.Cols)
	blankLines := headerLines - strings.Count(entries, "\n")
	return entries + strings.Repeat("\n", blankLines)
}

// encode writes the subspace's training file.
func (s Subspace) encode(w io.Writer) error {
	parts := []any{
		[]byte(s.header()),
		int32(len(s.Mean)), s.Mean,
		int32(len(s.Values)), s.Values,
		int32(s.Basis.Cols), // and then each column
	}
	for j := range s.Basis.Cols {
		parts = append(parts, s.Basis.Col(j))
	}
	for _, part := range parts {
		if err := binary.Write(w, binary.BigEndian, part); err != nil {
			return err
		}
	}
	return nil
}

func readSubspace(path string) (Subspace, error) {
	data, err := files.Read(path, maxModelBytes)
	if err != nil {
		return Subspace{}, err
	}
	s, err := decodeSubspace(data)
	if err != nil {
		return s, fmt.Errorf("%s: %w: train again", path, err)
	}
	return s, nil
}

var errCutShort = errors.New("the training file is cut short")

// decodeSubspace parses a training file. The cutoff is all that it takes from the header.
func decodeSubspace(data []byte) (s Subspace, err error) {
	if !bytes.HasPrefix(data, []byte("TRAINING_COMMAND")) {
		return s, errors.New("not a CSU training file")
	}
	lines := bytes.SplitN(data, []byte("\n"), headerLines+1)
	if len(lines) <= headerLines {
		return s, errCutShort
	}
	// No score depends on the cutoff, so a line that does not parse just leaves it 0.
	_, _ = fmt.Sscanf(string(lines[cutoffLine]), "CUTOFF_PERCENTAGE = %g", &s.Cutoff)

	parts := partReader{rest: lines[headerLines]}
	const scalar = 1 // the length of an item that is one number
	s.Mean, err = parts.next(scalar)
	if err != nil {
		return s, err
	}
	s.Values, err = parts.next(scalar)
	if err != nil {
		return s, err
	}
	pixels := len(s.Mean)
	basis, err := parts.next(pixels)
	if err != nil {
		return s, err
	}
	s.Basis = gemm.Matrix{Rows: pixels, Cols: len(basis) / pixels, Stride: pixels, Data: basis}
	if s.Basis.Cols > len(s.Values) || slices.Min(s.Values) < 0 {
		return s, errors.New("the training file lacks a valid eigenvalue for each vector")
	}
	return s, nil
}

// A partReader reads the parts that follow a training file's header.
type partReader struct {
	rest []byte // the bytes that are still unread
}

// next reads one part: a count of items, and then itemLength numbers for each item. It returns all the numbers, and
// refuses a part that has none.
func (r *partReader) next(itemLength int) ([]float64, error) {
	if len(r.rest) < countBytes {
		return nil, errCutShort
	}
	count := int(binary.BigEndian.Uint32(r.rest))
	body := r.rest[countBytes:]
	if count == 0 {
		return nil, errors.New("the training file has an empty part")
	}
	itemBytes := itemLength * numberBytes
	if count > len(body)/itemBytes { // divide, since count*itemBytes could overflow
		return nil, errCutShort
	}
	numbers := make([]float64, count*itemLength)
	for i := range numbers {
		bits := binary.BigEndian.Uint64(body[numberBytes*i:])
		v := math.Float64frombits(bits)
		if !(math.Abs(v) < numberLimit) { // so that a NaN fails
			return nil, fmt.Errorf("the training file holds the value %v", v)
		}
		numbers[i] = v
	}
	r.rest = body[count*itemBytes:]
	return numbers, nil
}
