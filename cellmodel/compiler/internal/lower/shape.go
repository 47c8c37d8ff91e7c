package lower

import (
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// A shape describes how the values of a type are laid out in memory and in registers.
type shape struct {
	size, align int // in bytes
	// leaves are the scalars and vectors that make up a value; a large value has none. Each leaf takes one register,
	// except that a 64-bit integer takes two.
	leaves []leaf
	// large is set if a value is too large for registers. Its only part is then the address of memory that holds it.
	large  bool
	scalar bool // true for a single number, truth value or pointer

	// The remaining fields are set only for a struct.
	fields []field // not nil, even if the struct is empty
	// padded is set if each field starts a new quadword. The SPU loads and stores only whole quadwords, so a scalar
	// field then takes one instruction to access, instead of several.
	padded bool
}

// A leaf is one scalar or vector of a value.
type leaf struct {
	offset int // in bytes, from the value's address
	ir.Memory
}

// A field is the shape and position of one field of a struct.
type field struct {
	*shape
	offset int // in bytes, from the start of the struct
	place  int // the ir.Memory.Place that identifies this field, for alias analysis
}

// maxLeaves is the most leaves that a value can have and still be kept in registers. It is a choice: a larger limit
// saves copies through memory, but makes each such value take more registers, also as an argument or a result.
const maxLeaves = 10

// anyWord describes a part that is a word of which nothing is known.
var anyWord = ir.Variable{Range: ir.AnyWord}

// parts describes each of the registers that hold a value.
func (s *shape) parts() []ir.Variable {
	if s.large {
		return []ir.Variable{anyWord}
	}
	var parts []ir.Variable
	for _, l := range s.leaves {
		if l.isDoubleword() {
			parts = append(parts, anyWord, anyWord)
		} else {
			parts = append(parts, ir.Variable{Wide: l.Wide(), Range: l.Range()})
		}
	}
	return parts
}

// isDoubleword reports whether l is a 64-bit integer. A vector of such integers has the same class, and is not one.
func (l leaf) isDoubleword() bool { return l.Class == ir.Int64 && l.Size == ir.Doubleword }

// isVector reports whether a value is one whole register, and is not a struct. Unlike isVectorType, it holds for any
// array of 16 bytes of numbers.
func (s *shape) isVector() bool {
	isStruct := s.fields != nil
	return !isStruct && len(s.leaves) == 1 && s.leaves[0].Size == isa.Quadword
}

// slotOffset returns the offset in bytes of a value from the start of a quadword that it does not share. The offset is
// zero except for a scalar narrower than a word, which lies at the end of the first word. A load then puts the scalar
// straight into the register's preferred slot, where instructions expect it.
func (s *shape) slotOffset() int {
	if s.scalar {
		return ir.PreferredOffset(s.size)
	}
	return 0
}

// A setting describes the memory that surrounds a value.
type setting struct {
	place int  // what contains the value, as an ir.Memory.Place
	alone bool // true if no other value shares the value's quadwords
}

// These are the settings of a value that is not a field.
var (
	ownVariable    = setting{place: ir.InVariable, alone: true} // the value is the whole of a variable
	arrayElement   = setting{place: ir.InArray}
	unknownSetting = setting{place: ir.Anywhere}
)

// settingOf returns the setting of one of a struct's fields.
func (s *shape) settingOf(f field) setting { return setting{place: f.place, alone: s.padded} }

// leafIn returns l, a leaf of s, with the Place and Whole that apply when the value is stored in the given setting.
func (s *shape) leafIn(where setting, l leaf) leaf {
	if l.Place == ir.Anywhere {
		l.Place = where.place
	}
	alignedVector := l.Size == isa.Quadword && l.offset%isa.Quadword == 0
	if where.alone && (s.scalar || alignedVector) {
		l.Whole = true
	}
	return l
}

// include appends the leaves of inner, a field or an element that lies at offset in s. It marks s as large if inner is
// large or if there are then too many leaves.
func (s *shape) include(inner *shape, offset int, where setting) {
	for _, l := range inner.leaves {
		l = inner.leafIn(where, l)
		l.offset += offset
		s.leaves = append(s.leaves, l)
	}
	if s.large || inner.large || len(s.leaves) > maxLeaves {
		s.large = true
		s.leaves = nil
	}
}

// shapes caches the shapes of a program's types, and records the choice of layout for each struct.
type shapes struct {
	known   typeutil.Map           // a *shape for each type
	structs []*types.Struct        // every type that the method canonical has returned
	compact map[*types.Struct]bool // the set of canonical structs that are laid out as in C
	places  int                    // the number of fields that have been given an ir.Memory.Place
}

// scalars gives the size and class of each basic type that is a scalar on the SPU.
var scalars = map[types.BasicKind]ir.Memory{
	types.Bool:    {Size: 1, Class: ir.Bool},
	types.Int8:    {Size: 1, Class: ir.Int8},
	types.Uint8:   {Size: 1, Class: ir.Uint8},
	types.Int16:   {Size: 2, Class: ir.Int16},
	types.Uint16:  {Size: 2, Class: ir.Uint16},
	types.Int32:   {Size: 4, Class: ir.Int32},
	types.Uint32:  {Size: 4, Class: ir.Uint32},
	types.Int:     {Size: 4, Class: ir.Int32},
	types.Uint:    {Size: 4, Class: ir.Uint32},
	types.Uintptr: {Size: 4, Class: ir.Uint32},
	types.Int64:   {Size: 8, Class: ir.Int64},
	types.Uint64:  {Size: 8, Class: ir.Int64},
	types.Float32: {Size: 4, Class: ir.Float32},
	types.Float64: {Size: 8, Class: ir.Float64},
}

func scalarShape(m ir.Memory) *shape {
	return &shape{size: m.Size, align: m.Size, scalar: true, leaves: []leaf{{Memory: m}}}
}

// descriptorShape returns the shape of a slice, a string or a function value, which consists of words of the given
// classes. Each word has a quadword to itself.
func descriptorShape(words ...ir.Class) *shape {
	s := &shape{size: isa.Quadword * len(words), align: isa.Quadword}
	for i, class := range words {
		word := ir.Memory{Size: ir.Word, Class: class, Whole: true}
		s.leaves = append(s.leaves, leaf{offset: isa.Quadword * i, Memory: word})
	}
	return s
}

// checkType reports a compile error at the current line if t is outside the subset, or too large.
func (l *lowerer) checkType(t types.Type) { l.shapeOf(t) }

// shapeOf returns the shape of t. It reports a compile error at the current line if t is outside the subset, or too
// large for the local store, which is the SPU's only memory.
func (l *lowerer) shapeOf(t types.Type) *shape {
	if s := l.shapes.known.At(t); s != nil {
		return s.(*shape)
	}
	s := l.newShape(t)
	if s.size >= isa.LocalStore {
		l.refuse("a value of type %s has %d bytes, which the local store cannot hold", l.typeName(t), s.size)
	}
	l.shapes.known.Set(t, s)
	return s
}

// newShape computes the shape of t, for shapeOf to cache.
func (l *lowerer) newShape(t types.Type) *shape {
	switch u := types.Default(t).Underlying().(type) {
	case *types.Basic:
		if m, ok := scalars[u.Kind()]; ok {
			return scalarShape(m)
		}
		if u.Kind() == types.UnsafePointer { // go/ssa gives every function such a variable, for its deferred calls
			return scalarShape(ir.Memory{Size: ir.Word, Class: ir.Pointer})
		}
		if u.Kind() == types.String {
			return descriptorShape(ir.Pointer, ir.Length)
		}
	case *types.Pointer:
		return scalarShape(ir.Memory{Size: ir.Word, Class: ir.Pointer})
	case *types.Slice:
		return descriptorShape(ir.Pointer, ir.Length, ir.Length)
	case *types.Signature:
		return descriptorShape(ir.Pointer, ir.Pointer) // the code, and the free variables
	case *types.Array:
		return l.arrayShape(u, isVectorType(t))
	case *types.Struct:
		canonical := l.shapes.canonical(u)
		if canonical != t { // only the canonical type is laid out, so that each field has just one place
			return l.shapeOf(canonical)
		}
		return l.structShape(u)
	case *types.Interface:
		l.refuse("the SPU's subset of Go has no interfaces, such as %s", l.typeName(t))
	}
	l.refuse("the SPU's subset of Go has no type %s", l.typeName(t))
	return nil
}

// arrayShape returns the shape of an array type. The flag aligned is set for the vector types of package spu.
func (l *lowerer) arrayShape(t *types.Array, aligned bool) *shape {
	element := l.shapeOf(t.Elem())
	if t.Len() > ir.MaxLength {
		l.refuse("an array of %d elements does not fit the local store", t.Len())
	}
	s := &shape{size: element.size * int(t.Len()), align: element.align}
	if s.size == isa.Quadword && isA(t.Elem(), types.IsNumeric) {
		// Any 16 bytes of numbers are one register, but only package spu's types are always aligned.
		s.leaves = []leaf{{Memory: ir.Memory{
			Size:  isa.Quadword,
			Class: element.leaves[0].Class,
			Place: ir.InArray,
			Whole: aligned,
		}}}
		if aligned {
			s.align = isa.Quadword
		}
		return s
	}
	// Further elements would change nothing: either s is large by then, or the elements have no leaves.
	included := min(int(t.Len()), maxLeaves+1)
	for i := range included {
		s.include(element, i*element.size, arrayElement)
	}
	return s
}

// structShape returns the shape of a struct type, which is compact or padded as chooseLayouts decided.
func (l *lowerer) structShape(t *types.Struct) *shape {
	s := &shape{align: 1, padded: !l.shapes.compact[t], fields: []field{}}
	for declared := range t.Fields() {
		l.shapes.places++
		f := field{place: l.shapes.places}
		f.shape = l.shapeOf(declared.Type())
		align := f.align
		inset := 0 // from the aligned address to the field
		if s.padded {
			align = isa.Quadword
			inset = f.slotOffset()
		}
		f.offset = round.Up(s.size, align) + inset
		s.size = f.offset + f.size
		s.align = max(s.align, align)
		s.fields = append(s.fields, f)
		s.include(f.shape, f.offset, s.settingOf(f))
	}
	s.size = round.Up(s.size, s.align)
	return s
}
