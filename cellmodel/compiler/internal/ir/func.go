package ir

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A Func is a function.
type Func struct {
	Symbol asm.Symbol
	Pos    asm.Position
	Blocks []*Block // the entry first, which has no predecessors
	Params int      // how many registers its parameters take
	// Lower, if set, makes the blocks. It is called when they are first needed.
	Lower func(*Func)

	Entry    bool // it is called from outside the program
	Inlining Inlining
	// Library is set if the function is the compiler's. Inlined, it takes the line of its call.
	Library bool
	// Uses counts the places in the source that name it.
	Uses int
	// WritesNothing is set once it is known that a call changes no memory that its caller can see.
	WritesNothing bool

	words     map[int32]*Value       // its constants of kind Const
	constants map[constantKey]*Value // and the others
	values    int                    // how many have been made
	blocks    int                    // likewise
	spare     []Value                // allocated together, for NewValue to hand out
	known     valueTable             // working space for Rewrite
}

// Inlining says whether a function's calls are replaced by its body.
type Inlining uint8

const (
	InlineIfWorthwhile Inlining = iota // the inliner decides
	InlineAlways                       // as //go:inline asks
	InlineNever                        // as //go:noinline asks
)

// A Block is straight-line code. With two successors, it goes to the first if its one control is true. With none, it
// returns its controls, unless it Halts.
type Block struct {
	ID           int // unique within its function
	Phis, Values []*Value
	Controls     []*Value
	Preds, Succs []*Block // no block is in either twice
	Halts        bool     // one of its checks always fails
	Pos          asm.Position
	// Expected is the probability of the first successor, if the program has stated it, and otherwise zero.
	Expected float64

	// These are set by Func.Analyse.
	Dominator   *Block
	Dominated   []*Block
	order       int // the index in Func.Blocks
	enter, exit int // the times at which a walk of the dominator tree enters it and leaves it

	// These are set by Func.Loops.
	Loop      *Loop   // the innermost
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
	b := &Block{ID: f.blocks, Pos: f.Pos}
	f.blocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a copy of v that has its own ID, and is in no block.
func (f *Func) NewValue(v Value) *Value {
	const smallestBatch, largestBatch = 8, 128 // values
	if len(f.spare) == 0 {
		f.spare = make([]Value, min(max(f.values/2, smallestBatch), largestBatch))
	}
	made := &f.spare[0]
	f.spare = f.spare[1:]
	*made = v
	made.ID = f.values
	made.Block = nil
	f.values++
	return made
}

// NumValues is above the ID of every value.
func (f *Func) NumValues() int { return f.values }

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

// Size is the number of values.
func (f *Func) Size() int {
	n := 0
	for _, b := range f.Blocks {
		n += len(b.Values)
	}
	return n
}

// Resolve drops the values that have been replaced, and changes their uses.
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

// RemoveDeadValues drops those on which no effect and no control depends.
func (f *Func) RemoveDeadValues() {
	live := make([]bool, f.values)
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
		for len(pending) > 0 {
			v := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			mark(v.Args...)
		}
	}
	dead := func(v *Value) bool { return !live[v.ID] }
	for _, b := range f.Blocks {
		b.Phis = slices.DeleteFunc(b.Phis, dead)
		b.Values = slices.DeleteFunc(b.Values, dead)
	}
}

// Operands yields a pointer to each argument and control.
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

// Append moves values to the end of a block. The caller takes them out of their old one.
func (b *Block) Append(values ...*Value) {
	for _, v := range values {
		v.Block = b
	}
	b.Values = append(b.Values, values...)
}

// AddEdge makes another block the next successor. The caller gives its phis their arguments.
func (b *Block) AddEdge(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}

// PredIndex returns the index of a predecessor, which is also that of its argument in each phi.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// DropPred forgets a predecessor, and its arguments.
func (b *Block) DropPred(pred *Block) {
	i := b.PredIndex(pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

// RemoveEdge leaves a block that had two successors with the other one.
func (b *Block) RemoveEdge(to *Block) {
	to.DropPred(b)
	b.Succs = slices.DeleteFunc(b.Succs, func(s *Block) bool { return s == to })
	b.Controls = nil
	b.Expected = 0
}

// Redirect moves an edge to another successor. The caller gives that one's phis their arguments.
func (b *Block) Redirect(from, to *Block) {
	from.DropPred(b)
	b.Succs[slices.Index(b.Succs, from)] = to
	to.Preds = append(to.Preds, b)
}

// TakeEnding gives a block the controls and the successors of another, in place of its own.
func (b *Block) TakeEnding(from *Block) {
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

// Invert swaps the two successors, for a control that means the opposite.
func (b *Block) Invert(control *Value) {
	b.Controls[0] = control
	slices.Reverse(b.Succs)
	b.Taken = 1 - b.Taken
	if b.Expected != 0 {
		b.Expected = 1 - b.Expected
	}
}

// Other returns the successor that is not s.
func (b *Block) Other(s *Block) *Block {
	if b.Succs[0] == s {
		return b.Succs[1]
	}
	return b.Succs[0]
}

// Returns reports whether the function returns at the end of the block.
func (b *Block) Returns() bool { return len(b.Succs) == 0 && !b.Halts }
