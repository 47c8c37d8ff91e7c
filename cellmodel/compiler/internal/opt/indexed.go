package opt

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// PromoteIndexedVectors moves local vectors that are read at a variable index from memory to registers. [Promote] needs
// constant offsets, so each such read first becomes a load of the whole vector, and a rotation that selects the
// element. The pass runs late, when no more indexes will turn out to be constants.
func PromoteIndexedVectors(f *ir.Func) {
	vectors := localVectors(f)
	if len(vectors) == 0 {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		loadsScalar := v.Op == ir.Load && v.Memory.Size != isa.Quadword
		if !loadsScalar {
			return nil
		}
		l := v.Location()
		if !indexesObject(l.Base) || !vectors[l.Object] {
			return nil
		}
		return loadByRotation(b, l)
	})
	f.RemoveDeadValues()
	Promote(f)
}

// localVectors returns f's local variables that hold a vector: they take one quadword (16 bytes), no pointer to them is
// made, and they are stored whole. A store of zeros does not count, since it may only be clearing separate scalars.
func localVectors(f *ir.Func) map[*ir.Object]bool {
	vectors := map[*ir.Object]bool{}
	for v := range f.Values {
		storesQuadword := v.Op == ir.Store && v.Memory.Size == isa.Quadword
		if !storesQuadword || storesZero(v) {
			continue
		}
		o := v.Args[0].Root()
		if o.IsLocal() && o.Private && o.Size == isa.Quadword {
			vectors[o] = true
		}
	}
	return vectors
}

// indexesObject reports whether base, the Base of a location, is a constant address plus an index.
func indexesObject(base *ir.Value) bool {
	return base != nil && base.Op == ir.Index && base.Args[0].Op == ir.Address
}

// loadByRotation adds the code that reads the scalar at l, whose base indexes a vector. It loads the whole vector, and
// rotates the scalar into its preferred slot, which is where a register holds a scalar of that size.
func loadByRotation(b *ir.Builder, l ir.Location) *ir.Value {
	start, index := l.Base.Args[0], l.Base.Args[1]
	fixedOffset := int(start.Int) + l.Offset // the scalar starts at byte fixedOffset + index of the vector
	preferred := ir.PreferredOffset(l.Size)
	distance := b.WithConst(ir.Add, index, int32(fixedOffset-preferred))
	whole := b.Load(b.Address(l.Object, 0), ir.Memory{Size: isa.Quadword, Whole: true})
	rotated := b.WideInst(isa.Rotqby, ir.NoImmediate, whole, distance) // rotates left by distance bytes
	return b.Extract(rotated, preferred, l.Memory)
}
