package ir

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A Block is a basic block: phis, then straight-line values, then a terminator. The terminator is described by Succs,
// Controls and Halts:
//
//	two successors  a branch, to Succs[0] if Controls[0] is true and otherwise to Succs[1]
//	one successor   a jump
//	no successor    a return whose results are Controls, unless Halts is set
type Block struct {
	ID           int // unique within its function
	Phis, Values []*Value
	Controls     []*Value
	Preds, Succs []*Block // neither list contains a block twice
	Halts        bool     // true if the block ends in a check that always fails

	Pos asm.Position // the source position of the terminator, which the phis share
	// Expected is the probability of the first successor, if it has been stated, and otherwise Unstated. A program
	// states it with Expect, and the compiler does for the branch that runs the initialiser in a routine's first call.
	Expected float64

	// Func.Analyse sets the following fields.
	Dominator   *Block   // the immediate dominator; nil for the entry block
	Dominated   []*Block // the block's children in the dominator tree
	order       int      // the index in Func.Blocks
	enter, exit int      // the first and last preorder numbers in the block's subtree of the dominator tree

	// Func.Loops sets the following fields.
	Loop      *Loop   // the innermost loop that contains the block, or nil
	Frequency float64 // estimated runs per call
	Taken     float64 // estimated probability of the first successor
}

// Unstated is the value of Block.Expected when nothing has said which way the branch goes. A stated
// probability lies strictly between 0 and 1, so that neither it nor its complement is mistaken for Unstated.
const Unstated = 0

// Append adds values to the end of b. The caller must remove them from any block that they were in before.
func (b *Block) Append(values ...*Value) {
	for _, v := range values {
		v.Block = b
	}
	b.Values = append(b.Values, values...)
}

// AddEdge adds an edge from b to the given block. The caller must append an argument for the new edge to each of that
// block's phis.
func (b *Block) AddEdge(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}

// AddEdgeWithArgs is like AddEdge, but also appends args[i] to the arguments of to.Phis[i].
func (b *Block) AddEdgeWithArgs(to *Block, args []*Value) {
	b.AddEdge(to)
	for i, phi := range to.Phis {
		phi.Args = append(phi.Args, args[i])
	}
}

// PredIndex returns the index of pred in b.Preds. In each of b's phis, the argument for pred has the same index.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// DropPred removes pred from b's predecessors, and removes the matching argument from each of b's phis. It leaves
// pred.Succs to the caller.
func (b *Block) DropPred(pred *Block) {
	i := b.PredIndex(pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

// RemoveEdge turns b's two-way branch into a jump, by removing the edge to the given successor.
func (b *Block) RemoveEdge(to *Block) {
	to.DropPred(b)
	b.Succs = slices.DeleteFunc(b.Succs, func(s *Block) bool { return s == to })
	b.Controls = nil
	b.Expected = Unstated
}

// Redirect replaces one of b's successors by a target, which must not be a successor already. The caller must append
// an argument for the new edge to each of the target's phis.
func (b *Block) Redirect(old, target *Block) {
	old.DropPred(b)
	b.Succs[slices.Index(b.Succs, old)] = target
	target.Preds = append(target.Preds, b)
}

// TakeTerminator moves the terminator (the branch, jump, return or halt) of a source block to b. It overwrites b's own,
// but does not remove b from the Preds of its old successors: the caller must do that, or discard those blocks.
// Afterwards the source has no controls and no successors, though its Halts and Expected are unchanged.
func (b *Block) TakeTerminator(from *Block) {
	b.Controls = from.Controls
	b.Succs = from.Succs
	b.Halts = from.Halts
	b.Expected = from.Expected
	b.Pos = from.Pos
	for _, s := range b.Succs {
		s.Preds[s.PredIndex(from)] = b
	}
	from.Controls = nil
	from.Succs = nil
}

// Invert swaps b's two successors and makes control the branch's condition. The new control must be zero exactly when
// the old one is not, so that the branch still does the same.
func (b *Block) Invert(control *Value) {
	b.Controls[0] = control
	slices.Reverse(b.Succs)
	b.Taken = 1 - b.Taken
	if b.Expected != Unstated {
		b.Expected = 1 - b.Expected
	}
}

// Other returns the successor that is not s. The block must have two successors.
func (b *Block) Other(s *Block) *Block {
	if b.Succs[0] == s {
		return b.Succs[1]
	}
	return b.Succs[0]
}

// EndsInBranch reports whether b ends in a conditional branch, rather than a jump, a return or a halt.
func (b *Block) EndsInBranch() bool { return len(b.Succs) == 2 }

// Returns reports whether the function returns at the end of the block.
func (b *Block) Returns() bool { return len(b.Succs) == 0 && !b.Halts }
