package opt

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file decides whether a pass may speculate: access memory on a path where the program does not.

// isSafe reports whether the location l may be accessed at the end of block b, even if the program would not have
// touched it. The location must be valid memory, and no DMA transfer may be able to reach it, since the access could
// race with the transfer. That is enough for a load. Before a store writes back the old contents, the caller must also
// rule out [mayDamageOtherData].
func isSafe(l ir.Location, b *ir.Block) bool {
	// A scalar with its own quadword is never in a DMA buffer.
	loneScalar := l.Whole && l.Size < isa.Quadword
	if l.Base == nil { // the location is at a constant offset in l.Object
		inBounds := l.Offset >= 0 && l.End() <= l.Object.Size
		return inBounds && (loneScalar || l.Object.Private)
	}
	return loneScalar && isKnownValid(l.Base, b)
}

// isKnownValid reports whether pointer has been dereferenced or checked for nil, in block b or in one of its
// nearest dominators.
func isKnownValid(pointer *ir.Value, b *ir.Block) bool {
	// The most blocks to search, up the dominator tree. It is a choice, which bounds the time of each query. A pointer
	// whose use lies further up counts as unknown, which costs an optimisation but changes no result.
	const searched = 16
	for range searched {
		for _, v := range b.Values {
			accesses := v.IsAccess() && v.Location().Base == pointer
			checks := v.Op == ir.NilCheck && v.Args[0] == pointer
			if accesses || checks {
				return true
			}
		}
		b = b.Dominator
		if b == nil {
			break
		}
	}
	return false
}
