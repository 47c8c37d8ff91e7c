package lower

import (
	"go/token"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// A doubleword is an integer of 64 bits, as its upper and lower words.
type doubleword struct{ high, low *ir.Value }

// isDoubleword reports whether the integer with the given parts has 64 bits.
func isDoubleword(parts []*ir.Value) bool { return len(parts) == 2 }

// topWord returns the word that holds an integer's sign: the upper word of a doubleword, or else the only word.
func topWord(parts []*ir.Value) *ir.Value { return parts[0] }

// bottomWord returns an integer's lowest 32 bits: the lower word of a doubleword, or else the only word.
func bottomWord(parts []*ir.Value) *ir.Value { return parts[len(parts)-1] }

func doublewordOf(parts []*ir.Value) doubleword { return doubleword{high: parts[0], low: parts[1]} }

func (d doubleword) parts() []*ir.Value { return []*ir.Value{d.high, d.low} }

func (l *lowerer) constant64(n uint64) doubleword {
	return doubleword{high: l.Const(int32(n >> ir.WordBits)), low: l.Const(int32(n))}
}

// arithmetic64 returns x op y, where op is a key of wordOps.
func (l *lowerer) arithmetic64(op token.Token, x, y doubleword) doubleword {
	low := l.Op(wordOps[op], x.low, y.low)
	if op == token.MUL {
		crossTerms := l.Op(ir.Add, l.Op(ir.Mul, x.high, y.low), l.Op(ir.Mul, x.low, y.high))
		carried := l.Op(ir.MulHigh, x.low, y.low)
		return doubleword{high: l.Op(ir.Add, carried, crossTerms), low: low}
	}
	high := l.Op(wordOps[op], x.high, y.high)
	switch op {
	case token.ADD:
		carry := l.Op(ir.Carry, x.low, y.low)
		high = l.Op(ir.Add, high, carry)
	case token.SUB:
		borrow := l.Op(ir.LessU, x.low, y.low) // true is -1, so adding it subtracts the borrow
		high = l.Op(ir.Add, high, borrow)
	}
	return doubleword{high: high, low: low}
}

// divide64 returns x / y or x % y, according to op. The caller has checked that y is not zero.
func (l *lowerer) divide64(op token.Token, unsigned bool, x, y doubleword) doubleword {
	shift, isPowerOfTwo := y.low.Log2()
	if unsigned && y.high.Is(0) && isPowerOfTwo {
		if op == token.REM {
			lowBits := y.low.Int - 1
			return doubleword{high: l.Const(0), low: l.WithConst(ir.And, x.low, lowBits)}
		}
		return l.shift64(ir.Shr, x, l.Const(shift))
	}
	name := "DivideInt64"
	if unsigned {
		name = "DivideUint64"
	}
	results := l.runtime(name, slices.Concat(x.parts(), y.parts())...)
	quotient, remainder := doublewordOf(results[:2]), doublewordOf(results[2:])
	if op == token.REM {
		return remainder
	}
	return quotient
}

// shift64 shifts x by count, which is from 0 to 63. The op is Shl, Shr or Sar.
//
// The bits that cross from one word to the other are shifted by 32-count if count is below 32, and by count-32
// if it is above; at 32 the two agree. Both shifts are computed, with no branch. The one that does not apply has a
// negative count, which the SPU takes modulo 64, so it shifts every bit out.
func (l *lowerer) shift64(op ir.Op, x doubleword, count *ir.Value) doubleword {
	under := l.Op(ir.Sub, l.Const(ir.WordBits), count)
	over := l.WithConst(ir.Add, count, -ir.WordBits)
	if op == ir.Shl {
		crossing := l.Op(ir.Or, l.Op(ir.Shr, x.low, under), l.Op(ir.Shl, x.low, over))
		high := l.Op(ir.Or, l.Op(ir.Shl, x.high, count), crossing)
		return doubleword{high: high, low: l.Op(ir.Shl, x.low, count)}
	}
	near := l.Op(ir.Or, l.Op(ir.Shr, x.low, count), l.Op(ir.Shl, x.high, under)) // the lower word, if count < 32
	far := l.Op(op, x.high, over)                                                // the lower word, if count >= 32
	high := l.Op(op, x.high, count)
	if op == ir.Sar {
		isNear := l.WithConst(ir.LessU, count, ir.WordBits) // Sar fills far with the sign, so Or would not do
		return doubleword{high: high, low: l.Select(isNear, near, far)}
	}
	return doubleword{high: high, low: l.Op(ir.Or, near, far)}
}

// less64 compares the upper words by op, which is Less or LessU, and the lower words if those are equal.
func (l *lowerer) less64(op ir.Op, x, y doubleword) *ir.Value {
	sameHigh := l.Op(ir.Eq, x.high, y.high)
	lowIsLess := l.Op(ir.LessU, x.low, y.low)
	highIsLess := l.Op(op, x.high, y.high)
	return l.Select(sameHigh, lowIsLess, highIsLess)
}

func (l *lowerer) equal64(x, y doubleword) *ir.Value {
	sameHigh := l.Op(ir.Eq, x.high, y.high)
	sameLow := l.Op(ir.Eq, x.low, y.low)
	return l.Op(ir.And, sameHigh, sameLow)
}
