package tdfircell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// interleaved is the tuned method. It works on the samples as they lie in
// memory, two to a register, so there is nothing to convert:
//
//	(a + bi)(x + yi) = a·(x, y) + (-b, b)·(y, x)
type interleaved struct {
	spe *cellmodel.SPE
	blocking
}

const (
	passTaps    = 16 // held in registers
	tripOutputs = 16 // eight sums, to cover the multiply-add's latency
)

func (c interleaved) begin(out int) { c.spe.Call(clearSamples(c.span()), out) }
func (c interleaved) end(int)       {}

func (c interleaved) add(out, in, taps int) {
	for t := 0; t < c.taps; t += passTaps {
		n := min(passTaps, c.taps-t)
		c.spe.Call(tunedPass(passShape{n, sizes.Pieces(c.samples+n-1, tripOutputs)}), out+t*sample, in, taps+t*sample)
	}
}

var clearSamples = asm.Cached(func(samples int) *asm.Routine {
	return asm.Build("tdfir.tuned.clear", func(b *asm.Builder) {
		out := b.Arg()
		b.Pipeline(samples/2, func() {
			b.Stqd(b.Word(0), 0, out)
			b.To(out).Ai(out, 16)
		})
	})
})

type passShape struct{ taps, trips int }

// tunedPass has only multiply-adds on the even pipe.
var tunedPass = asm.Cached(func(shape passShape) *asm.Routine {
	return asm.Build(fmt.Sprint("tdfir.tuned.", shape.taps), func(b *asm.Builder) {
		const sign = 1 << 31
		b.Restrict()
		out, in, k := b.Arg(), b.Arg(), b.Arg()
		var taps []pair
		for t := 0; t < shape.taps; t += 2 {
			two := b.Lqd(t*sample, k)
			negated := b.Xor(two, b.Word(sign))
			taps = append(taps, pair{b.Splat(two, 0), b.Pick(two, negated, 5, 1, 5, 1)}, pair{b.Splat(two, 2), b.Pick(two, negated, 7, 3, 7, 3)})
		}
		b.Pipeline(shape.trips, func() {
			// window returns samples i and i+1, and the same with their parts swapped.
			type key struct {
				i       int
				swapped bool
			}
			seen := map[key]asm.Reg{}
			var window func(i int, swapped bool) asm.Reg
			window = func(i int, swapped bool) asm.Reg {
				k := key{i, swapped}
				switch {
				case seen[k] != 0:
				case swapped:
					seen[k] = b.Pick(window(i, false), window(i, false), 1, 0, 3, 2)
				case i%2 != 0:
					seen[k] = b.Pick(window(i-1, false), window(i+1, false), 1, 2)
				default:
					seen[k] = b.Lqd(i*sample, in)
				}
				return seen[k]
			}
			var sums [tripOutputs / 2]asm.Reg
			for t, tap := range taps {
				for half, factor := range []asm.Reg{tap.re, tap.im} {
					for u := range sums {
						if sums[u] == 0 {
							sums[u] = b.Lqd(16*u, out)
						}
						sums[u] = b.Fma(factor, window(2*u-t, half == 1), sums[u])
					}
				}
			}
			for u, sum := range sums {
				b.Stqd(sum, 16*u, out)
			}
			b.To(in).Ai(in, tripOutputs*sample)
			b.To(out).Ai(out, tripOutputs*sample)
		})
	})
})
