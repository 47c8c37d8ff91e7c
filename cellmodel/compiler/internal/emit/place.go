package emit

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// placeConstants hoists constants out of loops, so that a loop does not rebuild them in every trip. Each constant that
// an instruction in a loop reads is wrapped in a Machine value whose Inst is ir.NoInst, which the writer takes as an
// order to put the constant in a register. That value goes in the block that constantHomes chooses.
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
		// The argument of a stop is assembled as data, and needs no register.
		readsRegisters := (v.Op == ir.Machine || v.Op == ir.System) && v.Inst != isa.Stop
		if readsRegisters && homes[v.Block] != v.Block {
			place(v)
		}
	}
	for b, constants := range added {
		b.Values = append(b.Values, constants...)
	}
}

// constantHomes maps each block to its home, the block in which its constants are put in registers. The home starts as
// the block itself, and moves out to the preheader of one enclosing loop after another. It stops at a loop whose calls
// overwrite many registers, or whose preheader runs no less often than the home so far.
func constantHomes(f *ir.Func) map[*ir.Block]*ir.Block {
	crowded := map[*ir.Loop]bool{} // the loops that contain a call for which takesRegisters is true
	for v := range f.Values {
		if !takesRegisters(v) {
			continue
		}
		for l := v.Block.Loop; l != nil; l = l.Parent {
			crowded[l] = true
		}
	}
	homes := map[*ir.Block]*ir.Block{}
	for _, b := range f.Blocks {
		homes[b] = b
		for l := b.Loop; l != nil; l = l.Parent {
			if crowded[l] || l.Preheader.Frequency >= homes[b].Frequency {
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
	if v.Op != ir.Call {
		return false
	}
	callee := v.Args[0].Func
	return callee == nil || callee.Symbol.Clobbers() > most
}
