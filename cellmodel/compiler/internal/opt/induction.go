package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// Inductions finds the values that change by the same amount in each trip of a loop. What it returns is computed in the
// preheader.
type Inductions struct {
	*ir.Builder
	loop *ir.Loop
	seen map[*ir.Value]*Induction // nil for a value that has none
}

// An Induction is Initial in the first trip, and Step more in each one after.
type Induction struct {
	Initial, Step *ir.Value
	multiplies    bool // computing it afresh takes a product or a shift
}

// NewInductions returns the finder of a loop's inductions.
func NewInductions(f *ir.Func, l *ir.Loop) *Inductions {
	return &Inductions{Builder: f.At(l.Preheader), loop: l, seen: map[*ir.Value]*Induction{}}
}

// Of returns the progression of a word, or nil if it has none. An invariant's step is zero.
func (all *Inductions) Of(v *ir.Value) *Induction {
	if !all.loop.Contains(v.Block) {
		return &Induction{Initial: v, Step: all.Const(0)}
	}
	found, ok := all.seen[v]
	if !ok {
		found = all.derive(v)
		all.seen[v] = found
	}
	return found
}

// derive returns the progression of a value of the loop, from those of its arguments.
func (all *Inductions) derive(v *ir.Value) *Induction {
	switch v.Op {
	case ir.Phi:
		return all.basic(v)
	case ir.Add, ir.Sub, ir.Index, ir.Mul, ir.Shl:
	default:
		return nil
	}
	x, y := all.Of(v.Args[0]), all.Of(v.Args[1])
	if x == nil || y == nil {
		return nil
	}
	all.Pos = v.Pos
	result := &Induction{multiplies: x.multiplies || y.multiplies || v.Op == ir.Mul || v.Op == ir.Shl}
	switch {
	case v.Op == ir.Add || v.Op == ir.Index:
		result.Step = all.Op(ir.Add, x.Step, y.Step)
	case v.Op == ir.Sub:
		result.Step = all.Op(ir.Sub, x.Step, y.Step)
	case y.Step.Is(0):
		result.Step = all.Op(v.Op, x.Step, y.Initial)
	case v.Op == ir.Mul && x.Step.Is(0):
		result.Step = all.Op(ir.Mul, x.Initial, y.Step)
	default:
		return nil
	}
	result.Initial = all.Op(v.Op, x.Initial, y.Initial)
	return result
}

// basic returns the progression of a phi to which each trip adds an invariant.
func (all *Inductions) basic(phi *ir.Value) *Induction {
	l := all.loop
	if phi.Block != l.Header {
		return nil
	}
	next := l.Next(phi)
	if next.Op != ir.Add && next.Op != ir.Index {
		return nil
	}
	for i, step := range next.Args {
		other := next.Args[1-i]
		canBeStep := i == 1 || next.Op == ir.Add // an Index has its pointer first
		if other == phi && canBeStep && !l.Contains(step.Block) {
			return &Induction{Initial: l.Initial(phi), Step: step}
		}
	}
	return nil
}

// MergeCounters finds a loop's variable that always has a counter's value of the trip before, and computes it as the
// counter less its step. Rotation leaves such a pair where the step was at the top of the loop.
func MergeCounters(f *ir.Func) {
	for _, l := range f.Loops() {
		for _, lagging := range l.Header.Phis {
			counter := l.Next(lagging)
			if counter.Op != ir.Phi || counter.Block != l.Header || l.Next(counter).Op == ir.Phi {
				continue
			}
			base, step := l.Next(counter).SplitConstant()
			lead := f.At(l.Preheader).Op(ir.Sub, l.Initial(counter), l.Initial(lagging))
			if base != counter || !lead.Is(step) {
				continue
			}
			previous := f.NewValue(ir.Value{
				Op:   l.Next(counter).Op,
				Args: []*ir.Value{counter, f.Const(-step)},
				Pos:  counter.Pos,
			})
			previous.Block = l.Header
			previous.Range = ir.AnyWord
			l.Header.Values = slices.Insert(l.Header.Values, 0, previous)
			lagging.ReplaceWith(previous)
		}
	}
	f.Resolve()
}

// ReduceStrength gives each address and each product that grows steadily in a loop a variable of its own, so that it
// costs one addition per trip.
func ReduceStrength(f *ir.Func) {
	for _, l := range f.Loops() {
		all := NewInductions(f, l)
		for _, b := range l.Blocks {
			const often = 0.4 // runs per trip, below which an addition in every trip does not pay
			if b.Loop != l || b.Frequency < often*l.Header.Frequency {
				continue
			}
			for _, v := range b.Values {
				all.reduce(v)
			}
		}
		f.Resolve()
	}
}

// reduce gives a value its own variable, if it is worth one.
func (all *Inductions) reduce(v *ir.Value) {
	isAddress := v.Op == ir.Index && v.Args[1].Op != ir.Const
	if (!isAddress && v.Op != ir.Mul) || all.loop.Calls() {
		return
	}
	progression := all.Of(v)
	// An index into a variable's bytes is already an operand of the load.
	if progression == nil || progression.Step.Is(0) || (!progression.multiplies && v.Args[0].Op == ir.Address) {
		return
	}
	l := all.loop
	add := ir.Add
	if isAddress {
		add = ir.Index
	}
	phi := all.NewPhi(l.Header, false)
	next := all.NewValue(ir.Value{Op: add, Args: []*ir.Value{phi, progression.Step}, Range: ir.AnyWord, Pos: v.Pos})
	l.Latch.Append(next)
	phi.Args = []*ir.Value{next, next}
	phi.Args[l.Header.PredIndex(l.Preheader)] = progression.Initial
	all.seen[next] = nil
	v.ReplaceWith(phi)
}
