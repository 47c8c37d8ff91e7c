package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A reference is one load or store of the source.
type reference struct {
	ir.Location
	// steady is set if its Base is the same in each trip of its loop.
	steady bool
	// apart are the references whose bytes it does not touch in other trips that are in flight.
	apart []*reference
}

// An access is one of the instructions that make a reference.
type access struct {
	*reference
	// merges is set in the load and the store that rewrite the quadword around a scalar.
	merges bool
}

// describeAccesses records what the scheduler needs to know of each load and store.
func describeAccesses(f *ir.Func) {
	f.Loops()
	for v := range f.Values {
		if v.IsAccess() {
			r := &reference{Location: v.Location()}
			r.steady = r.Base == nil || r.Base.Block != v.Block
			v.Access = access{reference: r}
		}
	}
}

// Conflicts is as in [asm.Access].
func (a access) Conflicts(later asm.Access, sameTrip bool) bool {
	b, ok := later.(access)
	if !ok {
		return false // it is to a spill slot
	}
	knownDistance := a.SameBase(b.Location) && (sameTrip || a.steady)
	switch {
	case a.merges && b.merges && knownDistance:
		return a.mayShareQuadword(b.Location)
	case a.merges && b.merges:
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
	last := r.Offset + r.Size - 1
	otherLast := other.Offset + other.Size - 1
	if r.Base == nil { // an object is aligned, so its quadwords are known
		return (r.Offset&^inQuadword) <= otherLast && (other.Offset&^inQuadword) <= last
	}
	return r.Offset-otherLast < isa.Quadword && other.Offset-last < isa.Quadword
}
