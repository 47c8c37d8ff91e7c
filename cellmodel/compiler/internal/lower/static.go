package lower

import (
	"encoding/binary"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// This file moves work from run time to compile time. When the package's initialiser would store a constant in a
// package variable, the constant goes into the program's data instead. The optimiser can then tell that a table which
// no other code writes never changes.

// staticSymbol returns the symbol of the fixed-address variable that contains the size bytes at address, or nil if no
// such variable is known. It allocates the symbol's Data if necessary.
func staticSymbol(address *ir.Value, size int) *asm.Symbol {
	if address.Op != ir.Address || address.Object.IsLocal() {
		return nil
	}
	symbol := address.Object.Symbol
	if address.Int < 0 || int(address.Int)+size > symbol.Size {
		return nil
	}
	if symbol.Data == nil {
		symbol.Data = make([]byte, symbol.Size)
	}
	return symbol
}

// storeStatically writes v into the initial data of the variable at address, and reports whether it could. That
// requires v to be known before the program runs, and address to be a fixed address.
func (l *lowerer) storeStatically(address, v *ir.Value, size int) bool {
	pointsToStack := v.Op == ir.Address && v.Object.IsLocal()
	if !v.IsConstant() || pointsToStack {
		return false
	}
	symbol := staticSymbol(address, size)
	if symbol == nil {
		return false
	}
	offset := int(address.Int)
	switch v.Op {
	case ir.Address:
		v.Object.PointedTo = true
		binary.BigEndian.PutUint32(symbol.Data[offset:], uint32(v.Int)) // the linker adds the object's address
		symbol.Pointers = append(symbol.Pointers, asm.Pointer{Offset: offset, To: v.Object.Symbol})
	case ir.FuncAddr:
		l.Stored = append(l.Stored, v.Func)
		symbol.Pointers = append(symbol.Pointers, asm.Pointer{Offset: offset, To: &v.Func.Symbol})
	default:
		register, _ := v.Contents() // cannot fail: any other constant is a Const or a Quad
		start := ir.PreferredOffset(size)
		copy(symbol.Data[offset:], register[start:start+size])
	}
	return true
}

// copyStatically is like storeStatically, for a large value at the address src. It succeeds only if the value is an
// entire composite literal of constants.
func (l *lowerer) copyStatically(address, src *ir.Value, size int) bool {
	if src.Op != ir.Address || !l.literals[src.Object] {
		return false
	}
	isEntire := src.Int == 0 && src.Object.Size == size
	if !isEntire {
		return false
	}
	symbol := staticSymbol(address, size)
	if symbol == nil {
		return false
	}
	offset := int(address.Int)
	literal := src.Object.Symbol
	copy(symbol.Data[offset:], literal.Data)
	for _, p := range literal.Pointers {
		symbol.Pointers = append(symbol.Pointers, asm.Pointer{Offset: offset + p.Offset, To: p.To})
	}
	return true
}
