package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A shape says how a type lies in memory and in registers.
type shape struct {
	size, align int // in bytes
	// leaves are the scalars and vectors that make up a value, unless it is large. In registers, each is one part, but
	// an integer of 64 bits is two.
	leaves []leaf
	// large is set if a value is too large for registers. Its one part is then a pointer to a copy.
	large  bool
	scalar bool // it is one number, truth value or pointer

	// A struct has these.
	fields []field
	// padded is set if each field starts a quadword, so that a scalar is loaded or stored by one instruction.
	padded bool
}

// A leaf is one scalar or vector of a value.
type leaf struct {
	offset int // in bytes, from the value's address
	ir.Memory
}

type field struct {
	*shape
	offset int // of its address
	place  int // for ir.Memory
}

// maxLeaves is the most leaves of a value that is kept in registers.
const maxLeaves = 10

// parts describes each of the registers that hold a value.
func (s *shape) parts() []ir.Variable {
	word := ir.Variable{Range: ir.AnyWord}
	if s.large {
		return []ir.Variable{word}
	}
	var parts []ir.Variable
	for _, l := range s.leaves {
		if l.isDoubleword() {
			parts = append(parts, word, word)
		} else {
			parts = append(parts, ir.Variable{Wide: l.Wide(), Range: l.Range()})
		}
	}
	return parts
}

func (l leaf) isDoubleword() bool { return l.Class == ir.Int64 && l.Size == ir.Doubleword }

func (s *shape) isVector() bool {
	return len(s.leaves) == 1 && s.leaves[0].Size == isa.Quadword && s.fields == nil
}

// slotOffset is where a value starts, if it has quadwords to itself: a narrow scalar lies in the preferred slot.
func (s *shape) slotOffset() int {
	if s.scalar {
		return ir.PreferredOffset(s.size)
	}
	return 0
}

// A setting is what is known of the memory around a value.
type setting struct {
	place int  // for ir.Memory
	alone bool // the value has its quadwords to itself
}

// ownVariable is the setting of a value that is the whole of a variable.
var ownVariable = setting{place: ir.InVariable, alone: true}

// settingOf returns the setting of one of a struct's fields.
func (s *shape) settingOf(f field) setting { return setting{place: f.place, alone: s.padded} }

// in returns a leaf of the shape as it is in a setting.
func (s *shape) in(where setting, l leaf) leaf {
	if l.Place == ir.Anywhere {
		l.Place = where.place
	}
	alignedVector := l.Size == isa.Quadword && l.offset%isa.Quadword == 0
	l.Whole = l.Whole || (where.alone && (s.scalar || alignedVector))
	return l
}

// include adds the leaves of a field or an element.
func (s *shape) include(inner *shape, offset int, where setting) {
	for _, l := range inner.leaves {
		l = inner.in(where, l)
		l.offset += offset
		s.leaves = append(s.leaves, l)
	}
	if s.large || inner.large || len(s.leaves) > maxLeaves {
		s.large = true
		s.leaves = nil
	}
}

// shapes remembers the shapes of a program's types.
type shapes struct {
	known   typeutil.Map    // a *shape for each type
	structs []*types.Struct // one of each set that differ only in their tags
	// compact has the structs that are laid out as in C: true for those that control code sees, and false for others
	// that are elements of arrays.
	compact map[*types.Struct]bool
	places  int // how many fields have been given one
}

// canonical returns the same struct for any two that can be converted to each other.
func (all *shapes) canonical(t *types.Struct) *types.Struct {
	i := slices.IndexFunc(all.structs, func(other *types.Struct) bool { return types.IdenticalIgnoreTags(t, other) })
	if i >= 0 {
		return all.structs[i]
	}
	all.structs = append(all.structs, t)
	return t
}

// keepCompact gives C's layout to the structs within a type, and if it is shared, to those that it points to.
func (all *shapes) keepCompact(t types.Type, shared bool) {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		t = all.canonical(t)
		wasShared, done := all.compact[t]
		if done && (wasShared || !shared) {
			return
		}
		all.compact[t] = shared
		for f := range t.Fields() {
			all.keepCompact(f.Type(), shared)
		}
	case *types.Array:
		all.keepCompact(t.Elem(), shared)
	case *types.Pointer, *types.Slice:
		element := elementOf(t)
		if shared && !isPointerLike(element) {
			all.keepCompact(element, true)
		}
	}
}

func isPointerLike(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice:
		return true
	}
	return false
}

// elementOf returns what a pointer points to, or the element of an array, a slice or a string.
func elementOf(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return types.Typ[types.Uint8]
}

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

// descriptorShape returns the shape of a slice, a string or a function value, each of whose words has a quadword.
func descriptorShape(words ...ir.Class) *shape {
	s := &shape{size: isa.Quadword * len(words), align: isa.Quadword}
	for i, class := range words {
		word := ir.Memory{Size: ir.Word, Class: class, Whole: true}
		s.leaves = append(s.leaves, leaf{offset: isa.Quadword * i, Memory: word})
	}
	return s
}

// checkType refuses the present line if a type is outside the subset, or too large.
func (l *lowerer) checkType(t types.Type) { l.shapeOf(t) }

// shapeOf returns a type's shape, or refuses the present line.
func (l *lowerer) shapeOf(t types.Type) *shape {
	if s := l.shapes.known.At(t); s != nil {
		return s.(*shape)
	}
	s := l.newShape(t)
	if s.size >= isa.LocalStore {
		l.refuse("a value of type %s has %d bytes or more, which the local store cannot hold", l.name(t), s.size)
	}
	l.shapes.known.Set(t, s)
	return s
}

func (l *lowerer) newShape(t types.Type) *shape {
	switch u := types.Default(t).Underlying().(type) {
	case *types.Basic:
		if m, ok := scalars[u.Kind()]; ok {
			return scalarShape(m)
		}
		if u.Kind() == types.UnsafePointer { // only go/ssa has one, for defer, in every function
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
		if canonical != t {
			return l.shapeOf(canonical)
		}
		return l.structShape(u)
	case *types.Interface:
		l.refuse("the SPU's subset of Go has no interfaces, such as %s", l.name(t))
	}
	l.refuse("the SPU's subset of Go has no type %s", l.name(t))
	return nil
}

// isVectorType reports whether a type is an array type of package spu.
func isVectorType(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	_, isArray := named.Underlying().(*types.Array)
	return isArray && named.Obj().Pkg().Path() == load.VectorPath
}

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
	for i := range min(int(t.Len()), maxLeaves+1) { // enough to tell that it is large
		s.include(element, i*element.size, setting{place: ir.InArray})
	}
	return s
}

func (l *lowerer) structShape(t *types.Struct) *shape {
	_, compact := l.shapes.compact[t]
	s := &shape{align: 1, padded: !compact, fields: []field{}}
	for declared := range t.Fields() {
		l.shapes.places++
		f := field{place: l.shapes.places}
		f.shape = l.shapeOf(declared.Type())
		align := f.align
		if s.padded {
			align = isa.Quadword
			f.offset = f.slotOffset()
		}
		f.offset += roundUp(s.size, align)
		s.size = f.offset + f.size
		s.align = max(s.align, align)
		s.fields = append(s.fields, f)
		s.include(f.shape, f.offset, s.settingOf(f))
	}
	s.size = roundUp(s.size, s.align)
	return s
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// isA reports whether a type is a basic one with any of some properties.
func isA(t types.Type, properties types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&properties != 0
}
