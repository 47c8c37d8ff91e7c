package emit

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A pool has the quadwords that a module loads.
type pool map[[16]byte]*asm.Symbol

// makeConstant writes a constant to a register.
func (w *writer) makeConstant(dst asm.Reg, v *ir.Value) {
	switch {
	case v.Op == ir.Const:
		w.makeWord(dst, uint32(v.Int))
	case v.Op == ir.Quad:
		w.makeQuad(dst, *v.Bytes)
	case v.Op == ir.FuncAddr:
		w.Emit(asm.Instruction{Op: isa.Ila, RT: dst, Symbol: &v.Func.Symbol})
	case v.Object.Symbol == nil:
		w.Locals(dst, v.Object.Size, int(v.Int))
	case v.Int >= 0 && int(v.Int) <= v.Object.Size:
		w.Emit(asm.Instruction{Op: isa.Ila, RT: dst, Symbol: v.Object.Symbol, Imm: int(v.Int)})
	default: // it may be outside the local store, until an index is added
		start, offset := w.NewReg(), w.NewReg()
		w.Emit(asm.Instruction{Op: isa.Ila, RT: start, Symbol: v.Object.Symbol})
		w.makeWord(offset, uint32(v.Int))
		w.Emit(asm.Instruction{Op: isa.A, RT: dst, RA: start, RB: offset})
	}
}

func (w *writer) makeWord(dst asm.Reg, word uint32) {
	for _, in := range asm.WordInstructions(word) {
		in.RT = dst
		w.Emit(in)
	}
}

func (w *writer) makeQuad(dst asm.Reg, quad [16]byte) {
	mask, isMask := 0, true
	for _, b := range quad {
		mask = mask<<1 | int(b&1)
		isMask = isMask && (b == 0 || b == 0xff)
	}
	if isMask {
		w.Emit(asm.Instruction{Op: isa.Fsmbi, RT: dst, Imm: mask})
		return
	}
	if w.pool[quad] == nil {
		w.pool[quad] = &asm.Symbol{Name: ".constant", Size: 16, Data: quad[:]}
	}
	w.Emit(asm.Instruction{Op: isa.Lqr, RT: dst, Symbol: w.pool[quad]})
}
