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
// A comment that starts like a call gives the arguments that the routine takes on the SPU.

// A code is a filter, and the style in which its loops are written. It selects a version of a routine.
type code struct {
	filter
	kit.Style
	unroll int // how many trips of a cascade are emitted together: a power of two, or 0 if it is pipelined
}

// loadUnaligned loads the 16 bytes at p+offset, given the [loadPattern] of p.
func loadUnaligned(b *asm.Builder, offset int, p, pattern asm.Reg) asm.Reg {
	return b.Shufb(b.Lqd(offset, p), b.Lqd(offset+quadword, p), pattern)
}

// A part selects the routine for one lifting step of a filter, or for the scaling of one band.
type part struct {
	code
	which int // the step, or the parity
}

// liftBetween(to, from, above, below, trips) lifts a row from its two neighbours.
var liftBetween = asm.Cached(func(p part) *asm.Routine {
	return asm.Build(p.name("liftColumns"), func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		above, below := b.Arg(), b.Arg()
		b.Loop(b.Shape(), func() {
			lifted := p.lift(b, p.which, p.Load(b, 0, from), p.Load(b, 0, above), p.Load(b, 0, below))
			p.Store(b, lifted, 0, to)
			p.Next(b, 1, to, from, above, below)
		})
	})
})

// liftInterleaved(upperOut, lowerOut, rows..., quadwords) is one step of a [sweep]. The rows are consecutive, and the
// last two are new. Each lifting step updates one row in place, a row higher than the step before did. The first two
// rows are then finished, and are copied to the outputs. The forward transform scales the finished rows, and the
// inverse scales the new rows.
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
						scaled := c.scale(b, parity, b.Lqd(0, row))
						b.Stqd(scaled, 0, row)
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
			kit.Advance(b, quadword, outputs...)
			kit.Advance(b, quadword, rows...)
		})
	})
})

// liftAlong(to, from, left, trips) lifts a run of one band of a row. left points to the first sample's left
// neighbour, in the other band, and the right neighbour is the next word. left need not be aligned to a quadword, so
// in vector code each neighbour takes two loads and a shuffle.
var liftAlong = asm.Cached(func(p part) *asm.Routine {
	return asm.Build(p.name("liftRow"), func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		left, trips := b.Arg(), b.Shape()
		right := b.Add(left, word)
		loadLeft, loadRight := anyWordLoader(b, p.Style, left), anyWordLoader(b, p.Style, right)
		b.Loop(trips, func() {
			lifted := p.lift(b, p.which, p.Load(b, 0, from), loadLeft(), loadRight())
			p.Store(b, lifted, 0, to)
			p.Next(b, 1, to, from, left, right)
		})
	})
})

// anyWordLoader emits the setup for loads through p, and returns a function that emits one load. p may start at any
// word, but in vector code it must advance by whole quadwords.
func anyWordLoader(b *asm.Builder, s kit.Style, p asm.Reg) func() asm.Reg {
	if s == kit.Scalar {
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
			scaled := p.scale(b, p.which, p.Load(b, 0, from))
			p.Store(b, scaled, 0, to)
			p.Next(b, 1, to, from)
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
			gather = func() asm.Reg {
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
		wrapped := b.Selb(b.Sf(length, index), index, b.Cgt(length, index)) // index % length
		entry := b.A(table, b.Shli(wrapped, 2))                             // a word each
		buffer := b.LoadScalar(0, entry)
		// Each of these halts the SPU if an address is not aligned to a quadword.
		b.Hlgti(b.Andi(effectiveAddress, quadword-1), 0)
		b.Hlgti(b.Andi(buffer, quadword-1), 0)
	})
})

// copyQuadwords(to, from, quadwords) takes the place of the authors' calls of memcpy.
var copyQuadwords = sync.OnceValue(func() *asm.Routine {
	return asm.Build("copy", func(b *asm.Builder) {
		to, from := b.Arg(), b.Arg()
		b.Loop(b.Shape(), func() {
			b.Stqd(b.Lqd(0, from), 0, to)
			kit.Advance(b, quadword, to, from)
		})
	})
})

// copyWords(to, from, to, from, ...) copies n single words, for the mirror
// image beyond a row's end. Every variant uses it.
var copyWords = asm.Cached(func(n int) *asm.Routine {
	return asm.Build("mirror", func(b *asm.Builder) {
		to := make([]asm.Reg, n)
		values := make([]asm.Reg, n)
		for i := range n {
			to[i] = b.Arg()
			values[i] = b.LoadScalar(0, b.Arg())
		}
		for i := range n {
			b.StoreScalar(values[i], word, to[i])
		}
	})
})

// loadPattern returns the shuffle pattern that extracts the 16 bytes at p from the two aligned quadwords that hold
// them. The SPU loads only aligned quadwords.
func loadPattern(b *asm.Builder, p asm.Reg) asm.Reg {
	return b.A(offsetInQuad(b, p), consecutiveBytes(b, 0))
}

// storePattern returns the shuffle pattern for unaligned stores. Given the vectors that belong at p-16 and at p, the
// shuffle makes the aligned quadword that contains address p.
func storePattern(b *asm.Builder, p asm.Reg) asm.Reg {
	return b.Sf(offsetInQuad(b, p), consecutiveBytes(b, quadword))
}

// consecutiveBytes returns the shuffle pattern that takes bytes first to first+15 of two quadwords' 32 bytes.
func consecutiveBytes(b *asm.Builder, first uint32) asm.Reg {
	const (
		firstFour = 0x00010203 // a word of the pattern that takes bytes 0 to 3
		eachByte  = 0x01010101
	)
	from := func(offset uint32) uint32 { return firstFour + (first+offset)*eachByte }
	return b.Words(from(0), from(word), from(2*word), from(3*word))
}

// offsetInQuad returns a vector that has p%16 in every byte.
func offsetInQuad(b *asm.Builder, p asm.Reg) asm.Reg {
	const repeatByte3 = 0x03030303 // a shuffle pattern; byte 3 is a scalar's least significant byte
	offset := b.Andi(p, quadword-1)
	return b.Shufb(offset, offset, b.Word(repeatByte3))
}
