package asm

import (
	"encoding/binary"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// hintReach is how many bundles may lie between a hint and its branch: the
// field holds 255 words.
const hintReach = 124

// hint announces each likely branch. Only one hint is live at a time, so a
// hint goes after the last branch that has its own. That of a short loop goes
// before the loop, where it runs once.
func (p *program) hint() {
	for i, block := range p.blocks {
		if !block.likely {
			continue
		}
		br := block.branch()
		h := &inst{op: isa.Hbrr, hinted: block, target: br.target, callee: br.callee, site: br.site}
		if br.op == isa.Bi {
			h.op, h.ra = isa.Hbr, br.ra
		}
		home, distance := i, 0 // in bundles, from the end of home to the branch
		earlier := func() bool {
			return home > 0 && !p.blocks[home-1].likely && distance+len(p.blocks[home].bundles) < hintReach
		}
		for earlier() && (home == i && br.target == block || distance+len(p.blocks[home].bundles) < p.timing.HintDelay) {
			// The link of a routine that calls others is not ready on entry.
			if home == 1 && h.op == isa.Hbr && p.registers[h.ra].fixed < 0 {
				break
			}
			distance += len(p.blocks[home].bundles)
			home--
		}
		p.placeHint(h, p.blocks[home], distance, home != i && br.target == block)
	}
}

// placeHint puts a hint early in a block that ends distance bundles before the
// branch, in an idle slot if one is early enough. A hint that would be too
// close to work is left out, unless its branch loops.
func (p *program) placeHint(h *inst, home *Label, distance int, loops bool) {
	n := len(home.bundles)
	from, between := max(0, n+distance-hintReach), distance
	for _, b := range home.bundles[from:] {
		between += len(b.insts())
	}
	if between <= p.timing.HintGap && !loops {
		return
	}
	for i := from; i < n && n-i+distance > p.timing.HintDelay; i++ {
		if b := &home.bundles[i]; b[1] == nil && !p.alone(b[0]) {
			b[1] = h
			return
		}
	}
	home.bundles = slices.Insert(home.bundles, from, bundle{1: h})
}

// align returns a block's instructions in order, with each pair on an 8-byte
// boundary. The padding is a nop or lnop that issues beside a lone
// instruction, and so takes no time. A single-issue chip gets none.
func (p *program) align(bundles []bundle, padEnd bool) (insts []*inst) {
	pad := func() {
		if len(insts)%2 == 0 || p.timing.SingleIssue {
			return
		}
		if last := insts[len(insts)-1]; last.odd() {
			insts = slices.Insert(insts, len(insts)-1, &inst{op: isa.Nop, site: last.site})
		} else {
			insts = append(insts, &inst{op: isa.Lnop, site: last.site})
		}
	}
	for _, b := range bundles {
		if b[0] != nil && b[1] != nil {
			pad()
		}
		for _, in := range b {
			if in != nil {
				insts = append(insts, in)
			}
		}
	}
	if padEnd {
		pad()
	}
	return insts
}

// encode lays out the code, the constants and the routines that it calls.
func (p *program) encode(assigned []uint8) *Routine {
	r := &Routine{Name: p.name, Shapes: p.shapes, registers: max(int(slices.Max(assigned))+1, firstArg+len(p.args), firstArg+1)}
	var insts []*inst
	branches := map[*Label]int{}
	for i, block := range p.blocks {
		block.address = 4 * len(insts)
		insts = append(insts, p.align(block.bundles, i < len(p.blocks)-1)...)
		branches[block] = 4 * (len(insts) - 1)
	}
	r.Instructions = len(insts)
	pool := (4*len(insts) + 15) &^ 15
	r.Code, r.Lines = make([]byte, pool), make([]Position, pool/4+4*len(p.pool))
	for _, constant := range p.pool {
		r.Code = append(r.Code, constant[:]...)
	}
	callees := map[*Routine]int{}
	for _, callee := range p.callees() {
		callees[callee] = len(r.Code)
		r.Code, r.Lines = append(r.Code, callee.Code...), append(r.Lines, callee.Lines...)
		r.Instructions, r.registers = r.Instructions+callee.Instructions, max(r.registers, callee.registers)
	}
	positions := map[site]Position{}
	for i, in := range insts {
		out := isa.Inst{Op: in.op, RT: assigned[in.rt], RA: assigned[in.ra], RB: assigned[in.rb], RC: assigned[in.rc], Imm: int32(in.imm)}
		switch pc := 4 * i; {
		case in.target != nil:
			out.Imm = int32(in.target.address - pc)
		case in.callee != nil:
			out.RT, out.Imm = linkRegister, int32(callees[in.callee]-pc)
		case in.op == isa.Lqr:
			out.Imm = int32(pool + 16*in.imm - pc)
		case int(out.Imm) != in.imm:
			p.fail(in.site, "%v: %d does not fit", in.op, in.imm)
		}
		if in.hinted != nil {
			out.Hinted = int32(branches[in.hinted] - 4*i)
		}
		word, err := out.Encode()
		if err != nil {
			p.fail(in.site, "%v", err)
		}
		binary.BigEndian.PutUint32(r.Code[4*i:], word)
		if _, ok := positions[in.site]; !ok {
			positions[in.site] = in.site.position()
		}
		r.Lines[i] = positions[in.site]
	}
	return r
}
