package lower

import (
	"go/types"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// less returns the truth value of x < y, for the ordered type t.
func (l *lowerer) less(t types.Type, x, y []*ir.Value) *ir.Value {
	if isA(t, types.IsString) {
		return l.WithConst(ir.Less, l.compareStrings(x, y), 0)
	}
	m := l.memoryOf(t)
	op := ir.Less
	if isA(t, types.IsUnsigned) && m.Size >= ir.Word { // a narrower unsigned number is never negative as a word
		op = ir.LessU
	}
	switch m.Class {
	case ir.Float32:
		return l.Inst(isa.Fcgt, ir.NoImmediate, y[0], x[0]) // compares y > x
	case ir.Float64:
		return l.runtime("LessFloat64", x[0], y[0])[0]
	case ir.Int64:
		return l.less64(op, doublewordOf(x), doublewordOf(y))
	}
	return l.Op(op, x[0], y[0])
}

// compareStrings returns a word that is negative if x < y, zero if x == y, and positive if x > y.
func (l *lowerer) compareStrings(x, y []*ir.Value) *ir.Value {
	return l.runtime("CompareStrings", slices.Concat(x, y)...)[0]
}

// atMost returns the truth value of x <= y, for the ordered type t.
func (l *lowerer) atMost(t types.Type, x, y []*ir.Value) *ir.Value {
	if l.memoryOf(t).Class == ir.Float64 { // the SPU's float32 has no NaN, so only float64 can be unordered
		return l.Op(ir.Or, l.less(t, x, y), l.equal(t, x, y))
	}
	return l.Not(l.less(t, y, x))
}

// equal returns the truth value of x == y, for the type t.
func (l *lowerer) equal(t types.Type, x, y []*ir.Value) *ir.Value {
	switch t.Underlying().(type) {
	case *types.Array, *types.Struct:
		return l.equalInMemory(t, l.inMemory(t, x), l.inMemory(t, y), ownVariable)
	case *types.Slice, *types.Signature, *types.Pointer:
		return l.Op(ir.Eq, x[0], y[0]) // a slice or a function can be compared only with nil
	}
	if isA(t, types.IsString) {
		return l.IsZero(l.compareStrings(x, y))
	}
	switch l.memoryOf(t).Class {
	case ir.Float32:
		return l.Inst(isa.Fceq, ir.NoImmediate, x[0], y[0])
	case ir.Float64:
		return l.runtime("EqualFloat64", x[0], y[0])[0]
	case ir.Int64:
		return l.equal64(doublewordOf(x), doublewordOf(y))
	}
	return l.Op(ir.Eq, x[0], y[0])
}

// equalInMemory compares the values of type t at the addresses x and y, element by element and field by field, and
// returns a truth value. The parameter where describes the memory that surrounds each of the two values.
func (l *lowerer) equalInMemory(t types.Type, x, y *ir.Value, where setting) *ir.Value {
	// The comparison is straight-line code, which grows with the array. The limit on the block's ir values is a choice:
	// at one 4-byte instruction each, they would fill a sixteenth of the local store.
	const maxBlockSize = 4096
	s := l.shapeOf(t)
	all := l.Bool(true)
	compareMember := func(member types.Type, offset int, where setting) {
		same := l.equalInMemory(member, l.offset(x, offset), l.offset(y, offset), where)
		all = l.Op(ir.And, all, same)
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		element := l.shapeOf(u.Elem())
		if s.size == 0 {
			return all
		}
		if s.large && isA(u.Elem(), types.IsInteger|types.IsBoolean) {
			difference := l.runtime("CompareMemory", x, y, l.Int(s.size))[0]
			return l.IsZero(difference)
		}
		for i := range int(u.Len()) {
			compareMember(u.Elem(), i*element.size, arrayElement)
			if len(l.Block.Values) > maxBlockSize {
				l.refuse("compare these arrays in a loop: they have too many elements for ==")
			}
		}
	case *types.Struct:
		for i, f := range s.fields {
			if u.Field(i).Name() != "_" && f.size > 0 {
				compareMember(u.Field(i).Type(), f.offset, s.settingOf(f))
			}
		}
	default:
		return l.equal(t, l.load(x, where, s), l.load(y, where, s))
	}
	return all
}

// extreme returns min(x, y) if least is set, and otherwise max(x, y).
func (l *lowerer) extreme(t types.Type, x, y []*ir.Value, least bool) []*ir.Value {
	if l.memoryOf(t).Class == ir.Float64 {
		if least {
			return l.runtime("MinFloat64", x[0], y[0])
		}
		return l.runtime("MaxFloat64", x[0], y[0])
	}
	less := l.less(t, x, y)
	ifLess, otherwise := x, y
	if !least {
		ifLess, otherwise = y, x
	}
	chosen := make([]*ir.Value, len(x))
	for i := range chosen {
		chosen[i] = l.Select(less, ifLess[i], otherwise[i])
	}
	return chosen
}
