package fft

import (
	"unsafe"

	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// A direction indexes a pair of routines.
type direction int

const (
	forward direction = iota
	inverse
	directions // how many there are
)

// These are the types of the generated routines. Strides and table entries count floats, and every count must be at
// least 1. Package block gives the layout of work and twiddles.
type (
	// A wholeFunc is a complete transform of one small size.
	wholeFunc func(dst, src *float32)

	// A leafFunc transforms groups of neighbouring columns of src, in which a column's points lie stride apart. For
	// each group, table has the offset in src of its first column, and then the offset in work of each column's row.
	// Only the inverse applies scale.
	leafFunc func(work, src *float32, stride int, table *uint32, groups int, scale float32)

	// A mergeFunc combines shorter transforms, called legs, into one longer transform, in place. The number of legs
	// is the routine's radix. They lie stride apart, and it works on the given number of blocks of each. It makes count
	// consecutive transforms in this way.
	mergeFunc func(work, twiddles *float32, stride, blocks, count int)

	// A lastFunc is like a mergeFunc that makes one transform, but it writes complex numbers to dst. table has the
	// offset in dst of each block's first result. The other results of those butterflies follow, dstStride apart.
	lastFunc func(dst, work, twiddles *float32, dstStride, stride int, table *uint32, blocks int)
)

// A leafRoutine is the first pass for one radix, in each direction.
type leafRoutine struct {
	radix   int
	columns int // columns in a group
	cost    int // instructions for a group
	run     [directions]leafFunc
}

// A mergeRoutine is a later pass for one radix. Only the last pass depends on the direction.
type mergeRoutine struct {
	radix   int
	cost    int // instructions for a block of each leg
	run     mergeFunc
	runLast [directions]lastFunc // in place of run, if this is the last pass
}

// routines lists the routines that one instruction set adds to those of the narrower sets.
type routines struct {
	wholes map[int][directions]wholeFunc // by size, then by direction
	lanes  int                           // floats in the leaves' and the merges' vectors
	leaves []leafRoutine
	merges []mergeRoutine // in ascending order of radix
}

// routinesFor is indexed by simd.Level. Generated code fills in the vector levels as the package is initialised.
var routinesFor = [simd.AVX512 + 1]routines{simd.Portable: portableRoutines}

// at returns &p[i], for the array that starts at p.
func at[T float32 | uint32](p *T, i int) *T {
	const size = 4 // of either type
	return (*T)(unsafe.Add(unsafe.Pointer(p), size*i))
}
