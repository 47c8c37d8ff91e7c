package asm

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// spill keeps the least used values in the frame, wherever more are live than the effort's pressure allows. Such a
// value is stored after each write, and loaded before each read.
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

// chooseSpills returns, by Reg, whether to spill it.
func (p *program) chooseSpills() []bool {
	cost := make([]float64, len(p.registers))
	lifetime := make([]float64, len(p.registers)) // in instructions
	spilled := make([]bool, len(p.registers))
	l := p.liveness()
	crowded := false
	l.walk(func(*inst) { crowded = crowded || len(l.live.members) > p.pressure })
	if !crowded {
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
		slices.SortFunc(kept, func(x, y Reg) int { return cmp.Or(cmp.Compare(cost[y]/lifetime[y], cost[x]/lifetime[x]), int(x-y)) })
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
		if temporaries[r] == 0 {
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
	if r := original.result(); spilled[r] {
		code = append(code, p.slotAccess(isa.Stqd, in.rt, r, in.site))
	}
	return code
}

// saveAcrossCalls stores the live values before a call, and loads them after it, if the callee leaves too few
// registers alone.
func (p *program) saveAcrossCalls() {
	l := p.liveness()
	for i, block := range p.blocks {
		call := block.branch()
		if call == nil || !call.calls() {
			continue
		}
		l.startAtEnd(i)
		live := slices.DeleteFunc(slices.Clone(l.live.members), p.isFixed)
		if call.clobbers+len(live) <= p.pressure {
			continue
		}
		var stores, loads []inst
		for _, r := range live {
			stores = append(stores, p.slotAccess(isa.Stqd, r, r, call.site))
			loads = append(loads, p.slotAccess(isa.Lqd, r, r, call.site))
		}
		block.insts = slices.Insert(block.insts, len(block.insts)-1, stores...)
		after := p.blocks[i+1]
		after.insts = append(loads, after.insts...)
	}
}
