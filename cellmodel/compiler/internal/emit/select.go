package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// selectInstructions turns each operation into an SPU instruction. It goes backwards, from uses to definitions, so that
// a value's arguments are still ir operations when they are matched against patterns. Afterwards a branch's condition
// may be any word, and its block goes to the first successor if that word is not zero.
func selectInstructions(f *ir.Func) {
	f.Loops() // brings the loops and frequencies up to date for placeConstants and layOutBlocks
	for _, b := range slices.Backward(f.Blocks) {
		if b.EndsInBranch() {
			dropZeroTest(b)
		}
		for _, v := range slices.Backward(b.Values) {
			selectFor(f, v)
			if v.LateImmediate { // no pass has made it a constant
				ir.Refuse(v.Pos, "the immediate or the channel of %v must be a constant", v.Inst)
			}
			useImmediate(v)
		}
	}
	f.RemoveDeadValues()
}

// dropZeroTest makes a block that branches on x == 0 branch on x itself, with its successors swapped. The SPU's
// branches test a register for zero, so they need no comparison.
func dropZeroTest(b *ir.Block) {
	test := b.Controls[0]
	if test.Op == ir.Eq && test.Args[1].Is(0) {
		b.Invert(test.Args[0])
	}
}

// These tables map an operation to the instruction that implements it.
var (
	direct = map[ir.Op]isa.Op{
		ir.Add: isa.A, ir.Index: isa.A, ir.Carry: isa.Cg, ir.And: isa.And, ir.Or: isa.Or, ir.Xor: isa.Xor,
		ir.Shl: isa.Shl, ir.Eq: isa.Ceq,
	}
	// The instructions in reversed take their operands in the opposite order from the operation.
	reversed = map[ir.Op]isa.Op{ir.Sub: isa.Sf, ir.Less: isa.Cgt, ir.LessU: isa.Clgt, ir.Select: isa.Selb}
	// The instructions in complemented invert the bits of their second operand first.
	complemented = map[ir.Op]isa.Op{ir.And: isa.Andc, ir.Or: isa.Orc}
	// The instructions in halts stop the SPU if the comparison is true. They too take their operands in reverse.
	halts = map[ir.Op]isa.Op{ir.Eq: isa.Heq, ir.Less: isa.Hgt, ir.LessU: isa.Hlgt}
)

// become changes v, in place, into the instruction op on args. The kind is ir.Machine or ir.System.
func become(v *ir.Value, kind ir.Op, op isa.Op, args ...*ir.Value) {
	v.Op = kind
	v.Inst = op
	v.Args = args
}

// selectFor changes v into an instruction, if v is a check or one of the tables has an instruction for its operation.
func selectFor(f *ir.Func, v *ir.Value) {
	switch {
	case complemented[v.Op] != ir.NoInst && v.Args[0].Complemented() != nil:
		become(v, ir.Machine, complemented[v.Op], v.Args[1], v.Args[0].Complemented())
	case complemented[v.Op] != ir.NoInst && v.Args[1].Complemented() != nil:
		become(v, ir.Machine, complemented[v.Op], v.Args[0], v.Args[1].Complemented())
	case direct[v.Op] != ir.NoInst:
		become(v, ir.Machine, direct[v.Op], v.Args...)
	case reversed[v.Op] != ir.NoInst:
		slices.Reverse(v.Args)
		become(v, ir.Machine, reversed[v.Op], v.Args...)
	case v.IsCheck():
		selectHalt(f, v)
	}
}

// selectHalt changes a check into a conditional halt. If the check is that some comparison is false, the halt makes
// that comparison itself.
func selectHalt(f *ir.Func, check *ir.Value) {
	failure := check.Args[0].Complemented()
	if check.Op == ir.Check && failure != nil && halts[failure.Op] != ir.NoInst {
		become(check, ir.System, halts[failure.Op], failure.Args[1], failure.Args[0])
		return
	}
	become(check, ir.System, isa.Heq, check.Args[0], f.Const(0)) // false and nil are both zero
}
