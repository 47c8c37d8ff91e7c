package ir

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The functions named fold... do constant folding and algebraic simplification, such as (x + 1) + 2 to x + 3. Each
// returns the simpler value, or nil if none of its rules applies. In the comments on rules, m and n are constants.

// fold computes v's range, and returns a simpler value that equals v, or nil if it finds none. For a check that cannot
// fail it returns an arbitrary constant, which makes the caller drop the check.
func (b *Builder) fold(v *Value) *Value {
	if v.Op == Machine || v.Op == System {
		takeImmediate(v)
	}
	if v.IsPure() {
		// The old range may rest on facts that hold only at v's position, and a pure value can be moved elsewhere.
		v.Range = AnyWord
	}
	v.Range = v.Bounds(staticRange)
	if v.IsPure() && v.Range.Min == v.Range.Max {
		return b.Const(int32(v.Range.Min))
	}
	switch v.Op {
	case SignExtend:
		return b.foldSignExtend(v.Args[0], int(v.Int))
	case Select:
		return b.foldSelect(v)
	case Expect:
		if v.Args[0].Op == Const {
			return v.Args[0]
		}
	case Join:
		return b.foldJoin(v.Args[0], v.Args[1])
	case Extract:
		return b.foldExtract(v.Args[0], int(v.Int), v.Memory)
	case Insert:
		return b.foldInsert(v)
	case Machine:
		return b.foldMachine(v)
	case Load:
		return b.foldLoad(v)
	case Check:
		if v.Args[0].Is(-1) {
			return v.Args[0]
		}
	case NilCheck:
		p := v.Args[0]
		// An Index needs no check of its own: a nil check or a bounds check has already covered its pointer.
		if p.Op == Address || p.Op == FuncAddr || p.Op == Index {
			return b.Bool(true)
		}
	}
	if v.Op.IsBinary() {
		return b.foldBinary(v)
	}
	return nil
}

// takeImmediate moves the last argument of a LateImmediate instruction into Int, once that argument is a constant.
func takeImmediate(v *Value) {
	last := len(v.Args) - 1
	if v.LateImmediate && v.Args[last].Op == Const {
		v.Int = v.Args[last].Int
		v.LateImmediate = false
		v.Args = v.Args[:last]
	}
}

var commutative = []Op{Add, Mul, MulHigh, Carry, And, Or, Xor, Eq}

// foldBinary folds an operation on two words. Even when it returns nil, it may have swapped the arguments of a
// commutative operation into their canonical order.
func (b *Builder) foldBinary(v *Value) *Value {
	if v.Args[0].Op == Const && v.Args[1].Op == Const {
		return b.Const(Evaluate(v.Op, v.Args[0].Int, v.Args[1].Int))
	}
	// A constant goes second. Other arguments get a fixed order, so that common subexpressions look alike.
	x, y := v.Args[0], v.Args[1]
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
		return b.foldProduct(v.Op, x, y)
	case And, Or, Xor:
		return b.foldBitwise(v.Op, x, y)
	case Shl, Shr, Sar:
		return b.foldShift(v.Op, x, y)
	case Index:
		return b.foldIndex(x, y)
	}
	return b.foldComparison(v.Op, x, y)
}

// hasConst reports whether v is the operation op with a constant as its second argument.
func (v *Value) hasConst(op Op) bool { return v.Op == op && v.Args[1].Op == Const }

func (b *Builder) foldAdd(x, y *Value) *Value {
	switch {
	case y.Is(0):
		return x
	case y.Op == Const && x.hasConst(Add): // (a + m) + n
		return b.WithConst(Add, x.Args[0], x.Args[1].Int+y.Int)
	case y.Op == Const && x.Op == Sub && x.Args[0].Op == Const: // (m - a) + n
		return b.Op(Sub, b.Const(x.Args[0].Int+y.Int), x.Args[1])
	}
	return nil
}

func (b *Builder) foldCarry(x, y *Value) *Value {
	if y.Is(0) || (x.Range.Natural() && y.Range.Natural()) {
		return b.Const(0)
	}
	return nil
}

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
	case x.Op == Const && y.Op == Sub && y.Args[0].Op == Const: // m - (n - a)
		return b.WithConst(Add, y.Args[1], x.Int-y.Args[0].Int)
	case x.Op == Const && y.hasConst(Add): // m - (a + n)
		return b.Op(Sub, b.Const(x.Int-y.Args[1].Int), y.Args[0])
	}
	xBase, xOffset := x.SplitConstant()
	yBase, yOffset := y.SplitConstant()
	if xBase == yBase { // (a + m) - (a + n)
		return b.Const(xOffset - yOffset)
	}
	return nil
}

