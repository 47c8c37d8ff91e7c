package tdfircell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

const float = 4 // bytes

// planes are the addresses of separate real and imaginary parts.
type planes struct{ re, im int }

// split is the slides' method. Their loops need split complex numbers, so plain
// vector loops convert on the way in and out. Each pass over the samples adds
// one tap's terms to the output, or four taps'.
type split struct {
	spe *cellmodel.SPE
	blocking
	pass        *asm.Routine
	step, trips int // taps and loop trips of a pass
	x, k, y     planes
}

func newSplit(spe *cellmodel.SPE, variant string, b blocking) *split {
	s := &split{spe: spe, blocking: b, step: 4, trips: b.samples/4 + 1}
	s.x = planes{padded(spe, b.samples*float), padded(spe, b.samples*float)}
	s.k = planes{spe.Alloc(b.taps * float), spe.Alloc(b.taps * float)}
	s.y = planes{spe.Alloc(b.span() * float), spe.Alloc(b.span() * float)}
	switch variant {
	case "reference":
		s.pass, s.step, s.trips = scalarPass(), 1, b.samples
	case "simd":
		s.pass = vectorPass()
	default:
		s.pass = assemblyPass(s.trips)
	}
	return s
}

func (s *split) begin(int) { s.spe.Call(clearPlanes(), s.y.re, s.y.im, s.span()/4) }

func (s *split) add(_, in, taps int) {
	s.spe.Call(convert(true), in, s.x.re, s.x.im, s.samples/4)
	s.spe.Call(convert(true), taps, s.k.re, s.k.im, s.taps/4)
	for t := 0; t < s.taps*float; t += s.step * float {
		s.spe.Call(s.pass, s.y.re+t, s.y.im+t, s.x.re, s.x.im, s.k.re+t, s.k.im+t, s.trips)
	}
}

func (s *split) end(out int) {
	s.spe.Call(convert(false), out+s.margin*sample, s.y.re+s.margin*float, s.y.im+s.margin*float, s.outputs/4)
}

// A pair is the real and imaginary parts of something, or their addresses.
type pair struct{ re, im asm.Reg }

func pairArg(b *asm.Builder) pair { return pair{b.Arg(), b.Arg()} }

func (p pair) load(b *asm.Builder) pair { return pair{b.Lqd(0, p.re), b.Lqd(0, p.im)} }

func (p pair) store(b *asm.Builder, v pair) {
	b.Stqd(v.re, 0, p.re)
	b.Stqd(v.im, 0, p.im)
}

func (p pair) advance(b *asm.Builder, bytes int) {
	b.To(p.re).Ai(p.re, bytes)
	b.To(p.im).Ai(p.im, bytes)
}

var clearPlanes = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.clear", func(b *asm.Builder) {
		y := pairArg(b)
		b.Loop(b.Shape(), func() {
			y.store(b, pair{b.Word(0), b.Word(0)})
			y.advance(b, 16)
		})
	})
})

// convert goes from interleaved samples to planes, or back, four a trip.
var convert = asm.Cached(func(toPlanes bool) *asm.Routine {
	return asm.Build(map[bool]string{true: "tdfir.split", false: "tdfir.join"}[toPlanes], func(b *asm.Builder) {
		both, parts := b.Arg(), pairArg(b)
		b.Loop(b.Shape(), func() {
			if toPlanes {
				first, second := b.Lqd(0, both), b.Lqd(16, both)
				parts.store(b, pair{b.Pick(first, second, 0, 2, 4, 6), b.Pick(first, second, 1, 3, 5, 7)})
			} else {
				v := parts.load(b)
				b.Stqd(b.Pick(v.re, v.im, 0, 4, 1, 5), 0, both)
				b.Stqd(b.Pick(v.re, v.im, 2, 6, 3, 7), 16, both)
			}
			b.To(both).Ai(both, 32)
			parts.advance(b, 16)
		})
	})
})

// scalarPass is the slides' reference C. Its two statements go through
// pointers that might alias, so the second loads its operands again.
var scalarPass = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.reference", func(b *asm.Builder) {
		y, x, k := pairArg(b), pairArg(b), pairArg(b)
		at := func(p asm.Reg) asm.Reg { return b.LoadScalar(0, p) }
		b.Loop(b.Shape(), func() {
			b.StoreScalar(b.Fa(at(y.re), b.Fms(at(k.re), at(x.re), b.Fm(at(k.im), at(x.im)))), float, y.re)
			b.StoreScalar(b.Fa(at(y.im), b.Fma(at(k.im), at(x.re), b.Fm(at(k.re), at(x.im)))), float, y.im)
			x.advance(b, float)
			y.advance(b, float)
		})
	})
})

// fourTaps splats the taps at k, and returns the slides' inner loop: it adds
// their terms to four outputs, from the last eight samples.
func fourTaps(b *asm.Builder, k pair) func(sum, old, x pair) pair {
	var taps [4]pair
	all := k.load(b)
	for t := range taps {
		taps[t] = pair{b.Splat(all.re, t), b.Splat(all.im, t)}
	}
	return func(sum, old, x pair) pair {
		for t, tap := range taps {
			v := x
			if t > 0 {
				v = pair{b.Pick(old.re, x.re, 4-t, 5-t, 6-t, 7-t), b.Pick(old.im, x.im, 4-t, 5-t, 6-t, 7-t)}
			}
			sum = pair{b.Fma(tap.re, v.re, sum.re), b.Fma(tap.re, v.im, sum.im)}
			sum = pair{b.Fnms(tap.im, v.im, sum.re), b.Fma(tap.im, v.re, sum.im)}
		}
		return sum
	}
}

// vectorPass is the slides' SIMD C, which waits on two chains of eight
// multiply-adds in every trip.
var vectorPass = sync.OnceValue(func() *asm.Routine {
	return asm.Build("tdfir.simd", func(b *asm.Builder) {
		y, x := pairArg(b), pairArg(b)
		add, old := fourTaps(b, pairArg(b)), pair{b.Il(0), b.Il(0)}
		b.Loop(b.Shape(), func() {
			next := x.load(b)
			y.store(b, add(y.load(b), old, next))
			b.To(old.re).Copy(next.re)
			b.To(old.im).Copy(next.im)
			x.advance(b, 16)
			y.advance(b, 16)
		})
	})
})

// assemblyPass is the same loop with its trips overlapped, as by hand. The
// stores lag behind the loads, so each has an index of its own.
var assemblyPass = asm.Cached(func(trips int) *asm.Routine {
	return asm.Build("tdfir.unrolled", func(b *asm.Builder) {
		b.Restrict()
		y, x := pairArg(b), pairArg(b)
		add := fourTaps(b, pairArg(b))
		b.Shape() // the trips, which are built in
		before, loads, stores := pair{b.Ai(x.re, -16), b.Ai(x.im, -16)}, b.Il(0), b.Il(0)
		load := func(p pair) pair { return pair{b.Lqx(p.re, loads), b.Lqx(p.im, loads)} }
		b.Pipeline(trips, func() {
			next, sum, old := load(x), load(y), load(before)
			b.To(loads).Ai(loads, 16)
			sum = add(sum, old, next)
			b.Stqx(sum.re, y.re, stores)
			b.Stqx(sum.im, y.im, stores)
			b.To(stores).Ai(stores, 16)
		})
	})
})
