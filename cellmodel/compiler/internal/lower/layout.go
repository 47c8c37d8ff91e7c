package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// chooseLayouts decides which structs are compact, that is, laid out as in C. They are the structs that control code
// sees through the parameters of entries, and those that are elements of arrays or slices, where padding would waste
// too much memory. Every other struct is padded; see shape.padded.
func (p *Program) chooseLayouts(entries, reachable []*ssa.Function) {
	const shared, unshared = true, false // whether control code sees a value
	p.shapes.compact = map[*types.Struct]bool{}
	for _, f := range entries {
		for _, param := range f.Params {
			p.shapes.keepCompact(param.Type(), shared)
		}
	}
	seen := map[types.Type]bool{}
	for _, typed := range p.source.Info.Types {
		if seen[typed.Type] {
			continue
		}
		seen[typed.Type] = true
		switch t := typed.Type.(type) {
		case *types.Array, *types.Slice:
			p.shapes.keepCompact(elementOf(t), unshared)
		}
	}
	// In a generic function, the source has only []T. The element types show in the function's instances.
	for _, f := range reachable {
		for _, b := range f.Blocks {
			for _, in := range b.Instrs {
				if address, ok := in.(*ssa.IndexAddr); ok {
					p.shapes.keepCompact(elementOf(address.Type()), unshared)
				}
			}
		}
	}
}

// canonical returns one representative for all the struct types that differ from t only in their tags. Go allows
// conversions between such types, so they must have the same shape.
func (all *shapes) canonical(t *types.Struct) *types.Struct {
	i := slices.IndexFunc(all.structs, func(other *types.Struct) bool { return types.IdenticalIgnoreTags(t, other) })
	if i >= 0 {
		return all.structs[i]
	}
	all.structs = append(all.structs, t)
	return t
}

// keepCompact gives C's layout to every struct that a value of type t contains. If shared is set, control code sees the
// value, and the structs that t points to get C's layout too.
func (all *shapes) keepCompact(t types.Type, shared bool) {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		t = all.canonical(t)
		wasShared, wasCompact := all.compact[t]
		becomesShared := shared && !wasShared
		if wasCompact && !becomesShared {
			return
		}
		all.compact[t] = shared
		for f := range t.Fields() {
			all.keepCompact(f.Type(), shared)
		}
	case *types.Array:
		all.keepCompact(t.Elem(), shared)
	case *types.Pointer, *types.Slice:
		element := elementOf(t)
		if shared && !isPointerLike(element) { // the second test ends the recursion for a type such as "type P *P"
			all.keepCompact(element, shared)
		}
	}
}
