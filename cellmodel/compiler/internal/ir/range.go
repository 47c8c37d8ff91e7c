package ir

import (
	"math"
	"math/bits"
)

// A Range is an interval that contains the value of a word, taken as signed. Both ends are included. A Range whose Min
// is above its Max is empty.
type Range struct{ Min, Max int64 }

var (
	// AnyWord is the range of a word of which nothing is known.
	AnyWord = Range{math.MinInt32, math.MaxInt32}
	// TruthValues is the range of true, which is all ones, and false.
	TruthValues = Range{-1, 0}
)

// Empty reports whether no value is in the range.
func (r Range) Empty() bool { return r.Min > r.Max }

// IsSingle reports whether the range has exactly one number.
func (r Range) IsSingle() bool { return r.Min == r.Max }

// Within reports whether the range lies in another.
func (r Range) Within(outer Range) bool { return outer.Min <= r.Min && r.Max <= outer.Max }

// Meet returns the intersection of two ranges.
func (r Range) Meet(other Range) Range { return Range{max(r.Min, other.Min), min(r.Max, other.Max)} }

// Join returns the smallest range that contains both r and other.
func (r Range) Join(other Range) Range { return Range{min(r.Min, other.Min), max(r.Max, other.Max)} }

// NonNegative reports whether the range has no negative number.
func (r Range) NonNegative() bool { return r.Min >= 0 }

// KeepsAllOf reports whether n&mask is certain to equal n for every n in r.
func KeepsAllOf(mask int32, r Range) bool {
	if mask == allOnes {
		return true
	}
	if !r.NonNegative() {
		return false
	}
	width := bits.Len64(uint64(r.Max))
	used := (int32(1) << width) - 1 // the bits that a number of the range may have
	return (mask & used) == used
}

// RangeOfSize returns the range of an integer of size bytes. For a word or more it is AnyWord, whatever the sign.
func RangeOfSize(size int, signed bool) Range {
	switch {
	case size >= Word:
		return AnyWord
	case signed:
		half := int64(1) << (ByteBits*size - 1)
		return Range{-half, half - 1}
	}
	return Range{0, int64(LowBytes(size))}
}

// Range returns the range of the values that a load described by m can return.
func (m Memory) Range() Range {
	switch m.Class {
	case Bool:
		return TruthValues
	case Length:
		return Range{0, MaxLength}
	}
	return RangeOfSize(m.Size, m.Signed())
}

// Decide evaluates the comparison op (Eq, Less or LessU) on the ranges of its arguments. If every pair of numbers from
// x and y gives the same result, settled is true and holds is that result.
func Decide(op Op, x, y Range) (holds, settled bool) {
	if op == Eq {
		always := x.IsSingle() && x == y
		never := x.Max < y.Min || y.Max < x.Min
		return always, always || never
	}
	if op == LessU {
		x, y = x.unsigned(), y.unsigned()
	}
	always := x.Max < y.Min
	never := x.Min >= y.Max
	return always, always || never
}

// unsigned returns a range that contains the same words, taken as unsigned.
func (r Range) unsigned() Range {
	switch {
	case r.NonNegative():
		return r
	case r.Max < 0:
		const modulus = 1 << WordBits
		return Range{r.Min + modulus, r.Max + modulus}
	}
	return Range{0, math.MaxUint32}
}
