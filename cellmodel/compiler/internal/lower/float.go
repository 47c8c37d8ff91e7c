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
	return l.WideInst(isa.Xor, ir.NoImmediate, x, l.Words(signBit, 0, signBit, 0))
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
	x, y := l.firstPart(v.X), l.firstPart(v.Y)
	isSingle := l.shapeOf(v.Type()).size == ir.Word
	if v.Op == token.QUO {
		return l.divideFloat(x, v.Y, isSingle)
	}
	fused := l.fuse(v, isSingle)
	if fused != nil {
		return fused
	}
	if isSingle {
		return l.Inst(singleOps[v.Op], ir.NoImmediate, x, y)
	}
	return l.WideInst(doubleOps[v.Op], ir.NoImmediate, x, y)
}

// divideFloat returns x / divisor. The SPU has no divide instruction, so this multiplies by the reciprocal of a
// constant divisor if that reciprocal is exact, and otherwise calls the runtime.
func (l *lowerer) divideFloat(x *ir.Value, divisor ssa.Value, isSingle bool) *ir.Value {
	c, isConstant := divisor.(*ssa.Const)
	if isConstant && hasExactReciprocal(c.Float64()) {
		reciprocal := 1 / c.Float64()
		if isSingle {
			return l.Inst(isa.Fm, ir.NoImmediate, x, l.single(float32(reciprocal)))
		}
		return l.WideInst(isa.Dfm, ir.NoImmediate, x, l.double(reciprocal))
	}
	if isSingle {
		return l.runtime("DivideFloat32", x, l.firstPart(divisor))[0]
	}
	return l.runtime("DivideFloat64", x, l.firstPart(divisor))[0]
}

// hasExactReciprocal reports whether |x| is a power of two that is well within the range of float32.
func hasExactReciprocal(x float64) bool {
	// A float32's exponent runs from -126 to 127. The limit is a choice that keeps x and 1/x far from both ends.
	const exponentLimit = 100
	fraction, exponent := math.Frexp(x) // x = fraction * 2^exponent, with 0.5 <= |fraction| < 1
	isPowerOfTwo := math.Abs(fraction) == 0.5
	return isPowerOfTwo && -exponentLimit < exponent && exponent < exponentLimit
}

// convertFloat converts x between two numeric types, at least one of which is floating-point. A conversion for which
// the SPU has no instruction goes through float64.
func (l *lowerer) convertFloat(x []*ir.Value, from, to types.Type) []*ir.Value {
	const unscaled = 0 // the power of two by which a conversion instruction scales its number
	source, target := l.memoryOf(from), l.memoryOf(to)
	if source.Class == target.Class {
		return x
	}
	wordToSingle := source.Size <= ir.Word && target.Class == ir.Float32
	singleToWord := source.Class == ir.Float32 && target.Size <= ir.Word
	// Cuflt and Csflt convert an unsigned and a signed word to float32. Cfltu and Cflts convert the other way.
	switch {
	case wordToSingle && isA(from, types.IsUnsigned):
		return one(l.Inst(isa.Cuflt, unscaled, x[0]))
	case wordToSingle:
		return one(l.Inst(isa.Csflt, unscaled, x[0]))
	case singleToWord && target.Class == ir.Uint32:
		return one(l.Inst(isa.Cfltu, unscaled, x[0]))
	case singleToWord:
		word := l.Inst(isa.Cflts, unscaled, x[0])
		return one(l.Narrow(word, target))
	}
	double := l.toFloat64(x, from)
	switch target.Class {
	case ir.Float64:
		return one(double)
	case ir.Float32:
		return one(l.Inst(isa.Frds, ir.NoImmediate, double)) // rounds double precision to single
	case ir.Int64: // signed or unsigned
		return l.runtime("Float64ToDoubleword", double)
	}
	word := l.runtime("Float64ToWord", double)[0]
	return one(l.Narrow(word, target))
}

// toFloat64 converts x from the given numeric type to float64.
func (l *lowerer) toFloat64(x []*ir.Value, from types.Type) *ir.Value {
	switch l.memoryOf(from).Class {
	case ir.Float64:
		return x[0]
	case ir.Float32:
		return l.WideInst(isa.Fesd, ir.NoImmediate, x[0]) // extends single precision to double
	}
	return l.runtime(l.runtimeInteger(from)+"ToFloat64", x...)[0]
}
