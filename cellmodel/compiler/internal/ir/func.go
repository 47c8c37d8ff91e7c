package ir

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A Func is a function, as a control-flow graph of blocks.
type Func struct {
	Symbol asm.Symbol
	Pos    asm.Position
	Blocks []*Block // the first is the entry block, which has no predecessors
	Params int      // the number of registers that the parameters take
	// Lower, if not nil, builds the function's blocks. Prepare calls it once, when the blocks are first needed.
	Lower func(*Func)

	Entry    bool // true if the function is called from outside the compiled program
	Inlining Inlining
	// Library is set if the function belongs to the compiler's own library. When such a function is inlined, its values
	// take the source position of the call, so that listings and faults point to the user's code.
	Library bool
	// Uses counts the places in the source that call the function or use it as a value.
	Uses int
	// WritesNothing is set once it is known that a call changes no memory that its caller can see.
	WritesNothing bool

	words       map[int32]*Value       // the function's constants whose Op is Const
	constants   map[constantKey]*Value // all its other constants
	nextValueID int                    // also the number of values made so far, including those since removed
	nextBlockID int                    // likewise for blocks
	spare       []Value                // the values of NewValue's latest batch that it has not yet returned
	known       valueTable             // working space for Rewrite
}

// Inlining says whether a function's calls are replaced by its body.
type Inlining uint8

const (
	InlineIfWorthwhile Inlining = iota // the inliner decides
	InlineAlways                       // as //go:inline asks
	InlineNever                        // as //go:noinline asks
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
	Pos          asm.Position
	// Expected is the probability of the first successor, if the program has stated it, and otherwise zero.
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

// Prepare makes sure that the function has its blocks.
func (f *Func) Prepare() {
	if lower := f.Lower; lower != nil {
		f.Lower = nil
		lower(f)
	}
}

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.nextBlockID, Pos: f.Pos}
	f.nextBlockID++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a copy of v that has its own ID, and is in no block.
func (f *Func) NewValue(v Value) *Value {
	const smallestBatch, largestBatch = 8, 128 // the number of values to allocate at once
	if len(f.spare) == 0 {
		// Batches grow with the function, so that a small function wastes little.
		f.spare = make([]Value, min(max(f.nextValueID/2, smallestBatch), largestBatch))
	}
	made := &f.spare[0]
	f.spare = f.spare[1:]
	*made = v
	made.ID = f.nextValueID
	made.Block = nil
	f.nextValueID++
	return made
}

// NumValues returns a number greater than every Value.ID in f, for sizing a slice that is indexed by ID.
func (f *Func) NumValues() int { return f.nextValueID }

// NewPhi adds a phi with no arguments yet.
func (f *Func) NewPhi(b *Block, wide bool) *Value {
	phi := f.NewValue(Value{Op: Phi, Wide: wide, Range: AnyWord, Pos: b.Pos})
	phi.Block = b
	b.Phis = append(b.Phis, phi)
	return phi
}

// Values yields every phi and every other value, block by block.
func (f *Func) Values(yield func(*Value) bool) {
	for _, b := range f.Blocks {
		for _, list := range [...][]*Value{b.Phis, b.Values} {
			for _, v := range list {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Size returns the number of values in f's blocks. Phis are not counted, nor are constants, which are in no block.
func (f *Func) Size() int {
	n := 0
	for _, b := range f.Blocks {
		n += len(b.Values)
	}
	return n
}

// Resolve completes the pending calls of [Value.ReplaceWith]. It removes each replaced value from its block, and makes
// every use refer to the replacement.
func (f *Func) Resolve() {
	replaced := func(v *Value) bool { return v.replacement != nil }
	for _, b := range f.Blocks {
		b.Phis = slices.DeleteFunc(b.Phis, replaced)
		b.Values = slices.DeleteFunc(b.Values, replaced)
		resolveAll(b.Controls)
	}
	for v := range f.Values {
		resolveAll(v.Args)
	}
}

// RemoveDeadValues is dead code elimination. It removes each value that has no effect and on which no effect, branch or
// result depends.
func (f *Func) RemoveDeadValues() {
	live := make([]bool, f.nextValueID)
	var pending []*Value // live, with arguments that may not be marked yet
	mark := func(values ...*Value) {
		for _, v := range values {
			if !live[v.ID] {
				live[v.ID] = true
				pending = append(pending, v)
			}
		}
	}
	for _, b := range f.Blocks {
		mark(b.Controls...)
		for _, v := range b.Values {
			if v.HasEffect() {
				mark(v)
			}
		}
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		mark(v.Args...)
	}
	dead := func(v *Value) bool { return !live[v.ID] }
	for _, b := range f.Blocks {
		b.Phis = slices.DeleteFunc(b.Phis, dead)
		b.Values = slices.DeleteFunc(b.Values, dead)
	}
}

// Operands yields a pointer to each argument of each value and to each control of each block, so that the caller can
// read or replace the operand.
func (f *Func) Operands(yield func(**Value) bool) {
	all := func(list []*Value) bool {
		for i := range list {
			if !yield(&list[i]) {
				return false
			}
		}
		return true
	}
	for v := range f.Values {
		if !all(v.Args) {
			return
		}
	}
	for _, b := range f.Blocks {
		if !all(b.Controls) {
			return
		}
	}
}

// Append adds values to the end of b. The caller must remove them from any block that they were in before.
func (b *Block) Append(values ...*Value) {
	for _, v := range values {
		v.Block = b
	}
	b.Values = append(b.Values, values...)
}

// AddEdge adds an edge from b to the block to. The caller must append an argument for the new edge to each of that
// block's phis.
func (b *Block) AddEdge(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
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

// RemoveEdge turns b's two-way branch into a jump, by removing the edge to the successor to.
func (b *Block) RemoveEdge(to *Block) {
	to.DropPred(b)
	b.Succs = slices.DeleteFunc(b.Succs, func(s *Block) bool { return s == to })
	b.Controls = nil
	b.Expected = 0
}

// Redirect replaces b's successor from by the block to, which must not be a successor already. The caller must append
// an argument for the new edge to each phi of to.
func (b *Block) Redirect(from, to *Block) {
	from.DropPred(b)
	b.Succs[slices.Index(b.Succs, from)] = to
	to.Preds = append(to.Preds, b)
}

// TakeTerminator moves the terminator (the branch, jump, return or halt) of from to b. It overwrites b's own, but does
// not remove b from the Preds of its old successors: the caller must do that, or discard those blocks. Afterwards from
// has no controls and no successors, though its Halts and Expected are unchanged.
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
	if b.Expected != 0 {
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

// Returns reports whether the function returns at the end of the block.
func (b *Block) Returns() bool { return len(b.Succs) == 0 && !b.Halts }
