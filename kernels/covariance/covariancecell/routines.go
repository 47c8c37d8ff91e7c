package covariancecell

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// code is how a variant's loops are written.
type code struct {
	variant   string
	lanes     int  // samples in a value
	unroll    int  // values in a trip, each with a sum of its own
	inline    bool // Kendall's sign is not a call
	symmetric bool // Kendall visits most pairs of samples in one order only
	timing    isa.Timing
}

func (p *problem) codeFor(chip *cellmodel.Chip) code {
	c := code{variant: p.Variant(), lanes: 2, unroll: 8, inline: p.Case() != "kendall", timing: chip.Machine.SPU.Timing()}
	switch c.variant {
	case "reference":
		c.lanes, c.unroll = 1, 1
	case "simd":
		c.unroll = 1
	case "tuned":
		c.inline, c.symmetric = true, !p.pearson
	}
	return c
}

// A loop runs over n samples.
type loop struct {
	code
	n int
}

func (l loop) build(name string, write func(*asm.Builder)) *asm.Routine {
	return asm.Build(fmt.Sprintf("%s.%s.%d", name, l.variant, l.n), func(b *asm.Builder) {
		b.Target(l.timing)
		write(b)
	})
}

// A step is one value's turn in a loop.
type step struct {
	*asm.Builder
	index  int // in its trip
	scalar bool
	half   bool // the second lane is past the last sample
}

func (s step) load(p asm.Reg) asm.Reg {
	if s.scalar {
		return s.LoadScalar(0, p)
	}
	return s.Lqd(s.index*quad, p)
}

// trim clears a lane that is past the last sample.
func (s step) trim(x asm.Reg) asm.Reg {
	if s.half {
		return firstLane(s.Builder, x)
	}
	return x
}

func firstLane(b *asm.Builder, x asm.Reg) asm.Reg { return b.Pick(x, x, 0, asm.Zero) }

// each runs body on every value, and advances the pointers as it goes.
func (l loop) each(b *asm.Builder, body func(step), pointers ...asm.Reg) {
	perTrip := l.lanes * l.unroll
	trip := func(samples int) {
		for i := 0; i*l.lanes < samples; i++ {
			body(step{b, i, l.lanes == 1, (i+1)*l.lanes > samples})
		}
	}
	b.Times(l.n/perTrip, func() {
		trip(perTrip)
		for _, p := range pointers {
			b.To(p).Ai(p, perTrip*double)
		}
	})
	trip(l.n % perTrip)
}

// sum gives fill a zero for each value of a trip to add to, and then adds those to
// the two lanes at an address.
func (l loop) sum(b *asm.Builder, at asm.Reg, twice bool, fill func(sums []asm.Reg)) {
	sums := make([]asm.Reg, l.unroll)
	for i := range sums {
		sums[i] = b.Il(0)
	}
	fill(sums)
	for sums = slices.Clone(sums); len(sums) > 1; sums = sums[2:] {
		sums = append(sums, b.Dfa(sums[0], sums[1]))
	}
	total := sums[0]
	if l.lanes == 1 {
		total = firstLane(b, total)
	}
	if twice {
		total = b.Dfa(total, total)
	}
	b.Stqd(b.Dfa(b.Lqd(0, at), total), 0, at)
}

// deviations sums the samples' differences from a mean.
var deviations = asm.Cached(func(l loop) *asm.Routine {
	return l.build("deviations", func(b *asm.Builder) {
		at, x, mean := b.Arg(), b.Arg(), b.Lqd(0, b.Arg())
		l.sum(b, at, false, func(sums []asm.Reg) {
			l.each(b, func(s step) { b.To(sums[s.index]).Dfa(sums[s.index], s.trim(b.Dfs(s.load(x), mean))) }, x)
		})
	})
})

// correctMean adds the mean of n deviations to both lanes of a mean.
var correctMean = asm.Cached(func(n int) *asm.Routine {
	return asm.Build("mean", func(b *asm.Builder) {
		mean, sum := b.Arg(), b.Lqd(0, b.Arg())
		b.Stqd(b.Dfma(b.Lqd(0, mean), b.Dfa(sum, b.Rotqbyi(sum, double)), b.Double(1/float64(n))), 0, mean)
	})
})

