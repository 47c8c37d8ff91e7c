package emit

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

const halfwordBits = ir.ByteBits * ir.Halfword

var (
	signedHalfwords   = ir.RangeOfSize(ir.Halfword, true)
	unsignedHalfwords = ir.RangeOfSize(ir.Halfword, false)
)

// multiply returns the low 32 bits of a*b. The SPU multiplies only halfwords, so in general
//
//	a*b = lo(a)*lo(b) + (hi(a)*lo(b) << 16) + (hi(b)*lo(a) << 16)
//
// The instruction mpyu computes the first term, and mpyh each of the other two. A term that the ranges prove to be zero
// is left out, and some constant factors need only shifts.
func (x *expander) multiply(a, b *ir.Value) *ir.Value {
	if a.Op == ir.Const {
		a, b = b, a
	}
	if b.Op == ir.Const {
		product := x.multiplyByShifts(a, uint32(b.Int))
		if product != nil {
			return product
		}
	}
	if a.Range.Within(signedHalfwords) && b.Range.Within(signedHalfwords) {
		return x.Inst(isa.Mpy, ir.NoImmediate, a, b) // multiplies signed halfwords
	}
	var cross *ir.Value // the sum of the two shifted terms, or nil if both are zero
	if !a.Range.Within(unsignedHalfwords) {
		cross = x.Inst(isa.Mpyh, ir.NoImmediate, a, b)
	}
	if !b.Range.Within(unsignedHalfwords) {
		cross = x.sum(cross, x.Inst(isa.Mpyh, ir.NoImmediate, b, a))
	}
	return x.sum(cross, x.Inst(isa.Mpyu, ir.NoImmediate, a, b))
}

// sum returns a+b, or just b if a is nil.
func (x *expander) sum(a, b *ir.Value) *ir.Value {
	if a == nil {
		return b
	}
	return x.Op(ir.Add, a, b)
}

// multiplyByShifts returns a*n as two shifts and an addition or a subtraction, if n is the sum or the difference of two
// powers of two. Otherwise it returns nil.
func (x *expander) multiplyByShifts(a *ir.Value, n uint32) *ir.Value {
	lowest := n & -n // the lowest bit that is set in n
	// shifted returns a*power, where power is a power of two or 0. For 0 it shifts by 32, which leaves no bits.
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
	product := func(p, q *ir.Value) *ir.Value { // multiplies the lower halfwords of p and q
		if p.Is(0) || q.Is(0) {
			return x.Const(0)
		}
		return x.Inst(isa.Mpyu, ir.NoImmediate, p, q)
	}
	// Each product is named after the halfwords of a and of b that it multiplies.
	hiLo := product(upper(a), b)
	loLo := product(a, b)
	partial := x.Op(ir.Add, hiLo, upper(loLo)) // cannot overflow
	loHi := product(a, upper(b))
	hiHi := x.Inst(isa.Mpyhhu, ir.NoImmediate, a, b)
	// The middle of the 64-bit product is partial+loHi, which starts at bit 16. Its upper half and its carry belong to
	// the result.
	carry := x.Op(ir.Carry, partial, loHi)
	high := x.Op(ir.Add, hiHi, x.WithConst(ir.Shl, carry, halfwordBits))
	middle := x.Op(ir.Add, partial, loHi)
	return x.Op(ir.Add, high, upper(middle))
}
