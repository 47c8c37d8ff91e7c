package ir

import (
	"math"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/isa"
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

// Within reports whether the range lies in another.
func (r Range) Within(outer Range) bool { return outer.Min <= r.Min && r.Max <= outer.Max }

// Meet returns the intersection of two ranges.
func (r Range) Meet(other Range) Range { return Range{max(r.Min, other.Min), min(r.Max, other.Max)} }

// Join returns the smallest range that contains both r and other.
func (r Range) Join(other Range) Range { return Range{min(r.Min, other.Min), max(r.Max, other.Max)} }

// Natural reports whether the range has no negative number.
func (r Range) Natural() bool { return r.Min >= 0 }

// KeepsAllOf reports whether n&mask is certain to equal n for every n in r.
func KeepsAllOf(mask int32, r Range) bool {
	width := bits.Len64(uint64(r.Max))
	used := (int32(1) << width) - 1 // the bits that a number of the range may have
	return mask == -1 || (r.Natural() && (mask&used) == used)
}

// RangeOfSize returns the range of an integer of 1, 2 or 4 bytes.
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

// staticRange returns v.Range, which holds at every use of v, whatever branches lead there.
func staticRange(v *Value) Range { return v.Range }

// Bounds narrows v.Range by interval arithmetic, and returns the result. It calls rangeOf for each argument's range.
func (v *Value) Bounds(rangeOf func(*Value) Range) Range {
	if v.Wide {
		return AnyWord
	}
	r := v.exactBounds(rangeOf)
	if !r.Within(AnyWord) { // the operation may overflow, so r says nothing
		return v.Range
	}
	return r.Meet(v.Range)
}

// exactBounds is like Bounds, but computes as if words could not overflow. Its result may lie outside AnyWord.
func (v *Value) exactBounds(rangeOf func(*Value) Range) Range {
	switch v.Op {
	case Phi, Select:
		choices := v.Args
		if v.Op == Select {
			choices = v.Args[1:]
		}
		r := rangeOf(choices[0])
		for _, arg := range choices[1:] {
			r = r.Join(rangeOf(arg))
		}
		return r
	case Load, Extract:
		return v.Memory.Range()
	case SignExtend:
		return RangeOfSize(int(v.Int), true)
	case Eq, Less, LessU, Expect:
		return TruthValues
	case Carry:
		return Range{0, 1}
	case Machine:
		switch v.Inst {
		case isa.Clz: // counts leading zeros
			return Range{0, WordBits}
		case isa.Fcgt, isa.Fceq: // compare floats
			return TruthValues
		}
	}
	if v.Op.IsBinary() {
		return arithmeticBounds(v.Op, rangeOf(v.Args[0]), rangeOf(v.Args[1]))
	}
	return AnyWord
}

// between returns the range whose ends are two numbers, in either order.
func between(x, y int64) Range { return Range{min(x, y), max(x, y)} }

// arithmeticBounds is exactBounds for an operation on two words, whose ranges are x and y.
func arithmeticBounds(op Op, x, y Range) Range {
	switch op {
	case Add:
		return Range{x.Min + y.Min, x.Max + y.Max}
	case Sub:
		return Range{x.Min - y.Max, x.Max - y.Min}
	case Mul:
		return between(x.Min*y.Min, x.Min*y.Max).Join(between(x.Max*y.Min, x.Max*y.Max))
	case Div, DivU, Rem, RemU:
		return divisionBounds(op, x, y)
	case And, Or, Xor:
		return bitwiseBounds(op, x, y)
	case Shl, Shr, Sar:
		return shiftBounds(op, x, y)
	}
	return AnyWord
}

func divisionBounds(op Op, x, y Range) Range {
	switch {
	case y.Min <= 0:
		return AnyWord
	case op == RemU || (op == Rem && x.Natural()):
		return Range{0, y.Max - 1}
	case op == Rem:
		return Range{1 - y.Max, y.Max - 1}
	case op == Div || x.Natural():
		return Range{min(x.Min/y.Min, 0), max(x.Max/y.Min, 0)}
	}
	return Range{0, math.MaxUint32 / y.Min} // DivU takes a negative x as a large number
}

func bitwiseBounds(op Op, x, y Range) Range {
	switch {
	case op == And && x.Natural() && y.Natural():
		return Range{0, min(x.Max, y.Max)}
	case op == And && x.Natural():
		return Range{0, x.Max}
	case op == And && y.Natural():
		return Range{0, y.Max}
	}
	// The result has no more significant bits than the arguments.
	both := x.Join(y)
	magnitude := max(both.Max, ^both.Min, 0) // a negative number has as many significant bits as its complement
	limit := int64(1) << bits.Len64(uint64(magnitude))
	if both.Natural() {
		return Range{0, limit - 1}
	}
	return Range{-limit, limit - 1}
}

func shiftBounds(op Op, x, count Range) Range {
	if !count.Within(Range{0, WordBits - 1}) || count.Empty() {
		if op == Shl {
			return AnyWord
		}
		count = Range{0, WordBits} // any other count does the same as one of these
	}
	switch {
	case op == Shl:
		return Range{min(x.Min<<count.Min, x.Min<<count.Max), max(x.Max<<count.Min, x.Max<<count.Max)}
	case op == Sar || x.Natural():
		return Range{min(x.Min>>count.Min, x.Min>>count.Max), max(x.Max>>count.Min, x.Max>>count.Max)}
	}
	return Range{0, math.MaxUint32 >> count.Min} // Shr takes a negative x as a large number
}

// Decide evaluates the comparison op (Eq, Less or LessU) on the ranges of its arguments. If every pair of numbers from
// x and y gives the same result, settled is true and holds is that result.
func Decide(op Op, x, y Range) (holds, settled bool) {
	if op == Eq {
		if x.Min == x.Max && x == y {
			return true, true
		}
		return false, x.Max < y.Min || y.Max < x.Min
	}
	if op == LessU {
		x, y = x.unsigned(), y.unsigned()
	}
	always := x.Max < y.Min
	never := x.Min >= y.Max
	return always, always || never
}

// unsigned returns the range of the same words, taken as unsigned.
func (r Range) unsigned() Range {
	switch {
	case r.Natural():
		return r
	case r.Max < 0:
		return Range{r.Min + (1 << WordBits), r.Max + (1 << WordBits)}
	}
	return Range{0, math.MaxUint32}
}
