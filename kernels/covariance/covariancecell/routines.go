package covariancecell

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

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

// A value is one of those that a trip of a loop works on.
type value struct {
	b      *asm.Builder
	index  int // in its trip
	scalar bool
	half   bool // the second lane is past the last sample
}

// load reads the value, given the trip's pointer.
func (v value) load(p asm.Reg) asm.Reg {
	if v.scalar {
		return v.b.LoadScalar(0, p)
	}
	return v.b.Lqd(v.index*kit.Quadword, p)
}

// trim clears a lane that is past the last sample.
func (v value) trim(x asm.Reg) asm.Reg {
	if v.half {
		return firstLane(v.b, x)
	}
	return x
}

// firstLane keeps the first double of x, and clears the second.
func firstLane(b *asm.Builder, x asm.Reg) asm.Reg { return b.Pick(x, x, 0, asm.Zero) }

// each runs body on every value, and advances the pointers as it goes.
func (l loop) each(b *asm.Builder, pointers []asm.Reg, body func(value)) {
	perTrip := l.lanes * l.unroll
	trip := func(samples int) {
		for i := range kit.Pieces(samples, l.lanes) {
			half := (i+1)*l.lanes > samples
			body(value{b: b, index: i, scalar: l.lanes == 1, half: half})
		}
	}
	b.Times(l.n/perTrip, func() {
		trip(perTrip)
		kit.Advance(b, perTrip*doubleBytes, pointers...)
	})
	trip(l.n % perTrip)
}

// newSums returns a zero for each value of a trip to add to.
func (l loop) newSums(b *asm.Builder) []asm.Reg {
	sums := make([]asm.Reg, l.unroll)
	for i := range sums {
		sums[i] = b.Il(0)
	}
	return sums
}

// total adds up a loop's sums in a tree, lane by lane.
func (l loop) total(b *asm.Builder, sums []asm.Reg) asm.Reg {
	queue := slices.Clone(sums)
	for len(queue) > 1 {
		queue = append(queue[2:], b.Dfa(queue[0], queue[1]))
	}
	if l.lanes == 1 {
		return firstLane(b, queue[0])
	}
	return queue[0]
}

// addTo adds x to the two doubles at an address.
func addTo(b *asm.Builder, at, x asm.Reg) {
	sum := b.Dfa(b.Lqd(0, at), x)
	b.Stqd(sum, 0, at)
}

// deviations takes the addresses of a sum, some samples and a mean. It adds their differences from the mean to the sum.
var deviations = asm.Cached(func(l loop) *asm.Routine {
	return l.build("deviations", func(b *asm.Builder) {
		out := b.Arg()
		x := b.Arg()
		mean := b.Lqd(0, b.Arg())
		sums := l.newSums(b)
		l.each(b, []asm.Reg{x}, func(v value) {
			deviation := v.trim(b.Dfs(v.load(x), mean))
			sum := sums[v.index]
			b.To(sum).Dfa(sum, deviation)
		})
		addTo(b, out, l.total(b, sums))
	})
})

// correctMean takes the addresses of a mean and of the sum of n deviations from it. It adds their mean to both lanes.
var correctMean = asm.Cached(func(n int) *asm.Routine {
	return asm.Build("mean", func(b *asm.Builder) {
		at := b.Arg()
		sum := b.Lqd(0, b.Arg())
		mean := b.Lqd(0, at)
		bothLanes := b.Dfa(sum, b.Rotqbyi(sum, doubleBytes))
		b.Dfma(mean, bothLanes, b.Double(1/float64(n)))
		b.Stqd(mean, 0, at)
	})
})

// products is R's inner loop for Pearson, which takes off both means each time.
var products = asm.Cached(func(l loop) *asm.Routine {
	return l.build("pearson", func(b *asm.Builder) {
		out := b.Arg()
		x := b.Arg()
		meanX := b.Lqd(0, b.Arg())
		y := b.Arg()
		meanY := b.Lqd(0, b.Arg())
		sums := l.newSums(b)
		l.each(b, []asm.Reg{x, y}, func(v value) {
			dx := v.trim(b.Dfs(v.load(x), meanX))
			dy := b.Dfs(v.load(y), meanY)
			b.Dfma(sums[v.index], dx, dy)
		})
		addTo(b, out, l.total(b, sums))
	})
})

