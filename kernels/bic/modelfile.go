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

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// A training file holds a header of text lines, and then the mean, the eigenvalues and the basis. Each of those
// three parts is a 32-bit count followed by float64 numbers, all big-endian. The basis's count is of vectors.
const (
	headerLines   = 255
	cutoffLine    = 6 // counted from 0
	countBytes    = 4
	numberBytes   = 8
	maxModelBytes = 4 << 30
	largestNumber = 1e100 // a larger magnitude means that the file is corrupt
)

// ModelFiles returns the names of the two training files of a model, from their
// common stem or from either name.
func ModelFiles(stem string) (intra, extra string) {
	stem = strings.TrimSuffix(strings.TrimSuffix(stem, ".intra"), ".extra")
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

func (s Subspace) encode(w io.Writer) error {
	// CSU's readers find entries by line number. The date is left out so that
	// training is repeatable. The lines from USE_LPP on are for a widespread
	// fork of CSU's system, which takes a missing one for "YES".
	header := fmt.Sprintf(`TRAINING_COMMAND = cellbench bic train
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
	blankLines := headerLines - strings.Count(header, "\n")
	header += strings.Repeat("\n", blankLines)
	parts := []any{
		[]byte(header),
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
	data = lines[headerLines]

	// next reads a count, and that many vectors of the given length.
	next := func(length int) ([]float64, error) {
		if len(data) < countBytes {
			return nil, errCutShort
		}
		count := int(binary.BigEndian.Uint32(data))
		data = data[countBytes:]
		if count == 0 {
			return nil, errors.New("the training file has an empty part")
		}
		if count > len(data)/numberBytes/length { // divide, since count*length could overflow
			return nil, errCutShort
		}
		v := make([]float64, count*length)
		for i := range v {
			v[i] = math.Float64frombits(binary.BigEndian.Uint64(data[numberBytes*i:]))
			if !(math.Abs(v[i]) < largestNumber) { // so that a NaN fails
				return nil, fmt.Errorf("the training file holds the value %v", v[i])
			}
		}
		data = data[numberBytes*len(v):]
		return v, nil
	}
	s.Mean, err = next(1)
	if err != nil {
		return s, err
	}
	s.Values, err = next(1)
	if err != nil {
		return s, err
	}
	basis, err := next(len(s.Mean))
	if err != nil {
		return s, err
	}
	s.Basis = gemm.Matrix{Rows: len(s.Mean), Cols: len(basis) / len(s.Mean), Stride: len(s.Mean), Data: basis}
	if s.Basis.Cols > len(s.Values) || slices.Min(s.Values) < 0 {
		return s, errors.New("the training file lacks a valid eigenvalue for each vector")
	}
	return s, nil
}
