package jit

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// operands holds the values that a step reads: the sources a, b and c, and the target register t before the step.
type operands struct{ t, a, b, c value }

// A lowering emits the host code for an SPU computation, and returns the result as a new value. It may return none to
// leave the step to the interpreter.
type lowering func(t *translator, in operands) value

// lowerings is indexed by a step's Meaning. It is nil where an instruction has no lowering.
var lowerings = func() (table [math.MaxUint8 + 1]lowering) {
	for _, group := range []map[isa.Op]lowering{integerLowerings, permuteLowerings, floatLowerings} {
		for op, lower := range group {
			table[op] = lower
		}
	}
	return table
}()

// same lowers an SPU instruction to a single host instruction with the same operands.
func same(op x86.VecOp) lowering {
	return func(t *translator, in operands) value { return t.op(op, in.a, in.b) }
}

// swapped is like same, for a host instruction that takes the operands in the opposite order.
func swapped(op x86.VecOp) lowering {
	return func(t *translator, in operands) value { return t.op(op, in.b, in.a) }
}

func (t *translator) not(a value) value { return t.opSplat(x86.PXOR, a, 0xffffffff) }

// negate subtracts each word from zero.
func (t *translator) negate(a value) value { return t.op(x86.PSUBD, t.splat(0), a) }

// atLeast returns all ones in each word of v that is at least bound, and zero in the others. Words are signed.
func (t *translator) atLeast(v value, bound uint32) value { return t.opSplat(x86.PCMPGTD, v, bound-1) }

// isNegative returns all ones in each word of v whose top bit is set, and zero in the others.
func (t *translator) isNegative(v value) value { return t.imm(x86.PSRAD, v, wordBits-1) }

// highNibbles moves the upper half of each byte to its lower half, and clears the upper.
func (t *translator) highNibbles(v value) value {
	const nibbleBits = 4
	return t.opSplat(x86.PAND, t.imm(x86.PSRLW, v, nibbleBits), lowNibbles)
}

// pickWords returns the words of v that four indices name, the lowest word of the result first.
func (t *translator) pickWords(v value, indices [wordsPerQuad]uint32) value {
	const indexBits = 2
	var control uint32
	for lane, index := range indices {
		control |= index << (indexBits * lane)
	}
	return t.imm(x86.PSHUFD, v, control)
}

// asScalar moves the lowest word of v to the highest, which is where the SPU keeps a scalar, and clears the rest.
func (t *translator) asScalar(v value) value { return t.imm(x86.PSLLDQ, v, wordBytes*spu.Preferred) }
