// Package fft computes the discrete Fourier transform of single-precision
// complex data, for every size whose prime factors are 2, 3 and 5.
//
// Make a [Plan] for a size once, and call its Forward and Inverse methods as
// often as needed. Inverse divides by n, so it returns what Forward was given.
// A [PlainPlan] is the textbook algorithm, against which a Plan can be checked or timed.
// If a point of the input is not finite, then no point of the output is.
//
// # Method
//
// A Plan decimates in time, in a few passes of radix 2 to 27. The first pass,
// the leaf, sees the input as a matrix and transforms a vector's worth of its
// columns at once. It transposes the results in registers and stores them as
// rows of the output, in digit-reversed order. From there on, real and imaginary
// parts lie in separate vectors, so the passes that merge short transforms into
// longer ones need no shuffles. They run in place and depth first, which keeps
// them in the cache. The last merge interleaves the parts again.
//
// The inputs of a butterfly are its legs. So are the transforms that a merge
// combines, since each gives one input to every butterfly. A block is a vector
// of real parts with its vector of imaginary parts, and a group is the columns
// that the leaf transforms at once.
//
// If the leaf's radix is not a multiple of the vector width, the last vector of
// each row overlaps the one before it, and the rows go to scratch space that the
// plan reuses. Under AVX2, most sizes up to 128 are one straight-line routine
// each, and under AVX-512 so is 256. From 32768 points on, threads share each pass.
//
// One generator writes the routines for AVX-512, AVX2 and plain Go. NewPlan
// picks the width and the radices by counting instructions, not by timing, so a
// given processor always computes the same bits, on any number of threads.
package fft

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/simd"
)

// A Plan holds the twiddle factors for transforms of one size. A large plan takes
// one to one and a half times the memory of an input. For some sizes, each call in
// progress also borrows scratch space, which is somewhat larger than the input.
// A Plan is safe for concurrent use.
type Plan struct {
	n      int
	whole  [directions]wholeFunc // by direction, if one straight-line routine does the whole transform
	passes *passes               // nil if whole is set
}

// NewPlan prepares transforms of n points, where n is at most [MaxSize] and has
// no prime factor but 2, 3 and 5. A large transform uses up to the given number
// of threads, or every core if that is 0.
func NewPlan(n, threads int) (*Plan, error) { return newPlan(n, threads, simd.Best) }

// newPlan is NewPlan with the instruction sets up to the given level.
func newPlan(n, threads int, level simd.Level) (*Plan, error) {
	if _, err := Factors(n); err != nil {
		return nil, err
	}
	sets := routinesFor[:level+1]
	for _, r := range slices.Backward(sets) { // the widest vectors first
		if whole, ok := r.wholes[n]; ok {
			return &Plan{n: n, whole: whole}, nil
		}
	}
	// The portable routines alone can factorise every size that gets here, so the list is never empty.
	cheapest := factorisations(n, sets)[0]
	return &Plan{n: n, passes: newPasses(n, threads, cheapest)}, nil
}

// Len returns the number of points.
func (p *Plan) Len() int { return p.n }

// Forward computes
//
//	dst[k] = Σ src[j]·exp(-2πijk/n)
//
// It fails, and writes nothing, unless both slices have n points and do not overlap.
func (p *Plan) Forward(dst, src []complex64) error { return p.transform(forward, dst, src) }

// Inverse undoes [Plan.Forward], scale included:
//
//	dst[j] = 1/n · Σ src[k]·exp(+2πijk/n)
//
// It fails, and writes nothing, unless both slices have n points and do not overlap.
func (p *Plan) Inverse(dst, src []complex64) error { return p.transform(inverse, dst, src) }

func (p *Plan) transform(dir direction, dst, src []complex64) error {
	if !haveLen(p.n, dst, src) || alias.Overlap(dst, src) {
		return bufferError(p.n, dst, src)
	}
	if p.passes != nil {
		p.passes.transform(dir, floats(dst), floats(src))
	} else {
		p.whole[dir](floats(dst), floats(src))
	}
	return nil
}

// floats returns the address of x's interleaved real and imaginary parts.
func floats(x []complex64) *float32 { return (*float32)(unsafe.Pointer(unsafe.SliceData(x))) }

// haveLen reports whether dst and src have n points each.
func haveLen(n int, dst, src []complex64) bool { return len(dst) == n && len(src) == n }

// bufferError returns the error for slices that either have the wrong length or overlap.
func bufferError(n int, dst, src []complex64) error {
	if !haveLen(n, dst, src) {
		return fmt.Errorf("fft: the plan is for %d points, but the input has %d and the output %d",
			n, len(src), len(dst))
	}
	return errors.New("fft: the input and output overlap: give the output a slice of its own")
}
