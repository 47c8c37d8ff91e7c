package opt

import "github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"

// MergePhis merges phis that always have the same value, such as those that Forward creates for two loads of one
// location. Phis can be each other's arguments, so it starts by assuming that all of a block's phis are equal, and then
// splits off those whose arguments differ, until nothing changes (Alpern, Wegman and Zadeck).
func MergePhis(f *ir.Func) {
	var phis []*ir.Value
	leaders := map[*ir.Value]*ir.Value{} // maps each phi to the first of its class of equal phis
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

// splitClasses splits each class of phis whose members' arguments differ, by updating leaders. It reports whether it
// split any class.
func splitClasses(f *ir.Func, leaders map[*ir.Value]*ir.Value) (split bool) {
	for _, b := range f.Blocks {
		if len(b.Phis) < 2 {
			continue
		}
		for predIndex := range b.Preds {
			next := newLeaders(b.Phis, predIndex, leaders)
			for i, phi := range b.Phis {
				if leaders[phi] != next[i] {
					leaders[phi] = next[i]
					split = true
				}
			}
		}
	}
	return split
}

// newLeaders returns the leader that each of a block's phis has once their classes are split by the argument with the
// index predIndex.
func newLeaders(phis []*ir.Value, predIndex int, leaders map[*ir.Value]*ir.Value) []*ir.Value {
	// Two phis stay in one class only if they have the same signature.
	type signature struct {
		leader, arg *ir.Value
		wide        bool
	}
	firsts := map[signature]*ir.Value{} // the first phi of each signature
	next := make([]*ir.Value, len(phis))
	for i, phi := range phis {
		arg := phi.Args[predIndex]
		if leader, isPhi := leaders[arg]; isPhi {
			arg = leader // phis of one class count as the same argument
		}
		key := signature{leader: leaders[phi], arg: arg, wide: phi.Wide}
		if firsts[key] == nil {
			firsts[key] = phi
		}
		next[i] = firsts[key]
	}
	return next
}
