package jit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// dice makes operands and programs that favour the corners.
type dice struct{ *rand.Rand }

func roll(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 9))} }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) word() uint32 {
	switch d.IntN(6) {
	case 0:
		return uint32(d.IntN(140) - 70)
	case 1:
		return 1<<d.IntN(33) - d.Uint32N(2)
	case 2: // a single or the top of a double, at an edge of its range
		e := pick[uint32](d, 0, 1, 2, 63, 64, 87, 88, 126, 127, 157, 158, 159, 190, 191, 253, 254, 255)
		return d.Uint32()&spu.SignMask | e<<23 | pick(d, 0, 1, spu.FractionMask, 0x700000, d.Uint32()&spu.FractionMask)
	case 3:
		return d.Uint32()
	}
	return math.Float32bits(float32(d.NormFloat64()))
}

func (d dice) quad() spu.Quad {
	w := d.word()
	switch d.IntN(9) {
	case 8: // a shuffle of whole words
		word := func() uint32 { return 0x00010203 + d.Uint32N(8)*0x04040404 }
		return spu.Quad{word(), word(), word(), word()}
	case 0, 1:
		return spu.Splat(w)
	case 2:
		return spu.Quad{1: w, 3: d.word()}
	case 3:
		return spu.Splat(w & 0xffff * 0x00010001)
	}
	return spu.Quad{d.word(), d.word(), d.word(), d.word()}
}

// fractions are small as singles and as doubles, and far from the code as addresses.
func (d dice) fractions() (q spu.Quad) {
	for i := range q {
		q[i] = pick(d, 0, spu.SignMask, math.Float32bits(d.Float32()-0.5)) | 0x10000
	}
	return q
}

// inst returns op with any operands, and registers below regs.
func (d dice) inst(op isa.Op, regs int) isa.Inst {
	for {
		operands := d.Uint32() >> pick(d, 4, 7, 8, 9, 10, 11)
		in := isa.Decode(uint32(op.Info().Opcode)<<21 | operands)
		for _, r := range registersOf(&in) {
			*r %= uint8(regs)
		}
		_, err := in.Encode()
		if in.Op == op && err == nil {
			return in
		}
	}
}

func registersOf(in *isa.Inst) [4]*uint8 { return [4]*uint8{&in.RT, &in.RA, &in.RB, &in.RC} }

// timing returns that of the first Cell, of the 8i, or of no chip that was ever built.
func (d dice) timing() isa.Timing {
	t := isa.CellBE
	switch d.IntN(3) {
	case 1:
		t.DPLatency, t.DPStall = 9, 0
	case 2:
		for _, latency := range []*int{
			&t.FixedLatency, &t.ShiftLatency, &t.ByteLatency, &t.SPLatency, &t.MultiplyLatency,
			&t.DPLatency, &t.ShuffleLatency, &t.LoadLatency, &t.LinkLatency, &t.ChannelLatency,
		} {
			*latency = 1 + d.IntN(pick(d, 3, 60))
		}
		t.SingleIssue = d.IntN(4) == 0
		t.DPStall = d.IntN(30)
		t.BranchMiss = d.IntN(30)
		t.HintDelay = d.IntN(60)
		t.HintGap = d.IntN(12)
	}
	return t
}

var opsByFlow = func() map[isa.Flow][]isa.Op {
	ops := map[isa.Flow][]isa.Op{}
	for _, op := range isa.Ops() {
		ops[op.Info().Form.Flow] = append(ops[op.Info().Form.Flow], op)
	}
	return ops
}()

// dataAt is where most of a random program's loads and stores go, clear of its code.
const dataAt = 0x8000

// program returns n instructions for address 0, about one in spacing of which ends a block. Registers 126 and 127 are
// left to hold addresses within it.
func (d dice) program(n, spacing int) []isa.Inst {
	regs := pick(d, 4, 12, 40, 126)
	favourite := pick(d, isa.Shufb, isa.Fma, isa.Dfma, isa.Il, isa.Cwd, isa.Ai, isa.Lnop)
	tame := d.IntN(2) == 0
	program := make([]isa.Inst, n)
	var branches []int
	for i := range program {
		flow := pick(d, isa.Compute, isa.Compute, isa.Compute, isa.Compute, isa.Load, isa.Store)
		if d.IntN(spacing) == 0 {
			flow = pick(d, isa.Jump, isa.Conditional, isa.Conditional, isa.Conditional, isa.System)
		}
		in := d.inst(pick(d, opsByFlow[flow]...), regs)
		if i == n-1 {
			in = isa.Inst{Op: isa.Br}
		} else if flow == isa.Compute && d.IntN(3) == 0 {
			in = d.inst(favourite, regs)
		}
		if flow == isa.Store && d.IntN(8) == 0 {
			flow = isa.Compute
			in = isa.Inst{Op: isa.Wrch, RT: uint8(d.IntN(regs)), Imm: isa.LSA + d.Int32N(spu.NumLatches)}
		}
		if tame {
			keepFloatsApart(&in, uint8(regs/2))
		}
		switch form := in.Op.Info().Form; {
		case form.Branches():
			branches = append(branches, i)
			in.RA = pick[uint8](d, 126, 127)
			in.Imm = 4 * int32(d.IntN(n))
			if slices.Contains(form.Operands, isa.Relative) {
				in.Imm -= 4 * int32(i)
			}
		case flow == isa.Store && d.IntN(3) != 0:
			in = isa.Inst{Op: isa.Stqa, RT: in.RT, Imm: dataAt + 16*d.Int32N(64)}
		case flow == isa.Load && d.IntN(2) == 0:
			in = isa.Inst{Op: isa.Lqa, RT: in.RT, Imm: dataAt + 16*d.Int32N(512)}
		}
		program[i] = in
	}
	for _, at := range branches {
		d.maybeHint(program, at)
	}
	return program
}

// keepFloatsApart gives floating point the registers from first up. On any bits, it would soon take a side exit.
func keepFloatsApart(in *isa.Inst, first uint8) {
	info := in.Op.Info()
	if info.Class == isa.Single || info.Class == isa.Double {
		for _, r := range registersOf(in) {
			*r = first + *r/2
		}
	} else if info.Form.WritesRT {
		in.RT %= first
	}
}

// maybeHint may replace an instruction before a branch by a hint for it, which may be wrong or too late.
func (d dice) maybeHint(program []isa.Inst, branch int) {
	gap := 1 + d.IntN(24)
	if gap > branch || d.IntN(2) == 0 {
		return
	}
	direct := isa.Inst{Op: isa.Hbrr, Imm: program[branch].Imm + 4*int32(gap)}
	indirect := isa.Inst{Op: isa.Hbr, RA: 127, Flags: pick(d, 0, 0, isa.Prefetch)}
	program[branch-gap] = pick(d, direct, direct, indirect)
	program[branch-gap].Hinted = 4 * int32(gap)
}
