package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// memoryOf describes a scalar type.
func (l *lowerer) memoryOf(t types.Type) ir.Memory { return l.shapeOf(t).leaves[0].Memory }

// narrow cuts a word down to an integer type, and extends it again.
func (l *lowerer) narrow(x *ir.Value, to ir.Memory) *ir.Value {
	switch {
	case to.Size >= 4:
		return x
	case to.Signed():
		return l.New(ir.Value{Op: ir.SignExtend, Args: one(x), Int: int32(to.Size)})
	}
	return l.WithConst(ir.And, x, 1<<(8*to.Size)-1)
}

func (l *lowerer) unary(v *ssa.UnOp) []*ir.Value {
	if v.Op == token.MUL {
		return l.lowerLoad(v)
	}
	s := l.shapeOf(v.X.Type())
	x := l.value(v.X)
	switch {
	case v.Op == token.NOT:
		return one(l.Not(x[0]))
	case isA(v.Type(), types.IsFloat):
		return one(l.negateFloat(x[0], s.size))
	case v.Op == token.SUB:
		return l.integer(token.SUB, v.Type(), l.zero(s), x)
	}
	return l.integer(token.XOR, v.Type(), x, slices.Repeat(one(l.Const(-1)), len(x)))
}

func (l *lowerer) binary(v *ssa.BinOp) []*ir.Value {
	t := v.X.Type()
	l.shapeOf(t) // refuses a type outside the subset
	switch v.Op {
	case token.EQL:
		return one(l.equalOperands(v.X, v.Y))
	case token.NEQ:
		return one(l.Not(l.equalOperands(v.X, v.Y)))
	case token.LSS:
		return one(l.less(t, l.value(v.X), l.value(v.Y)))
	case token.GTR:
		return one(l.less(t, l.value(v.Y), l.value(v.X)))
	case token.LEQ:
		return one(l.atMost(t, l.value(v.X), l.value(v.Y)))
	case token.GEQ:
		return one(l.atMost(t, l.value(v.Y), l.value(v.X)))
	case token.SHL, token.SHR:
		return l.shift(v)
	}
	switch {
	case isA(t, types.IsString):
		l.refuse("the SPU has no heap in which to join strings")
	case isA(t, types.IsFloat):
		return one(l.float(v))
	}
	return l.integer(v.Op, t, l.value(v.X), l.value(v.Y))
}

var wordOps = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor,
}

// integer lowers arithmetic on integers of one part, or of two: the upper word and then the lower.
func (l *lowerer) integer(op token.Token, t types.Type, x, y []*ir.Value) []*ir.Value {
	switch {
	case op == token.QUO || op == token.REM:
		return l.divide(op, t, x, y)
	case op == token.AND_NOT:
		return l.integer(token.AND, t, x, l.integer(token.XOR, t, y, []*ir.Value{l.Const(-1), l.Const(-1)}))
	case len(x) == 1:
		return one(l.narrow(l.Op(wordOps[op], x[0], y[0]), l.memoryOf(t)))
	}
	low := l.Op(wordOps[op], x[1], y[1])
	if op == token.MUL {
		cross := l.Op(ir.Add, l.Op(ir.Mul, x[0], y[1]), l.Op(ir.Mul, x[1], y[0]))
		return []*ir.Value{l.Op(ir.Add, l.Op(ir.MulHigh, x[1], y[1]), cross), low}
	}
	high := l.Op(wordOps[op], x[0], y[0])
	switch op {
	case token.ADD:
		high = l.Op(ir.Add, high, l.Op(ir.Carry, x[1], y[1]))
	case token.SUB:
		high = l.Op(ir.Add, high, l.Op(ir.LessU, x[1], y[1])) // a borrow is -1
	}
	return []*ir.Value{high, low}
}

func (l *lowerer) divide(op token.Token, t types.Type, x, y []*ir.Value) []*ir.Value {
	anyBit := l.Op(ir.Or, y[0], y[len(y)-1])
	l.Check(l.Not(l.WithConst(ir.Eq, anyBit, 0)), "integer divide by zero")
	unsigned := isA(t, types.IsUnsigned)
	if len(x) == 2 {
		return l.divideDoubleword(op, unsigned, x, y)
	}
	quotient, remainder := ir.Div, ir.Rem
	if unsigned {
		quotient, remainder = ir.DivU, ir.RemU
	}
	if op == token.REM {
		return one(l.Op(remainder, x[0], y[0]))
	}
	return one(l.narrow(l.Op(quotient, x[0], y[0]), l.memoryOf(t)))
}

