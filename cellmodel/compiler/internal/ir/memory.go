package ir

import "github.com/cellbench/cellbench/cellmodel/asm"

// An Object is a package's variable, or one in a function's frame. Its address is a multiple of 16, and no other
// object shares a quadword with it.
type Object struct {
	Size   int         // in bytes
	Symbol *asm.Symbol // nil in a frame
	// Private is set once it is known that no pointer to the object exists, so that every access to it names it.
	Private bool
	// ReadOnly is set once it is known to keep its first value.
	ReadOnly bool
	// PointedTo is set if another object starts with a pointer to it.
	PointedTo bool
}

// A Class is a scalar type, as memory holds it. The language lets no byte be seen as two classes.
type Class uint8

const (
	AnyClass Class = iota // stands for bytes of any class, or of several
	Bool                  // a byte of all ones, or zero
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64 // signed or not
	Float32
	Float64
	Pointer
	Length // of a slice or a string
)

// Where a scalar lies, for Memory.Place. A positive place is one field of one struct type.
const (
	Anywhere   = 0  // it is not known
	InArray    = -1 // it is an element
	InVariable = -2 // it is the whole of a variable
)

// Memory describes a load or a store.
type Memory struct {
	Size  int // 1, 2, 4, 8 or 16 bytes
	Class Class
	Place int // accesses at two different places cannot overlap
	// Whole is set if the access has a quadword to itself: it is an aligned vector, or a scalar in the preferred slot
	// with nothing beside it.
	Whole bool
	// Raw is set if the access is to the quadword that holds its address, which may not be aligned.
	Raw bool
	// Object is the one that the address lies in, if that has been noted.
	Object *Object
}

// Wide reports whether the access moves more than a word.
func (m Memory) Wide() bool { return m.Size > Word }

// Signed reports whether a narrow load extends the sign.
func (m Memory) Signed() bool { return m.Class == Bool || m.Class == Int8 || m.Class == Int16 }

// MaxLength bounds the length of any slice whose elements take room.
const MaxLength = 1 << 20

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
	Base   *Value // nil if the offset is from the start of the Object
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

// SameBase reports whether two locations are a known distance apart.
func (l Location) SameBase(other Location) bool {
	return l.Base == other.Base && (l.Base != nil || l.Object == other.Object)
}

// Same reports whether two locations are the same bytes, read in the same way.
func (l Location) Same(other Location) bool {
	return l.SameBase(other) && l.Offset == other.Offset && l.Size == other.Size && l.Class == other.Class
}

// MayShareObject reports whether two locations may lie in one object.
func (l Location) MayShareObject(other Location) bool {
	switch {
	case l.Object != nil && other.Object != nil:
		return l.Object == other.Object
	case l.Object != nil:
		return !l.Object.Private
	case other.Object != nil:
		return !other.Object.Private
	}
	return true
}

// MayShareType reports whether two locations may overlap, as far as their classes, places and objects tell.
func (l Location) MayShareType(other Location) bool {
	sameClass := l.Class == other.Class || l.Class == AnyClass || other.Class == AnyClass
	samePlace := l.Place == other.Place || l.Place == Anywhere || other.Place == Anywhere
	return sameClass && samePlace && l.MayShareObject(other)
}

// MayOverlap reports whether two locations may have a byte in common.
func (l Location) MayOverlap(other Location) bool {
	if l.SameBase(other) && !l.Raw && !other.Raw {
		return l.Offset < other.Offset+other.Size && other.Offset < l.Offset+l.Size
	}
	return l.MayShareType(other)
}

// MayWrite reports whether a value may change a location.
func (v *Value) MayWrite(l Location) bool {
	switch v.Op {
	case Store:
		return v.Location().MayOverlap(l)
	case Call:
		callee := v.Args[0].Func
		return (callee == nil || !callee.WritesNothing) && l.VisibleToCalls()
	case System:
		return l.Object == nil || !l.Object.Private // it may start a DMA command, or wait for one
	}
	return false
}

// VisibleToCalls reports whether another function can reach a location.
func (l Location) VisibleToCalls() bool {
	return l.Object == nil || l.Object.Symbol != nil || !l.Object.Private
}
