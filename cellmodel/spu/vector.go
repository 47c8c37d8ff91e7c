// Package spu has the SPU's vector types, its intrinsics and the MFC's commands, for Go that package compiler turns
// into SPU code. Built by the ordinary Go tools, it computes the same bits on the host, slowly. See
// docs/glossary.md for the Cell's terms, such as SPU and MFC.
//
// Names are those of the C language extensions:
//
//	vec_float4           Float4
//	spu_madd(a, b, c)    Madd(a, b, c)
//	spu_splats(1.0f)     Splats[Float4](1)
//	(vec_uint4)v         Cast[Uint4](v)
//	si_shufb(a, b, c)    SiShufb(a, b, c)
//	mfc_get(...)         MfcGet(...)
//
// A vector is an array, so it has literals and can be indexed; element 0 is the leftmost. Where C takes a scalar in
// place of a vector, other than for a count, write Splats: a constant still becomes an immediate.
package spu

// The vector types. Each fills one 16-byte register, and in the SPU's memory, the local store, its address is a
// multiple of 16.
type (
	Uchar16 [16]uint8
	Char16  [16]int8
	Ushort8 [8]uint16
	Short8  [8]int16
	Uint4   [4]uint32
	Int4    [4]int32
	Ullong2 [2]uint64
	Llong2  [2]int64
	Float4  [4]float32
	Double2 [2]float64
)

// A Qword is a quadword: the contents of a register, of any type. A scalar lies in the register's preferred slot. That
// is bytes 0 to 3 for a word, the last of those bytes for a narrower scalar, and bytes 0 to 7 for a doubleword.
type Qword = Uchar16

// These constraints group the vector types by their elements, since most instructions exist for only some element
// types.
type (
	Bytes    interface{ Uchar16 | Char16 }
	Halves   interface{ Ushort8 | Short8 }
	Words    interface{ Uint4 | Int4 }
	Floating interface{ Float4 | Double2 }
	Vector   interface {
		Bytes | Halves | Words | Ullong2 | Llong2 | Floating
	}
)

// The number of elements in each kind of vector. Generic functions compare a vector's length with these to choose their
// instruction.
const (
	byteLanes       = 16
	halfwordLanes   = 8
	wordLanes       = 4
	doublewordLanes = 2
)

// Sizes in bytes.
const (
	quadwordSize = 16
	wordSize     = 4
)

// A Number is a type that a vector's elements can have.
type Number interface {
	uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64 | float32 | float64
}

// Of is the constraint that matches only the vector type whose elements have type E.
type Of[E Number] interface {
	Vector
	element(i int) E
}

func (v Uchar16) element(i int) uint8   { return v[i&(byteLanes-1)] }
func (v Char16) element(i int) int8     { return v[i&(byteLanes-1)] }
func (v Ushort8) element(i int) uint16  { return v[i&(halfwordLanes-1)] }
func (v Short8) element(i int) int16    { return v[i&(halfwordLanes-1)] }
func (v Uint4) element(i int) uint32    { return v[i&(wordLanes-1)] }
func (v Int4) element(i int) int32      { return v[i&(wordLanes-1)] }
func (v Ullong2) element(i int) uint64  { return v[i&(doublewordLanes-1)] }
func (v Llong2) element(i int) int64    { return v[i&(doublewordLanes-1)] }
func (v Float4) element(i int) float32  { return v[i&(wordLanes-1)] }
func (v Double2) element(i int) float64 { return v[i&(doublewordLanes-1)] }

// A kind classifies the elements of a vector type.
type kind int

const (
	notVector kind = iota
	unsigned
	signed
	floating
)

// q casts v to a Qword, the operand type of the Si functions. Its name is short because nearly every intrinsic uses it.
func q[V Vector](v V) Qword { return Cast[Qword](v) }

// Extract returns element i of v. The index is taken modulo the number of elements.
func Extract[V Of[E], E Number](v V, i int) E { return v.element(i) }

// Insert returns v with element i replaced by x.
func Insert[V Of[E], E Number](x E, v V, i int) V {
	size := quadwordSize / len(v)
	offset := preferred(uint32(i * size))
	// These instructions generate the shuffle pattern that inserts an element of each size.
	var control Qword
	switch len(v) {
	case byteLanes:
		control = SiCbd(0, offset)
	case halfwordLanes:
		control = SiChd(0, offset)
	case wordLanes:
		control = SiCwd(0, offset)
	case doublewordLanes:
		control = SiCdd(0, offset)
	}
	return Cast[V](SiShufb(preferred(x), q(v), control))
}

// Promote returns a vector whose element i is x. The other elements are undefined.
func Promote[V Of[E], E Number](x E, i int) V {
	var v V
	size := quadwordSize / len(v)
	from := max(wordSize-size, 0) // the first byte of the preferred slot
	to := i * size
	distance := (from - to) & (quadwordSize - 1) // the bytes to rotate left by
	if distance == 0 {
		return Cast[V](preferred(x))
	}
	return Rlqwbyte(Cast[V](preferred(x)), distance)
}

// Splats returns a vector with x as every element.
func Splats[V Of[E], E Number](x E) V {
	var v V
	return Cast[V](splat(preferred(x), len(v)))
}

// splat returns a vector of the given number of elements, each of which is the scalar in the preferred slot of x.
func splat(x Qword, elements int) Qword {
	// The pattern repeats the numbers of the preferred slot's bytes.
	var pattern Qword
	switch elements {
	case byteLanes:
		pattern = SiIlh(0x0303) // 3, 3 in each halfword
	case halfwordLanes:
		pattern = SiIlh(0x0203) // 2, 3 in each halfword
	case wordLanes:
		pattern = SiIla(0x010203) // 0, 1, 2, 3 in each word
	case doublewordLanes:
		pattern = Qword{0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7}
	}
	return SiShufb(x, x, pattern)
}
