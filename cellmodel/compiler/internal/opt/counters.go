package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// MergeCounters removes each phi that always holds the value that a counter had in the previous iteration, and
// computes it as the counter minus its step. RotateLoops leaves such a pair of phis when a counter is incremented at
// the top of the loop.
func MergeCounters(f *ir.Func) {
	for _, l := range f.Loops() {
		for _, lagging := range l.Header.Phis {
			mergeWithCounter(f, l, lagging)
		}
	}
	f.Resolve()
}

// mergeWithCounter replaces lagging, a phi of l's header, if it is always one constant step behind another such phi.
func mergeWithCounter(f *ir.Func, l *ir.Loop, lagging *ir.Value) {
	counter := l.Next(lagging)
	if counter.Op != ir.Phi || counter.Block != l.Header {
		return
	}
	next := l.Next(counter)
	if next.Op == ir.Phi {
		return // counter does not count: it copies a phi, possibly itself
	}
	base, step := next.SplitConstant()
	// The counter must also start exactly one step ahead. The builder folds this subtraction to a constant if it can.
	// Otherwise it leaves an unused value in the preheader, for dead code elimination to remove.
	lead := f.At(l.Preheader).Op(ir.Sub, l.Initial(counter), l.Initial(lagging))
	if base != counter || !lead.Is(step) {
		return
	}
	previous := f.NewValue(ir.Value{
		Op:    next.Op, // an Add, or an Index for a pointer
		Args:  []*ir.Value{counter, f.Const(-step)},
		Range: ir.AnyWord,
		Pos:   counter.Pos,
	})
	previous.Block = l.Header
	l.Header.Values = slices.Insert(l.Header.Values, 0, previous)
	lagging.ReplaceWith(previous)
}
