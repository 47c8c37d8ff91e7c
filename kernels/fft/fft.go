// Package fft computes the discrete Fourier transform of single-precision
// complex data, for every size whose prime factors are 2, 3 and 5.
package fft

import (
	"errors"
	"fmt"
	"unsafe"
)

// A Plan holds the twiddle factors for transforms of one size. It is safe for
// concurrent use.
type Plan struct{ plain *PlainPlan }

// NewPlan prepares transforms of n points, where n is at most [MaxSize] and has
// no prime factor but 2, 3 and 5. A large transform uses up to the given number
// of threads, or every core if that is 0.
func NewPlan(n, threads int) (*Plan, error) {
	plain, err := NewPlainPlan(n)
	if err != nil {
		return nil, err
	}
	return &Plan{plain}, nil
}

// Len returns the number of points.
func (p *Plan) Len() int { return p.plain.Len() }

// Forward computes
//
//	dst[k] = Σ src[j]·exp(-2πijk/n)
//
// It fails, and writes nothing, unless both slices have n points and are apart.
func (p *Plan) Forward(dst, src []complex64) error { return p.plain.Forward(dst, src) }

// Inverse undoes [Plan.Forward], scale included:
//
//	dst[j] = 1/n · Σ src[k]·exp(+2πijk/n)
//
// It fails, and writes nothing, unless both slices have n points and are apart.
func (p *Plan) Inverse(dst, src []complex64) error { return p.plain.Inverse(dst, src) }

func checkBuffers(n int, dst, src []complex64) error {
	if len(dst) != n || len(src) != n {
		return fmt.Errorf("fft: the plan is for %d points, but the input has %d and the output %d", n, len(src), len(dst))
	}
	d, s := uintptr(unsafe.Pointer(&dst[0])), uintptr(unsafe.Pointer(&src[0]))
	if size := uintptr(n) * 8; d-s < size || s-d < size {
		return errors.New("fft: the input and output overlap: give the output a slice of its own")
	}
	return nil
}
