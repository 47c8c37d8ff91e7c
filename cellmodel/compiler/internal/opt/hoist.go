package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// Hoist is loop-invariant code motion. It moves each loop's invariant computations to the loop's preheader, along with
// any invariant checks at the start of the loop. It leaves alone a block that runs less often than the preheader.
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
	// A check can move only if every trip runs it before any check or call that stays, so that the first fault is the
	// same.
	checksCanMove := b == l.Header
	varies := func(v *ir.Value) bool { return l.Contains(v.Block) }
	stay := b.Values[:0]
	for _, v := range b.Values {
		canMove := v.IsPure() || (v.IsCheck() && checksCanMove)
		if canMove && !slices.ContainsFunc(v.Args, varies) {
			l.Preheader.Append(v)
			continue
		}
		if v.HasEffect() && v.Op != ir.Store { // a store cannot fault, so a check may move above it
			checksCanMove = false
		}
		stay = append(stay, v)
	}
	b.Values = stay
}
