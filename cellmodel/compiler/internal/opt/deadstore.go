package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// RemoveDeadStores removes each store that a later store in the same block overwrites before anything can read the
// location.
func RemoveDeadStores(f *ir.Func) {
	// The limit is a choice: it keeps the pass linear in a block's length, but may miss dead stores in a long block.
	const maxTracked = 32
	for _, b := range f.Blocks {
		var overwritten []ir.Location // the locations that are stored to after v, before anything can read them
		for _, v := range slices.Backward(b.Values) {
			switch v.Op {
			case ir.Call, ir.System:
				overwritten = nil
			case ir.Load:
				overwritten = slices.DeleteFunc(overwritten, v.Location().MayOverlap)
			case ir.Store:
				if slices.ContainsFunc(overwritten, v.Location().Same) {
					v.ReplaceWith(f.Const(0)) // a store has no uses, so replacing it just removes it
				} else if len(overwritten) < maxTracked {
					overwritten = append(overwritten, v.Location())
				}
			}
		}
	}
	f.Resolve()
}
