package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// RemoveDeadStores removes each store that a later store in the same block overwrites before anything can read the
// location.
func RemoveDeadStores(f *ir.Func) {
	const remembered = 32 // the most locations that are tracked at once
	for _, b := range f.Blocks {
		var overwritten []ir.Location
		for _, v := range slices.Backward(b.Values) {
			switch v.Op {
			case ir.Call, ir.System:
				overwritten = nil
			case ir.Load:
				overwritten = slices.DeleteFunc(overwritten, v.Location().MayOverlap)
			case ir.Store:
				if slices.ContainsFunc(overwritten, v.Location().Same) {
					v.ReplaceWith(f.Const(0)) // a store has no uses, so replacing it just removes it
				} else if len(overwritten) < remembered {
					overwritten = append(overwritten, v.Location())
				}
			}
		}
	}
	f.Resolve()
}
