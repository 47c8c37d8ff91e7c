package ir

import "github.com/cellbench/cellbench/cellmodel/asm"

// An Object is a variable in memory: either a package-level variable, or a local variable in a function's stack frame.
// Its address is a multiple of 16, and no other object shares a quadword with it.
type Object struct {
	Size int // in bytes; a multiple of 16 for an object in a stack frame
	// Symbol names an object that has a fixed address. It is nil for an object in a stack frame.
	Symbol *asm.Symbol
	// Private is set once the object's address is known to be used only directly by loads and stores. No access through
	// an unknown pointer can then touch the object.
	Private bool
	// ReadOnly is set once the object is known to keep its initial value.
	ReadOnly bool
	// PointedTo is set if the initial value of some object contains a pointer to this object.
	PointedTo bool
}

// A Class is the type of a scalar in memory, for type-based alias analysis. The subset of Go gives no way to access one
// byte as two classes, so accesses of different classes cannot overlap, unless one is AnyClass.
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
	Length // the length or the capacity of a slice or a string
)

// These are the special values of Memory.Place, which says what directly contains a scalar. Each positive value
// identifies one field of one struct type.
const (
	Anywhere   = 0  // the container is unknown
	InArray    = -1 // the scalar is an element of an array or a slice
	InVariable = -2 // the scalar is a variable by itself
)

// Memory describes a load or a store.
type Memory struct {
	Size  int // 1, 2, 4, 8 or 16 bytes; a Store with a mask may span any number up to 16
	Class Class
	Place int // accesses with different places cannot overlap, unless one is Anywhere
	// Whole is set if the access has a quadword to itself: it is an aligned vector, or a scalar in the preferred slot
	// with nothing beside it.
	Whole bool
	// Raw is set if the access ignores the low four bits of its address, as the SPU's own loads and stores do. It then
	// touches the aligned quadword that contains the address.
	Raw bool
	// Object is the object that the address lies in, or nil if no pass has recorded it.
	Object *Object
}

// Wide reports whether the access moves more than a word.
func (m Memory) Wide() bool { return m.Size > Word }

// Signed reports whether a narrow load extends the sign.
func (m Memory) Signed() bool { return m.Class == Bool || m.Class == Int8 || m.Class == Int16 }

// MaxLength is an upper bound on the length of any slice whose elements have a nonzero size. It exceeds the number of
// bytes in the SPU's memory.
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

// MayShareType reports whether two locations may overlap, judging only by their classes, places and objects. It ignores
// their bases and offsets.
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

// MayWrite reports whether executing v may change the bytes at l.
func (v *Value) MayWrite(l Location) bool {
	switch v.Op {
	case Store:
		return v.Location().MayOverlap(l)
	case Call:
		callee := v.Args[0].Func // nil for an indirect call
		return (callee == nil || !callee.WritesNothing) && l.VisibleToCalls()
	case System:
		return l.Object == nil || !l.Object.Private // a channel instruction may start or await a DMA transfer
	}
	return false
}

// VisibleToCalls reports whether another function can reach a location.
func (l Location) VisibleToCalls() bool {
	return l.Object == nil || l.Object.Symbol != nil || !l.Object.Private
}
