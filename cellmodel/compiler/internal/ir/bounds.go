package ir

import (
	"math"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// staticRange returns v.Range, which holds at every use of v, whatever branches lead there.
func staticRange(v *Value) Range { return v.Range }

// Bounds returns v.Range, narrowed by interval arithmetic on the ranges that rangeOf gives for v's arguments. It does
// not change v. For a value that is wider than a word, it returns AnyWord.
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

// exactBounds returns the range that follows from v's operation and arguments alone. It computes as if words could not
// overflow, so its result may lie outside AnyWord.
func (v *Value) exactBounds(rangeOf func(*Value) Range) Range {
	switch v.Op {
	case Phi:
		return joinRanges(v.Args, rangeOf)
	case Select:
		return joinRanges(v.Args[1:], rangeOf) // without the condition
	case Load, Extract:
		return v.Memory.Range()
	case SignExtend:
		const signed = true
		return RangeOfSize(int(v.Int), signed)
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

// joinRanges returns the smallest range that contains the range of each of values, of which there is at least one.
func joinRanges(values []*Value, rangeOf func(*Value) Range) Range {
	r := rangeOf(values[0])
	for _, v := range values[1:] {
		r = r.Join(rangeOf(v))
	}
	return r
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
		fromMin := between(x.Min*y.Min, x.Min*y.Max)
		fromMax := between(x.Max*y.Min, x.Max*y.Max)
		return fromMin.Join(fromMax)
	case Div, DivU, Rem, RemU:
		return divisionBounds(op, x, y)
	case And, Or, Xor:
		return bitwiseBounds(op, x, y)
	case Shl, Shr, Sar:
		return shiftBounds(op, x, y)
	}
	return AnyWord
}

// divisionBounds is arithmeticBounds for a quotient or a remainder. It knows something only if the divisor is positive.
func divisionBounds(op Op, x, y Range) Range {
	switch {
	case y.Min <= 0:
		return AnyWord
	case op == RemU || (op == Rem && x.NonNegative()):
		return Range{0, y.Max - 1}
	case op == Rem:
		return Range{1 - y.Max, y.Max - 1}
	case op == Div || x.NonNegative(): // the smallest divisor gives the quotients farthest from zero
		return Range{min(x.Min/y.Min, 0), max(x.Max/y.Min, 0)}
	}
	return Range{0, math.MaxUint32 / y.Min} // DivU takes a negative x as a large number
}

// bitwiseBounds is arithmeticBounds for And, Or and Xor.
func bitwiseBounds(op Op, x, y Range) Range {
	switch {
	case op == And && x.NonNegative() && y.NonNegative():
		return Range{0, min(x.Max, y.Max)}
	case op == And && x.NonNegative():
		return Range{0, x.Max}
	case op == And && y.NonNegative():
		return Range{0, y.Max}
	}
	// The result has no more significant bits than the arguments.
	both := x.Join(y)
	magnitude := max(both.Max, ^both.Min, 0) // a negative number has as many significant bits as its complement
	limit := int64(1) << bits.Len64(uint64(magnitude))
	if both.NonNegative() {
		return Range{0, limit - 1}
	}
	return Range{-limit, limit - 1}
}

// shiftBounds is arithmeticBounds for Shl, Shr and Sar.
func shiftBounds(op Op, x, count Range) Range {
	lessThanWord := !count.Empty() && count.Within(Range{0, WordBits - 1})
	if !lessThanWord {
		if op == Shl {
			return AnyWord
		}
		count = Range{0, WordBits} // any other count does the same as one of these
	}
	switch {
	case op == Shl:
		lowest := min(x.Min<<count.Min, x.Min<<count.Max)
		highest := max(x.Max<<count.Min, x.Max<<count.Max)
		return Range{lowest, highest}
	case op == Sar || x.NonNegative():
		lowest := min(x.Min>>count.Min, x.Min>>count.Max)
		highest := max(x.Max>>count.Min, x.Max>>count.Max)
		return Range{lowest, highest}
	}
	return Range{0, math.MaxUint32 >> count.Min} // Shr takes a negative x as a large number
}
