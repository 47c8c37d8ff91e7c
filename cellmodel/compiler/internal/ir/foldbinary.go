package ir

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// In the comments on these rules, m and n are constants, and a is any value.

var commutative = []Op{Add, Mul, MulHigh, Carry, And, Or, Xor, Eq}

// foldBinary folds an operation on two words. Even when it returns nil, it may have swapped the arguments of a
// commutative operation into their canonical order.
func (b *Builder) foldBinary(v *Value) *Value {
	x, y := v.Args[0], v.Args[1]
	if x.Op == Const && y.Op == Const {
		return b.Const(Evaluate(v.Op, x.Int, y.Int))
	}
	// A constant goes second. Other arguments get a fixed order, so that common subexpressions look alike.
	outOfOrder := x.Op == Const || (y.Op != Const && x.ID > y.ID)
	if outOfOrder && slices.Contains(commutative, v.Op) {
		slices.Reverse(v.Args)
		x, y = y, x
	}
	switch v.Op {
	case Add:
		return b.foldAdd(x, y)
	case Carry:
		return b.foldCarry(x, y)
	case Sub:
		return b.foldSub(x, y)
	case Mul, MulHigh, Div, DivU, Rem, RemU:
		return b.foldMultiplicative(v.Op, x, y)
	case And, Or, Xor:
		return b.foldBitwise(v.Op, x, y)
	case Shl, Shr, Sar:
		return b.foldShift(v.Op, x, y)
	case Index:
		return b.foldIndex(x, y)
	}
	return b.foldComparison(v.Op, x, y)
}

// subtractsFromConst reports whether v is a constant minus another value.
func (v *Value) subtractsFromConst() bool { return v.Op == Sub && v.Args[0].Op == Const }

// foldAdd folds x + y.
func (b *Builder) foldAdd(x, y *Value) *Value {
	switch {
	case y.Is(0):
		return x
	case y.Op == Const && x.HasConst(Add): // (a + m) + n
		return b.WithConst(Add, x.Args[0], x.Args[1].Int+y.Int)
	case y.Op == Const && x.subtractsFromConst(): // (m - a) + n
		return b.Op(Sub, b.Const(x.Args[0].Int+y.Int), x.Args[1])
	}
	return nil
}

// foldCarry folds the carry out of x + y.
func (b *Builder) foldCarry(x, y *Value) *Value {
	topBitsClear := x.Range.NonNegative() && y.Range.NonNegative()
	if y.Is(0) || topBitsClear {
		return b.Const(0)
	}
	return nil
}

// foldSub folds x - y.
func (b *Builder) foldSub(x, y *Value) *Value {
	switch {
	case y.Is(0):
		return x
	case y.Op == Const:
		return b.WithConst(Add, x, -y.Int)
	case x.Op == Add && x.Args[0] == y: // (y + a) - y
		return x.Args[1]
	case x.Op == Add && x.Args[1] == y: // (a + y) - y
		return x.Args[0]
	case x.Op == Const && y.subtractsFromConst(): // m - (n - a)
		return b.WithConst(Add, y.Args[1], x.Int-y.Args[0].Int)
	case x.Op == Const && y.HasConst(Add): // m - (a + n)
		return b.Op(Sub, b.Const(x.Int-y.Args[1].Int), y.Args[0])
	}
	xBase, xOffset := x.SplitConstant()
	yBase, yOffset := y.SplitConstant()
	if xBase == yBase { // (a + m) - (a + n)
		return b.Const(xOffset - yOffset)
	}
	return nil
}

// foldMultiplicative folds a multiplication, a quotient or a remainder.
func (b *Builder) foldMultiplicative(op Op, x, y *Value) *Value {
	shift, isPower := y.Log2()
	nonNegative := x.Range.NonNegative() && y.Range.NonNegative()
	productFitsWord := nonNegative && x.Range.Max*y.Range.Max <= math.MaxUint32
	switch {
	case op == Mul && isPower:
		return b.WithConst(Shl, x, shift)
	case op == Mul && y.Op == Const && x.HasConst(Mul): // (a * m) * n
		return b.WithConst(Mul, x.Args[0], x.Args[1].Int*y.Int)
	case op == MulHigh && (y.Is(0) || productFitsWord):
		return b.Const(0)
	case op == MulHigh && isPower:
		return b.WithConst(Shr, x, WordBits-shift)
	case op == Div && y.Is(1):
		return x
	case op == Div && nonNegative:
		return b.Op(DivU, x, y)
	case op == Rem && nonNegative:
		return b.Op(RemU, x, y)
	case op == DivU && isPower:
		return b.WithConst(Shr, x, shift)
	case op == RemU && isPower:
		return b.WithConst(And, x, y.Int-1)
	}
	return nil
}

