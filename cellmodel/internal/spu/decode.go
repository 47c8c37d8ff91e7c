package spu

import (
	"encoding/binary"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Step is a decoded instruction. Decoding turns its immediate and its addressing mode into ordinary operands, so that
// all the forms of an instruction can share one implementation, its Meaning. Every address, of data or of code, is the
// sum of the preferred slots of operands A and B.
type Step struct {
	isa.Inst
	rules    issueRules
	Meaning  isa.Op   // the instruction's register form, such as isa.A (add) for isa.Ai (add immediate)
	Flow     isa.Flow // the Flow of the instruction's form, except as described at WritesLatch
	Operands Operands
	Constant Quad // the contents of the operand Immediate
	// Special marks a block's last step if the quick interpreter leaves it to [Core.Finish]. Such a step is either:
	//
	//   - a system instruction, other than a write to a latch; or
	//   - a branch that enables or disables interrupts, returns from an interrupt (iret), or polls for events (bisled).
	//
	// The translator also leaves these steps to Finish, except for halts.
	Special bool
	// RaisesFlags marks a computation that also changes the floating-point status register.
	RaisesFlags bool
}

// Operands names the values that a step reads. T is also the destination. An operand that the step's Meaning does not
// use is still valid, and is usually register 0.
type Operands struct{ T, A, B, C Operand }

// An Operand is the number of a general register, a latch, or one of the constants below.
type Operand uint8

// firstLatch is the Operand of the first of the core's Latches, which follow its registers.
const firstLatch Operand = isa.NumRegs

// The operands that are neither general registers nor latches.
const (
	Immediate Operand = firstLatch + NumLatches + iota // the step's Constant
	Zero                                               // a quadword of zeros
	Status                                             // the floating-point status and control register
	SRR0                                               // the address to which iret returns
)

// Reads lists the general registers that the step reads.
func (s *Step) Reads() []uint8 { return s.rules.sources[:s.rules.sourceCount] }

// Writes reports whether the step writes register RT.
func (s *Step) Writes() bool { return s.rules.target != noTarget }

// A decoding is the steps of one block, with the code that they were decoded from. It never changes, so cores can share
// it.
type decoding struct {
	bytes      string // the machine code
	keepsFlags bool   // Core.keepsFlags when it was decoded
	steps      []Step
	hasFlags   bool // some step would raise floating-point flags in a core that keeps them
}

// decode decodes the block that starts at pc.
func (c *Core) decode(pc uint32) *decoding {
	var insts []isa.Inst
	end := pc
	for end <= c.addressMask && len(insts) < MaxBlock {
		in := isa.Decode(binary.BigEndian.Uint32(c.LS[end:]))
		if in.Op.OnlyOn8i() && !c.has8i {
			in = isa.Inst{} // an unknown opcode
		}
		insts = append(insts, in)
		end += isa.InstSize
		if endsBlock(in) {
			break
		}
	}
	d := &decoding{bytes: string(c.LS[pc:end]), keepsFlags: c.keepsFlags, steps: make([]Step, len(insts))}
	for i, in := range insts {
		s := &d.steps[i]
		c.decodeStep(s, in, pc+isa.InstSize*uint32(i))
		if flagRaisers[s.Meaning] != nil {
			d.hasFlags = true
			s.RaisesFlags = c.keepsFlags
		}
	}
	return d
}

// endsBlock reports whether an instruction is always the last of its block.
func endsBlock(in isa.Inst) bool {
	form := in.Op.Info().Form
	return form.Branches() || (form.Flow == isa.System && !writesLatch(in))
}

// decodeStep fills in the step of the instruction at pc.
func (c *Core) decodeStep(s *Step, in isa.Inst, pc uint32) {
	*s = Step{
		Inst:    in,
		rules:   c.Pipeline.rulesFor(in),
		Meaning: in.Op,
		Flow:    in.Op.Info().Form.Flow,
	}
	s.chooseOperands()
	s.chooseAddress(pc)
	if s.Flow == isa.Hint {
		s.rules.hinted = (pc + uint32(in.Hinted)) & c.addressMask
	}
	if in.Op.Info().Form.Branches() {
		switchesInterrupts := s.Flags != 0 // a branch has no other flags
		s.Special = switchesInterrupts || s.Op == isa.Iret || s.Op == isa.Bisled
	} else {
		s.Special = endsBlock(in)
	}
}

// chooseOperands sets the step's Operands. It changes the Meaning and Constant of an instruction that has an
// immediateForm, and the Meaning and Flow of a write to a latch. The Meaning must start as the step's Op.
func (s *Step) chooseOperands() {
	o := &s.Operands
	*o = Operands{T: Operand(s.RT), A: Operand(s.RA), B: Operand(s.RB), C: Operand(s.RC)}
	immediate := immediateForms[s.Op]
	if immediate.constant != nil {
		s.Meaning = immediate.meaning
		s.Constant = immediate.constant(s.Imm)
		o.B = Immediate
	}
	if s.Op == isa.Iohl {
		o.A = o.T // iohl ORs its immediate into its target
	}
	if s.Op.Info().Class == isa.Double {
		o.C = Status // for the rounding modes
	}
	if s.WritesLatch() {
		s.Meaning = isa.Or // ORing a register with itself copies it
		channel := s.Imm
		if channel <= isa.TagID {
			s.Flow = isa.Compute // a DMA command's parameters are always latched
		}
		latch := firstLatch + Operand(channel-isa.LSA)
		*o = Operands{T: latch, A: o.T, B: o.T}
	}
}

// chooseAddress replaces operands A and B of the step at pc, if its addressing mode is not already a sum of two
// operands. Call it after chooseOperands.
func (s *Step) chooseAddress(pc uint32) {
	o := &s.Operands
	switch s.Op {
	case isa.Lqa, isa.Stqa, isa.Bra, isa.Brasl, isa.Hbra: // absolute
		o.A, o.B = Zero, Immediate
		s.Constant = inWords(isa.SignExtend(s.Imm))
	case isa.Lqr, isa.Stqr, isa.Br, isa.Brsl, isa.Brz, isa.Brnz, isa.Brhz, isa.Brhnz, isa.Hbrr: // relative
		o.A, o.B = Zero, Immediate
		s.Constant = inWords(int32(pc) + s.Imm)
	case isa.Bi, isa.Bisl, isa.Bisled, isa.Biz, isa.Binz, isa.Bihz, isa.Bihnz, isa.Hbr: // indirect
		o.B = Zero
	case isa.Iret:
		o.A, o.B = SRR0, Zero
	}
}

// zero is the operand Zero. Nothing writes it.
var zero Quad

// operandPointers point to a step's Operands in one core.
type operandPointers struct{ t, a, b, c *Quad }

func (c *Core) operandsOf(s *Step) operandPointers {
	return operandPointers{
		t: c.locate(s, s.Operands.T),
		a: c.locate(s, s.Operands.A),
		b: c.locate(s, s.Operands.B),
		c: c.locate(s, s.Operands.C),
	}
}

// locate returns a pointer to operand o of step s.
func (c *Core) locate(s *Step, o Operand) *Quad {
	switch {
	case o < firstLatch:
		return &c.Reg[o]
	case o == Immediate:
		return &s.Constant
	case o == Zero:
		return &zero
	case o == Status:
		return &c.status
	case o == SRR0:
		return &c.SRR0
	}
	return &c.Latches[o-firstLatch]
}
