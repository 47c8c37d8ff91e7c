package fft

import (
	"slices"

	"github.com/cellbench/cellbench/internal/alias"
)

// A PlainPlan computes the same transforms as a [Plan] by the textbook
// recursion, in plain Go on one thread. It is safe for concurrent use.
type PlainPlan struct {
	factors  []int       // the prime factors of n
	twiddles []complex64 // Twiddle(k, n) for every k below n
}

// NewPlainPlan prepares transforms of n points, for the sizes that [NewPlan] takes.
func NewPlainPlan(n int) (*PlainPlan, error) {
	factors, err := Factors(n)
	if err != nil {
		return nil, err
	}
	p := &PlainPlan{factors: factors, twiddles: make([]complex64, n)}
	roots := newRoots(n)
	for k := range p.twiddles {
		p.twiddles[k] = roots.at(k)
	}
	return p, nil
}

// Len returns the number of points.
func (p *PlainPlan) Len() int { return len(p.twiddles) }

// Forward computes the same transform as [Plan.Forward].
func (p *PlainPlan) Forward(dst, src []complex64) error {
	if !haveLen(p.Len(), dst, src) || alias.Overlap(dst, src) {
		return bufferError(p.Len(), dst, src)
	}
	p.transform(dst, src, 1, p.factors)
	return nil
}

// Inverse computes the same transform as [Plan.Inverse].
func (p *PlainPlan) Inverse(dst, src []complex64) error {
	if err := p.Forward(dst, src); err != nil {
		return err
	}
	// Changing the exponent's sign exchanges outputs k and n-k.
	slices.Reverse(dst[1:])
	scale := 1 / float32(len(dst))
	for k, x := range dst {
		dst[k] = complex(real(x)*scale, imag(x)*scale)
	}
	return nil
}

// transform sets dst to the forward transform of src[0], src[stride], and so
// on, by decimation in time. The product of the factors is len(dst), and
// stride·len(dst) is the plan's length.
func (p *PlainPlan) transform(dst, src []complex64, stride int, factors []int) {
	if len(factors) == 0 {
		dst[0] = src[0]
		return
	}
	radix := factors[0]
	m := len(dst) / radix // points in each of the shorter transforms
	for j := range radix {
		p.transform(dst[j*m:][:m], src[j*stride:], stride*radix, factors[1:])
	}
	// Butterfly k takes point k of each shorter transform, and makes outputs k, m+k, 2m+k and so on.
	const largestFactor = 5           // that Factors returns
	var legs [largestFactor]complex64 // the butterfly's inputs, times their twiddles
	for k := range m {
		for j := range radix {
			twiddle := p.twiddles[j*k*stride] // Twiddle(j*k, len(dst))
			legs[j] = dst[j*m+k] * twiddle
		}
		if radix == 2 {
			dst[k] = legs[0] + legs[1]
			dst[m+k] = legs[0] - legs[1]
			continue
		}
		for i := range radix {
			sum := legs[0]
			for j := 1; j < radix; j++ {
				power := (i * j) % radix
				twiddle := p.twiddles[power*m*stride] // Twiddle(power, radix)
				sum += legs[j] * twiddle
			}
			dst[i*m+k] = sum
		}
	}
}
