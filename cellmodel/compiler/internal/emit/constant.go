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
	mask := 0
	isMask := true
	for _, b := range quad {
		mask = mask<<1 | int(b&1)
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

// placeConstants gives each constant that an instruction reads a value that makes it. That goes before as many loops as
// would keep it in its register, unless the instruction is rarely run.
func placeConstants(f *ir.Func) {
	type placement struct {
		constant *ir.Value
		home     *ir.Block
	}
	made := map[placement]*ir.Value{}
	before := map[*ir.Block][]*ir.Value{}
	homes := constantHomes(f)
	place := func(b *ir.Block, operands []*ir.Value, user *ir.Value) {
		for i, constant := range operands {
			if !constant.IsConstant() {
				continue
			}
			key := placement{constant, homes[b]}
			if made[key] == nil {
				made[key] = f.NewValue(ir.Value{Op: ir.Machine, Args: []*ir.Value{constant}, Pos: user.Pos})
				made[key].Block = key.home
				before[key.home] = append(before[key.home], made[key])
			}
			operands[i] = made[key]
		}
	}
	for v := range f.Values {
		if (v.Op == ir.Machine || v.Op == ir.System) && v.Inst != isa.Stop && homes[v.Block] != v.Block {
			place(v.Block, v.Args, v)
		}
	}
	for b, constants := range before {
		b.Values = append(b.Values, constants...)
	}
}

// constantHomes returns, for each block, the one that makes its constants.
func constantHomes(f *ir.Func) map[*ir.Block]*ir.Block {
	calls := map[*ir.Loop]bool{}
	for v := range f.Values {
		for l := v.Block.Loop; l != nil && takesRegisters(v); l = l.Parent {
			calls[l] = true
		}
	}
	homes := map[*ir.Block]*ir.Block{}
	for _, b := range f.Blocks {
		homes[b] = b
		for l := b.Loop; l != nil && !calls[l] && l.Preheader.Frequency < homes[b].Frequency; l = l.Parent {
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
