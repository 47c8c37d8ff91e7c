package tdfircell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// slidesRoutine returns a design's routine for a pass with the given numbers of samples and taps, and its loop's trips.
// The routine's arguments are the real and imaginary planes of the outputs y, of the samples x and of the taps k, and
// then the number of trips.
func slidesRoutine(d design, samples, taps int) (routine *asm.Routine, trips int) {
	outputs := samples + taps - 1
	if d.variant == "reference" {
		return scalarPass(taps), outputs
	}
	trips = kit.Pieces(outputs, lanes)
	switch {
	case d.variant == "simd":
		return vectorPass(taps), trips
	case d.without == twoIndices:
		return pointerPass(passShape{taps: taps, trips: trips}), trips
	}
	return assemblyPass(passShape{taps: taps, trips: trips}), trips
}

// A pair is two registers that hold the real and imaginary parts of complex numbers, or the addresses of those parts.
type pair struct{ re, im asm.Reg }

// pairArg declares a routine's next two arguments, the addresses of a real and an imaginary plane.
func pairArg(b *asm.Builder) pair { return pair{b.Arg(), b.Arg()} }

// load loads a quadword of each plane, offset bytes past the addresses p.
func (p pair) load(b *asm.Builder, offset int) pair {
	return pair{b.Lqd(offset, p.re), b.Lqd(offset, p.im)}
}

// store stores v at the addresses p.
func (p pair) store(b *asm.Builder, v pair) {
	b.Stqd(v.re, 0, p.re)
	b.Stqd(v.im, 0, p.im)
}

// clearPlanes returns the routine that zeroes two planes. Its arguments are the planes' addresses, and the quadwords
// in each.
var clearPlanes = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.clear", func(b *asm.Builder) {
		y := pairArg(b)
		b.Loop(b.Shape(), func() {
			y.store(b, pair{b.Word(0), b.Word(0)})
			kit.Advance(b, kit.Quadword, y.re, y.im)
		})
	})
})

// scalarPass is the slides' reference C. Its two statements go through pointers that might alias, so the second
// statement loads its operands again.
var scalarPass = asm.Cached(func(taps int) *asm.Routine {
	return asm.Build("tdfir.reference", func(b *asm.Builder) {
		y := pairArg(b)
		x := pairArg(b)
		k := pairArg(b)
		load := func(p asm.Reg, i int) asm.Reg { return b.LoadScalar(i*word, p) }
		// add emits one statement: out += timesRe[t]·x.re[-t] ± timesIm[t]·x.im[-t]. fused is Fma for the plus, or
		// Fms for the minus.
		add := func(t int, out, timesRe, timesIm asm.Reg, fused func(x, y, z asm.Reg) asm.Reg) {
			sum := load(out, 0)
			tap := load(timesRe, t)
			re := load(x.re, -t)
			crossTap := load(timesIm, t)
			im := load(x.im, -t)
			cross := b.Fm(crossTap, im)
			term := fused(tap, re, cross)
			b.StoreScalar(b.Fa(sum, term), word, out)
		}
		b.Loop(b.Shape(), func() {
			for t := range taps {
				add(t, y.re, k.re, k.im, b.Fms)
				add(t, y.im, k.im, k.re, b.Fma)
			}
			kit.Advance(b, word, x.re, x.im, y.re, y.im)
		})
	})
})

// splatTaps loads n taps, where n is a multiple of four. It returns a pair for each tap, with the tap in every lane.
func splatTaps(b *asm.Builder, k pair, n int) (taps []pair) {
	for first := 0; first < n; first += lanes {
		four := k.load(b, first*word)
		for lane := range lanes {
			taps = append(taps, pair{b.Splat(four.re, lane), b.Splat(four.im, lane)})
		}
	}
	return taps
}

// addTerms emits the body of the slides' inner loop, which adds the taps' terms to four outputs. history[0] has the
// four samples with the same indices as the outputs, history[1] has the four before those, and so on.
func addTerms(b *asm.Builder, sum pair, taps, history []pair) pair {
	for t, tap := range taps {
		x := history[t/lanes] // becomes the samples that lie t before the outputs
		delay := t % lanes
		if delay > 0 {
			older := history[t/lanes+1]
			first := lanes - delay // counting older's lanes as 0 to 3, and x's as 4 to 7
			delayed := []int{first, first + 1, first + 2, first + 3}
			x = pair{b.Pick(older.re, x.re, delayed...), b.Pick(older.im, x.im, delayed...)}
		}
		sum.re = b.Fma(tap.re, x.re, sum.re)
		sum.im = b.Fma(tap.re, x.im, sum.im)
		sum.re = b.Fnms(tap.im, x.im, sum.re) // subtracts the product
		sum.im = b.Fma(tap.im, x.re, sum.im)
	}
	return sum
}

