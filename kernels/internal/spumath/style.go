// Package spumath is single-precision mathematics as SPU code, for kernels to
// build into their routines: elementary functions, normal variates, exact sums,
// and loops over arrays of words in the style of each variant.
package spumath

import "github.com/cellbench/cellbench/cellmodel/asm"

// A Style is how a loop over words is written. The arithmetic is the same in
// all of them, since the SPU has only vector instructions.
type Style uint8

const (
	Scalar    Style = iota // a word per trip, through the preferred slot
	Vector                 // four words per trip
	Pipelined              // four words per trip, with the trips overlapped
)

// Variants names each Style.
var Variants = []string{"reference", "simd", "unrolled"}

func (s Style) String() string { return Variants[s] }

// Lanes is the number of words in a value.
func (s Style) Lanes() int {
	if s == Scalar {
		return 1
	}
	return 4
}

// Bytes is the size of a value in memory.
func (s Style) Bytes() int { return 4 * s.Lanes() }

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
	for _, p := range pointers {
		b.To(p).Ai(p, values*s.Bytes())
	}
}

// Load reads the value that starts a number of words past p.
func (s Style) Load(b *asm.Builder, words int, p asm.Reg) asm.Reg {
	at, skew := words/4*16, words%4
	switch {
	case s == Scalar:
		return b.LoadScalar(4*words, p)
	case skew == 0:
		return b.Lqd(at, p)
	}
	return b.Pick(b.Lqd(at, p), b.Lqd(at+16, p), skew, skew+1, skew+2, skew+3)
}

// Store writes a value a number of words past p; a vector must be aligned.
func (s Style) Store(b *asm.Builder, value asm.Reg, words int, p asm.Reg) {
	switch {
	case s != Scalar:
		b.Stqd(value, 4*words, p)
	case words == 0:
		b.StoreScalar(value, 4, p)
	default:
		b.StoreScalar(value, 4, b.Add(p, 4*words))
	}
}

// LoadPairs reads two values' worth of words, and parts the even from the odd.
func (s Style) LoadPairs(b *asm.Builder, p asm.Reg) (even, odd asm.Reg) {
	x, y := s.Load(b, 0, p), s.Load(b, s.Lanes(), p)
	if s == Scalar {
		return x, y
	}
	return b.Pick(x, y, 0, 2, 4, 6), b.Pick(x, y, 1, 3, 5, 7)
}

// StorePairs is the inverse of LoadPairs.
func (s Style) StorePairs(b *asm.Builder, even, odd, p asm.Reg) {
	if s != Scalar {
		even, odd = b.Pick(even, odd, 0, 4, 1, 5), b.Pick(even, odd, 2, 6, 3, 7)
	}
	s.Store(b, even, 0, p)
	s.Store(b, odd, s.Lanes(), p)
}
