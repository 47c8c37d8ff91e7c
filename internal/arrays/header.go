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
)

// This file parses and formats the header itself instead of using the npyio library, whose reader panics on damaged
// headers and whose writer cannot be given a shape. The tests check the results against npyio.

const (
	magic     = "\x93NUMPY"
	maxHeader = 1 << 16 // bytes
)

// A dtype is the type of an element on disk.
type dtype struct {
	kind      byte // boolKind, intKind, uintKind, floatKind or complexKind
	size      int  // bytes
	bigEndian bool
}

// The kinds of element, as NumPy's letters.
const (
	boolKind    = 'b'
	intKind     = 'i'
	uintKind    = 'u'
	floatKind   = 'f'
	complexKind = 'c'
)

// kinds has the name of each kind, and the sizes in bytes that can be read.
var kinds = map[byte]struct {
	name  string
	sizes []int
}{
	boolKind:    {name: "bool", sizes: []int{1}},
	intKind:     {name: "int", sizes: []int{1, 2, 4, 8}},
	uintKind:    {name: "uint", sizes: []int{1, 2, 4, 8}},
	floatKind:   {name: "float", sizes: []int{2, 4, 8}},
	complexKind: {name: "complex", sizes: []int{8, 16}},
}

func (d dtype) String() string {
	if d.kind == boolKind {
		return "bool"
	}
	return kinds[d.kind].name + strconv.Itoa(8*d.size)
}

// parts returns the type and the number of the real values in one element: two floats if d is complex, and otherwise
// one value of type d.
func (d dtype) parts() (part dtype, count int) {
	if d.kind != complexKind {
		return d, 1
	}
	return dtype{kind: floatKind, size: d.size / 2, bigEndian: d.bigEndian}, 2
}

func dtypeOf[T Element]() dtype {
	switch any(*new(T)).(type) {
	case float64:
		return dtype{kind: floatKind, size: 8}
	case float32:
		return dtype{kind: floatKind, size: 4}
	case complex64:
		return dtype{kind: complexKind, size: 8}
	case int32:
		return dtype{kind: intKind, size: 4}
	case uint32:
		return dtype{kind: uintKind, size: 4}
	case uint16:
		return dtype{kind: uintKind, size: 2}
	default: // uint8
		return dtype{kind: uintKind, size: 1}
	}
}

// A header describes the array in a .npy file.
type header struct {
	dtype   dtype
	fortran bool // the first index varies fastest
	shape   []int
	length  int64 // bytes before the data
}

// The entries of the header's Python dictionary, which come in any order.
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
	var width int // the size in bytes of the field that holds the dictionary's length
	switch major := start[len(magic)]; major {
	case 1:
		width = 2
	case 2, 3:
		width = 4
	default:
		return header{}, errHeader
	}
	var length [4]byte // little-endian, so a field of two bytes leaves the high ones zero
	_, err = io.ReadFull(r, length[:width])
	n := binary.LittleEndian.Uint32(length[:])
	if err != nil || n > maxHeader {
		return header{}, errHeader
	}
	dict := make([]byte, n)
	if _, err := io.ReadFull(r, dict); err != nil {
		return header{}, errHeader
	}
	h, err := parseDictionary(string(dict))
	h.length = int64(len(start) + width + len(dict))
	return h, err
}

// parseDictionary reads the text of a header. It sets every field of h except length.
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
	sizes := strings.ReplaceAll(shape[1], ",", " ")
	for field := range strings.FieldsSeq(sizes) {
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
		start       = magic + "\x01\x00"
		lengthBytes = 2
		alignment   = 64
	)
	dict := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': %s, }", d.kind, d.size, tuple(shape))
	unpadded := len(start) + lengthBytes + len(dict) + len("\n")
	padding := (alignment - unpadded%alignment) % alignment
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
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}
