package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
)

// chooseLayouts decides which structs are compact, that is, laid out as in C. They are the structs that control code
// sees through the parameters of entries, and those that are elements of arrays or slices, where padding would waste
// too much memory. Every other struct is padded; see shape.padded.
func (p *Program) chooseLayouts(entries, reachable []*ssa.Function) {
	p.shapes.compact = map[*types.Struct]bool{}
	for _, f := range entries {
		for _, param := range f.Params {
			// What a parameter points to may hold only numbers, so there are no further pointers to follow.
			if isPointerLike(param.Type()) {
				p.shapes.keepCompact(elementOf(param.Type()))
			}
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
			p.shapes.keepCompact(elementOf(t))
		}
	}
	// In a generic function, the source has only []T. The element types show in the function's instances.
	for _, f := range reachable {
		for in := range load.Instructions(f) {
			if address, ok := in.(*ssa.IndexAddr); ok {
				p.shapes.keepCompact(elementOf(address.Type()))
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

// keepCompact gives C's layout to every struct that a value of type t contains.
func (all *shapes) keepCompact(t types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		t = all.canonical(t)
		if all.compact[t] {
			return
		}
		all.compact[t] = true
		for f := range t.Fields() {
			all.keepCompact(f.Type())
		}
	case *types.Array:
		all.keepCompact(t.Elem())
	}
}