// foldBitwise folds x & y, x | y or x ^ y.
func (b *Builder) foldBitwise(op Op, x, y *Value) *Value {
	switch {
	case x == y && op == Xor:
		return b.Const(0)
	case x == y:
		return x
	case y.Op != Const:
		return b.foldRotation(op, x, y)
	case op != And && y.Int == 0: // x | 0 or x ^ 0
		return x
	case op == And && KeepsAllOf(y.Int, x.Range):
		return x
	case op == Or && y.Int == allOnes:
		return y
	case x.HasConst(op): // (a op m) op n
		return b.WithConst(op, x.Args[0], Evaluate(op, x.Args[1].Int, y.Int))
	case op == And && x.Op == SignExtend:
		keptBytes := int(x.Int)
		extension := ^LowBytes(keptBytes) // the bits that are copies of the sign
		if y.Int&extension == 0 {
			return b.Op(And, x.Args[0], y)
		}
	}
	return nil
}

// foldRotation recognises (x << n) | (x >> (32-n)), and the same with ^, and replaces it by a rotate instruction.
func (b *Builder) foldRotation(op Op, x, y *Value) *Value {
	if x.Op == Shr {
		x, y = y, x
	}
	oppositeShifts := x.HasConst(Shl) && y.HasConst(Shr)
	if op == And || !oppositeShifts || x.Args[0] != y.Args[0] {
		return nil
	}
	left, right := x.Args[1].Int, y.Args[1].Int
	properShift := 0 < left && left < WordBits
	if properShift && left+right == WordBits {
		return b.Inst(isa.Roti, left, x.Args[0])
	}
	return nil
}

// foldShift folds a Shl, Shr or Sar of x by count.
func (b *Builder) foldShift(op Op, x, count *Value) *Value {
	switch {
	case x.Is(0):
		return x
	case op == Sar && x.Range.NonNegative():
		return b.Op(Shr, x, count)
	case count.Op != Const:
		return nil
	}
	n := count.Int & countMask
	switch {
	case n == 0:
		return x
	case n >= WordBits && op == Sar:
		return b.WithConst(Sar, x, WordBits-1)
	case n >= WordBits:
		return b.Const(0)
	case n != count.Int: // the count has bits that the SPU ignores
		return b.WithConst(op, x, n)
	case x.HasConst(op): // two shifts of one kind
		total := n + (x.Args[1].Int & countMask)
		return b.WithConst(op, x.Args[0], min(total, WordBits)) // a larger count could wrap round at ShiftModulus
	case op == Shl && x.HasConst(Mul): // (a * m) << n
		return b.WithConst(Mul, x.Args[0], x.Args[1].Int<<n)
	}
	return nil
}

// foldIndex folds the address p+offset towards the form (base + variable) + constant. With the constant outermost,
// alias analysis can tell neighbouring accesses apart, and a load or a store can hold the constant as its displacement.
func (b *Builder) foldIndex(p, offset *Value) *Value {
	if offset.Op == Const {
		switch {
		case offset.Int == 0:
			return p
		case p.Op == Address:
			return b.Address(p.Object, int(p.Int+offset.Int))
		case p.HasConst(Index): // (a + m) + n
			return b.WithConst(Index, p.Args[0], p.Args[1].Int+offset.Int)
		}
		return nil
	}
	var constant int32 // the part of p or of offset that moves outwards
	isScaled := offset.HasConst(Shl) || offset.HasConst(Mul)
	switch {
	case p.Op == Address && p.Int != 0:
		constant = p.Int
		p = b.Address(p.Object, 0)
	case p.HasConst(Index):
		p, constant = p.SplitConstant()
	case offset.HasConst(Add):
		offset, constant = offset.SplitConstant()
	case isScaled && offset.Args[0].HasConst(Add): // (index + n) * scale
		scale := offset.Args[1]
		index, n := offset.Args[0].SplitConstant()
		constant = Evaluate(offset.Op, n, scale.Int)
		offset = b.Op(offset.Op, index, scale)
	default:
		return nil
	}
	return b.WithConst(Index, b.Op(Index, p, offset), constant)
}

// foldComparison folds an Eq, Less or LessU.
func (b *Builder) foldComparison(op Op, x, y *Value) *Value {
	if holds, settled := Decide(op, x.Range, y.Range); settled {
		return b.Bool(holds)
	}
	choosesConstant := x.Op == Select && x.Args[1].Op == Const && x.Args[2].Op == Const
	switch {
	case x == y:
		return b.Bool(op == Eq)
	case op != Eq:
		return nil
	case y.Is(0) && x.isAddress():
		return b.Bool(false)
	case y.Is(0) && x.Range == TruthValues: // true is all ones, so its complement is false
		return b.Not(x)
	case y.Op == Const && choosesConstant: // Select(a, m, n) == y
		ifTrue := b.Op(Eq, x.Args[1], y) // folds to a constant, as does the next
		ifFalse := b.Op(Eq, x.Args[2], y)
		return b.Select(x.Args[0], ifTrue, ifFalse)
	}
	return nil
}
