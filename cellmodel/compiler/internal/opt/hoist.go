package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// Hoist moves each loop's invariant computations to its preheader, and the invariant checks with which it starts.
func Hoist(f *ir.Func) {
	for _, l := range f.Loops() {
		for _, b := range l.Blocks {
			if b.Loop == l && b.Frequency >= l.Preheader.Frequency {
				hoistFrom(b, l)
			}
		}
	}
}

// hoistFrom moves the invariant values out of one block of a loop.
func hoistFrom(b *ir.Block, l *ir.Loop) {
	// A check can move if every trip starts with it, so that no other check or call would have come first.
	atStart := b == l.Header
	varies := func(v *ir.Value) bool { return l.Contains(v.Block) }
	stay := b.Values[:0]
	for _, v := range b.Values {
		canMove := v.IsPure() || (v.IsCheck() && atStart)
		if canMove && !slices.ContainsFunc(v.Args, varies) {
			l.Preheader.Append(v)
			continue
		}
		if v.HasEffect() && v.Op != ir.Store {
			atStart = false
		}
		stay = append(stay, v)
	}
	b.Values = stay
}
