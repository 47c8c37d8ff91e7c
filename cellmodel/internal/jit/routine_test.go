package jit

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/internal/longrun"
)

// The routines below have the shapes of the case studies' loops. Each reads at
// its first argument and writes at its second.

// dot is a product of doubles, with its pairs gathered as a compiler would.
func dot(pairs int) func(b *asm.Builder) {
	return func(b *asm.Builder) {
		x, out := b.Arg(), b.Arg()
		y, sum := b.Add(x, 0x4008), b.Il(0)
		b.Times(1000/pairs, func() {
			for i := range pairs {
				gather := func(p asm.Reg) asm.Reg {
					return b.Pick(b.LoadScalar(16*i, p), b.LoadScalar(16*i+8, p), 0, 2)
				}
				b.Dfma(sum, gather(x), gather(y))
			}
			b.StoreScalar(sum, 8, out)
			b.To(x).Add(x, 16*pairs)
			b.To(y).Add(y, 16*pairs)
		})
	}
}

// fir is a complex filter that keeps a number of output vectors in registers.
func fir(outputs int) func(b *asm.Builder) {
	return func(b *asm.Builder) {
		x, out := b.Arg(), b.Arg()
		sums := make([]asm.Reg, 2*outputs)
		for i := range sums {
			sums[i] = b.Il(0)
		}
		b.Times(32, func() {
			taps := [2]asm.Reg{b.Lqd(4096, x), b.Lqd(4112, x)}
			in := make([]asm.Reg, 2*outputs+2)
			for i := range in {
				in[i] = b.Lqd(16*i, x)
			}
			for k := range 4 {
				hr, hi := b.Splat(taps[0], k), b.Splat(taps[1], k)
				for i := 0; i < len(sums); i += 2 {
					xr, xi := b.Pick(in[i], in[i+2], k, k+1, k+2, k+3), b.Pick(in[i+1], in[i+3], k, k+1, k+2, k+3)
					b.To(sums[i]).Fnms(xi, hi, b.Fma(xr, hr, sums[i]))
					b.To(sums[i+1]).Fma(xi, hr, b.Fma(xr, hi, sums[i+1]))
				}
			}
			b.To(x).Ai(x, 32)
		})
		for i, sum := range sums {
			b.Stqd(sum, 16*i, out)
		}
	}
}

// butterflies is a pass of a radix-2 transform.
func butterflies(b *asm.Builder) {
	x, out := b.Arg(), b.Arg()
	b.Pipeline(128, func() {
		ar, ai := b.Lqd(0, x), b.Lqd(16, x)
		br, bi := b.Lqd(32, x), b.Lqd(48, x)
		wr, wi := b.Lqd(64, x), b.Lqd(80, x)
		sr, si := b.Fa(ar, br), b.Fa(ai, bi)
		dr, di := b.Fs(ar, br), b.Fs(ai, bi)
		tr, ti := b.Fnms(di, wi, b.Fm(dr, wr)), b.Fma(di, wr, b.Fm(dr, wi))
		for i, pair := range [][2]asm.Reg{{sr, tr}, {si, ti}} {
			b.Stqd(b.Pick(pair[0], pair[1], 0, 4, 1, 5), 32*i, out)
			b.Stqd(b.Pick(pair[0], pair[1], 2, 6, 3, 7), 32*i+16, out)
		}
		b.To(x).Ai(x, 96)
		b.To(out).Ai(out, 64)
	})
}

// lifting is an integer wavelet step on one row of 32 samples.
func lifting(b *asm.Builder) {
	x, out := b.Arg(), b.Arg()
	for at := 0; at < 128; at += 16 {
		even := b.Lqd(at, x)
		high := b.Sf(b.Rotmai(b.A(even, b.Lqd(at+256, x)), -1), b.Lqd(at+128, x))
		b.Stqd(high, at, out)
		b.Stqd(b.A(even, b.Rotmai(b.Ai(b.A(high, b.Lqd(at+384, x)), 2), -2)), at+128, out)
	}
}

// sampling divides, converts and gathers, as a projective warp does.
func sampling(b *asm.Builder) {
	x, out := b.Arg(), b.Arg()
	image := b.Copy(x)
	b.Pipeline(128, func() {
		w := b.Fa(b.Lqd(0, x), b.Float(2))
		r := b.Fi(w, b.Frest(w))
		at := b.Cflts(b.Fm(b.Fma(b.Fnms(w, r, b.Float(1)), r, r), b.Lqd(16, x)), 16)
		var pixels [4]asm.Reg
		for i := range pixels {
			pixels[i] = b.LoadScalar(0, b.A(image, b.Rotqbyi(b.Rotmi(at, -4), 4*i)))
		}
		near := b.Pick(b.Pick(pixels[0], pixels[1], 0, 4, 1, 5), b.Pick(pixels[2], pixels[3], 0, 4, 1, 5), 0, 1, 4, 5)
		b.Stqd(b.Mpya(near, b.Andi(at, 255), b.Mpyhh(near, at)), 0, out)
		b.To(x).Ai(x, 32)
		b.To(out).Ai(out, 16)
	})
}

var routines = []struct {
	name  string
	write func(*asm.Builder)
}{
	{"dot-1", dot(1)}, {"dot-25", dot(25)}, {"fir-4", fir(4)}, {"fir-16", fir(16)},
	{"butterflies", butterflies}, {"lifting", lifting}, {"sampling", sampling},
}

const input, output, caller = 0x10000, 0x20000, 0x3fff0

// loadRoutine returns a core with a routine at address 0, and its input.
func loadRoutine(t testing.TB, write func(*asm.Builder)) *spu.Core {
	r := asm.Build("routine", write)
	if r.Err() != nil {
		t.Fatal(r.Err())
	}
	c := newCore(r.Code)
	d := roll(3)
	for at := input; at < output; at += 4 {
		binary.BigEndian.PutUint32(c.LS[at:], math.Float32bits(d.Float32()))
	}
	return c
}

func startCall(c *spu.Core) {
	c.Pipeline.Reset()
	c.PC, c.Return = 0, caller
	c.Reg[0] = spu.Scalar(caller)
	c.Reg[3] = spu.Scalar(input)
	c.Reg[4] = spu.Scalar(output)
}

func TestRoutinesMatchTheInterpreter(t *testing.T) {
	for _, r := range routines {
		pair := twinsOf(&Cache{Eager: true}, func() *spu.Core { return loadRoutine(t, r.write) })
		pair.each(startCall)
		if exit := pair.check(t, 1<<40); exit.Reason != spu.Returned {
			t.Errorf("%s ended with %+v", r.name, exit)
		}
	}
}

// bothWays times calls of the code at address 0.
func bothWays(b *testing.B, name string, load func() *spu.Core) {
	for _, way := range []string{"translated", "interpreted"} {
		b.Run("program="+name+"/way="+way, func(b *testing.B) {
			c := load()
			if way == "translated" {
				new(Cache).Attach(c)
			}
			var instructions int64
			for b.Loop() {
				startCall(c)
				c.Run(math.MaxInt64)
				c.Pipeline.Drain()
				instructions += c.Pipeline.Instructions
			}
			b.ReportMetric(float64(instructions)/1e6/b.Elapsed().Seconds(), "Minst/s")
		})
	}
}

func BenchmarkRoutine(b *testing.B) {
	longrun.Mark(b)
	for _, r := range routines {
		bothWays(b, r.name, func() *spu.Core { return loadRoutine(b, r.write) })
	}
}
