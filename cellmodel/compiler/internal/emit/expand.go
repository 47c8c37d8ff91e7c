package emit

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An expander rewrites the operations for which the SPU has no one instruction.
type expander struct {
	*ir.Builder
	// aligned are the pointers that are known to be multiples of 16 because of what they point to.
	aligned map[*ir.Value]bool
}

// expand rewrites a function's operations as ones that selectInstructions knows.
func expand(f *ir.Func) {
	f.Loops()
	x := expander{aligned: map[*ir.Value]bool{}}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		x.Builder = b
		return x.expand(v)
	})
	// What the builder folds can be such an operation again.
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		x.Builder = b
		return x.expandSimple(v)
	})
}

// expand returns what to use for a value, or nil if it needs no expanding yet.
func (x *expander) expand(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Mul:
		return x.multiply(v.Args[0], v.Args[1])
	case ir.MulHigh:
		return x.multiplyHigh(v.Args[0], v.Args[1])
	case ir.Div, ir.DivU, ir.Rem, ir.RemU:
		return x.divide(v)
	case ir.Load:
		return x.load(v)
	case ir.Store:
		return x.store(v)
	case ir.Extract:
		return x.element(v.Args[0], x.Const(v.Int), v.Memory)
	case ir.Insert:
		size := v.Memory.Size
		element := x.lowBytes(v.Args[1], size)
		return x.WideInst(isa.Shufb, 0, element, v.Args[0], x.insertion(x.Const(v.Int), size))
	case ir.Join:
		const high, low = 0x00010203, 0x10111213 // the preferred slots of shufb's two sources
		return x.WideInst(isa.Shufb, 0, v.Args[0], v.Args[1], x.Words(high, low, high, low))
	case ir.Expect:
		return v.Args[0]
	case ir.Check:
		return x.check(v)
	}
	return nil
}

// expandSimple is expand for the operations whose expansions need no more expanding.
func (x *expander) expandSimple(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Shr: // the SPU shifts right by minus the count
		return x.Inst(isa.Rotm, 0, v.Args[0], x.Negate(v.Args[1]))
	case ir.Sar:
		return x.Inst(isa.Rotma, 0, v.Args[0], x.Negate(v.Args[1]))
	case ir.SignExtend:
		half := v.Args[0]
		if v.Int == 1 {
			half = x.Inst(isa.Xsbh, 0, half)
		}
		return x.Inst(isa.Xshw, 0, half)
	case ir.Select:
		if v.Wide {
			mask := x.WideInst(isa.Fsm, 0, v.Args[0]) // the condition, in every word
			return x.WideInst(isa.Selb, 0, v.Args[2], v.Args[1], mask)
		}
	}
	return nil
}

// check makes a bounds check one halt, if the length is a constant or is the same throughout a loop. A halt can test
// for index > length-1 but not for index >= length. The test for a length of zero then folds, or leaves the loop.
func (x *expander) check(v *ir.Value) *ir.Value {
	test := v.Args[0]
	if test.Op != ir.LessU {
		return nil
	}
	index, length := test.Args[0], test.Args[1]
	loop := x.Block.Loop
	isInvariant := loop != nil && !loop.Contains(length.Block)
	if length.Op != ir.Const && !isInvariant {
		return nil
	}
	failIf := func(fails *ir.Value) *ir.Value {
		return x.New(ir.Value{Op: ir.Check, Args: []*ir.Value{x.Not(fails)}, Fault: v.Fault, Foreseen: v.Foreseen})
	}
	failIf(x.IsZero(length))
	last := x.WithConst(ir.Add, length, -1)
	return failIf(x.Op(ir.LessU, last, index))
}

const halfwordBits = ir.ByteBits * ir.Halfword

var (
	signedHalfwords   = ir.RangeOfSize(ir.Halfword, true)
	unsignedHalfwords = ir.RangeOfSize(ir.Halfword, false)
)

// multiply builds a product from those of halfwords, which are all that the SPU has, or from shifts.
func (x *expander) multiply(a, b *ir.Value) *ir.Value {
	if a.Op == ir.Const {
		a, b = b, a
	}
	if b.Op == ir.Const {
		if product := x.multiplyByShifts(a, uint32(b.Int)); product != nil {
			return product
		}
	}
	if a.Range.Within(signedHalfwords) && b.Range.Within(signedHalfwords) {
		return x.Inst(isa.Mpy, 0, a, b)
	}
	var cross *ir.Value // the products of one's upper half and the other's lower, shifted into place
	for _, factors := range [][2]*ir.Value{{a, b}, {b, a}} {
		if !factors[0].Range.Within(unsignedHalfwords) {
			cross = x.sum(cross, x.Inst(isa.Mpyh, 0, factors[0], factors[1]))
		}
	}
	return x.sum(cross, x.Inst(isa.Mpyu, 0, a, b))
}

// sum adds b to a, which may be nil.
func (x *expander) sum(a, b *ir.Value) *ir.Value {
	if a == nil {
		return b
	}
	return x.Op(ir.Add, a, b)
}

// multiplyByShifts returns a product by the sum or the difference of two powers of two, or else nil.
func (x *expander) multiplyByShifts(a *ir.Value, n uint32) *ir.Value {
	lowest := n & -n // of its bits
	shifted := func(power uint32) *ir.Value { return x.WithConst(ir.Shl, a, int32(bits.TrailingZeros32(power))) }
	switch {
	case bits.OnesCount32(n-lowest) <= 1:
		return x.Op(ir.Add, shifted(n-lowest), shifted(lowest))
	case bits.OnesCount32(n+lowest) <= 1:
		return x.Op(ir.Sub, shifted(n+lowest), shifted(lowest))
	}
	return nil
}

// multiplyHigh builds the upper word of an unsigned product from the four products of halfwords.
func (x *expander) multiplyHigh(a, b *ir.Value) *ir.Value {
	upper := func(v *ir.Value) *ir.Value { return x.WithConst(ir.Shr, v, halfwordBits) }
	product := func(p, q *ir.Value) *ir.Value { // of their lower halves
		if p.Is(0) || q.Is(0) {
			return x.Const(0)
		}
		return x.Inst(isa.Mpyu, 0, p, q)
	}
	// These two make up the middle 32 bits of the product.
	first := x.Op(ir.Add, product(upper(a), b), upper(product(a, b)))
	second := product(a, upper(b))
	uppers := x.Inst(isa.Mpyhhu, 0, a, b)
	carry := x.WithConst(ir.Shl, x.Op(ir.Carry, first, second), halfwordBits)
	high := x.Op(ir.Add, uppers, carry)
	return x.Op(ir.Add, high, upper(x.Op(ir.Add, first, second)))
}
