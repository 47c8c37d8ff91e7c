package tdfircell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file has the tuned variant's routines. They work on interleaved samples, two to a register. A tap a + bi times a
// sample x + yi takes two multiply-adds:
//
//	(a + bi)(x + yi) = a·(x, y) + (-b, b)·(y, x)

const (
	perRegister = kit.Quadword / sampleBytes // interleaved samples in a register
	// tripOutputs is the number of outputs in a trip. They make eight independent sums, enough to hide the latency of
	// a multiply-add.
	tripOutputs = 16
)

// clearSamples returns a routine that zeroes the given number of samples. The routine's argument is their address.
var clearSamples = asm.Cached(func(samples int) *asm.Routine {
	return asm.Build("tdfir.tuned.clear", func(b *asm.Builder) {
		out := b.Arg()
		b.Pipeline(samples/perRegister, func() { kit.Clear(b, kit.Quadword, out) })
	})
})

// tunedPass returns the routine for one pass. Its arguments are the addresses of the outputs, the samples and the
// taps. It keeps the taps in registers. Apart from loop overhead, the SPU's arithmetic (even) pipe runs only
// multiply-adds, while the loads, stores and shuffles run on the other pipe.
var tunedPass = asm.Cached(func(shape passShape) *asm.Routine {
	return asm.Build(fmt.Sprint("tdfir.tuned.", shape.taps), func(b *asm.Builder) {
		b.Restrict()
		out := b.Arg()
		in := b.Arg()
		taps := spreadTaps(b, b.Arg(), shape.taps)
		b.Pipeline(shape.trips, func() {
			x := window{Builder: b, in: in, samplesAt: map[int]asm.Reg{}, swappedAt: map[int]asm.Reg{}}
			var sums [tripOutputs / perRegister]asm.Reg
			for t, tap := range taps {
				// Output n takes sample n-t, and sums[u] starts with output u*perRegister.
				for u := range sums {
					if t == 0 { // each sum is loaded just before its first use
						sums[u] = b.Lqd(u*kit.Quadword, out)
					}
					sums[u] = b.Fma(tap.re, x.samples(u*perRegister-t), sums[u])
				}
				for u := range sums {
					sums[u] = b.Fma(tap.im, x.swapped(u*perRegister-t), sums[u])
				}
			}
			for u, sum := range sums {
				b.Stqd(sum, u*kit.Quadword, out)
			}
			kit.Advance(b, tripOutputs*sampleBytes, in, out)
		})
	})
})

// spreadTaps loads n taps, where n is even. Each tap a + bi becomes a pair whose re is (a, a, a, a), and whose im is
// (-b, b, -b, b).
func spreadTaps(b *asm.Builder, at asm.Reg, n int) (taps []pair) {
	for t := 0; t < n; t += perRegister {
		two := b.Lqd(t*sampleBytes, at)
		negated := b.Xor(two, b.Word(spumath.SignBit))
		for re := 0; re < lanes; re += 2 { // each tap's first lane
			im := re + 1
			minusIm := lanes + im // Pick numbers the lanes of negated after those of two
			spreadRe := b.Splat(two, re)
			spreadIm := b.Pick(two, negated, minusIm, im, minusIm, im)
			taps = append(taps, pair{re: spreadRe, im: spreadIm})
		}
	}
	return taps
}

// A window gives the samples around the address in. It emits the load or shuffle for each pair of samples only once,
// at the pair's first use.
type window struct {
	*asm.Builder
	in                   asm.Reg
	samplesAt, swappedAt map[int]asm.Reg // the results of samples and of swapped so far, by their argument
}

// samples returns samples i and i+1.
func (w window) samples(i int) asm.Reg {
	if _, made := w.samplesAt[i]; !made {
		if i%perRegister == 0 {
			w.samplesAt[i] = w.Lqd(i*sampleBytes, w.in)
		} else {
			w.samplesAt[i] = w.Pick(w.samples(i-1), w.samples(i+1), 1, 2) // the middle two of these four samples
		}
	}
	return w.samplesAt[i]
}

// swapped is like samples, with the real and imaginary parts exchanged.
func (w window) swapped(i int) asm.Reg {
	if _, made := w.swappedAt[i]; !made {
		w.swappedAt[i] = w.Pick(w.samples(i), w.samples(i), 1, 0, 3, 2)
	}
	return w.swappedAt[i]
}
