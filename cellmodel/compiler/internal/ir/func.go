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

// Prepare makes sure that the function has its blocks.
func (f *Func) Prepare() {
	lower := f.Lower
	if lower == nil {
		return
	}
	f.Lower = nil
	lower(f)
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
		batch := max(f.NumValues()/2, smallestBatch)
		f.spare = make([]Value, min(batch, largestBatch))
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

// NewPhi adds to b a phi that has no arguments yet. wide has the meaning of [Value.Wide].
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
func (f *Func) Size() int { return countValues(f.Blocks) }

// countValues returns the number of values in blocks, not counting phis.
func countValues(blocks []*Block) int {
	n := 0
	for _, b := range blocks {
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

// Operands yields a pointer to each argument of each value and to each control of each block, so that the caller can
// read or replace the operand.
func (f *Func) Operands(yield func(**Value) bool) {
	yieldAll := func(list []*Value) bool {
		for i := range list {
			if !yield(&list[i]) {
				return false
			}
		}
		return true
	}
	for v := range f.Values {
		if !yieldAll(v.Args) {
			return
		}
	}
	for _, b := range f.Blocks {
		if !yieldAll(b.Controls) {
			return
		}
	}
}
