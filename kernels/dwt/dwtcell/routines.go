package dwtcell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file has the SPU routines of the slides' variants. They follow the loops of the authors' source: each trip
// takes one sample or one quadword, nothing is unrolled, and pointers may alias, so no load is moved ahead of a
// store.
//
// A comment that starts like a call gives the arguments that the routine takes on the SPU. Builder's methods are
// named for SPU instructions: Lqd and Stqd load and store a quadword, and Shufb picks bytes from two registers. A
// [kit.Style]'s Load and Store take an offset in words, and its Next advances pointers by a number of values.

// A code is a filter, and the style in which its loops are written. It selects a version of a routine.
type code struct {
	filter
	kit.Style
	unroll int // trips of a cascade that are emitted together, a power of two; unused if the style is Pipelined
}

// A stepCode selects the routine for one lifting step of a filter.
type stepCode struct {
	code
	step int
}

// A bandCode selects the routine that scales one band of a filter.
type bandCode struct {
	code
	band int // the band's parity
}

// liftBetween(to, from, above, below, trips) lifts a row from its two neighbours.
var liftBetween = asm.Cached(func(c stepCode) *asm.Routine {
	return asm.Build(c.name("liftColumns"), func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		above, below := b.Arg(), b.Arg()
		trips := b.Shape()
		b.Loop(trips, func() {
			centre := c.Load(b, 0, from)
			upper := c.Load(b, 0, above)
			lower := c.Load(b, 0, below)
			lifted := c.lift(b, c.step, centre, upper, lower)
			c.Store(b, lifted, 0, to)
			c.Next(b, 1, to, from, above, below)
		})
	})
})

// liftInterleaved(upperOut, lowerOut, rows..., quadwords) is one iteration of a [sweep]. The rows are consecutive,
// and the last two are new. Each lifting step updates one row in place, a row higher than the step before did. The
// first two rows are then finished, and are copied to the outputs. The forward transform scales the finished rows,
// and the inverse scales the new rows.
var liftInterleaved = asm.Cached(func(c code) *asm.Routine {
	return asm.Build(c.name("liftInterleaved"), func(b *asm.Builder) {
		outputs := []asm.Reg{b.Arg(), b.Arg()}
		rows := make([]asm.Reg, c.steps()+pairRows)
		for i := range rows {
			rows[i] = b.Arg()
		}
		quadwords := b.Shape()
		b.Loop(quadwords, func() {
			if c.inverse {
				newRows := rows[c.steps():] // the even row, then the odd row
				for parity, row := range newRows {
					if c.scales(parity) {
						scaled := c.scale(b, parity, b.Lqd(0, row))
						b.Stqd(scaled, 0, row)
					}
				}
			}
			for step := range c.steps() {
				i := c.steps() - step
				centre := b.Lqd(0, rows[i])
				upper := b.Lqd(0, rows[i-1])
				lower := b.Lqd(0, rows[i+1])
				lifted := c.lift(b, step, centre, upper, lower)
				b.Stqd(lifted, 0, rows[i])
			}
			for i, output := range outputs {
				finished := b.Lqd(0, rows[i])
				if !c.inverse {
					parity := 1 - i // the odd row, then the even row
					finished = c.scale(b, parity, finished)
				}
				b.Stqd(finished, 0, output)
			}
			kit.Advance(b, quadword, outputs...)
			kit.Advance(b, quadword, rows...)
		})
	})
})

// liftAlong(to, from, left, trips) lifts a run of one band of a row. left points to the first sample's left
// neighbour, in the other band, and the right neighbour is the next word. left need not be aligned to a quadword, so
// in vector code each neighbour takes two loads and a shuffle.
var liftAlong = asm.Cached(func(c stepCode) *asm.Routine {
	return asm.Build(c.name("liftRow"), func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		left := b.Arg()
		trips := b.Shape()
		right := b.Add(left, word)
		loadLeft, loadRight := anyWordLoader(b, c.Style, left), anyWordLoader(b, c.Style, right)
		b.Loop(trips, func() {
			centre := c.Load(b, 0, from)
			lifted := c.lift(b, c.step, centre, loadLeft(), loadRight())
			c.Store(b, lifted, 0, to)
			c.Next(b, 1, to, from, left, right)
		})
	})
})