// products is R's inner loop for Pearson, which takes off both means each time.
var products = asm.Cached(func(l loop) *asm.Routine {
	return l.build("pearson", func(b *asm.Builder) {
		at, x, meanX, y, meanY := b.Arg(), b.Arg(), b.Lqd(0, b.Arg()), b.Arg(), b.Lqd(0, b.Arg())
		l.sum(b, at, false, func(sums []asm.Reg) {
			l.each(b, func(s step) { b.Dfma(sums[s.index], s.trim(b.Dfs(s.load(x), meanX)), b.Dfs(s.load(y), meanY)) }, x, y)
		})
	})
})

type scaled struct {
	loop
	by float64
}

// centre takes the mean from each sample, and scales what is left.
var centre = asm.Cached(func(l scaled) *asm.Routine {
	return l.build("centre", func(b *asm.Builder) {
		x, mean := b.Arg(), b.Lqd(0, b.Arg())
		l.each(b, func(s step) { b.Stqd(s.trim(b.Dfm(b.Dfs(s.load(x), mean), b.Double(l.by))), s.index*quad, x) }, x)
	})
})

// A tile compares some rows of samples with a loop's columns.
type tile struct {
	loop
	twice bool // it stands for its mirror image too
}

// signProducts is R's two inner loops for Kendall.
var signProducts = asm.Cached(func(t tile) *asm.Routine {
	name := "kendall"
	if t.inline {
		name += ".inline"
	}
	if t.twice {
		name += ".twice"
	}
	return t.build(name, func(b *asm.Builder) {
		at, rowX, rowY, colsX, colsY, rows := b.Arg(), b.Arg(), b.Arg(), b.Arg(), b.Arg(), b.Shape()
		signOf := func(x asm.Reg) asm.Reg {
			if t.inline {
				return sign(b, x)
			}
			return b.Call(signFunction(), x)
		}
		next := func(p asm.Reg) asm.Reg {
			x := b.LoadScalar(0, p)
			if b.To(p).Ai(p, double); t.lanes == 1 {
				return x
			}
			return b.Pick(x, x, 0, 0)
		}
		t.sum(b, at, t.twice, func(sums []asm.Reg) {
			b.Loop(rows, func() {
				fromX, fromY, x, y := next(rowX), next(rowY), b.Copy(colsX), b.Copy(colsY)
				t.each(b, func(s step) {
					dx, dy := b.Dfs(fromX, s.load(x)), b.Dfs(fromY, s.load(y))
					b.Dfma(sums[s.index], s.trim(signOf(dx)), signOf(dy))
				}, x, y)
			})
		})
	})
})

// sign returns -1, 0 or 1 for each double. It works on their bits, as the first
// Cell cannot compare doubles.
func sign(b *asm.Builder, x asm.Reg) asm.Reg {
	signBit := b.Words(1<<31, 0, 1<<31, 0)
	zeroWords := b.Ceqi(b.Andc(x, signBit), 0)
	// Only the high word of the result is ever not zero.
	zero := b.And(zeroWords, b.Shlqbyi(zeroWords, 4))
	return b.Andc(b.Selb(b.Double(1), x, signBit), zero)
}

var signFunction = sync.OnceValue(func() *asm.Routine {
	return asm.Build("sign", func(b *asm.Builder) { b.Result(sign(b, b.Arg())) })
})

// clearSums zeroes two sums a trip.
var clearSums = sync.OnceValue(func() *asm.Routine {
	return asm.Build("clear", func(b *asm.Builder) {
		sums, trips := b.Arg(), b.Shape()
		b.Loop(trips, func() {
			b.Stqd(b.Word(0), 0, sums)
			b.Stqd(b.Word(0), quad, sums)
			b.To(sums).Ai(sums, 2*quad)
		})
	})
})

// finishSums adds the lanes of two sums a trip, and scales them.
var finishSums = asm.Cached(func(scale float64) *asm.Routine {
	return asm.Build("finish", func(b *asm.Builder) {
		out, sums, trips := b.Arg(), b.Arg(), b.Shape()
		b.Loop(trips, func() {
			x, y := b.Lqd(0, sums), b.Lqd(quad, sums)
			both := b.Dfa(b.Pick(x, y, 0, 2), b.Pick(x, y, 1, 3))
			if scale != 1 {
				both = b.Dfm(both, b.Double(scale))
			}
			b.Stqd(both, 0, out)
			b.To(sums).Ai(sums, 2*quad)
			b.To(out).Ai(out, quad)
		})
	})
})