// vectorPass is the slides' SIMD C. Each trip has two chains of dependent multiply-adds, whose latency limits its
// speed.
var vectorPass = asm.Cached(func(n int) *asm.Routine {
	return asm.Build("tdfir.simd", func(b *asm.Builder) {
		y := pairArg(b)
		x := pairArg(b)
		taps := splatTaps(b, pairArg(b), n)
		history := make([]pair, 1+n/lanes)
		for i := 1; i < len(history); i++ {
			history[i] = pair{b.Il(0), b.Il(0)} // the samples before the first are zeros
		}
		b.Loop(b.Shape(), func() {
			history[0] = x.load(b, 0)
			sum := addTerms(b, y.load(b, 0), taps, history)
			y.store(b, sum)
			for i := len(history) - 1; i > 0; i-- {
				b.To(history[i].re).Copy(history[i-1].re)
				b.To(history[i].im).Copy(history[i-1].im)
			}
			kit.Advance(b, kit.Quadword, x.re, x.im, y.re, y.im)
		})
	})
})

// A passShape selects a version of a software-pipelined routine, whose taps and trips are constants.
type passShape struct{ taps, trips int }

// prologue declares a pipelined routine's arguments, and loads its taps. It returns the addresses of the outputs y and
// of the samples x, and the taps as splatTaps gives them.
func (shape passShape) prologue(b *asm.Builder) (y, x pair, taps []pair) {
	b.Restrict()
	y = pairArg(b)
	x = pairArg(b)
	taps = splatTaps(b, pairArg(b), shape.taps)
	b.Shape() // the argument trips is unused, since shape has it
	return y, x, taps
}

// assemblyPass is like vectorPass with its trips overlapped, as in the slides' hand-written assembly. Each trip loads
// the earlier samples again instead of keeping them in registers, so there must be zeros before the first sample.
//
// It has one index for its loads and one for its stores. That detail is fitted: the two additions to the indices
// lengthen a trip from 16 cycles to the 18 that the slides measured.
var assemblyPass = asm.Cached(func(shape passShape) *asm.Routine {
	return asm.Build("tdfir.unrolled", func(b *asm.Builder) {
		y, x, taps := shape.prologue(b)
		var earlier []pair // the samples' addresses, moved back by one quadword, by two, and so on
		for back := lanes; back <= shape.taps; back += lanes {
			earlier = append(earlier, pair{b.Ai(x.re, -back*word), b.Ai(x.im, -back*word)})
		}
		loads, stores := b.Il(0), b.Il(0) // the two indices, in bytes
		load := func(p pair) pair { return pair{b.Lqx(p.re, loads), b.Lqx(p.im, loads)} }
		b.Pipeline(shape.trips, func() {
			history := []pair{load(x)}
			sum := load(y)
			for _, p := range earlier {
				history = append(history, load(p))
			}
			kit.Advance(b, kit.Quadword, loads)
			sum = addTerms(b, sum, taps, history)
			b.Stqx(sum.re, y.re, stores)
			b.Stqx(sum.im, y.im, stores)
			kit.Advance(b, kit.Quadword, stores)
		})
	})
})

// pointerPass is assemblyPass with plain pointers in place of indices. The pipeliner folds the pointers' increments
// into the loads' and stores' displacements, so they cost almost nothing.
var pointerPass = asm.Cached(func(shape passShape) *asm.Routine {
	return asm.Build("tdfir.unrolled", func(b *asm.Builder) {
		y, x, taps := shape.prologue(b)
		b.Pipeline(shape.trips, func() {
			var history []pair
			for back := 0; back <= shape.taps; back += lanes {
				history = append(history, x.load(b, -back*word))
			}
			sum := addTerms(b, y.load(b, 0), taps, history)
			y.store(b, sum)
			kit.Advance(b, kit.Quadword, x.re, x.im, y.re, y.im)
		})
	})
})
