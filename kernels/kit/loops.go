package kit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
)

// A Style is how a loop over words is written. The arithmetic is the same in
// all of them, since the SPU has only vector instructions.
type Style uint8

const (
	Scalar    Style = iota // a word per trip, in a register's first word: its preferred slot
	Vector                 // four words per trip
	Pipelined              // four words per trip, with the trips overlapped
)

// vectorLanes is the number of words in a register.
const vectorLanes = Quadword / Word

// Variants names each Style, as a kernel's variants.
var Variants = []string{"reference", "simd", "unrolled"}

// StyleOf returns the style of an experiment on a Cell, whose kernel has [Variants].
func StyleOf(e kernels.Experiment) Style { return Style(slices.Index(Variants, e.Variant())) }

func (s Style) String() string { return Variants[s] }

// Lanes is the number of words in a value.
func (s Style) Lanes() int {
	if s == Scalar {
		return 1
	}
	return vectorLanes
}

// Bytes is the size of a value in memory.
func (s Style) Bytes() int { return Word * s.Lanes() }

// Each runs body on n items, a multiple of Lanes. The body advances its own
// pointers, and keeps the rules of [asm.Builder.Pipeline].
func (s Style) Each(b *asm.Builder, n int, body func()) {
	if s == Pipelined {
		b.Pipeline(n/s.Lanes(), body)
	} else {
		b.Times(n/s.Lanes(), body)
	}
}

// Next advances each pointer by a number of values.
func (s Style) Next(b *asm.Builder, values int, pointers ...asm.Reg) {
	Advance(b, values*s.Bytes(), pointers...)
}

// Load reads the value that starts a number of words past p.
func (s Style) Load(b *asm.Builder, words int, p asm.Reg) asm.Reg {
	at := words / vectorLanes * Quadword
	skew := words % vectorLanes // words past the start of a quadword
	switch {
	case s == Scalar:
		return b.LoadScalar(Word*words, p)
	case skew == 0:
		return b.Lqd(at, p)
	}
	return b.Pick(b.Lqd(at, p), b.Lqd(at+Quadword, p), skew, skew+1, skew+2, skew+3)
}

// Store writes a value a number of words past p; a vector must be aligned.
func (s Style) Store(b *asm.Builder, value asm.Reg, words int, p asm.Reg) {
	switch {
	case s != Scalar:
		b.Stqd(value, Word*words, p)
	case words == 0:
		b.StoreScalar(value, Word, p)
	default:
		b.StoreScalar(value, Word, b.Add(p, Word*words))
	}
}

// LoadPairs reads two values' worth of words, and parts the even from the odd.
func (s Style) LoadPairs(b *asm.Builder, p asm.Reg) (even, odd asm.Reg) {
	x, y := s.Load(b, 0, p), s.Load(b, s.Lanes(), p)
	if s == Scalar {
		return x, y
	}
	return Unzip(b, x, y)
}

// StorePairs is the inverse of LoadPairs. In the Scalar style its two stores share
// a quadword, so the routine must not promise [asm.Builder.Restrict].
func (s Style) StorePairs(b *asm.Builder, even, odd, p asm.Reg) {
	if s != Scalar {
		even, odd = Zip(b, even, odd)
	}
	s.Store(b, even, 0, p)
	s.Store(b, odd, s.Lanes(), p)
}

// Advance adds a number of bytes to each pointer, in its own register.
func Advance(b *asm.Builder, bytes int, pointers ...asm.Reg) {
	for _, p := range pointers {
		b.To(p).Add(p, bytes)
	}
}

// Multiply is C's product of two 32-bit integers. The SPU's multiplier is 16
// bits wide, so that takes three multiplies and two adds.
func Multiply(b *asm.Builder, x, y asm.Reg) asm.Reg {
	upper := b.A(b.Mpyh(x, y), b.Mpyh(y, x))
	return b.A(upper, b.Mpyu(x, y))
}

// Unzip parts the eight words of two vectors into the even ones and the odd.
func Unzip(b *asm.Builder, first, second asm.Reg) (even, odd asm.Reg) {
	return b.Pick(first, second, 0, 2, 4, 6), b.Pick(first, second, 1, 3, 5, 7)
}

// Zip is the inverse of Unzip.
func Zip(b *asm.Builder, even, odd asm.Reg) (first, second asm.Reg) {
	return b.Pick(even, odd, 0, 4, 1, 5), b.Pick(even, odd, 2, 6, 3, 7)
}
