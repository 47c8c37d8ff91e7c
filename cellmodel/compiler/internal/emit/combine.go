package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// combineStores merges a block's stores of neighbouring scalars, such as the fields of a struct, into one vector store.
// Separately, each store would be a read-modify-write of the quadword, and would wait for the previous one. The new
// Store has a mask of 16 bits in Int, with a bit set for each byte that it writes. The highest bit stands for the first
// byte, as in the instruction fsmb (form select mask for bytes).
func combineStores(f *ir.Func) {
	for _, b := range f.Blocks {
		runs := findRuns(b)
		builder := f.At(b)
		values := b.Values
		b.Values = nil
		for _, v := range values {
			run := runs[v]
			if run == nil {
				b.Append(v)
			} else if v == run[len(run)-1] { // the run's earlier stores are dropped
				builder.Pos = v.Pos
				run.write(builder)
			}
		}
	}
}

// findRuns finds the runs of b that are worth combining, and maps each of their stores to its run.
func findRuns(b *ir.Block) map[*ir.Value]storeRun {
	runs := map[*ir.Value]storeRun{}
	for i, v := range b.Values {
		if !needsMerge(v) || runs[v] != nil {
			continue
		}
		run := findRun(v, b.Values[i+1:], runs)
		if run.pays() {
			for _, store := range run {
				runs[store] = run
			}
		}
	}
	return runs
}

// needsMerge reports whether v stores a scalar that shares its quadword with other data, and so needs a
// read-modify-write.
func needsMerge(v *ir.Value) bool {
	return v.Op == ir.Store && !v.Memory.Whole && v.Memory.Size < isa.Quadword
}

// A storeRun is a list of stores, in program order, whose bytes all lie within a span of 16. No access between the
// stores depends on them, so all can be delayed to the position of the last.
type storeRun []*ir.Value

// findRun returns the run that begins with a given store. The slice later holds the values that follow that store in
// its block, and the map taken holds the stores that already belong to a run. The search stops at such a store, a call,
// a System value, or an access that may overlap the run.
func findRun(first *ir.Value, later []*ir.Value, taken map[*ir.Value]storeRun) storeRun {
	const farthest = 100 // the most values to search, which bounds the time to compile
	run := storeRun{first}
	for _, v := range later[:min(len(later), farthest)] {
		switch {
		case v.Op == ir.Call || v.Op == ir.System || taken[v] != nil:
			return run
		case !v.IsAccess():
			continue
		case run.mayOverlap(v.Location()):
			return run
		case needsMerge(v):
			longer := append(slices.Clone(run), v)
			if longer.fitsVector() {
				run = longer
			}
		}
	}
	return run
}

func (r storeRun) mayOverlap(l ir.Location) bool {
	return slices.ContainsFunc(r, func(store *ir.Value) bool { return store.Location().MayOverlap(l) })
}

// span returns the location from the run's lowest byte to its highest. It has a meaning only if all the stores have
// the same base.
func (r storeRun) span() ir.Location {
	span := r[0].Location()
	for _, store := range r[1:] {
		l := store.Location()
		end := max(span.End(), l.End())
		span.Offset = min(span.Offset, l.Offset)
		span.Size = end - span.Offset
		if l.Class != span.Class {
			span.Class = ir.AnyClass
		}
		if l.Place != span.Place {
			span.Place = ir.Anywhere
		}
	}
	return span
}

// fitsVector reports whether the stores can be elements of one vector.
func (r storeRun) fitsVector() bool {
	span := r.span()
	for _, store := range r {
		l := store.Location()
		aligned := (l.Offset-span.Offset)%l.Size == 0
		if !l.SameBase(span) || l.Object != span.Object || !aligned {
			return false
		}
	}
	return span.Size <= isa.Quadword
}

// pays reports whether one combined store is likely to be quicker than the separate stores, each of which rewrites one
// quadword. If the alignment is unknown, the combined store rewrites two, so the run must have at least three stores.
func (r storeRun) pays() bool {
	alignmentKnown := r[0].Location().Base == nil // the offset is from the start of an object
	return len(r) >= 3 || (len(r) == 2 && alignmentKnown)
}

// write adds the one masked vector store that replaces the run.
func (r storeRun) write(b *ir.Builder) {
	span := r.span()
	// The constants are inserted first, so that the builder folds them into one constant vector.
	var constants, others storeRun
	for _, store := range r {
		if store.Args[1].IsConstant() {
			constants = append(constants, store)
		} else {
			others = append(others, store)
		}
	}
	vector := b.Const(0)
	mask := 0 // a bit for each byte that is written; bit 15 stands for the first byte
	for _, store := range slices.Concat(constants, others) {
		l := store.Location()
		offset := l.Offset - span.Offset
		vector = b.Insert(vector, store.Args[1], offset, l.Size)
		bytesAfter := isa.Quadword - offset - l.Size
		ownBits := (1 << l.Size) - 1
		mask |= ownBits << bytesAfter
	}
	base := span.Base
	if base == nil {
		base = b.Address(span.Object, 0)
	}
	address := b.Op(ir.Index, base, b.Int(span.Offset))
	b.New(ir.Value{Op: ir.Store, Args: []*ir.Value{address, vector}, Memory: span.Memory, Int: int32(mask)})
}
