package emit

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An expander rewrites each operation for which the SPU has no single instruction as a sequence of simpler operations.
type expander struct {
	*ir.Builder
	// aligned holds the pointers that are known to be multiples of 16 because they point to a struct in which some
	// field has a quadword to itself. It is filled in as wholeAddress meets the accesses to such fields.
	aligned map[*ir.Value]bool
}

// expand rewrites a function so that it has only operations for which selectInstructions has an instruction.
func expand(f *ir.Func) {
	f.Loops() // sets Block.Loop, which check reads
	x := expander{aligned: map[*ir.Value]bool{}}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		x.Builder = b
		return x.expand(v)
	})
	// The expansions above, and the builder's folding of them, make new shifts, sign extensions and selects. Those
	// operations are therefore expanded in a second pass.
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		x.Builder = b
		return x.expandSimple(v)
	})
}

// expand returns the value that replaces v, or nil if v needs no expansion or is left to expandSimple.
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
		pattern := x.insertion(x.Const(v.Int), size)
		return x.WideInst(isa.Shufb, ir.NoImmediate, element, v.Args[0], pattern)
	case ir.Join:
		// This shufb pattern picks the first word of the first source, and then the first word of the second source.
		const high, low = 0x00010203, 0x10111213
		pattern := x.Words(high, low, high, low)
		return x.WideInst(isa.Shufb, ir.NoImmediate, v.Args[0], v.Args[1], pattern)
	case ir.Expect:
		return v.Args[0]
	case ir.Check:
		return x.check(v)
	}
	return nil
}

// expandSimple is like expand, for right shifts, sign extensions and wide selects. Their expansions need no further
// expanding.
func (x *expander) expandSimple(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Shr: // the SPU's right shifts, rotm and rotma, take a negated count
		return x.Inst(isa.Rotm, ir.NoImmediate, v.Args[0], x.Negate(v.Args[1]))
	case ir.Sar:
		return x.Inst(isa.Rotma, ir.NoImmediate, v.Args[0], x.Negate(v.Args[1]))
	case ir.SignExtend:
		// The instruction xsbh extends a byte to a halfword, and xshw extends a halfword to a word.
		half := v.Args[0]
		fromByte := v.Int == 1
		if fromByte {
			half = x.Inst(isa.Xsbh, ir.NoImmediate, half)
		}
		return x.Inst(isa.Xshw, ir.NoImmediate, half)
	case ir.Select:
		if v.Wide {
			// The instruction selb takes each bit from its second operand where the mask is set, and otherwise from its
			// first.
			ifTrue, ifFalse := v.Args[1], v.Args[2]
			mask := x.WideInst(isa.Fsm, ir.NoImmediate, v.Args[0]) // the condition, in every word
			return x.WideInst(isa.Selb, ir.NoImmediate, ifFalse, ifTrue, mask)
		}
	}
	return nil
}

// check rewrites a bounds check so that a single conditional halt instruction can test the index. The length must be a
// constant or be invariant in the loop; for any other check it returns nil.
//
// A halt can test index > limit but not index >= limit, so the check becomes two tests: length == 0, and index >
// length-1. The first test does not depend on the index, so it can be folded away or hoisted out of the loop.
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