func (l *lowerer) divideDoubleword(op token.Token, unsigned bool, x, y []*ir.Value) []*ir.Value {
	shift, isPower := y[1].Log2()
	if isPower && y[0].Is(0) && unsigned {
		if op == token.REM {
			return []*ir.Value{l.Const(0), l.WithConst(ir.And, x[1], y[1].Int-1)}
		}
		return l.shiftDoubleword(ir.Shr, x, l.Const(shift))
	}
	name := "DivideInt64"
	if unsigned {
		name = "DivideUint64"
	}
	both := l.runtime(name, slices.Concat(x, y)...)
	if op == token.REM {
		return both[2:]
	}
	return both[:2]
}

func (l *lowerer) shift(v *ssa.BinOp) []*ir.Value {
	if !isA(v.Y.Type(), types.IsUnsigned) {
		l.Check(l.Not(l.WithConst(ir.Less, l.word(v.Y), 0)), "negative shift amount")
	}
	op := ir.Shl
	if v.Op == token.SHR {
		op = ir.Sar
		if isA(v.Type(), types.IsUnsigned) {
			op = ir.Shr
		}
	}
	// The SPU takes a count modulo 64. A larger one gives zero, or for Sar the same as 63.
	x := l.value(v.X)
	count := l.unsignedWord(v.Y)
	small := l.WithConst(ir.LessU, count, 64)
	if op == ir.Sar {
		count = l.Select(small, count, l.Const(63), false)
		small = l.Bool(true)
	}
	if len(x) == 1 {
		return one(l.narrow(l.Op(ir.And, l.Op(op, x[0], count), small), l.memoryOf(v.Type())))
	}
	shifted := l.shiftDoubleword(op, x, count)
	return []*ir.Value{l.Op(ir.And, shifted[0], small), l.Op(ir.And, shifted[1], small)}
}

// shiftDoubleword shifts by 0 to 63. Bits cross between the words by one of two shifts: the other has a negative count,
// which the SPU takes for one of more than 32.
func (l *lowerer) shiftDoubleword(op ir.Op, x []*ir.Value, count *ir.Value) []*ir.Value {
	high, low := x[0], x[1]
	under := l.Op(ir.Sub, l.Const(32), count)
	over := l.WithConst(ir.Add, count, -32)
	if op == ir.Shl {
		crossing := l.Op(ir.Or, l.Op(ir.Shr, low, under), l.Op(ir.Shl, low, over))
		return []*ir.Value{l.Op(ir.Or, l.Op(ir.Shl, high, count), crossing), l.Op(ir.Shl, low, count)}
	}
	near := l.Op(ir.Or, l.Op(ir.Shr, low, count), l.Op(ir.Shl, high, under)) // the lower word, for a count below 32
	far := l.Op(op, high, over)                                              // and for any other
	if op == ir.Sar {
		return []*ir.Value{l.Op(op, high, count), l.Select(l.WithConst(ir.LessU, count, 32), near, far, false)}
	}
	return []*ir.Value{l.Op(op, high, count), l.Op(ir.Or, near, far)}
}

func (l *lowerer) convert(v ssa.Value, to types.Type) []*ir.Value {
	from := v.Type()
	l.shapeOf(to) // refuses a type outside the subset
	x := l.value(v)
	switch {
	case isA(from, types.IsInteger) && isA(to, types.IsInteger):
		return l.resize(x, from, l.memoryOf(to))
	case isA(from, types.IsNumeric) && isA(to, types.IsNumeric):
		return l.convertFloat(x, from, to)
	}
	l.refuse("the SPU has no heap in which to convert %s to %s", l.name(from), l.name(to))
	return nil
}

// resize converts between integer types.
func (l *lowerer) resize(x []*ir.Value, from types.Type, to ir.Memory) []*ir.Value {
	switch {
	case to.Size < 8:
		return one(l.narrow(x[len(x)-1], to))
	case len(x) == 2:
		return x
	case isA(from, types.IsUnsigned):
		return []*ir.Value{l.Const(0), x[0]}
	}
	return []*ir.Value{l.WithConst(ir.Less, x[0], 0), x[0]}
}
