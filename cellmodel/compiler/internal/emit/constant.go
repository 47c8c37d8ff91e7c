package emit

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A pool is a module's constant pool. It maps each quadword that is loaded from memory to the symbol that holds it.
type pool map[[isa.Quadword]byte]*asm.Symbol

// makeConstant emits the instructions that put the constant v in the register dst. The instruction ila (immediate load
// address) holds any address in the first 256 KiB of the local store, where compiled code and its variables must lie.
func (w *writer) makeConstant(dst asm.Reg, v *ir.Value) {
	switch {
	case v.Op == ir.Const:
		w.makeWord(dst, uint32(v.Int))
	case v.Op == ir.Quad:
		w.makeQuad(dst, *v.Bytes)
	case v.Op == ir.FuncAddr:
		w.Emit(asm.Instruction{Op: isa.Ila, RT: dst, Symbol: &v.Func.Symbol})
	case v.Object.IsLocal(): // an address in the stack frame, which layOutFrame has made the only local object
		w.Locals(dst, v.Object.Size, int(v.Int))
	case v.Int >= 0 && int(v.Int) <= v.Object.Size: // an address within a package-level variable, or just past it
		w.Emit(asm.Instruction{Op: isa.Ila, RT: dst, Symbol: v.Object.Symbol, Imm: int(v.Int)})
	default: // an address beyond its object may lie outside those 256 KiB, and so not fit ila's immediate
		start := w.NewReg()
		offset := w.NewReg()
		w.Emit(asm.Instruction{Op: isa.Ila, RT: start, Symbol: v.Object.Symbol})
		w.makeWord(offset, uint32(v.Int))
		w.Emit(asm.Instruction{Op: isa.A, RT: dst, RA: start, RB: offset})
	}
}

// makeWord puts word in each of the four words of dst.
func (w *writer) makeWord(dst asm.Reg, word uint32) {
	for _, in := range asm.WordInstructions(word) {
		in.RT = dst
		w.Emit(in)
	}
}

// makeQuad writes a constant quadword to dst. If every byte is 0xff or zero, one fsmbi (form select mask for bytes)
// builds it from a bit for each byte. Any other quadword is loaded from the pool.
func (w *writer) makeQuad(dst asm.Reg, quad [isa.Quadword]byte) {
	mask := 0 // a bit for each byte
	isMask := true
	for _, b := range quad {
		mask = (mask << 1) | int(b&1)
		isMask = isMask && (b == 0 || b == 0xff)
	}
	if isMask {
		w.Emit(asm.Instruction{Op: isa.Fsmbi, RT: dst, Imm: mask})
		return
	}
	if w.pool[quad] == nil {
		// The leading dot keeps the name out of the module's list of symbols.
		w.pool[quad] = &asm.Symbol{Name: ".constant", Size: isa.Quadword, Data: quad[:]}
	}
	w.Emit(asm.Instruction{Op: isa.Lqr, RT: dst, Symbol: w.pool[quad]})
}