// scaleRun(to, from, trips) multiplies a run of one band by its gain.
var scaleRun = asm.Cached(func(c bandCode) *asm.Routine {
	return asm.Build(c.name("scale"), func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		trips := b.Shape()
		b.Loop(trips, func() {
			scaled := c.scale(b, c.band, c.Load(b, 0, from))
			c.Store(b, scaled, 0, to)
			c.Next(b, 1, to, from)
		})
	})
})

// splitRun(band, samples, trips) copies every other sample to band. The samples may start at any word.
var splitRun = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("split", func(b *asm.Builder) {
		band, samples := b.Arg(), b.Arg()
		trips := b.Shape()
		gather := func() asm.Reg { return b.LoadScalar(0, samples) }
		if s != kit.Scalar {
			pattern := loadPattern(b, samples)
			gather = func() asm.Reg { // the even words of eight, which span three quadwords
				middle := b.Lqd(quadword, samples)
				first := b.Shufb(b.Lqd(0, samples), middle, pattern)
				second := b.Shufb(middle, b.Lqd(2*quadword, samples), pattern)
				return b.Pick(first, second, 0, 2, 4, 6)
			}
		}
		b.Loop(trips, func() {
			s.Store(b, gather(), 0, band)
			s.Next(b, 1, band)
			s.Next(b, 2, samples)
		})
	})
})

// joinRun(samples, low, high, trips) interleaves two bands, which may start at any word.
var joinRun = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("join", func(b *asm.Builder) {
		samples := b.Arg()
		low, high := b.Arg(), b.Arg()
		trips := b.Shape()
		loadLow, loadHigh := anyWordLoader(b, s, low), anyWordLoader(b, s, high)
		b.Loop(trips, func() {
			first, second := loadLow(), loadHigh()
			// Unlike kit.Style.StorePairs, this forms the second store's address with an add in vector code too. That
			// add is part of the modelled time.
			if s != kit.Scalar {
				first, second = kit.Zip(b, first, second)
			}
			s.Store(b, first, 0, samples)
			s.Store(b, second, 0, b.Add(samples, s.Bytes()))
			s.Next(b, 1, low, high)
			s.Next(b, 2, samples)
		})
	})
})

// checkTransfer(table, index, length, effectiveAddress) does what the authors' source does before each DMA command.
// It looks up the buffer's address at table[index % length], and asserts that both addresses are aligned. index must
// be less than 2*length.
var checkTransfer = sync.OnceValue(func() *asm.Routine {
	return asm.Build("checkTransfer", func(b *asm.Builder) {
		table := b.Arg()
		index, length := b.Arg(), b.Arg()
		effectiveAddress := b.Arg()
		reduced := b.Sf(length, index) // index - length
		inRange := b.Cgt(length, index)
		wrapped := b.Selb(reduced, index, inRange) // index % length
		offset := b.Shli(wrapped, 2)               // in bytes, at a word per entry
		entry := b.A(table, offset)
		buffer := b.LoadScalar(0, entry)
		// Each of these halts the SPU if an address is not aligned to a quadword.
		b.Hlgti(kit.Remainder(b, effectiveAddress, quadword), 0)
		b.Hlgti(kit.Remainder(b, buffer, quadword), 0)
	})
})

// copyQuadwords(to, from, quadwords) takes the place of the authors' calls of memcpy.
var copyQuadwords = sync.OnceValue(func() *asm.Routine {
	return asm.Build("copy", func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		quadwords := b.Shape()
		b.Loop(quadwords, func() {
			b.Stqd(b.Lqd(0, from), 0, to)
			kit.Advance(b, quadword, to, from)
		})
	})
})

// copyWords(to, from, to, from, ...) copies n single words, for the mirror image beyond a row's end. Every variant
// uses it.
var copyWords = asm.Cached(func(n int) *asm.Routine {
	return asm.Build("mirror", func(b *asm.Builder) {
		to := make([]asm.Reg, n)
		values := make([]asm.Reg, n)
		for i := range n {
			to[i] = b.Arg()
			from := b.Arg()
			values[i] = b.LoadScalar(0, from)
		}
		for i := range n {
			b.StoreScalar(values[i], word, to[i])
		}
	})
})
