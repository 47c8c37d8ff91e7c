package ir

// Root returns the object that a pointer lies in, or nil if that is not known.
func (v *Value) Root() *Object {
	for v.Op == Index {
		v = v.Args[0].Resolved()
	}
	if v.Op == Address {
		return v.Object
	}
	return nil
}

// A Location is the bytes that a load or a store touches.
type Location struct {
	Memory
	Base   *Value // the pointer to which Offset is added, or nil if Offset is from the start of Object
	Offset int    // in bytes
}

// Location returns the bytes that a load or a store touches.
func (v *Value) Location() Location {
	base, offset := v.Args[0].Resolved().SplitConstant()
	base = base.Resolved()
	l := Location{Memory: v.Memory, Base: base, Offset: int(offset)}
	if l.Object == nil {
		l.Object = base.Root()
	}
	if base.Op == Address {
		l.Base = nil
		l.Offset += int(base.Int)
	}
	return l
}

// SameBase reports whether the offsets of l and other are from the same address, so that their distance is known.
func (l Location) SameBase(other Location) bool {
	if l.Base == nil && other.Base == nil {
		return l.Object == other.Object
	}
	return l.Base == other.Base
}

// Same reports whether two locations are known to have the same address, size and class. Unless either is Raw, they
// are then the same bytes, read in the same way.
func (l Location) Same(other Location) bool {
	sameAddress := l.SameBase(other) && l.Offset == other.Offset
	sameType := l.Size == other.Size && l.Class == other.Class
	return sameAddress && sameType
}

// MayShareObject reports whether two locations may lie in one object.
func (l Location) MayShareObject(other Location) bool {
	if l.Object != nil && other.Object != nil {
		return l.Object == other.Object
	}
	return !l.isPrivate() && !other.isPrivate() // an unknown pointer cannot reach a private object
}

// MayShareType reports whether two locations may overlap, judging only by their classes, places and objects. It ignores
// their bases and offsets.
func (l Location) MayShareType(other Location) bool {
	classesMayMatch := l.Class == other.Class || l.Class == AnyClass || other.Class == AnyClass
	placesMayMatch := l.Place == other.Place || l.Place == Anywhere || other.Place == Anywhere
	return classesMayMatch && placesMayMatch && l.MayShareObject(other)
}

// MayOverlap reports whether two locations may have a byte in common.
func (l Location) MayOverlap(other Location) bool {
	exactAddresses := !l.Raw && !other.Raw
	if exactAddresses && l.SameBase(other) {
		return l.Offset < other.End() && other.Offset < l.End()
	}
	return l.MayShareType(other)
}

// End returns the offset of the first byte after the location.
func (l Location) End() int { return l.Offset + l.Size }

// MayWrite reports whether executing v may change the bytes at l.
func (v *Value) MayWrite(l Location) bool {
	switch v.Op {
	case Store:
		return v.Location().MayOverlap(l)
	case Call:
		callee := v.Callee() // nil for an indirect call
		calleeMayWrite := callee == nil || !callee.WritesNothing
		return calleeMayWrite && l.VisibleToCalls()
	case System:
		// The instruction may start or await a DMA transfer, which copies between main memory and the SPU's own.
		return !l.isPrivate()
	}
	return false
}

// isPrivate reports whether the location is known to lie in a Private object.
func (l Location) isPrivate() bool { return l.Object != nil && l.Object.Private }

// VisibleToCalls reports whether another function may reach a location, through a pointer or by its object's symbol.
func (l Location) VisibleToCalls() bool { return !l.isPrivate() || !l.Object.IsLocal() }