// foldProduct folds a multiplication, a quotient or a remainder.
func (b *Builder) foldProduct(op Op, x, y *Value) *Value {
	shift, isPower := y.Log2()
	natural := x.Range.Natural() && y.Range.Natural()
	switch {
	case op == Mul && isPower:
		return b.WithConst(Shl, x, shift)
	case op == Mul && y.Op == Const && x.hasConst(Mul):
		return b.WithConst(Mul, x.Args[0], x.Args[1].Int*y.Int)
	case op == MulHigh && (y.Is(0) || (natural && x.Range.Max*y.Range.Max <= math.MaxUint32)):
		return b.Const(0)
	case op == MulHigh && isPower:
		return b.WithConst(Shr, x, WordBits-shift)
	case op == Div && y.Is(1):
		return x
	case op == Div && natural:
		return b.Op(DivU, x, y)
	case op == Rem && natural:
		return b.Op(RemU, x, y)
	case op == DivU && isPower:
		return b.WithConst(Shr, x, shift)
	case op == RemU && isPower:
		return b.WithConst(And, x, y.Int-1)
	}
	return nil
}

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
	case op == Or && y.Int == -1:
		return y
	case x.hasConst(op): // (a op m) op n
		return b.WithConst(op, x.Args[0], Evaluate(op, x.Args[1].Int, y.Int))
	case op == And && x.Op == SignExtend && (y.Int&^LowBytes(int(x.Int))) == 0: // the mask drops the extension
		return b.Op(And, x.Args[0], y)
	}
	return nil
}

// foldRotation recognises (x << n) | (x >> (32-n)), and the same with ^, and replaces it by a rotate instruction.
func (b *Builder) foldRotation(op Op, x, y *Value) *Value {
	if x.Op == Shr {
		x, y = y, x
	}
	if op == And || !x.hasConst(Shl) || !y.hasConst(Shr) || x.Args[0] != y.Args[0] {
		return nil
	}
	left, right := x.Args[1].Int, y.Args[1].Int
	if left > 0 && left < WordBits && left+right == WordBits {
		return b.Inst(isa.Roti, left, x.Args[0])
	}
	return nil
}

func (b *Builder) foldShift(op Op, x, count *Value) *Value {
	switch {
	case x.Is(0):
		return x
	case op == Sar && x.Range.Natural():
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
	case n != count.Int:
		return b.WithConst(op, x, n)
	case x.hasConst(op): // two shifts of one kind
		total := n + (x.Args[1].Int & countMask)
		return b.WithConst(op, x.Args[0], min(total, WordBits))
	case op == Shl && x.hasConst(Mul): // (a * m) << n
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
		case p.hasConst(Index):
			return b.WithConst(Index, p.Args[0], p.Args[1].Int+offset.Int)
		}
		return nil
	}
	var constant int32
	switch {
	case p.Op == Address && p.Int != 0:
		constant = p.Int
		p = b.Address(p.Object, 0)
	case p.hasConst(Index):
		p, constant = p.SplitConstant()
	case offset.hasConst(Add):
		offset, constant = offset.SplitConstant()
	case (offset.hasConst(Shl) || offset.hasConst(Mul)) && offset.Args[0].hasConst(Add): // (index + n) * scale
		scale := offset.Args[1]
		index, n := offset.Args[0].SplitConstant()
		constant = Evaluate(offset.Op, n, scale.Int)
		offset = b.Op(offset.Op, index, scale)
	default:
		return nil
	}
	return b.WithConst(Index, b.Op(Index, p, offset), constant)
}

func (b *Builder) foldComparison(op Op, x, y *Value) *Value {
	if holds, settled := Decide(op, x.Range, y.Range); settled {
		return b.Bool(holds)
	}
	isAddress := x.Op == Address || x.Op == FuncAddr
	switch {
	case x == y:
		return b.Bool(op == Eq)
	case op == Eq && isAddress && y.Is(0):
		return b.Bool(false)
	case op == Eq && y.Is(0) && x.Range == TruthValues:
		return b.Not(x)
	case op == Eq && y.Op == Const && x.Op == Select && x.Args[1].Op == Const && x.Args[2].Op == Const:
		// Comparing a choice between two constants with a third: both comparisons below fold to constants.
		return b.Select(x.Args[0], b.Op(Eq, x.Args[1], y), b.Op(Eq, x.Args[2], y))
	}
	return nil
}

