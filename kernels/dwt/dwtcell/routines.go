package dwtcell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// This file has the routines of the slides' variants. They follow the loops of
// the authors' source: one sample or one quadword a trip, with nothing unrolled,
// and through pointers that may alias, so no load passes a store.

// unit is the bytes that one trip of such a routine covers.
func (s style) unit() int {
	if s.scalar {
		return word
	}
	return quad
}

func (s style) load(b *asm.Builder, p asm.Reg) asm.Reg {
	if s.scalar {
		return b.LoadScalar(0, p)
	}
	return b.Lqd(0, p)
}

func (s style) store(b *asm.Builder, v, p asm.Reg) {
	if s.scalar {
		b.StoreScalar(v, word, p)
	} else {
		b.Stqd(v, 0, p)
	}
}

// loadUnaligned loads the 16 bytes at p+offset, given the [loadPattern] of p.
func loadUnaligned(b *asm.Builder, offset int, p, pattern asm.Reg) asm.Reg {
	return b.Shufb(b.Lqd(offset, p), b.Lqd(offset+quad, p), pattern)
}

// A part is one step of a filter or, for a scaling, one parity.
type part struct {
	code
	which int
}

// liftBetween(to, from, above, below, trips) lifts a row from its two neighbours.
var liftBetween = asm.Cached(func(p part) *asm.Routine {
	return asm.Build(p.name("liftColumns"), func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		above, below := b.Arg(), b.Arg()
		b.Loop(b.Shape(), func() {
			lifted := p.lift(b, p.which, p.load(b, from), p.load(b, above), p.load(b, below))
			p.store(b, lifted, to)
			advance(b, p.unit(), to, from, above, below)
		})
	})
})

// liftInterleaved(upperOut, lowerOut, rows..., quadwords) is one step of a
// [sweep]. The rows are consecutive, and the last two are new. Each lifting step
// updates one in place, a row higher than the step before. That finishes the
// first two rows, which are scaled into the outputs.
var liftInterleaved = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("liftInterleaved"), func(b *asm.Builder) {
		outputs := []asm.Reg{b.Arg(), b.Arg()}
		rows := make([]asm.Reg, c.steps()+2)
		for i := range rows {
			rows[i] = b.Arg()
		}
		b.Loop(b.Shape(), func() {
			if c.inverse {
				for parity, row := range rows[c.steps():] {
					if c.gain(parity) != 1 {
						b.Stqd(c.scale(b, parity, b.Lqd(0, row)), 0, row)
					}
				}
			}
			for step := range c.steps() {
				i := c.steps() - step
				lifted := c.lift(b, step, b.Lqd(0, rows[i]), b.Lqd(0, rows[i-1]), b.Lqd(0, rows[i+1]))
				b.Stqd(lifted, 0, rows[i])
			}
			for i, output := range outputs {
				finished := b.Lqd(0, rows[i])
				if !c.inverse {
					finished = c.scale(b, 1-i, finished) // the upper row is odd
				}
				b.Stqd(finished, 0, output)
			}
			advance(b, quad, outputs...)
			advance(b, quad, rows...)
		})
	})
})

// liftAlong(to, from, left, trips) lifts a run of one band of a row from the
// other band, in which the right neighbour follows the left. Left may start at
// any word, so in vector code each neighbour takes two loads and a shuffle.
var liftAlong = asm.Cached(func(p part) *asm.Routine {
	return asm.Build(p.name("liftRow"), func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		left, trips := b.Arg(), b.Shape()
		right := b.Add(left, word)
		loadLeft, loadRight := p.anyWordLoader(b, left), p.anyWordLoader(b, right)
		b.Loop(trips, func() {
			lifted := p.lift(b, p.which, p.load(b, from), loadLeft(), loadRight())
			p.store(b, lifted, to)
			advance(b, p.unit(), to, from, left, right)
		})
	})
})

// anyWordLoader prepares for loads through p, which may start at any word and
// advances by whole units. It returns a function that emits one.
func (s style) anyWordLoader(b *asm.Builder, p asm.Reg) func() asm.Reg {
	if s.scalar {
		return func() asm.Reg { return b.LoadScalar(0, p) }
	}
	pattern := loadPattern(b, p)
	return func() asm.Reg { return loadUnaligned(b, 0, p, pattern) }
}

// scaleRun(to, from, trips) multiplies a run of one band by its gain.
var scaleRun = asm.Cached(func(p part) *asm.Routine {
	return asm.Build(p.name("scale"), func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		b.Loop(b.Shape(), func() {
			p.store(b, p.scale(b, p.which, p.load(b, from)), to)
			advance(b, p.unit(), to, from)
		})
	})
})

// splitRun(band, samples, trips) gathers every other sample, from any word on.
var splitRun = asm.Cached(func(s style) *asm.Routine {
	return asm.Build("split", func(b *asm.Builder) {
		band, samples := b.Arg(), b.Arg()
		trips := b.Shape()
		gather := func() asm.Reg { return b.LoadScalar(0, samples) }
		if !s.scalar {
			pattern := loadPattern(b, samples)
			gather = func() asm.Reg {
				middle := b.Lqd(quad, samples)
				first := b.Shufb(b.Lqd(0, samples), middle, pattern)
				second := b.Shufb(middle, b.Lqd(2*quad, samples), pattern)
				return b.Pick(first, second, 0, 2, 4, 6)
			}
		}
		b.Loop(trips, func() {
			s.store(b, gather(), band)
			advance(b, s.unit(), band)
			advance(b, 2*s.unit(), samples)
		})
	})
})

// joinRun(samples, low, high, trips) interleaves two bands, which may start at any word.
var joinRun = asm.Cached(func(s style) *asm.Routine {
	return asm.Build("join", func(b *asm.Builder) {
		samples := b.Arg()
		low, high := b.Arg(), b.Arg()
		trips := b.Shape()
		loadLow, loadHigh := s.anyWordLoader(b, low), s.anyWordLoader(b, high)
		b.Loop(trips, func() {
			first, second := loadLow(), loadHigh()
			if !s.scalar {
				first, second = b.Pick(first, second, 0, 4, 1, 5), b.Pick(first, second, 2, 6, 3, 7)
			}
			s.store(b, first, samples)
			s.store(b, second, b.Add(samples, s.unit()))
			advance(b, s.unit(), low, high)
			advance(b, 2*s.unit(), samples)
		})
	})
})

// checkTransfer(table, index, length, effectiveAddress) is what the authors'
// source does before each DMA command: it finds the buffer in a table, by an
// index modulo the length, and asserts that both addresses are aligned. The index
// is below twice the length.
var checkTransfer = sync.OnceValue(func() *asm.Routine {
	return asm.Build("checkTransfer", func(b *asm.Builder) {
		table := b.Arg()
		index, length := b.Arg(), b.Arg()
		effectiveAddress := b.Arg()
		wrapped := b.Selb(b.Sf(length, index), index, b.Cgt(length, index))
		buffer := b.LoadScalar(0, b.A(table, b.Shli(wrapped, 2)))
		b.Hlgti(b.Andi(effectiveAddress, quad-1), 0)
		b.Hlgti(b.Andi(buffer, quad-1), 0)
	})
})

// copyQuadwords(to, from, quadwords) stands where the authors call memcpy.
var copyQuadwords = sync.OnceValue(func() *asm.Routine {
	return asm.Build("copy", func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		b.Loop(b.Shape(), func() {
			b.Stqd(b.Lqd(0, from), 0, to)
			advance(b, quad, to, from)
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
