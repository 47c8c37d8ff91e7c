package asm

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// spill moves the least used values to the stack frame, wherever more than p.pressure values are live at once. A
// spilled value is stored after each write, and loaded before each read.
func (p *program) spill() {
	spilled := p.chooseSpills()
	if !slices.Contains(spilled, true) {
		return
	}
	for _, block := range p.blocks {
		var code []inst
		for _, in := range block.insts {
			code = p.appendSpilled(code, in, spilled)
		}
		block.insts = code
	}
}

// chooseSpills returns a slice, indexed by Reg, that is true for the registers to spill. Wherever too many are live, it
// keeps those with the highest ratio of uses to lifetime.
func (p *program) chooseSpills() []bool {
	cost := make([]float64, len(p.registers))     // the loads and stores that spilling would add, per call
	lifetime := make([]float64, len(p.registers)) // in instructions
	spilled := make([]bool, len(p.registers))
	l := p.liveness()
	mostLive := 0
	l.walk(func(*inst) { mostLive = max(mostLive, len(l.live.members)) })
	if mostLive <= p.pressure {
		return spilled
	}
	for i, block := range p.blocks {
		l.walkBlock(i, func(in *inst) {
			for _, r := range [...]Reg{in.rt, in.ra, in.rb, in.rc} {
				cost[r] += block.frequency
			}
			for _, r := range l.live.members {
				lifetime[r]++
			}
		})
	}
	useRate := func(r Reg) float64 { return cost[r] / lifetime[r] }
	mostUsedFirst := func(x, y Reg) int {
		byRate := cmp.Compare(useRate(y), useRate(x))
		return cmp.Or(byRate, cmp.Compare(x, y))
	}
	var kept []Reg
	l.walk(func(*inst) {
		kept = kept[:0]
		for _, r := range l.live.members {
			if !spilled[r] && !p.isFixed(r) {
				kept = append(kept, r)
			}
		}
		if len(kept) <= p.pressure {
			return
		}
		slices.SortFunc(kept, mostUsedFirst)
		for _, r := range kept[p.pressure:] {
			spilled[r] = true
		}
	})
	return spilled
}

// appendSpilled appends an instruction, with the loads and the store that its spilled operands need.
func (p *program) appendSpilled(code []inst, in inst, spilled []bool) []inst {
	original := in
	temporaries := map[Reg]Reg{}
	in.rename(func(r Reg) Reg {
		if !spilled[r] {
			return r
		}
		if temporaries[r] == noReg {
			temporaries[r] = p.newReg(in.site, anyRegister)
		}
		return temporaries[r]
	})
	for r := range original.reads {
		if spilled[r] {
			code = append(code, p.slotAccess(isa.Lqd, temporaries[r], r, in.site))
		}
	}
	code = append(code, in)
	result := original.result()
	if spilled[result] {
		code = append(code, p.slotAccess(isa.Stqd, in.rt, result, in.site))
	}
	return code
}

// saveAcrossCalls makes the caller save its registers where it must. If the live values do not fit in the registers
// that a callee leaves alone, all of them are stored before the call and loaded after it.
func (p *program) saveAcrossCalls() {
	l := p.liveness()
	// No branch leads to the block after a call, so the loads can go at its start.
	var saved []Reg   // the registers saved across the call that ends the previous block
	var savedAt *site // the site of that call
	for i, block := range p.blocks {
		toSave := l.mustSave(i)
		if len(saved)+len(toSave) > 0 {
			p.restoreAndSave(block, saved, toSave, savedAt)
		}
		saved = toSave
		if len(saved) > 0 {
			savedAt = block.branch().site
		}
	}
}

// mustSave returns the registers to save across the call that ends block i. There are none if the block does not end
// with a call, or if the live values and the registers that the callee writes together number at most l.pressure.
func (l *liveness) mustSave(i int) []Reg {
	call := l.blocks[i].branch()
	if call == nil || !call.calls() {
		return nil
	}
	l.startAtEnd(i)
	live := slices.DeleteFunc(slices.Clone(l.live.members), l.isFixed)
	room := l.pressure - call.clobbers
	if len(live) <= room {
		return nil
	}
	return live
}

// restoreAndSave loads the registers in toRestore at the start of a block, and stores those in toSave before the call
// that ends the block. A register in both lists is loaded only if the block uses it, and stored only if the block
// writes it. The loads are attributed to the source line restoredAt.
func (p *program) restoreAndSave(block *Label, toRestore, toSave []Reg, restoredAt *site) {
	var loads, stores []inst
	for _, r := range toRestore {
		mentioned := slices.ContainsFunc(block.insts, func(in inst) bool { return in.mentions(r) })
		if mentioned || !slices.Contains(toSave, r) {
			load := p.slotAccess(isa.Lqd, r, r, restoredAt)
			load.urgent = r == p.link // the hint for the return cannot issue until the return address is loaded
			loads = append(loads, load)
		}
	}
	for _, r := range toSave {
		written := slices.ContainsFunc(block.insts, func(in inst) bool { return in.result() == r })
		if written || !slices.Contains(toRestore, r) {
			stores = append(stores, p.slotAccess(isa.Stqd, r, r, block.branch().site))
		}
	}
	if len(stores) > 0 {
		callIndex := len(block.insts) - 1
		block.insts = slices.Insert(block.insts, callIndex, stores...)
	}
	block.insts = append(loads, block.insts...)
}
