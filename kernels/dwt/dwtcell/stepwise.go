package dwtcell

import "github.com/cellbench/cellbench/cellmodel/asm"

// The routines of the variants that take one step at a time, in the scalar or
// the vector style.

// unit is the bytes that one trip of such a routine covers.
func (s style) unit() int {
	if s == scalar {
		return word
	}
	return quad
}

func (s style) load(b *asm.Builder, p asm.Reg) asm.Reg {
	if s == scalar {
		return b.LoadScalar(0, p)
	}
	return b.Lqd(0, p)
}

func (s style) store(b *asm.Builder, v, p asm.Reg) {
	if s == scalar {
		b.StoreScalar(v, word, p)
	} else {
		b.Stqd(v, 0, p)
	}
}

// A part is one step of a filter or, for a scaling, one parity.
type part struct {
	code
	which int
}

// liftBetween(target, left, right, trips) updates a run from two others.
var liftBetween = asm.Cached(func(p part) *asm.Routine {
	return asm.Build(p.name("lift"), func(b *asm.Builder) {
		target, left, right, count := b.Arg(), b.Arg(), b.Arg(), b.Shape()
		b.Loop(count, func() {
			p.store(b, p.lift(b, p.which, p.load(b, target), p.load(b, left), p.load(b, right)), target)
			advance(b, p.unit(), target, left, right)
		})
	})
})

// liftAlong(target, left, trips) updates a run of one band from the other, in
// which the right neighbour follows the left. Left may start at any word.
var liftAlong = asm.Cached(func(p part) *asm.Routine {
	return asm.Build(p.name("liftRow"), func(b *asm.Builder) {
		target, left, count := b.Arg(), b.Arg(), b.Shape()
		neighbours := func() (asm.Reg, asm.Reg) { return b.LoadScalar(0, left), b.LoadScalar(word, left) }
		if p.style != scalar {
			first := loadPattern(b, left)
			second := b.A(first, b.Word(0x04040404))
			neighbours = func() (asm.Reg, asm.Reg) {
				x, y := b.Lqd(0, left), b.Lqd(quad, left)
				return b.Shufb(x, y, first), b.Shufb(x, y, second)
			}
		}
		b.Loop(count, func() {
			l, r := neighbours()
			p.store(b, p.lift(b, p.which, p.load(b, target), l, r), target)
			advance(b, p.unit(), target, left)
		})
	})
})

// scaleRun(target, trips) multiplies a run of one band by its gain.
var scaleRun = asm.Cached(func(p part) *asm.Routine {
	return asm.Build(p.name("scale"), func(b *asm.Builder) {
		target, count := b.Arg(), b.Shape()
		b.Loop(count, func() {
			p.store(b, p.scale(b, p.which, p.load(b, target)), target)
			advance(b, p.unit(), target)
		})
	})
})

// scalarShuffle(samples, low, high, pairs) splits a row into its bands, or joins it.
var scalarShuffle = asm.Cached(func(inverse bool) *asm.Routine {
	return asm.Build(shuffleName(inverse), func(b *asm.Builder) {
		samples, bands, count := b.Arg(), [...]asm.Reg{b.Arg(), b.Arg()}, b.Shape()
		b.Loop(count, func() {
			for _, band := range bands {
				if inverse {
					b.StoreScalar(b.LoadScalar(0, band), word, samples)
				} else {
					b.StoreScalar(b.LoadScalar(0, samples), word, band)
				}
				advance(b, word, samples, band)
			}
		})
	})
})

// copyWords(to, from, to, from, ...) copies n single words, for the mirror
// image beyond a row's end. Every variant uses it.
var copyWords = asm.Cached(func(n int) *asm.Routine {
	return asm.Build("mirror", func(b *asm.Builder) {
		to, values := make([]asm.Reg, n), make([]asm.Reg, n)
		for i := range n {
			to[i] = b.Arg()
			values[i] = b.LoadScalar(0, b.Arg())
		}
		for i := range n {
			b.StoreScalar(values[i], word, to[i])
		}
	})
})
