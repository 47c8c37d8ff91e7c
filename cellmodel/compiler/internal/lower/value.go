package lower

import (
	"go/constant"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// value returns the parts of an operand: the IR values that hold it, one for each register. A value that is too large
// for registers has a single part, its address.
func (l *lowerer) value(v ssa.Value) []*ir.Value {
	switch v := v.(type) {
	case *ssa.Const:
		return l.constant(v)
	case *ssa.Global:
		return one(l.static(v, v.Name()))
	case *ssa.Function:
		return []*ir.Value{l.FuncAddr(l.function(v)), l.Const(0)} // the code, and no free variables
	}
	return l.values[v]
}

// firstPart returns the first part of v. For a vector, and for any scalar but a 64-bit integer, that is the only part.
func (l *lowerer) firstPart(v ssa.Value) *ir.Value { return l.value(v)[0] }

// one returns a list that consists of the single part.
func one(part *ir.Value) []*ir.Value { return []*ir.Value{part} }

// constant returns the parts of c.
func (l *lowerer) constant(c *ssa.Const) []*ir.Value {
	s := l.shapeOf(c.Type())
	if c.Value == nil { // go/ssa's form of nil, and of the zero value of an array or a struct
		return l.zero(s)
	}
	if isA(c.Type(), types.IsString) {
		text := constant.StringVal(c.Value)
		return []*ir.Value{l.Address(l.stringObject(text), 0), l.Int(len(text))}
	}
	switch s.leaves[0].Class {
	case ir.Bool:
		return one(l.Bool(constant.BoolVal(c.Value)))
	case ir.Float32:
		f, _ := constant.Float32Val(constant.ToFloat(c.Value)) // the constant may be rounded
		return one(l.single(f))
	case ir.Float64:
		return one(l.double(c.Float64()))
	}
	n := uint64(c.Int64())
	if isA(c.Type(), types.IsUnsigned) {
		n = c.Uint64()
	}
	words := l.constant64(n)
	if s.size == ir.Doubleword {
		return words.parts()
	}
	return one(words.low)
}

// zero returns the parts of the zero value of shape s. If s is large, the zero has no memory and its one part is a nil
// pointer, so code that needs its address must call inMemory.
func (l *lowerer) zero(s *shape) []*ir.Value {
	parts := make([]*ir.Value, len(s.parts()))
	for i := range parts {
		parts[i] = l.Const(0)
	}
	return parts
}

// extract returns the parts of one element of a tuple.
func (l *lowerer) extract(v *ssa.Extract) []*ir.Value {
	if next, ok := v.Tuple.(*ssa.Next); ok {
		// The tuple is a step of a range loop over a string, and each element has one part. The general code below
		// cannot count the parts, because go/ssa gives no valid type to an element that the loop does not use.
		return one(l.value(next)[v.Index])
	}
	parts := l.value(v.Tuple)
	tuple := v.Tuple.Type().(*types.Tuple)
	for i := range v.Index {
		before := l.partsOf(tuple.At(i).Type())
		parts = parts[len(before):]
	}
	return parts[:len(l.partsOf(v.Type()))]
}
