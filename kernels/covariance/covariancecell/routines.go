package covariancecell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A register holds a quadword (16 bytes), which here is two doubles, called its lanes. Lqd and Stqd load and store a
// quadword. Dfa, Dfs and Dfm add, subtract and multiply in both lanes, and Dfma(sum, x, y) adds x*y to sum in place.
// Pick(x, y, i, j) returns lanes i and j, where the lanes of x are numbered 0 and 1, and those of y 2 and 3.

// addTo adds x to the two doubles at an address.
func addTo(b *asm.Builder, at, x asm.Reg) {
	sum := b.Dfa(b.Lqd(0, at), x)
	b.Stqd(sum, 0, at)
}

// deviations returns the SPU routine that adds the samples' differences from a mean to a sum. The routine takes the
// addresses of the sum, the samples and the mean.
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

// correctMean returns the SPU routine that adds the average of n deviations to both lanes of a mean. The routine
// takes the addresses of the mean and of the deviations' sum.
var correctMean = asm.Cached(func(n int) *asm.Routine {
	return asm.Build("mean", func(b *asm.Builder) {
		at := b.Arg()
		sum := b.Lqd(0, b.Arg())
		mean := b.Lqd(0, at)
		swapped := b.Rotqbyi(sum, kit.Double) // rotated by one lane
		bothLanes := b.Dfa(sum, swapped)
		b.Dfma(mean, bothLanes, b.Double(1/float64(n))) // mean += bothLanes/n
		b.Stqd(mean, 0, at)
	})
})

// products returns the SPU routine for R's inner loop of Pearson's method, which subtracts both means again for
// every term. The routine takes the addresses of the sum, of x and its mean, and of y and its mean.
var products = asm.Cached(func(l loop) *asm.Routine {
	return l.build("pearson", func(b *asm.Builder) {
		out := b.Arg()
		x := b.Arg()
		meanX := b.Lqd(0, b.Arg())
		y := b.Arg()
		meanY := b.Lqd(0, b.Arg())
		sums := l.newSums(b)
		l.each(b, []asm.Reg{x, y}, func(v value) {
			// Past the last sample, y holds a zero of padding. So dy is finite there, and trimming dx is enough.
			dx := v.trim(b.Dfs(v.load(x), meanX))
			dy := b.Dfs(v.load(y), meanY)
			b.Dfma(sums[v.index], dx, dy)
		})
		addTo(b, out, l.total(b, sums))
	})
})

// A scaledLoop is a loop whose routine multiplies by a constant scale.
type scaledLoop struct {
	loop
	scale float64
}

// centre returns the SPU routine that subtracts the mean from each sample and scales the difference, in place. The
// routine takes the addresses of the samples and of the mean.
var centre = asm.Cached(func(l scaledLoop) *asm.Routine {
	return l.build("centre", func(b *asm.Builder) {
		x := b.Arg()
		mean := b.Lqd(0, b.Arg())
		l.each(b, []asm.Reg{x}, func(v value) {
			deviation := b.Dfs(v.load(x), mean)
			scaled := b.Dfm(deviation, b.Double(l.scale))
			b.Stqd(v.trim(scaled), v.index*kit.Quadword, x) // the padding must stay zero, as XᵀX sums it too
		})
	})
})

// A tile describes a rectangle of Kendall's comparisons between samples. It has a column for each of the loop's n
// samples, and the number of rows is an argument of the routine.
type tile struct {
	loop
	twice bool // the sum is doubled, to count the tile's mirror image across the diagonal
}

// signProducts returns the SPU routine for R's two inner loops of Kendall's method. The routine takes the addresses
// of the sum, of the rows' samples in x and in y, and of the columns' samples in x and in y, and then the number of
// rows.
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
		rows := b.Shape() // an argument on which the routine's time depends
		signOf := func(x asm.Reg) asm.Reg {
			if t.inline {
				return sign(b, x)
			}
			return b.Call(signFunction(), x)
		}
		nextSample := func(p asm.Reg) asm.Reg { // returns the sample at p in every lane, and advances p
			x := b.LoadScalar(0, p)
			kit.Advance(b, kit.Double, p)
			if t.lanes == 1 {
				return x
			}
			return b.Pick(x, x, 0, 0)
		}
		sums := t.newSums(b)
		b.Loop(rows, func() {
			fromX := nextSample(rowX)
			fromY := nextSample(rowY)
			x, y := b.Copy(columnsX), b.Copy(columnsY)
			t.each(b, []asm.Reg{x, y}, func(v value) {
				dx := b.Dfs(fromX, v.load(x))
				dy := b.Dfs(fromY, v.load(y))
				signX := v.trim(signOf(dx))
				signY := signOf(dy)
				b.Dfma(sums[v.index], signX, signY)
			})
		})
		total := t.total(b, sums)
		if t.twice {
			total = b.Dfa(total, total)
		}
		addTo(b, out, total)
	})
})

// sign returns -1, 0 or 1 for each double in x. It works on the doubles' bits, because the original Cell has no
// instruction to compare doubles.
func sign(b *asm.Builder, x asm.Reg) asm.Reg {
	const topBit = 1 << 31
	signBit := b.Words(topBit, 0, topBit, 0) // each double is a high word and then a low word
	magnitude := b.Andc(x, signBit)          // x &^ signBit
	zeroWords := b.Ceqi(magnitude, 0)        // all ones in each word that is 0
	// A double is zero if both its words are. The low words of ±1 are zero anyway, so this mask needs to be right only
	// in each double's high word.
	lowWordZero := b.Shlqbyi(zeroWords, kit.Word) // moved to the high word
	zero := b.And(zeroWords, lowWordZero)
	plusOrMinusOne := b.Selb(b.Double(1), x, signBit) // 1, with x's sign
	return b.Andc(plusOrMinusOne, zero)
}

// signFunction returns sign as a separate SPU routine, since R's code calls a function for it.
var signFunction = sync.OnceValue(func() *asm.Routine {
	return asm.Build("sign", func(b *asm.Builder) { b.Result(sign(b, b.Arg())) })
})

// clearSums returns the SPU routine that zeroes sums of a quadword each. The routine takes their address and the
// number of pairs of sums.
var clearSums = sync.OnceValue(func() *asm.Routine {
	return asm.Build("clear", func(b *asm.Builder) {
		sums := b.Arg()
		pairs := b.Shape()
		b.Loop(pairs, func() { kit.Clear(b, 2*kit.Quadword, sums) })
	})
})

// finishSums returns the SPU routine that adds the two lanes of each sum and multiplies the result by scale. The
// routine takes the addresses of the output and of the sums, and the number of pairs of sums.
var finishSums = asm.Cached(func(scale float64) *asm.Routine {
	return asm.Build("finish", func(b *asm.Builder) {
		out, sums := b.Arg(), b.Arg()
		pairs := b.Shape()
		b.Loop(pairs, func() {
			x, y := b.Lqd(0, sums), b.Lqd(kit.Quadword, sums)
			firstLanes := b.Pick(x, y, 0, 2)
			secondLanes := b.Pick(x, y, 1, 3)
			both := b.Dfa(firstLanes, secondLanes)
			if scale != 1 {
				both = b.Dfm(both, b.Double(scale))
			}
			b.Stqd(both, 0, out)
			kit.Advance(b, 2*kit.Quadword, sums)
			kit.Advance(b, kit.Quadword, out)
		})
	})
})
