package arrays

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/internal/round"
)

// This file parses and formats the header itself instead of using the npyio library, whose reader panics on damaged
// headers and whose writer cannot be given a shape. The tests check the results against npyio.

const (
	magic = "\x93NUMPY"
	// maxDictBytes limits the header's dictionary to about what version 1.0's two-byte length can give. Only the
	// dtypes of records, which are refused anyway, need more.
	maxDictBytes = 1 << 16
)

// A header describes the array in a .npy file.
type header struct {
	dtype      dtype
	fortran    bool // the first index varies fastest
	shape      []int
	dataOffset int64 // bytes before the first element
}

// The entries of the header's Python dictionary, which come in any order. An example is
//
//	{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
// descr gives the elements' byte order, their kind, and their size in bytes.
var (
	descrEntry = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([biufc])(\d\d?)['"]`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

var (
	errHeader = errors.New("the .npy header is damaged: save the array again with numpy.save")
	errDtype  = errors.New("the dtype is not an integer, float16 to float64, complex64 or complex128: " +
		"convert the array with astype")
)

// readHeader reads the start of a .npy file: the magic string, the version, the length of the header's text, and that
// text, which is a Python dictionary.
func readHeader(r io.Reader) (header, error) {
	var start [len(magic) + 2]byte // with the major and minor version
	_, err := io.ReadFull(r, start[:])
	if err != nil || string(start[:len(magic)]) != magic {
		return header{}, errors.New("not a .npy file: save one array with numpy.save")
	}
	var lengthBytes int // the size of the field that holds the dictionary's length
	switch major := start[len(magic)]; major {
	case 1:
		lengthBytes = 2
	case 2, 3:
		lengthBytes = 4
	default:
		return header{}, errHeader
	}
	var length [4]byte // little-endian, so a field of two bytes leaves the high ones zero
	_, err = io.ReadFull(r, length[:lengthBytes])
	dictBytes := binary.LittleEndian.Uint32(length[:])
	if err != nil || dictBytes > maxDictBytes {
		return header{}, errHeader
	}
	dict := make([]byte, dictBytes)
	if _, err := io.ReadFull(r, dict); err != nil {
		return header{}, errHeader
	}
	h, err := parseDictionary(string(dict))
	h.dataOffset = int64(len(start) + lengthBytes + len(dict))
	return h, err
}

// parseDictionary reads the text of a header. It sets every field of h except dataOffset.
func parseDictionary(dict string) (h header, err error) {
	order := orderEntry.FindStringSubmatch(dict)
	shape := shapeEntry.FindStringSubmatch(dict)
	if order == nil || shape == nil {
		return h, errHeader
	}
	descr := descrEntry.FindStringSubmatch(dict)
	if descr == nil { // the elements are strings, records or objects, for example
		return h, errDtype
	}
	byteOrder, kind := descr[1], descr[2]
	size, _ := strconv.Atoi(descr[3]) // the pattern allows only one or two digits
	h.dtype = dtype{kind: kind[0], size: size, bigEndian: byteOrder == ">"}
	if !slices.Contains(kinds[h.dtype.kind].sizes, h.dtype.size) {
		return h, errDtype
	}
	h.fortran = order[1] == "True"
	dimensions := strings.ReplaceAll(shape[1], ",", " ")
	for field := range strings.FieldsSeq(dimensions) {
		n, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 wrote 3L
		if err != nil {
			return h, errHeader
		}
		h.shape = append(h.shape, n)
	}
	return h, nil
}

// formatHeader returns a version 1.0 header, padded to a multiple of 64 bytes as NumPy does.
func formatHeader(d dtype, shape []int) []byte {
	const (
		start       = magic + "\x01\x00" // with the major and minor version
		lengthBytes = 2
		alignment   = 64
	)
	dict := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': %s, }", d.kind, d.size, tuple(shape))
	unpadded := len(start) + lengthBytes + len(dict) + len("\n")
	padding := round.Up(unpadded, alignment) - unpadded
	dict += strings.Repeat(" ", padding) + "\n"
	out := binary.LittleEndian.AppendUint16([]byte(start), uint16(len(dict)))
	return append(out, dict...)
}

// tuple formats a shape as a Python tuple.
func tuple(shape []int) string {
	if len(shape) == 1 {
		return "(" + join(shape) + ",)"
	}
	return "(" + join(shape) + ")"
}

// join formats numbers as "2, 3".
func join(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ", ")
}
