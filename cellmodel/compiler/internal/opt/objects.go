package opt

import "github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"

// A usage records how code uses an object.
type usage struct {
	exposed bool // the object's address is used for something other than loads and stores
	indexed bool // the object is accessed at an offset that is not a constant
	written bool // the object is stored to; meaningful only if it is not exposed
}

// usages gathers the usage of each object, over one or more functions.
type usages map[*ir.Object]usage

// add records f's uses of objects.
func (all usages) add(f *ir.Func) {
	for v := range f.Values {
		for i, arg := range v.Args {
			o := arg.Root()
			if o == nil {
				continue
			}
			u := all[o]
			// The result of an Index has the same Root as its base, so its uses are recorded in their turn.
			isBase := i == 0 && (v.IsAccess() || v.Op == ir.Index)
			u.exposed = u.exposed || !isBase
			u.indexed = u.indexed || v.Op == ir.Index
			u.written = u.written || v.Op == ir.Store
			all[o] = u
		}
	}
	for _, b := range f.Blocks {
		for _, control := range b.Controls {
			o := control.Root()
			if o != nil { // the function returns the object's address
				all[o] = usage{exposed: true}
			}
		}
	}
}

// FindPrivateVariables sets Private in each package variable to which no pointer is ever made, and also ReadOnly if the
// variable is never written. The functions must be all those of the program.
func FindPrivateVariables(functions []*ir.Func) {
	all := usages{}
	for _, f := range functions {
		all.add(f)
	}
	for o, u := range all {
		hasPointer := u.exposed || o.PointedTo
		if !o.IsLocal() && !hasPointer {
			o.Private = true
			o.ReadOnly = !u.written
		}
	}
}

// NoteObjects records in each load and store the object that it accesses, if known. Later passes may rewrite the
// address so that the object can no longer be derived from it.
func NoteObjects(f *ir.Func) {
	for v := range f.Values {
		if v.IsAccess() {
			v.Memory.Object = v.Location().Object
		}
	}
}
