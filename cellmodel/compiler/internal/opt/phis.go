package opt

import (
	"cmp"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// MergePhis keeps one of each set of phis that always have the same value, as those of two forwarded loads may. Phis
// can be each other's arguments, so it supposes that all of a block's are alike, and splits off those whose arguments
// differ (Alpern, Wegman and Zadeck).
func MergePhis(f *ir.Func) {
	var phis []*ir.Value
	leaders := map[*ir.Value]*ir.Value{} // for each phi, the first of those that are still thought to equal it
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			phis = append(phis, phi)
			leaders[phi] = b.Phis[0]
		}
	}
	for changed := true; changed; {
		changed = splitClasses(f, leaders)
	}
	for _, phi := range phis {
		phi.ReplaceWith(leaders[phi])
	}
	f.RemoveTrivialPhis()
}

// splitClasses gives new leaders to the phis that differ from theirs, and reports whether there were any.
func splitClasses(f *ir.Func, leaders map[*ir.Value]*ir.Value) (split bool) {
	type likeness struct {
		leader, arg *ir.Value
		wide        bool
	}
	for _, b := range f.Blocks {
		if len(b.Phis) < 2 {
			continue
		}
		next := make([]*ir.Value, len(b.Phis))
		for pred := range b.Preds {
			firsts := map[likeness]*ir.Value{} // the first phi of each likeness
			for i, phi := range b.Phis {
				arg := phi.Args[pred]
				key := likeness{leader: leaders[phi], arg: cmp.Or(leaders[arg], arg), wide: phi.Wide}
				firsts[key] = cmp.Or(firsts[key], phi)
				next[i] = firsts[key]
			}
			for i, phi := range b.Phis {
				split = split || leaders[phi] != next[i]
				leaders[phi] = next[i]
			}
		}
	}
	return split
}
