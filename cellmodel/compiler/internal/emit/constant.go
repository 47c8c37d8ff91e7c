package emit

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A pool has the constant quadwords that a module loads from memory.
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

// makeQuad uses fsmbi if each byte is all ones or zero, and otherwise loads from the pool.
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

// placeConstants moves the making of constants out of loops. Each that an instruction of a loop reads gets a Machine
// value with no Inst, in the block that constantHomes chooses.
func placeConstants(f *ir.Func) {
	type placement struct {
		constant *ir.Value
		home     *ir.Block
	}
	made := map[placement]*ir.Value{}
	added := map[*ir.Block][]*ir.Value{} // for the end of each block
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

// constantHomes returns, for each block, the one that makes its constants. That is before as many loops as would keep
// them in their registers, and as long as it runs less often.
func constantHomes(f *ir.Func) map[*ir.Block]*ir.Block {
	calls := map[*ir.Loop]bool{} // the loops that have a call that takes registers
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

// takesRegisters reports whether a value is a call that may leave too few registers alone for a loop's constants.
func takesRegisters(v *ir.Value) bool {
	const most = isa.NumRegs / 2
	return v.Op == ir.Call && (v.Args[0].Func == nil || v.Args[0].Func.Symbol.Clobbers() > most)
}
