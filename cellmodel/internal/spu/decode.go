package spu

import (
	"encoding/binary"
	"maps"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An operation computes register t from up to three others. Any of the four
// may be the same register.
type operation func(t, a, b, c *Quad)

var operations = func() (table [256]operation) {
	all := map[isa.Op]operation{isa.Nop: func(_, _, _, _ *Quad) {}, isa.Lnop: func(_, _, _, _ *Quad) {}}
	for _, chapter := range []map[isa.Op]operation{integer, permute, single, double} {
		maps.Copy(all, chapter)
	}
	for op, f := range all {
		table[op] = f
	}
	return table
}()

// An immediateForm is an instruction that equals another whose operand b holds
// the immediate in each lane.
type immediateForm struct {
	as   isa.Op
	lane func(imm int32) Quad
}

func inBytes(imm int32) Quad       { return splat(uint32(uint8(imm)) * 0x01010101) }
func inHalves(imm int32) Quad      { return splat(uint32(uint16(imm)) * 0x00010001) }
func inWords(imm int32) Quad       { return splat(uint32(imm)) }
func inUpperHalves(imm int32) Quad { return splat(uint32(imm) << 16) }
func asByteMask(imm int32) (q Quad) {
	expand(q.bytes()[:], uint32(imm))
	return q
}

var immediateForms = [256]immediateForm{
	isa.Il: {isa.Il, inWords}, isa.Ila: {isa.Il, inWords}, isa.Ilh: {isa.Il, inHalves},
	isa.Ilhu: {isa.Il, inUpperHalves}, isa.Fsmbi: {isa.Il, asByteMask}, isa.Iohl: {isa.Or, inWords},

	isa.Cbd: {isa.Cbx, inWords}, isa.Chd: {isa.Chx, inWords}, isa.Cwd: {isa.Cwx, inWords}, isa.Cdd: {isa.Cdx, inWords},

	isa.Ahi: {isa.Ah, inHalves}, isa.Ai: {isa.A, inWords}, isa.Sfhi: {isa.Sfh, inHalves}, isa.Sfi: {isa.Sf, inWords},
	isa.Mpyi: {isa.Mpy, inWords}, isa.Mpyui: {isa.Mpyu, inWords},

	isa.Andbi: {isa.And, inBytes}, isa.Andhi: {isa.And, inHalves}, isa.Andi: {isa.And, inWords},
	isa.Orbi: {isa.Or, inBytes}, isa.Orhi: {isa.Or, inHalves}, isa.Ori: {isa.Or, inWords},
	isa.Xorbi: {isa.Xor, inBytes}, isa.Xorhi: {isa.Xor, inHalves}, isa.Xori: {isa.Xor, inWords},

	isa.Ceqbi: {isa.Ceqb, inBytes}, isa.Ceqhi: {isa.Ceqh, inHalves}, isa.Ceqi: {isa.Ceq, inWords},
	isa.Cgtbi: {isa.Cgtb, inBytes}, isa.Cgthi: {isa.Cgth, inHalves}, isa.Cgti: {isa.Cgt, inWords},
	isa.Clgtbi: {isa.Clgtb, inBytes}, isa.Clgthi: {isa.Clgth, inHalves}, isa.Clgti: {isa.Clgt, inWords},

	isa.Shlhi: {isa.Shlh, inHalves}, isa.Shli: {isa.Shl, inWords}, isa.Rothi: {isa.Roth, inHalves}, isa.Roti: {isa.Rot, inWords},
	isa.Rothmi: {isa.Rothm, inHalves}, isa.Rotmi: {isa.Rotm, inWords},
	isa.Rotmahi: {isa.Rotmah, inHalves}, isa.Rotmai: {isa.Rotma, inWords},
	isa.Shlqbii: {isa.Shlqbi, inWords}, isa.Shlqbyi: {isa.Shlqby, inWords},
	isa.Rotqbii: {isa.Rotqbi, inWords}, isa.Rotqbyi: {isa.Rotqby, inWords},
	isa.Rotqmbii: {isa.Rotqmbi, inWords}, isa.Rotqmbyi: {isa.Rotqmby, inWords},

	isa.Csflt: {isa.Csflt, inWords}, isa.Cuflt: {isa.Cuflt, inWords},
	isa.Cflts: {isa.Cflts, inWords}, isa.Cfltu: {isa.Cfltu, inWords}, isa.Dftsv: {isa.Dftsv, inWords},

	isa.Lqd: {isa.Lqx, inWords}, isa.Stqd: {isa.Stqx, inWords},
	isa.Heqi: {isa.Heq, inWords}, isa.Hgti: {isa.Hgt, inWords}, isa.Hlgti: {isa.Hlgt, inWords},
}

// A step is an instruction made ready to run on one core.
type step struct {
	isa.Inst
	slot              // what the pipeline needs
	as         isa.Op // the instruction whose meaning it has
	flow       isa.Flow
	compute    operation
	t, a, b, c *Quad
	imm        Quad
}

// A block is a run of steps that ends at the first one that is not a
// computation, a load, a store or a hint.
type block struct {
	*text
	steps []step
	limit uint32
}

func (b *block) address(step int) uint32 { return b.pc + 4*uint32(step) }
func (b *block) last() *step             { return &b.steps[len(b.steps)-1] }

const (
	maxBlock  = 1024 // instructions
	pageWords = 256
)

// blockAt returns the block that starts at pc, decoding it if need be.
func (c *Core) blockAt(pc uint32) *block {
	page := &c.blocks[pc/4/pageWords]
	if *page == nil {
		*page = new([pageWords]*block)
	}
	entry := &(*page)[pc/4%pageWords]
	if *entry == nil {
		*entry = c.decodeBlock(pc)
	}
	return *entry
}

func (c *Core) decodeBlock(pc uint32) *block {
	var insts []isa.Inst
	for at := pc; at <= c.limit && len(insts) < maxBlock; at += 4 {
		in := isa.Decode(binary.BigEndian.Uint32(c.LS[at:]))
		if onlyOn8i(in.Op) && !c.has8i {
			in = isa.Inst{}
		}
		insts = append(insts, in)
		c.guards[at/16] |= holdsCode
		c.codePages[at/4/pageWords] = true
		if form := in.Op.Info().Form; form.Branches() || form.Flow == isa.System {
			break
		}
	}
	b := &block{text: c.textOf(pc, c.LS[pc:][:4*len(insts)]), limit: c.limit, steps: make([]step, len(insts))}
	for i, in := range insts {
		c.prepare(&b.steps[i], in, pc+4*uint32(i))
	}
	return b
}

func (c *Core) prepare(s *step, in isa.Inst, pc uint32) {
	info := in.Op.Info()
	*s = step{
		Inst: in, slot: c.Pipeline.slot(in), as: in.Op, flow: info.Form.Flow,
		t: &c.Reg[in.RT], a: &c.Reg[in.RA], b: &c.Reg[in.RB], c: &c.Reg[in.RC],
	}
	if form := immediateForms[in.Op]; form.lane != nil {
		s.as, s.imm, s.b = form.as, form.lane(in.Imm), &s.imm
	}
	if info.Class == isa.Double {
		s.c = &c.fpscr
	}
	// Every address, of data or of code, is the sum of a and b.
	switch in.Op {
	case isa.Iohl:
		s.a = s.t
	case isa.Lqa, isa.Stqa, isa.Bra, isa.Brasl, isa.Hbra:
		s.a, s.b, s.imm = &nothing, &s.imm, inWords(isa.SignExtend(in.Imm))
	case isa.Lqr, isa.Stqr, isa.Br, isa.Brsl, isa.Brz, isa.Brnz, isa.Brhz, isa.Brhnz, isa.Hbrr:
		s.a, s.b, s.imm = &nothing, &s.imm, inWords(int32(pc)+in.Imm)
	case isa.Bi, isa.Bisl, isa.Bisled, isa.Biz, isa.Binz, isa.Bihz, isa.Bihnz, isa.Hbr:
		s.b = &nothing
	case isa.Iret:
		s.a, s.b = &c.SRR0, &nothing
	}
	s.compute = operations[s.as]
}

// nothing is always zero.
var nothing Quad

func (s *step) address() uint32 { return s.a[Preferred] + s.b[Preferred] }
