package ir

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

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

// NewStatic returns an object that has a fixed address.
func NewStatic(name string, size int) *Object {
	return &Object{Size: size, Symbol: &asm.Symbol{Name: name, Size: size}}
}

// IsLocal reports whether o is a variable in a stack frame. It is false for nil, which stands for an unknown object.
func (o *Object) IsLocal() bool { return o != nil && o.Symbol == nil }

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
	// Whole is set if the access has a quadword to itself: it is an aligned vector, or a scalar with nothing beside
	// it. Such a scalar lies in the preferred slot: the bytes in which a register holds a scalar.
	Whole bool
	// Raw is set if the access ignores the low four bits of its address, as the SPU's own loads and stores do. It then
	// touches the aligned quadword that contains the address.
	Raw bool
	// Object is the object that the address lies in, or nil if no pass has recorded it.
	Object *Object
}

// Wide reports whether the access moves more than a word.
func (m Memory) Wide() bool { return m.Size > Word }

// Signed reports whether a load of less than a word extends the sign. It does for a Bool, so that true is all ones.
func (m Memory) Signed() bool { return m.Class == Bool || m.Class == Int8 || m.Class == Int16 }

// MaxLength is an upper bound on the length of any array, slice or string. No SPU's memory holds more bytes, and
// package lower refuses a longer array even if its elements take no space.
const MaxLength = isa.MaxLocalStore
