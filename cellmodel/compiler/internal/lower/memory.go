package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

const nilFault = "nil pointer dereference"

// offset returns an address plus a constant.
func (l *lowerer) offset(address *ir.Value, bytes int) *ir.Value {
	if bytes == 0 {
		return address
	}
	return l.Op(ir.Index, address, l.Int(bytes))
}

// static returns the address of a variable that is kept with the package's.
func (l *lowerer) static(v ssa.Value, name string) *ir.Value {
	s := l.shapeOf(elementOf(v.Type()))
	if l.statics[v] == nil {
		l.statics[v] = newStatic(name, s.slotOffset()+s.size)
	}
	return l.Address(l.statics[v], s.slotOffset())
}

// temporary returns the address of new memory in the frame.
func (l *lowerer) temporary(s *shape) *ir.Value {
	return l.Address(&ir.Object{Size: roundUp(s.size, isa.Quadword)}, s.slotOffset())
}

// allocate returns the address of a local variable, which it sets to zero.
func (l *lowerer) allocate(v *ssa.Alloc) []*ir.Value {
	if l.isStatic(v) {
		address := l.static(v, "."+v.Comment)
		l.literals[address.Object] = l.initialises && !v.Heap
		return one(address)
	}
	s := l.shapeOf(elementOf(v.Type()))
	address := l.values[v]
	if address == nil {
		address = one(l.temporary(s))
	}
	const inLine = 256 // the most bytes that are cleared without a call
	size := roundUp(s.size, isa.Quadword)
	switch {
	case isOverwritten(v):
	case !s.large:
		l.store(address[0], l.settingOf(v), s, l.zero(s))
	case size <= inLine:
		for offset := 0; offset < size; offset += isa.Quadword {
			l.Store(l.offset(address[0], offset), l.Const(0), ir.Memory{Size: isa.Quadword, Whole: true})
		}
	default:
		l.runtime("Clear", address[0], l.Int(size))
	}
	return address
}

// isOverwritten reports whether the first use of a variable gives all of it a value.
func isOverwritten(v *ssa.Alloc) bool {
	uses := *v.Referrers()
	if len(uses) == 0 {
		return false
	}
	store, ok := uses[0].(*ssa.Store)
	return ok && store.Addr == v && store.Block() == v.Block() && store.Val != v
}

// settingOf says what is known of the memory at an address.
func (l *lowerer) settingOf(address ssa.Value) setting {
	switch v := address.(type) {
	case *ssa.Alloc, *ssa.Global:
		return ownVariable
	case *ssa.IndexAddr:
		return setting{place: ir.InArray}
	case *ssa.FieldAddr:
		s := l.shapeOf(elementOf(v.X.Type()))
		return s.settingOf(s.fields[v.Field])
	case *ssa.Phi:
		return l.settingOf(v.Edges[0])
	}
	return setting{}
}

// dereference returns a pointer that is not nil.
func (l *lowerer) dereference(pointer ssa.Value) *ir.Value {
	p := l.word(pointer)
	if p.Op != ir.Address {
		l.New(ir.Value{Op: ir.NilCheck, Args: one(p), Fault: nilFault})
	}
	return p
}

