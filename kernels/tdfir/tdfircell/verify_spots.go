package tdfircell

import "math"

// checkSpots checks a few evenly spaced outputs of each filter, with a tolerance that is relative to their own partial
// sums. Where many terms cancel, those sums are far below partialSumBound, and only this check would reject an output
// of zeros.
func (p *problem) checkSpots() error {
	const spots = 8
	long, short := p.byLength()
	for filter := range p.out.Rows {
		denormalLoss := p.flushBound(filter)
		for spot := range spots {
			at := (2*spot + 1) * p.out.Cols / (2 * spots) // the middle of one of the row's equal parts
			want, rounding := oneOutput(long.Row(filter), short.Row(filter), at)
			if err := p.checkSample(filter, at, want, rounding+denormalLoss); err != nil {
				return err
			}
		}
	}
	return nil
}

// oneOutput returns output n of the convolution of x and h, and the rounding error that single precision may give it.
// The tolerance holds for code that adds up runs of consecutive terms, and reorders only neighbouring ones. The code
// may keep the four real products of a complex one in separate sums.
func oneOutput(x, h []complex64, n int) (sum complex128, tolerance float64) {
	first := max(0, n-len(x)+1)
	end := min(len(h), n+1)
	var reRe, imIm, reIm, imRe runningSum // named for the part of the tap, and then of the sample
	for k := first; k < end; k++ {
		tap, sample := complex128(h[k]), complex128(x[n-k])
		reRe.add(real(tap) * real(sample))
		imIm.add(imag(tap) * imag(sample))
		reIm.add(real(tap) * imag(sample))
		imRe.add(imag(tap) * real(sample))
	}
	sum = complex(reRe.total-imIm.total, reIm.total+imRe.total)
	bound := reRe.bound() + imIm.bound() + reIm.bound() + imRe.bound()
	// A term takes two additions in each part of the sum, and each loses at most an epsilon of a partial sum. The third
	// epsilon covers the products' rounding, and errors that compound. [tdfir.Tolerance] allows ten epsilons per term,
	// which here could let an output of zeros pass.
	const epsilon = 0x1p-23 // of a float32
	const epsilonsPerTerm = 3
	terms := float64(end - first)
	return sum, epsilonsPerTerm * epsilon * terms * bound
}

// A runningSum adds up terms, and keeps what bounds their partial sums.
type runningSum struct {
	total           float64
	lowest, highest float64 // the extremes of total so far, starting from 0
	largestTerm     float64 // in magnitude
}

func (s *runningSum) add(term float64) {
	s.total += term
	s.lowest = min(s.lowest, s.total)
	s.highest = max(s.highest, s.total)
	s.largestTerm = max(s.largestTerm, math.Abs(term))
}

// bound returns an upper bound on the magnitude of the sum of any run of consecutive terms, with a few others added.
func (s *runningSum) bound() float64 {
	// A Cell variant may reorder the taps of one pass. The host takes taps in groups of two vectors' length, and
	// reorders those of one group; see addTaps in tdfir/internal/gen.
	const hostGroup = 16 // the taps in two 512-bit vectors
	const outOfOrder = max(maxUnroll, hostGroup)
	return s.highest - s.lowest + outOfOrder*s.largestTerm
}
