package fft

import (
	"math"
	"math/bits"
)

// Twiddle returns exp(-2πik/n), the forward transform's root of unity, for any
// k. The inverse transform uses Twiddle(-k, n).
func Twiddle(k, n int) complex64 { return complex64(root(k%n, n)) }

// root is Twiddle in double precision.
func root(k, n int) complex128 {
	sin, cos := math.Sincos(-2 * math.Pi * float64(k) / float64(n))
	return complex(cos, sin)
}

// roots gives every twiddle of one size as the product of two entries, from two tables of about √n entries each. That
// saves computing a sine and a cosine for each twiddle. The product is taken in double precision, so its error is far
// smaller than that of rounding it to a complex64.
type roots struct {
	coarse []complex128 // coarse[k] is root(k·len(fine), n)
	fine   []complex128 // fine[k] is root(k, n)
	shift  int          // log₂ len(fine)
}

// newRoots builds the tables for transforms of n points.
func newRoots(n int) roots {
	shift := bits.Len(uint(n)) / 2
	r := roots{
		coarse: make([]complex128, (n>>shift)+1),
		fine:   make([]complex128, 1<<shift),
		shift:  shift,
	}
	for k := range r.coarse {
		r.coarse[k] = root(k<<shift, n)
	}
	for k := range r.fine {
		r.fine[k] = root(k, n)
	}
	return r
}

// at returns Twiddle(k, n) for 0 ≤ k < n, to within rounding.
func (r roots) at(k int) complex64 {
	high := k >> r.shift
	low := k & (len(r.fine) - 1)
	return complex64(r.coarse[high] * r.fine[low])
}
