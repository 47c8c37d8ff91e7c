package emit

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A pool is a module's constant pool. It maps each quadword that is loaded from memory to the symbol that holds it.
type pool map[[16]byte]*asm.Symbol

// makeConstant emits the instructions that put the constant v in the register dst.
func (w *writer) makeConstant(dst asm.Reg, v *ir.Value) {
	switch {
	case v.Op == ir.Const:
		w.makeWord(dst, uint32(v.Int))
	case v.Op == ir.Quad:
		w.makeQuad(dst, *v.Bytes)
	case v.Op == ir.FuncAddr:
		w.Emit(asm.Instruction{Op: isa.Ila, RT: dst, Symbol: &v.Func.Symbol})
	case v.Object.Symbol == nil: // the address of a local variable
		w.Locals(dst, v.Object.Size, int(v.Int))
	case v.Int >= 0 && int(v.Int) <= v.Object.Size:
		w.Emit(asm.Instruction{Op: isa.Ila, RT: dst, Symbol: v.Object.Symbol, Imm: int(v.Int)})
	default: // an address beyond its object may lie outside the local store, and so not fit ila's immediate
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

// makeQuad writes a constant quadword to dst. If every byte is 0xff or zero, one fsmbi (form select mask for bytes)
// builds it from a bit for each byte. Any other quadword is loaded from the pool.
func (w *writer) makeQuad(dst asm.Reg, quad [16]byte) {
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
		w.pool[quad] = &asm.Symbol{Name: ".constant", Size: isa.Quadword, Data: quad[:]}
	}
	w.Emit(asm.Instruction{Op: isa.Lqr, RT: dst, Symbol: w.pool[quad]})
}

// placeConstants hoists constants out of loops, so that a loop does not rebuild them in every trip. Each constant that
// an instruction in a loop reads is wrapped in a Machine value with no Inst, which the writer takes as an order to put
// the constant in a register. That value goes in the block that constantHomes chooses.
func placeConstants(f *ir.Func) {
	type placement struct {
		constant *ir.Value
		home     *ir.Block
	}
	made := map[placement]*ir.Value{}
	added := map[*ir.Block][]*ir.Value{} // the new values to append to each block
	homes := constantHomes(f)
	place := func(user *ir.Value) {
		for i, constant := range user.Args {
			if !constant.IsConstant() {
				continue
			}
			key := placement{constant: constant, home: homes[user.Block]}
			if made[key] == nil {
				made[key] = f.NewValue(ir.Value{Op: ir.Machine, Args: []*ir.Value{constant}, Pos: user.Pos})
				made[key].Block = key.home
				added[key.home] = append(added[key.home], made[key])
			}
			user.Args[i] = made[key]
		}
	}
	for v := range f.Values {
		if (v.Op == ir.Machine || v.Op == ir.System) && v.Inst != isa.Stop && homes[v.Block] != v.Block {
			place(v)
		}
	}
	for b, constants := range added {
		b.Values = append(b.Values, constants...)
	}
}

// constantHomes maps each block to its home, the block in which its constants are put in registers. The home is the
// preheader of the outermost enclosing loop that can be reached without leaving a loop whose calls overwrite many
// registers, provided that each preheader on the way runs less often than the last. A block may be its own home.
func constantHomes(f *ir.Func) map[*ir.Block]*ir.Block {
	calls := map[*ir.Loop]bool{} // the loops that contain a call for which takesRegisters is true
	for v := range f.Values {
		if !takesRegisters(v) {
			continue
		}
		for l := v.Block.Loop; l != nil; l = l.Parent {
			calls[l] = true
		}
	}
	homes := map[*ir.Block]*ir.Block{}
	for _, b := range f.Blocks {
		homes[b] = b
		for l := b.Loop; l != nil; l = l.Parent {
			if calls[l] || l.Preheader.Frequency >= homes[b].Frequency {
				break
			}
			homes[b] = l.Preheader
		}
	}
	return homes
}

// takesRegisters reports whether v is a call that may overwrite more than half of the registers, and so leave too few
// for a loop's constants. An indirect call is assumed to do so.
func takesRegisters(v *ir.Value) bool {
	const most = isa.NumRegs / 2
	return v.Op == ir.Call && (v.Args[0].Func == nil || v.Args[0].Func.Symbol.Clobbers() > most)
}
