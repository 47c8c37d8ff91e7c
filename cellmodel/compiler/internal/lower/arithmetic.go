package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// memoryOf returns the size and class of the scalar type t.
func (l *lowerer) memoryOf(t types.Type) ir.Memory { return l.shapeOf(t).leaves[0].Memory }

// unary lowers *x, !x, -x and ^x.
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
	return l.complement(v.Type(), x)
}

// binary lowers a comparison, a shift or an arithmetic operator.
func (l *lowerer) binary(v *ssa.BinOp) []*ir.Value {
	t := v.X.Type()
	l.checkType(t)
	switch v.Op {
	case token.EQL:
		return one(l.equal(t, l.value(v.X), l.value(v.Y)))
	case token.NEQ:
		same := l.equal(t, l.value(v.X), l.value(v.Y))
		return one(l.Not(same))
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

// wordOps maps Go's operators to the operations of package ir that compute them on words.
var wordOps = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor,
}

// integer lowers x op y for the integer type t. Each operand has one part or, for 64 bits, its upper and lower words.
func (l *lowerer) integer(op token.Token, t types.Type, x, y []*ir.Value) []*ir.Value {
	switch {
	case op == token.QUO || op == token.REM:
		return l.divide(op, t, x, y)
	case op == token.AND_NOT:
		return l.integer(token.AND, t, x, l.complement(t, y))
	case isDoubleword(x):
		return l.arithmetic64(op, doublewordOf(x), doublewordOf(y)).parts()
	}
	result := l.Op(wordOps[op], x[0], y[0])
	return one(l.Narrow(result, l.memoryOf(t)))
}

// complement flips every bit of an integer.
func (l *lowerer) complement(t types.Type, x []*ir.Value) []*ir.Value {
	ones := slices.Repeat(one(l.Const(-1)), len(x))
	return l.integer(token.XOR, t, x, ones)
}

// divide lowers x / y or x % y for the integer type t, after a check that y is not zero.
func (l *lowerer) divide(op token.Token, t types.Type, x, y []*ir.Value) []*ir.Value {
	anyBit := l.Op(ir.Or, topWord(y), bottomWord(y)) // if y has one word, this is just y
	l.Check(l.Not(l.IsZero(anyBit)), "integer divide by zero")
	unsigned := isA(t, types.IsUnsigned)
	if isDoubleword(x) {
		return l.divide64(op, unsigned, doublewordOf(x), doublewordOf(y)).parts()
	}
	quotientOp, remainderOp := ir.Div, ir.Rem
	if unsigned {
		quotientOp, remainderOp = ir.DivU, ir.RemU
	}
	if op == token.REM {
		return one(l.Op(remainderOp, x[0], y[0]))
	}
	// A quotient can overflow its type, as in int8(-128) / -1, though a remainder cannot.
	quotient := l.Op(quotientOp, x[0], y[0])
	return one(l.Narrow(quotient, l.memoryOf(t)))
}

// shift lowers x << y or x >> y, after a check that y is not negative.
func (l *lowerer) shift(v *ssa.BinOp) []*ir.Value {
	if !isA(v.Y.Type(), types.IsUnsigned) {
		isNegative := l.WithConst(ir.Less, topWord(l.value(v.Y)), 0)
		l.Check(l.Not(isNegative), "negative shift amount")
	}
	op := ir.Shl
	if v.Op == token.SHR {
		op = ir.Sar
		if isA(v.Type(), types.IsUnsigned) {
			op = ir.Shr
		}
	}
	// The SPU takes a shift count modulo 64, and Go does not. For a count of 64 or more, the mask inRange is zero and
	// clears the result. An arithmetic shift clamps its count to 63 instead.
	x := l.value(v.X)
	count := l.unsignedWord(v.Y)
	inRange := l.WithConst(ir.LessU, count, ir.ShiftModulus)
	if op == ir.Sar {
		count = l.Select(inRange, count, l.Const(ir.ShiftModulus-1))
		inRange = l.Bool(true)
	}
	if isDoubleword(x) {
		shifted := l.shift64(op, doublewordOf(x), count)
		high := l.Op(ir.And, shifted.high, inRange)
		low := l.Op(ir.And, shifted.low, inRange)
		return doubleword{high: high, low: low}.parts()
	}
	shifted := l.Op(op, x[0], count)
	masked := l.Op(ir.And, shifted, inRange)
	return one(l.Narrow(masked, l.memoryOf(v.Type())))
}

// changeType lowers a conversion that changes no bits. A conversion to a pointer to a vector checks the alignment.
func (l *lowerer) changeType(v ssa.Value, to types.Type) []*ir.Value {
	l.checkType(to)
	_, isPointer := to.Underlying().(*types.Pointer)
	if isPointer && isVectorType(elementOf(to)) {
		l.checkAlignment(l.firstPart(v), isa.Quadword)
	}
	return l.value(v)
}

// convert lowers a conversion between numeric types, and refuses any other.
func (l *lowerer) convert(v ssa.Value, to types.Type) []*ir.Value {
	from := v.Type()
	l.checkType(to)
	x := l.value(v)
	switch {
	case isA(from, types.IsInteger) && isA(to, types.IsInteger):
		return l.resize(x, from, l.memoryOf(to))
	case isA(from, types.IsNumeric) && isA(to, types.IsNumeric):
		return l.convertFloat(x, from, to)
	}
	l.refuse("the SPU has no heap in which to convert %s to %s", l.typeName(from), l.typeName(to))
	return nil
}

// resize converts x, an integer of type from, to the size and signedness that to describes.
func (l *lowerer) resize(x []*ir.Value, from types.Type, to ir.Memory) []*ir.Value {
	switch {
	case to.Size < ir.Doubleword:
		return one(l.Narrow(bottomWord(x), to))
	case isDoubleword(x):
		return x
	case isA(from, types.IsUnsigned):
		return doubleword{high: l.Const(0), low: x[0]}.parts()
	}
	sign := l.WithConst(ir.Less, x[0], 0) // all ones or zero
	return doubleword{high: sign, low: x[0]}.parts()
}
