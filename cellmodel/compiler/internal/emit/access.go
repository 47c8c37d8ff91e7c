package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// A reference is one Load or Store of the ir, as it was before being expanded into instructions.
type reference struct {
	ir.Location
	// invariantBase is set if Base is nil or is computed outside the reference's block. In a software-pipelined loop,
	// which is one block, Base is then the same in every trip.
	invariantBase bool
	// apart lists the references that are known not to touch this reference's bytes in any other trip that software
	// pipelining may overlap with this trip. separateStreams fills it in.
	apart []*reference
}

// An access is one load or store instruction. A reference may expand into several accesses.
type access struct {
	*reference
	// merges is set in both instructions of a read-modify-write, which stores part of a quadword by loading the
	// quadword, changing some bytes and storing it back. Two read-modify-writes conflict even if they change different
	// bytes of one quadword.
	merges bool
}

// describeAccesses records what the scheduler needs to know of each load and store.
func describeAccesses(f *ir.Func) {
	f.Loops() // adds any missing preheaders and latches first, since their phis may become bases
	for v := range f.Values {
		if v.IsAccess() {
			r := &reference{Location: v.Location()}
			r.invariantBase = r.Base == nil || r.Base.Block != v.Block
			v.Access = access{reference: r}
		}
	}
}

// Conflicts implements [asm.Access]. It reports whether the scheduler must keep the two accesses in their order, given
// that at least one is a store. If sameTrip is false, the second belongs to a later trip of a pipelined loop.
func (a access) Conflicts(later asm.Access, sameTrip bool) bool {
	b, ok := later.(access)
	if !ok {
		return false // the later access is to a spill slot, which the program cannot address
	}
	bothMerge := a.merges && b.merges
	knownDistance := a.SameBase(b.Location) && (sameTrip || a.invariantBase)
	switch {
	case bothMerge && knownDistance:
		return a.mayShareQuadword(b.Location)
	case bothMerge:
		return a.MayShareObject(b.Location)
	case knownDistance:
		return a.MayOverlap(b.Location)
	case !sameTrip && slices.Contains(a.apart, b.reference):
		return false
	}
	return a.MayShareType(b.Location)
}

// mayShareQuadword reports whether two locations that have the same base may touch one quadword.
func (r *reference) mayShareQuadword(other ir.Location) bool {
	// lowLast is the last byte of the location that ends first, and highFirst is the first byte of the location that
	// starts last. If the two overlap, highFirst <= lowLast.
	lowLast := min(r.End(), other.End()) - 1
	highFirst := max(r.Offset, other.Offset)
	if r.Base == nil {
		// The offsets are from the start of an object, which is aligned, so the quadword boundaries are known.
		quadwordStart := round.AlignDown(highFirst, isa.Quadword)
		return quadwordStart <= lowLast
	}
	return highFirst-lowLast < isa.Quadword // the base may have any alignment
}
