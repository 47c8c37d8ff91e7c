package kit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
)

// A Style says how a loop over 32-bit words is coded. The arithmetic instructions are the same in every style,
// since the SPU has only vector instructions; the loads, the stores and the loop itself differ.
//
// In the methods' comments, a value is the data that one register carries in the style: one word in Scalar, and
// four words otherwise. A trip is one iteration of the loop.
type Style uint8

const (
	Scalar    Style = iota // one word per trip, kept in the register's first word (the preferred word)
	Vector                 // four words per trip
	Pipelined              // four words per trip, software-pipelined so that the trips overlap
)

// Variants holds the variant name of each Style, indexed by Style.
var Variants = []string{"reference", "simd", "unrolled"}

// StyleOf returns the style that an experiment's variant names. The variant must be one of [Variants].
func StyleOf(e kernels.Experiment) Style { return Style(slices.Index(Variants, e.Variant())) }

func (s Style) String() string { return Variants[s] }

// Lanes is the number of words in a value.
func (s Style) Lanes() int {
	if s == Scalar {
		return 1
	}
	return Lanes
}

// Bytes is the size of a value in memory.
func (s Style) Bytes() int { return Word * s.Lanes() }

// Each emits a loop over n words, which runs body n/s.Lanes() times; any remainder is left to the caller. The body
// must advance its own pointers, and must follow the rules of [asm.Builder.Pipeline].
func (s Style) Each(b *asm.Builder, n int, body func()) {
	trips := n / s.Lanes()
	if s == Pipelined {
		b.Pipeline(trips, body)
	} else {
		b.Times(trips, body)
	}
}

// Next advances each pointer by the given number of values.
func (s Style) Next(b *asm.Builder, values int, pointers ...asm.Reg) {
	Advance(b, values*s.Bytes(), pointers...)
}

// Load loads the value that starts the given number of words past the address p. In the vector styles, p must be
// quadword-aligned and words must not be negative. A value that straddles two quadwords takes two loads and a shuffle.
func (s Style) Load(b *asm.Builder, words int, p asm.Reg) asm.Reg {
	if s == Scalar {
		return b.LoadScalar(Word*words, p)
	}
	offset := words / Lanes * Quadword // in bytes, of the quadword in which the value starts
	lane := words % Lanes              // of the value's first word in that quadword
	first := b.Lqd(offset, p)
	if lane == 0 {
		return first
	}
	second := b.Lqd(offset+Quadword, p)
	return b.Pick(first, second, lane, lane+1, lane+2, lane+3)
}

// Store stores value at the given number of words past the address p. In the vector styles, the resulting address
// must be quadword-aligned.
func (s Style) Store(b *asm.Builder, value asm.Reg, words int, p asm.Reg) {
	const scalarBytes = Word
	offset := Word * words
	switch {
	case s != Scalar:
		b.Stqd(value, offset, p)
	case offset == 0: // the address needs no add
		b.StoreScalar(value, scalarBytes, p)
	default:
		b.StoreScalar(value, scalarBytes, b.Add(p, offset))
	}
}

// LoadPairs loads two consecutive values at p, and separates the even-numbered words from the odd-numbered words.
func (s Style) LoadPairs(b *asm.Builder, p asm.Reg) (even, odd asm.Reg) {
	x, y := s.Load(b, 0, p), s.Load(b, s.Lanes(), p)
	if s == Scalar {
		return x, y
	}
	return Unzip(b, x, y)
}

// StorePairs is the inverse of LoadPairs. In the Scalar style its two stores may share a quadword, so the routine
// must not promise [asm.Builder.Restrict].
func (s Style) StorePairs(b *asm.Builder, even, odd, p asm.Reg) {
	if s != Scalar {
		even, odd = Zip(b, even, odd)
	}
	s.Store(b, even, 0, p)
	s.Store(b, odd, s.Lanes(), p)
}
