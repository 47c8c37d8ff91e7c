package emit

import (
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// placeConstants hoists constants out of loops, so that a loop does not rebuild them in every trip. If constantHomes
// gives a block a home other than itself, each constant that the block's instructions read is wrapped in a new value at
// the end of that home. The wrapper is a Machine value whose Inst is ir.NoInst, which the writer takes as an order to
// put the constant in a register.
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
			wrapper := made[key]
			if wrapper == nil {
				wrapper = f.NewValue(ir.Value{Op: ir.Machine, Args: []*ir.Value{constant}, Pos: user.Pos})
				made[key] = wrapper
				added[key.home] = append(added[key.home], wrapper)
			}
			user.Args[i] = wrapper
		}
	}
	for v := range f.Values {
		// The argument of a stop is assembled as data, and needs no register.
		readsRegisters := v.IsInstruction() && v.Inst != isa.Stop
		if readsRegisters && homes[v.Block] != v.Block {
			place(v)
		}
	}
	for b, wrappers := range added {
		b.Append(wrappers...)
	}
}

// constantHomes maps each block to its home, the block in which its constants are put in registers. The home starts as
// the block itself, and moves out to the preheader of one enclosing loop after another. It stops at a loop whose calls
// overwrite many registers, or whose preheader runs no less often than the home so far.
func constantHomes(f *ir.Func) map[*ir.Block]*ir.Block {
	crowded := map[*ir.Loop]bool{} // the loops whose calls may leave too few registers for constants
	for v := range f.Values {
		if !clobbersMostRegisters(v) {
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

// clobbersMostRegisters reports whether v is a call that may overwrite more than half of the registers. An indirect
// call is assumed to do so.
func clobbersMostRegisters(v *ir.Value) bool {
	if v.Op != ir.Call {
		return false
	}
	callee := v.Callee()
	return callee == nil || callee.Symbol.Clobbers() > isa.NumRegs/2
}
