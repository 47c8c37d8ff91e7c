package lower

import (
	"go/token"
	"go/types"
	"math"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// negateFloat flips the sign bit of x, a floating-point number of size bytes.
func (l *lowerer) negateFloat(x *ir.Value, size int) *ir.Value {
	const signBit = 1 << (ir.WordBits - 1)
	if size == ir.Word {
		return l.WithConst(ir.Xor, x, -signBit) // the same bit, as an int32
	}
	// A register holds two float64 numbers, whose signs are in words 0 and 2.
	return l.WideInst(isa.Xor, 0, x, l.Words(signBit, 0, signBit, 0))
}

// The instructions for Go's operators on float32 (single precision) and float64 (double precision).
var (
	singleOps = map[token.Token]isa.Op{token.ADD: isa.Fa, token.SUB: isa.Fs, token.MUL: isa.Fm}
	doubleOps = map[token.Token]isa.Op{token.ADD: isa.Dfa, token.SUB: isa.Dfs, token.MUL: isa.Dfm}
)

// single returns a float32 constant.
func (l *lowerer) single(x float32) *ir.Value { return l.Const(int32(math.Float32bits(x))) }

// double returns a float64 constant.
func (l *lowerer) double(x float64) *ir.Value {
	bits := l.constant64(math.Float64bits(x))
	return l.Join(bits.high, bits.low)
}

// float lowers arithmetic on two floating-point numbers.
func (l *lowerer) float(v *ssa.BinOp) *ir.Value {
	x, y := l.word(v.X), l.word(v.Y)
	single := l.shapeOf(v.Type()).size == ir.Word
	if v.Op == token.QUO {
		return l.divideFloat(x, v.Y, single)
	}
	fused := l.fuse(v, single)
	if fused != nil {
		return fused
	}
	if single {
		return l.Inst(singleOps[v.Op], 0, x, y)
	}
	return l.WideInst(doubleOps[v.Op], 0, x, y)
}

// divideFloat returns x / divisor. The SPU has no divide instruction, so this multiplies by the reciprocal of a
// constant divisor if that reciprocal is exact, and otherwise calls the runtime.
func (l *lowerer) divideFloat(x *ir.Value, divisor ssa.Value, single bool) *ir.Value {
	c, isConstant := divisor.(*ssa.Const)
	if isConstant && c.Value != nil && hasExactReciprocal(c.Float64()) {
		reciprocal := 1 / c.Float64()
		if single {
			return l.Inst(isa.Fm, 0, x, l.single(float32(reciprocal)))
		}
		return l.WideInst(isa.Dfm, 0, x, l.double(reciprocal))
	}
	if single {
		return l.runtime("DivideFloat32", x, l.word(divisor))[0]
	}
	return l.runtime("DivideFloat64", x, l.word(divisor))[0]
}

// hasExactReciprocal reports whether |x| is a power of two that is well within the range of float32.
func hasExactReciprocal(x float64) bool {
	const exponentLimit = 100 // a float32's exponent runs from -126 to 127
	fraction, exponent := math.Frexp(x)
	isPowerOfTwo := math.Abs(fraction) == 0.5
	return isPowerOfTwo && -exponentLimit < exponent && exponent < exponentLimit
}

// fuse lowers v as one fused multiply-add instruction, if v is a sum or a difference and one operand is a product.
// Otherwise it returns nil. Go allows the fusion unless the product is explicitly converted.
func (l *lowerer) fuse(v *ssa.BinOp, single bool) *ir.Value {
	product := func(operand ssa.Value) *ssa.BinOp {
		if p, ok := operand.(*ssa.BinOp); ok && p.Op == token.MUL && !l.rounded[p.Pos()] {
			return p
		}
		return nil
	}
	if v.Op == token.MUL {
		return nil
	}
	p := product(v.Y)
	addend := v.X
	singleOp, doubleOp := isa.Fnms, isa.Dfnms // addend - product
	if p == nil {
		p = product(v.X)
		addend = v.Y
		singleOp, doubleOp = isa.Fms, isa.Dfms // product - addend
	}
	if v.Op == token.ADD {
		singleOp, doubleOp = isa.Fma, isa.Dfma
	}
	// A single-precision instruction takes its addend last, and a double-precision one takes it first.
	switch {
	case p == nil:
		return nil
	case single:
		return l.Inst(singleOp, 0, l.word(p.X), l.word(p.Y), l.word(addend))
	case doubleOp == isa.Dfnms:
		// Dfnms computes -(product - addend), which gives -0 where Go requires 0. Negate a factor instead.
		return l.WideInst(isa.Dfma, 0, l.word(addend), l.negateFloat(l.word(p.X), ir.Doubleword), l.word(p.Y))
	}
	return l.WideInst(doubleOp, 0, l.word(addend), l.word(p.X), l.word(p.Y))
}

// convertFloat converts x between two numeric types, at least one of which is floating-point. A conversion for which
// the SPU has no instruction goes through float64.
func (l *lowerer) convertFloat(x []*ir.Value, from, to types.Type) []*ir.Value {
	source, target := l.memoryOf(from), l.memoryOf(to)
	switch {
	case source.Class == target.Class:
		return x
	case target.Class == ir.Float32 && source.Size <= ir.Word && isA(from, types.IsUnsigned):
		return one(l.Inst(isa.Cuflt, 0, x[0]))
	case target.Class == ir.Float32 && source.Size <= ir.Word:
		return one(l.Inst(isa.Csflt, 0, x[0]))
	case source.Class == ir.Float32 && target.Class == ir.Uint32:
		return one(l.Inst(isa.Cfltu, 0, x[0]))
	case source.Class == ir.Float32 && target.Size <= ir.Word:
		return one(l.Narrow(l.Inst(isa.Cflts, 0, x[0]), target))
	}
	double := l.toFloat64(x, from)
	switch target.Class {
	case ir.Float64:
		return one(double)
	case ir.Float32:
		return one(l.Inst(isa.Frds, 0, double))
	case ir.Int64:
		return l.runtime("Float64ToDoubleword", double)
	}
	return one(l.Narrow(l.runtime("Float64ToWord", double)[0], target))
}

// toFloat64 converts x from the numeric type from to float64.
func (l *lowerer) toFloat64(x []*ir.Value, from types.Type) *ir.Value {
	name := "Int"
	if isA(from, types.IsUnsigned) {
		name = "Uint"
	}
	switch l.memoryOf(from).Class {
	case ir.Float64:
		return x[0]
	case ir.Float32:
		return l.WideInst(isa.Fesd, 0, x[0])
	case ir.Int64:
		return l.runtime(name+"64ToFloat64", x...)[0]
	}
	return l.runtime(name+"32ToFloat64", x...)[0]
}
