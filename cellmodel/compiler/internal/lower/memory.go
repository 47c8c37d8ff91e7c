package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

const nilFault = "nil pointer dereference"

// offset returns an address plus a constant.
func (l *lowerer) offset(address *ir.Value, bytes int) *ir.Value {
	if bytes == 0 {
		return address
	}
	return l.Op(ir.Index, address, l.Int(bytes))
}

// static returns the address of v, a variable with a fixed address. On first use it creates the variable's object, with
// the given name.
func (l *lowerer) static(v ssa.Value, name string) *ir.Value {
	s := l.shapeOf(elementOf(v.Type()))
	if l.statics[v] == nil {
		l.statics[v] = ir.NewStatic(name, s.slotOffset()+s.size)
	}
	return l.Address(l.statics[v], s.slotOffset())
}

// temporary returns the address of a new, uninitialised object of shape s in the stack frame.
func (l *lowerer) temporary(s *shape) *ir.Value {
	return l.Address(&ir.Object{Size: round.Up(s.size, isa.Quadword)}, s.slotOffset())
}

// allocate lowers the creation of a local variable. It sets the variable to zero if necessary, and returns its address.
func (l *lowerer) allocate(v *ssa.Alloc) []*ir.Value {
	if l.isStatic(v) {
		name := "." + v.Comment      // go/ssa's Comment is the variable's name, or a word such as "complit"
		address := l.static(v, name) // zero from the start, and created only once
		escapes := v.Heap
		l.literals[address.Object] = l.initialises && !escapes
		return one(address)
	}
	if shared := l.values[v]; shared != nil {
		// lowerPhi has given v the memory of the previous iteration's loop variable, whose value v must start with.
		return shared
	}
	s := l.shapeOf(elementOf(v.Type()))
	address := l.temporary(s)
	if !isOverwritten(v) {
		l.clearVariable(address, s)
	}
	return one(address)
}

// clearVariable sets to zero the variable of shape s at address, which shares no quadword with another.
func (l *lowerer) clearVariable(address *ir.Value, s *shape) {
	// The most bytes that are cleared without a call: a choice, which trades code size for the call's time.
	const maxInlineClear = 16 * isa.Quadword
	size := round.Up(s.size, isa.Quadword)
	switch {
	case !s.large:
		l.store(address, ownVariable, s, l.zero(s))
	case size <= maxInlineClear:
		for offset := 0; offset < size; offset += isa.Quadword {
			l.Store(l.offset(address, offset), l.Const(0), ir.Memory{Size: isa.Quadword, Whole: true})
		}
	default:
		l.runtime("Clear", address, l.Int(size))
	}
}

// isOverwritten reports whether the first use of v is in v's own block, and assigns the whole variable. The variable
// then need not be set to zero.
func isOverwritten(v *ssa.Alloc) bool {
	// Package load asks for ssa.NaiveForm, in which the uses within a block are listed in the order in which they run.
	uses := *v.Referrers()
	if len(uses) == 0 {
		return false
	}
	store, ok := uses[0].(*ssa.Store)
	if !ok || store.Block() != v.Block() {
		return false
	}
	return store.Addr == v && store.Val != v
}

// settingOf says what is known of the memory at an address.
func (l *lowerer) settingOf(address ssa.Value) setting {
	switch v := address.(type) {
	case *ssa.Alloc, *ssa.Global:
		return ownVariable
	case *ssa.IndexAddr:
		return arrayElement
	case *ssa.FieldAddr:
		s := l.shapeOf(elementOf(v.X.Type()))
		return s.settingOf(s.fields[v.Field])
	case *ssa.Phi: // a phi of addresses can only be a loop variable; see lowerPhi
		return l.settingOf(v.Edges[0])
	}
	return unknownSetting
}

// dereference returns the value of pointer, after adding a nil check unless the pointer is a constant address.
func (l *lowerer) dereference(pointer ssa.Value) *ir.Value {
	p := l.firstPart(pointer)
	if p.Op != ir.Address {
		l.New(ir.Value{Op: ir.NilCheck, Args: one(p), Fault: nilFault})
	}
	return p
}

