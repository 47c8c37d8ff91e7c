package ir

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// The functions named fold... do constant folding and algebraic simplification, such as (x + 1) + 2 to x + 3. Each
// returns the simpler value, or nil if none of its rules applies.

// fold returns a simpler value that equals v, or nil if it finds none. For a check that cannot fail it returns an
// arbitrary constant, which makes the caller drop the check. It also updates v itself: its range, an immediate that has
// become a constant, and the order of its arguments.
func (b *Builder) fold(v *Value) *Value {
	if v.IsInstruction() {
		takeImmediate(v)
	}
	if v.IsPure() {
		// The old range may rest on facts that hold only at v's position, and a pure value can be moved elsewhere.
		v.Range = AnyWord
	}
	v.Range = v.Bounds(staticRange)
	if v.IsPure() && v.Range.IsSingle() {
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
		if v.Args[0].Is(allOnes) {
			return v.Args[0]
		}
	case NilCheck:
		p := v.Args[0]
		// An Index needs no check of its own: a nil check or a bounds check has already covered its pointer.
		if p.isAddress() || p.Op == Index {
			return b.Bool(true)
		}
	}
	if v.Op.IsBinary() {
		return b.foldBinary(v)
	}
	return nil
}

// isAddress reports whether v is the constant address of an object or a function, and so is not nil.
func (v *Value) isAddress() bool { return v.Op == Address || v.Op == FuncAddr }

// takeImmediate moves the last argument of a LateImmediate instruction into Int, once that argument is a constant.
func takeImmediate(v *Value) {
	if !v.LateImmediate {
		return
	}
	last := len(v.Args) - 1
	if v.Args[last].Op == Const {
		v.Int = v.Args[last].Int
		v.LateImmediate = false
		v.Args = v.Args[:last]
	}
}

// foldSignExtend folds the sign extension of the low size bytes of x.
func (b *Builder) foldSignExtend(x *Value, size int) *Value {
	const signed = true
	unusedBits := WordBits - ByteBits*size
	switch {
	case x.Op == Const:
		return b.Const((x.Int << unusedBits) >> unusedBits)
	case x.Range.Within(RangeOfSize(size, signed)):
		return x
	}
	return nil
}

// foldSelect folds a Select. Since a condition is all ones or zero, it can often serve as a mask or as a number.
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
	case condition.Complemented() != nil:
		return b.SelectAny(condition.Complemented(), y, x, v.Wide)
	case v.Wide: // the rules below use the condition as a mask, which covers only one word
		return nil
	case y.Is(0):
		return b.Op(And, condition, x)
	case x.Is(0):
		return b.Op(And, b.Not(condition), y)
	case x.Is(allOnes):
		return b.Op(Or, condition, y)
	case x.HasConst(Add) && x.Args[0] == y && x.Args[1].Is(1):
		return b.Op(Sub, y, condition) // chooses between y+1 and y, since true is -1
	}
	return nil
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
		offset = round.AlignDown(offset, isa.Quadword)
	}
	if offset < 0 || offset+v.Memory.Size > p.Object.Size {
		return nil
	}
	symbol := p.Object.Symbol
	mayReadPointer := v.Memory.Class == Pointer || v.Memory.Class == AnyClass
	if mayReadPointer && len(symbol.Pointers) > 0 {
		return nil
	}
	var data [isa.Quadword]byte // the bytes beyond the end of symbol.Data are zero
	start := min(offset, len(symbol.Data))
	copy(data[:], symbol.Data[start:])
	return b.Decode(data[:], v.Memory)
}
