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

func hoistFrom(b *ir.Block, l *ir.Loop) {
	first := b == l.Header // nothing that can be seen has happened in the trip
	varies := func(v *ir.Value) bool { return l.Contains(v.Block) }
	b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
		isCheck := v.Op == ir.Check || v.Op == ir.NilCheck
		if (v.IsPure() || (isCheck && first)) && !slices.ContainsFunc(v.Args, varies) {
			l.Preheader.Append(v)
			return true
		}
		first = first && (!v.HasEffect() || v.Op == ir.Store)
		return false
	})
}
