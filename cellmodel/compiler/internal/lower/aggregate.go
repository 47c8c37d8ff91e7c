package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

const (
	indexFault = "index out of range"
	sliceFault = "slice bounds out of range"
)

// fieldAddress lowers &x.f.
func (l *lowerer) fieldAddress(v *ssa.FieldAddr) []*ir.Value {
	s := l.shapeOf(elementOf(v.X.Type()))
	f := s.fields[v.Field]
	base := l.dereference(v.X)
	return one(l.offset(base, f.offset))
}

// field lowers x.f, where x is a struct value and not a pointer.
func (l *lowerer) field(v *ssa.Field) []*ir.Value {
	s := l.shapeOf(v.X.Type())
	f := s.fields[v.Field]
	if s.large {
		address := l.offset(l.addressOf(v.X), f.offset)
		return l.load(address, s.settingOf(f), f.shape)
	}
	parts := l.value(v.X)
	for _, before := range s.fields[:v.Field] {
		parts = parts[len(before.parts()):]
	}
	return parts[:len(f.parts())]
}

// unsignedWord returns the integer v as one word, for use as an index or a shift count. If v is negative or does not
// fit 31 bits, the word's top bit is set, so that it fails an unsigned comparison with any limit.
func (l *lowerer) unsignedWord(v ssa.Value) *ir.Value {
	parts := l.value(v)
	if !isDoubleword(parts) {
		return parts[0]
	}
	n := doublewordOf(parts)
	tooLarge := l.Not(l.IsZero(n.high)) // all ones or zero
	return l.Op(ir.Or, n.low, tooLarge)
}

// These are the indexes of a slice's parts. A string has only the first two.
const (
	addressPart = iota
	lengthPart
	capacityPart
)

// A sequence describes consecutive elements in memory: the contents of an array, a slice or a string.
type sequence struct {
	address, length, capacity *ir.Value
	element                   *shape
}

// sequenceOf returns the sequence for v, which is a slice, a string, an array or a pointer to an array.
func (l *lowerer) sequenceOf(v ssa.Value) sequence {
	ofArray := func(address *ir.Value, t types.Type) sequence {
		n := l.arrayLength(t)
		return sequence{address: address, length: n, capacity: n, element: l.shapeOf(elementOf(t))}
	}
	switch t := v.Type().Underlying().(type) {
	case *types.Array:
		return ofArray(l.addressOf(v), t)
	case *types.Pointer:
		l.checkType(t.Elem())
		return ofArray(l.dereference(v), t.Elem())
	}
	parts := l.value(v)
	s := sequence{address: parts[addressPart], length: parts[lengthPart], element: l.shapeOf(elementOf(v.Type()))}
	if isA(v.Type(), types.IsString) {
		s.capacity = s.length
	} else {
		s.capacity = parts[capacityPart]
	}
	return s
}

// arrayLength returns the length of the array type t, as a constant.
func (l *lowerer) arrayLength(t types.Type) *ir.Value {
	array := t.Underlying().(*types.Array)
	return l.Int(int(array.Len()))
}

// bytes returns the size in bytes of count elements of s.
func (l *lowerer) bytes(s sequence, count *ir.Value) *ir.Value {
	return l.Op(ir.Mul, count, l.Int(s.element.size))
}

// addressAt returns the address of s[index], with no bounds check.
func (l *lowerer) addressAt(s sequence, index *ir.Value) *ir.Value {
	return l.Op(ir.Index, s.address, l.bytes(s, index))
}

// checkedAddress returns the address of container[index], after adding a bounds check.
func (l *lowerer) checkedAddress(container, index ssa.Value) *ir.Value {
	s := l.sequenceOf(container)
	i := l.unsignedWord(index)
	l.Check(l.Op(ir.LessU, i, s.length), indexFault)
	return l.addressAt(s, i)
}

// elementAddress lowers &x[i].
func (l *lowerer) elementAddress(v *ssa.IndexAddr) []*ir.Value {
	return one(l.checkedAddress(v.X, v.Index))
}

// element lowers x[i], where x is an array value or a string.
func (l *lowerer) element(v *ssa.Index) []*ir.Value {
	address := l.checkedAddress(v.X, v.Index)
	return l.load(address, arrayElement, l.shapeOf(v.Type()))
}

// checkAtMost adds a run-time check that x <= limit, taken as unsigned.
func (l *lowerer) checkAtMost(x, limit *ir.Value, fault string) {
	l.Check(l.Not(l.Op(ir.LessU, limit, x)), fault)
}

// slice lowers x[low:high:max], with its bounds checks.
func (l *lowerer) slice(v *ssa.Slice) []*ir.Value {
	s := l.sequenceOf(v.X)
	low := l.Const(0)
	high := s.length
	end := s.capacity
	if v.Max != nil {
		end = l.unsignedWord(v.Max)
		l.checkAtMost(end, s.capacity, sliceFault)
	}
	if v.High != nil {
		high = l.unsignedWord(v.High)
		l.checkAtMost(high, end, sliceFault)
	}
	if v.Low != nil {
		low = l.unsignedWord(v.Low)
		l.checkAtMost(low, high, sliceFault)
	}
	address := l.addressAt(s, low)
	length := l.Op(ir.Sub, high, low)
	if isA(v.Type(), types.IsString) {
		return []*ir.Value{address, length}
	}
	capacity := l.Op(ir.Sub, end, low)
	return []*ir.Value{address, length, capacity}
}

// arrayPointer lowers the conversion of a slice to a pointer to an array. Package go/ssa also expresses a conversion to
// an array this way, followed by a load.
func (l *lowerer) arrayPointer(v *ssa.SliceToArrayPointer) []*ir.Value {
	s := l.sequenceOf(v.X)
	array := elementOf(v.Type())
	l.checkAtMost(l.arrayLength(array), s.length, "the slice is shorter than the array")
	// A pointer to a vector must be aligned. A conversion to a vector value need not be, since lowerLoad uses an
	// unaligned load for it.
	_, isOnlyLoaded := onlyUse(v).(*ssa.UnOp)
	if isVectorType(array) && !isOnlyLoaded {
		l.checkAlignment(s.address, isa.Quadword)
	}
	return one(s.address)
}