// lowerLoad lowers *x.
func (l *lowerer) lowerLoad(v *ssa.UnOp) []*ir.Value {
	if len(*v.Referrers()) == 0 {
		l.dereference(v.X) // the value is unused, but a nil pointer must still fault
		return nil
	}
	address := l.dereference(v.X)
	s := l.shapeOf(v.Type())
	// Converting a slice to a vector, as in spu.Uchar16(s), loads from an address of any alignment. If the
	// pointer has other uses, arrayPointer has checked its alignment instead.
	conversion, ok := v.X.(*ssa.SliceToArrayPointer)
	if ok && s.isVector() && onlyUse(conversion) == v {
		unaligned := s.leaves[0].Memory
		unaligned.Whole = false
		return one(l.Load(address, unaligned))
	}
	if s.large && staysUnchanged(v) {
		return one(address)
	}
	return l.load(address, l.settingOf(v.X), s)
}

// load returns the parts of the value of shape s at address. A large value is copied to a temporary, so that later
// stores do not change it.
func (l *lowerer) load(address *ir.Value, where setting, s *shape) []*ir.Value {
	if s.large {
		copied := l.temporary(s)
		l.store(copied, unknownSetting, s, one(address))
		return one(copied)
	}
	var parts []*ir.Value
	for _, leaf := range s.leaves {
		v := l.Load(l.offset(address, leaf.offset), s.leafIn(where, leaf).Memory)
		if leaf.isDoubleword() {
			high, low := l.Split(v)
			parts = append(parts, high, low)
		} else {
			parts = append(parts, v)
		}
	}
	return parts
}

// isLargeZero reports whether parts are the zero value of a large shape, which has no memory; see zero.
func isLargeZero(s *shape, parts []*ir.Value) bool { return s.large && parts[0].Is(0) }

// store writes the value of shape s that has the given parts at address. In the package's initialiser, constants go
// into the program's data instead; see static.go.
func (l *lowerer) store(address *ir.Value, where setting, s *shape, parts []*ir.Value) {
	switch {
	case isLargeZero(s, parts):
		l.clearLarge(address, s.size)
	case s.large:
		l.copyLarge(address, parts[0], s.size)
	default:
		l.storeLeaves(address, where, s, parts)
	}
}

// clearLarge sets size bytes at address to zero.
func (l *lowerer) clearLarge(address *ir.Value, size int) {
	hasFixedAddress := address.Root() != nil && address.Root().Symbol != nil
	alreadyZero := l.initialises && hasFixedAddress // the initialiser gives the variable its first value
	if !alreadyZero {
		l.runtime("Clear", address, l.Int(size))
	}
}

// copyLarge copies size bytes from the address src to the address dst.
func (l *lowerer) copyLarge(dst, src *ir.Value, size int) {
	if l.initialises {
		copied := l.copyStatically(dst, src, size)
		if copied {
			return
		}
	}
	delete(l.literals, dst.Root()) // written at run time, so its initial data is no longer its value
	l.runtime("Move", dst, src, l.Int(size))
}

// storeLeaves is store for a value that is in registers.
func (l *lowerer) storeLeaves(address *ir.Value, where setting, s *shape, parts []*ir.Value) {
	for _, leaf := range s.leaves {
		v := parts[0]
		parts = parts[1:]
		if leaf.isDoubleword() {
			v = l.Join(v, parts[0])
			parts = parts[1:]
		}
		at := l.offset(address, leaf.offset)
		if l.initialises {
			stored := l.storeStatically(at, v, leaf.Size)
			if stored {
				continue
			}
		}
		delete(l.literals, address.Root()) // as in copyLarge
		l.Store(at, v, s.leafIn(where, leaf).Memory)
	}
}

// addressOf returns the address of memory that holds v, for reading only. It stores v in a temporary unless v is in
// memory already.
func (l *lowerer) addressOf(v ssa.Value) *ir.Value { return l.inMemory(v.Type(), l.value(v)) }

// inMemory is like addressOf, for the value of type t that has the given parts.
func (l *lowerer) inMemory(t types.Type, parts []*ir.Value) *ir.Value {
	s := l.shapeOf(t)
	if s.large && !isLargeZero(s, parts) {
		return parts[0]
	}
	address := l.temporary(s)
	l.store(address, ownVariable, s, parts)
	return address
}

// materialise is like value, except that a large zero becomes the address of zeroed memory instead of a nil pointer.
func (l *lowerer) materialise(v ssa.Value) []*ir.Value {
	if l.shapeOf(v.Type()).large {
		return one(l.addressOf(v))
	}
	return l.value(v)
}
