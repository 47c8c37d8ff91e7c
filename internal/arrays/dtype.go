package arrays

import "strconv"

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

// String returns NumPy's name for d, such as "uint8", whatever the byte order.
func (d dtype) String() string {
	name := kinds[d.kind].name
	if d.kind == boolKind { // the only name without a width in bits
		return name
	}
	return name + strconv.Itoa(8*d.size)
}

// parts returns the type and the number of the real values in one element: two floats if d is complex, and otherwise
// one value of type d.
func (d dtype) parts() (part dtype, count int) {
	if d.kind != complexKind {
		return d, 1
	}
	return dtype{kind: floatKind, size: d.size / 2, bigEndian: d.bigEndian}, 2
}

// dtypeOf returns the little-endian dtype that has the layout of T.
func dtypeOf[T Element]() dtype {
	var zero T
	switch any(zero).(type) {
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