// A scaledLoop is a loop with a factor built in.
type scaledLoop struct {
	loop
	scale float64
}

// centre takes the mean from each sample, and scales what is left.
var centre = asm.Cached(func(l scaledLoop) *asm.Routine {
	return l.build("centre", func(b *asm.Builder) {
		x := b.Arg()
		mean := b.Lqd(0, b.Arg())
		l.each(b, []asm.Reg{x}, func(v value) {
			scaled := b.Dfm(b.Dfs(v.load(x), mean), b.Double(l.scale))
			b.Stqd(v.trim(scaled), v.index*kit.Quadword, x)
		})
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
		out := b.Arg()
		rowX, rowY := b.Arg(), b.Arg()
		columnsX, columnsY := b.Arg(), b.Arg()
		rows := b.Shape()
		signOf := func(x asm.Reg) asm.Reg {
			if t.inline {
				return sign(b, x)
			}
			return b.Call(signFunction(), x)
		}
		nextSample := func(p asm.Reg) asm.Reg { // in every lane
			x := b.LoadScalar(0, p)
			kit.Advance(b, doubleBytes, p)
			if t.lanes == 1 {
				return x
			}
			return b.Pick(x, x, 0, 0)
		}
		sums := t.newSums(b)
		b.Loop(rows, func() {
			fromX, fromY := nextSample(rowX), nextSample(rowY)
			x, y := b.Copy(columnsX), b.Copy(columnsY)
			t.each(b, []asm.Reg{x, y}, func(v value) {
				dx := b.Dfs(fromX, v.load(x))
				dy := b.Dfs(fromY, v.load(y))
				b.Dfma(sums[v.index], v.trim(signOf(dx)), signOf(dy))
			})
		})
		total := t.total(b, sums)
		if t.twice {
			total = b.Dfa(total, total)
		}
		addTo(b, out, total)
	})
})

// sign returns -1, 0 or 1 for each double. It works on their bits, as the first
// Cell cannot compare doubles.
func sign(b *asm.Builder, x asm.Reg) asm.Reg {
	signBit := b.Words(1<<31, 0, 1<<31, 0)
	zeroWords := b.Ceqi(b.Andc(x, signBit), 0)
	// Only the high word of the result is ever not zero.
	zero := b.And(zeroWords, b.Shlqbyi(zeroWords, kit.Word))
	plusOrMinusOne := b.Selb(b.Double(1), x, signBit)
	return b.Andc(plusOrMinusOne, zero)
}

// signFunction is sign as a function to call, as R has it.
var signFunction = sync.OnceValue(func() *asm.Routine {
	return asm.Build("sign", func(b *asm.Builder) { b.Result(sign(b, b.Arg())) })
})

// clearSums zeroes two sums per trip.
var clearSums = sync.OnceValue(func() *asm.Routine {
	return asm.Build("clear", func(b *asm.Builder) {
		sums, trips := b.Arg(), b.Shape()
		b.Loop(trips, func() {
			b.Stqd(b.Word(0), 0, sums)
			b.Stqd(b.Word(0), kit.Quadword, sums)
			kit.Advance(b, 2*kit.Quadword, sums)
		})
	})
})

// finishSums adds the lanes of two sums per trip, and scales them.
var finishSums = asm.Cached(func(scale float64) *asm.Routine {
	return asm.Build("finish", func(b *asm.Builder) {
		out, sums := b.Arg(), b.Arg()
		trips := b.Shape()
		b.Loop(trips, func() {
			x, y := b.Lqd(0, sums), b.Lqd(kit.Quadword, sums)
			both := b.Dfa(b.Pick(x, y, 0, 2), b.Pick(x, y, 1, 3))
			if scale != 1 {
				both = b.Dfm(both, b.Double(scale))
			}
			b.Stqd(both, 0, out)
			kit.Advance(b, 2*kit.Quadword, sums)
			kit.Advance(b, kit.Quadword, out)
		})
	})
})