func (b *Builder) foldSignExtend(x *Value, size int) *Value {
	unused := WordBits - ByteBits*size
	switch {
	case x.Op == Const:
		return b.Const((x.Int << unused) >> unused)
	case x.Range.Within(RangeOfSize(size, true)):
		return x
	}
	return nil
}

func (b *Builder) foldSelect(v *Value) *Value {
	condition := v.Args[0]
	x := v.Args[1]
	y := v.Args[2]
	switch {
	case condition.Is(0):
		return y
	case condition.Op == Const || x == y: // any other constant condition is true
		return x
	case condition.Op == Expect:
		return b.SelectAny(condition.Args[0], x, y, v.Wide)
	case condition.Negated() != nil:
		return b.SelectAny(condition.Negated(), y, x, v.Wide)
	case v.Wide: // the rules below use the condition as a mask, which covers only one word
		return nil
	case y.Is(0):
		return b.Op(And, condition, x)
	case x.Is(0):
		return b.Op(And, b.Not(condition), y)
	case x.Is(-1):
		return b.Op(Or, condition, y)
	case x.hasConst(Add) && x.Args[0] == y && x.Args[1].Is(1):
		return b.Op(Sub, y, condition) // chooses between y+1 and y, since true is -1
	}
	return nil
}

func (b *Builder) foldJoin(high, low *Value) *Value {
	if high.Op == Const && low.Op == Const {
		return b.Words(uint32(high.Int), uint32(low.Int), uint32(high.Int), uint32(low.Int))
	}
	// Joining the two words that Split made gives the original doubleword.
	isWord := func(v *Value, offset int32) bool { return v.Op == Extract && v.Int == offset && v.Memory.Size == Word }
	if isWord(high, 0) && isWord(low, Word) && high.Args[0] == low.Args[0] {
		return high.Args[0]
	}
	return nil
}

func (b *Builder) foldExtract(quad *Value, offset int, m Memory) *Value {
	if bytes, ok := quad.Contents(); ok {
		return b.Decode(bytes[offset:], m)
	}
	switch {
	case m.Size == Doubleword && offset == 0: // already in its preferred slot
		return quad
	case quad.Op == Join && m.Size == Word:
		// Only the first eight bytes of a Join are defined. For the others, this gives what package emit would: a
		// second copy of the doubleword.
		return quad.Args[(offset%Doubleword)/Word]
	case quad.Op == Insert && quad.Memory.Size == m.Size && int(quad.Int) != offset: // a different element
		return b.Extract(quad.Args[0], offset, m)
	case quad.Op == Insert && quad.Memory.Size == m.Size && m.Size >= Word: // the same element, with no extension
		return quad.Args[1]
	}
	return nil
}

func (b *Builder) foldInsert(v *Value) *Value {
	quad, quadKnown := v.Args[0].Contents()
	element, elementKnown := v.Args[1].Contents()
	if !quadKnown || !elementKnown {
		return nil
	}
	size := v.Memory.Size
	copy(quad[v.Int:], element[PreferredOffset(size):][:size])
	return b.Quad(quad)
}

// foldLoad returns the constant that v loads, if v reads a read-only variable at a constant address. A load that may
// read a pointer is not folded, since pointers get their values only when the program is linked.
func (b *Builder) foldLoad(v *Value) *Value {
	p := v.Args[0]
	if p.Op != Address || !p.Object.ReadOnly {
		return nil
	}
	offset := int(p.Int)
	if v.Memory.Raw {
		offset &^= isa.Quadword - 1
	}
	if offset < 0 || offset+v.Memory.Size > p.Object.Size {
		return nil
	}
	symbol := p.Object.Symbol
	if len(symbol.Pointers) > 0 && (v.Memory.Class == Pointer || v.Memory.Class == AnyClass) {
		return nil
	}
	var data [16]byte // the bytes beyond the end of symbol.Data are zero
	start := min(offset, len(symbol.Data))
	copy(data[:], symbol.Data[start:])
	return b.Decode(data[:], v.Memory)
}