// lowerLoad lowers *x.
func (l *lowerer) lowerLoad(v *ssa.UnOp) []*ir.Value {
	if len(*v.Referrers()) == 0 {
		l.dereference(v.X)
		return nil
	}
	address := l.dereference(v.X)
	s := l.shapeOf(v.Type())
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

// load returns the value at an address.
func (l *lowerer) load(address *ir.Value, where setting, s *shape) []*ir.Value {
	if s.large {
		copied := l.temporary(s)
		l.store(copied, setting{}, s, one(address))
		return one(copied)
	}
	var parts []*ir.Value
	for _, leaf := range s.leaves {
		v := l.Load(l.offset(address, leaf.offset), s.in(where, leaf).Memory)
		if leaf.isDoubleword() {
			high, low := l.Split(v)
			parts = append(parts, high, low)
		} else {
			parts = append(parts, v)
		}
	}
	return parts
}

// store writes a value at an address.
func (l *lowerer) store(address *ir.Value, where setting, s *shape, parts []*ir.Value) {
	switch {
	case s.large && parts[0].Is(0):
		isStatic := address.Root() != nil && address.Root().Symbol != nil
		alreadyZero := l.initialises && isStatic
		if !alreadyZero {
			l.runtime("Clear", address, l.Int(s.size))
		}
	case s.large:
		inData := l.initialises && l.copyStatically(address, parts[0], s.size)
		if !inData {
			delete(l.literals, address.Root())
			l.runtime("Move", address, parts[0], l.Int(s.size))
		}
	}
	for _, leaf := range s.leaves {
		v := parts[0]
		parts = parts[1:]
		if leaf.isDoubleword() {
			v = l.Join(v, parts[0])
			parts = parts[1:]
		}
		at := l.offset(address, leaf.offset)
		inData := l.initialises && l.storeStatically(at, v, leaf.Size)
		if !inData {
			delete(l.literals, address.Root())
			l.Store(at, v, s.in(where, leaf).Memory)
		}
	}
}

// addressOf returns the address of memory that holds a value.
func (l *lowerer) addressOf(v ssa.Value) *ir.Value {
	s := l.shapeOf(v.Type())
	parts := l.value(v)
	if s.large && !parts[0].Is(0) {
		return parts[0]
	}
	address := l.temporary(s)
	l.store(address, ownVariable, s, parts)
	return address
}

// operand is like value, but a large zero is a pointer to zeros.
func (l *lowerer) operand(v ssa.Value) []*ir.Value {
	if l.shapeOf(v.Type()).large {
		return one(l.addressOf(v))
	}
	return l.value(v)
}

// staysUnchanged reports whether nothing can write what a load has read before the last use of its value, which then
// needs no copy.
func staysUnchanged(load *ssa.UnOp) bool {
	root := rootOf(load.X)
	entered := map[*ssa.BasicBlock]bool{}
	// unwritten reports whether no path from the load to an index of a block may write.
	var unwritten func(b *ssa.BasicBlock, end int) bool
	unwritten = func(b *ssa.BasicBlock, end int) bool {
		for _, in := range slices.Backward(b.Instrs[:end]) {
			if in == load {
				return true
			}
			if mayWrite(in, root) {
				return false
			}
		}
		for _, pred := range b.Preds {
			if !entered[pred] {
				entered[pred] = true
				if !unwritten(pred, len(pred.Instrs)) {
					return false
				}
			}
		}
		return true
	}
	for _, use := range *load.Referrers() {
		// Any other use copies what it needs at once, as a callee does its parameters.
		switch use.(type) {
		case *ssa.ChangeType, *ssa.MakeClosure, *ssa.Phi:
			return false
		}
		if !unwritten(use.Block(), slices.Index(use.Block().Instrs, use)) {
			return false
		}
	}
	return true
}

// rootOf returns the variable that an address is part of, or nil if that is not plain.
func rootOf(address ssa.Value) ssa.Value {
	switch v := address.(type) {
	case *ssa.Alloc, *ssa.Global:
		return v
	case *ssa.FieldAddr:
		return rootOf(v.X)
	case *ssa.IndexAddr:
		return rootOf(v.X)
	}
	return nil
}

// mayWrite reports whether an instruction may change the variable root. A nil root stands for any variable that a
// pointer leads to.
func mayWrite(in ssa.Instruction, root ssa.Value) bool {
	unshared := func(v ssa.Value) bool {
		local, ok := v.(*ssa.Alloc)
		return ok && !local.Heap
	}
	switch in := in.(type) {
	case *ssa.Alloc:
		return in == root
	case *ssa.Store:
		written := rootOf(in.Addr)
		if written != nil && root != nil {
			return written == root
		}
		return !unshared(written) && !unshared(root)
	case *ssa.Call:
		builtin, ok := in.Call.Value.(*ssa.Builtin)
		writesNothing := ok && !slices.Contains([]string{"append", "clear", "copy"}, builtin.Name())
		return !writesNothing && !unshared(root)
	}
	return false
}
