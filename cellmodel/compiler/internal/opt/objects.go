package opt

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A usage is what a program does with an object.
type usage struct {
	exposed bool // its address is used for anything but to load and store
	indexed bool // it is accessed at an offset that is not a constant
	written bool
}

type usages map[*ir.Object]usage

// add notes what a function does.
func (all usages) add(f *ir.Func) {
	for v := range f.Values {
		for i, arg := range v.Args {
			o := arg.Root()
			if o == nil {
				continue
			}
			u := all[o]
			isAddress := i == 0 && (v.IsAccess() || v.Op == ir.Index)
			u.exposed = u.exposed || !isAddress
			u.indexed = u.indexed || v.Op == ir.Index
			u.written = u.written || v.Op == ir.Store
			all[o] = u
		}
	}
	for _, b := range f.Blocks {
		for _, control := range b.Controls {
			if o := control.Root(); o != nil {
				all[o] = usage{exposed: true}
			}
		}
	}
}

// FindPrivateVariables marks the package's variables to which a whole program makes no pointer, and those of them that
// it never writes.
func FindPrivateVariables(functions []*ir.Func) {
	all := usages{}
	for _, f := range functions {
		all.add(f)
	}
	for o, u := range all {
		if o.Symbol != nil && !u.exposed && !o.PointedTo {
			o.Private = true
			o.ReadOnly = !u.written
		}
	}
}

// NoteObjects records in each load and store the object that its address names, which later passes may hide.
func NoteObjects(f *ir.Func) {
	for v := range f.Values {
		if v.IsAccess() {
			v.Memory.Object = v.Location().Object
		}
	}
}

// isSafe reports whether a location may be read and written back at the end of a block, though the program might not go
// on to touch it. It must exist, and DMA must have no way to reach it.
func isSafe(l ir.Location, at *ir.Block) bool {
	const searched = 16                            // dominators
	loneScalar := l.Whole && l.Size < isa.Quadword // no DMA buffer has one
	if l.Base == nil {
		inBounds := l.Offset >= 0 && l.Offset+l.Size <= l.Object.Size
		return inBounds && (loneScalar || l.Object.Private)
	}
	if !loneScalar {
		return false
	}
	// It exists if its pointer has already been used or checked.
	for i := 0; at != nil && i < searched; i++ {
		for _, v := range at.Values {
			accesses := v.IsAccess() && v.Location().Base == l.Base
			if accesses || (v.Op == ir.NilCheck && v.Args[0] == l.Base) {
				return true
			}
		}
		at = at.Dominator
	}
	return false
}
