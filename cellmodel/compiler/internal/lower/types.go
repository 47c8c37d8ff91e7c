package lower

import (
	"go/types"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
)

// isA reports whether t's underlying type is a basic type with at least one of the given properties.
func isA(t types.Type, properties types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&properties != 0
}

// isPointerLike reports whether t is a pointer or a slice.
func isPointerLike(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice:
		return true
	}
	return false
}

// elementOf returns the type that the pointer type t points to, or the element type of an array, a slice or a string.
func elementOf(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return types.Typ[types.Uint8] // t is a string
}

// isVectorType reports whether a type is an array type of package spu, which declares the SPU's vectors.
func isVectorType(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	_, isArray := named.Underlying().(*types.Array)
	return isArray && named.Obj().Pkg().Path() == load.VectorPath
}

// runtimeInteger returns the part of a runtime function's name that stands for the integer type t: Int32, Uint32, Int64
// or Uint64, as in PrintInt32. A narrower integer counts as 32 bits, since its register holds it extended to a word.
func (l *lowerer) runtimeInteger(t types.Type) string {
	name := "Int"
	if isA(t, types.IsUnsigned) {
		name = "Uint"
	}
	if l.memoryOf(t).Size == ir.Doubleword {
		return name + "64"
	}
	return name + "32"
}

// typeName returns the name of t as the user would write it, for messages.
func (l *lowerer) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == l.source.Main.Pkg {
			return ""
		}
		return p.Name()
	})
}
