package spu

import (
	"encoding/binary"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Block is a basic block: the instructions from an address up to the first branch, or system instruction other than
// a write to a latch. It also ends after MaxBlock of them, or with the local store. Callers must not change it.
type Block struct {
	PC    uint32
	Steps []Step // at least one
	// Index counts the blocks that the core decoded before this one, since it last dropped them all.
	Index int

	last          *Step  // of Steps
	lastPC        uint32 // its address
	endsAtChannel bool   // it reads or writes one

	// These are the quick interpreter's, and are set when it first runs the block.
	actions      []action
	indexInTable uint32
	successors   [numOutcomes]*Block // where each outcome last led
}

// MaxBlock is the most steps that a block has.
const MaxBlock = 1024

// Address returns the address of a step, which is not wrapped at the end of the local store.
func (b *Block) Address(step int) uint32 { return b.PC + isa.InstSize*uint32(step) }

// Last returns the step that ends the block.
func (b *Block) Last() *Step { return b.last }

// A Step is an instruction decoded for one core. Its immediate and its addressing mode have become operands, so that
// the forms of an instruction share one meaning. Every address, of data or of code, is the sum of the preferred slots
// of operands A and B.
type Step struct {
	isa.Inst
	rules    issueRules
	Meaning  isa.Op // the instruction's register form, such as A for Ai
	Flow     isa.Flow
	Operands Operands
	Constant Quad // the contents of the operand Immediate
	// Special marks a last step that a transition leaves Unfinished: a system instruction, or a branch that has to
	// do with interrupts or events.
	Special bool
	// RaisesFlags marks a computation that also changes the floating-point status register.
	RaisesFlags bool

	condition  condition // of a branch
	compute    operation // nil unless the Flow is Compute
	t, a, b, c *Quad     // where the Operands are
}

// Operands are what a step reads, and T is also what it writes. Those that its Meaning does not use are register 0.
type Operands struct{ T, A, B, C Operand }

// An Operand is the number of a general register, or one of the constants below.
type Operand uint8

const (
	firstLatch Operand = isa.NumRegs // the core's Latches follow its registers

	Immediate Operand = firstLatch + NumLatches + iota // the step's Constant
	Zero
	Status // the floating-point status and control register
	SRR0
)

// Reads lists the general registers that the step reads.
func (s *Step) Reads() []uint8 { return s.rules.sources[:s.rules.sourceCount] }

// Writes reports whether the step writes register RT.
func (s *Step) Writes() bool { return s.rules.target != noTarget }

// Compute carries out a step whose Flow is Compute on its core's registers, without issuing it.
func (s *Step) Compute() { s.compute(s.t, s.a, s.b, s.c) }

// A page holds what was decoded from pageSize bytes of the local store.
type page struct {
	blocks  *[pageSize / isa.InstSize]*Block // by the word at which each starts; nil until one does
	hasCode bool                             // whether any of the page's guards has holdsCode
}

const pageSize = 1024

// BlockAt returns the block that starts at pc, a multiple of 4 within the local store. It decodes it if need be.
func (c *Core) BlockAt(pc uint32) *Block {
	p := &c.pages[pc/pageSize]
	if p.blocks == nil {
		p.blocks = new([pageSize / isa.InstSize]*Block)
	}
	entry := &p.blocks[(pc%pageSize)/isa.InstSize]
	if *entry == nil {
		*entry = c.decodeBlock(pc)
	}
	return *entry
}

func (c *Core) decodeBlock(pc uint32) *Block {
	var insts []isa.Inst
	for at := pc; at <= c.limit && len(insts) < MaxBlock; at += isa.InstSize {
		in := isa.Decode(binary.BigEndian.Uint32(c.LS[at:]))
		if in.Op.OnlyOn8i() && !c.has8i {
			in = isa.Inst{}
		}
		insts = append(insts, in)
		c.guards[at/isa.Quadword] |= holdsCode
		c.pages[at/pageSize].hasCode = true
		if endsBlock(in) {
			break
		}
	}
	b := &Block{PC: pc, Steps: make([]Step, len(insts)), Index: c.blocks}
	c.blocks++
	for i, in := range insts {
		c.decodeStep(&b.Steps[i], in, b.Address(i))
	}
	b.last = &b.Steps[len(insts)-1]
	b.lastPC = b.Address(len(insts) - 1)
	b.endsAtChannel = b.last.Op == isa.Rdch || b.last.Op == isa.Wrch
	return b
}

func endsBlock(in isa.Inst) bool {
	form := in.Op.Info().Form
	return form.Branches() || (form.Flow == isa.System && !latches(in))
}

// decodeStep fills in a step, which must not move afterwards: it may point to its own Constant.
func (c *Core) decodeStep(s *Step, in isa.Inst, pc uint32) {
	*s = Step{
		Inst:    in,
		rules:   c.Pipeline.rulesFor(in),
		Meaning: in.Op,
		Flow:    in.Op.Info().Form.Flow,
	}
	s.chooseOperands(pc)
	if s.Flow == isa.Hint {
		s.rules.hinted = (pc + uint32(in.Hinted)) & c.limit
	}
	if in.Op.Info().Form.Branches() {
		s.condition = conditions[s.Op]
		s.Special = s.Flags != 0 || s.Op == isa.Iret || s.Op == isa.Bisled
	} else {
		s.Special = endsBlock(in)
	}
	if s.Flow != isa.System {
		s.compute = operations[s.Meaning]
	}
	c.addFlags(s)
	s.t = c.locate(s, s.Operands.T)
	s.a = c.locate(s, s.Operands.A)
	s.b = c.locate(s, s.Operands.B)
	s.c = c.locate(s, s.Operands.C)
}

// chooseOperands sets the Operands, Meaning and Constant of the step at pc.
func (s *Step) chooseOperands(pc uint32) {
	o := &s.Operands
	*o = Operands{T: Operand(s.RT), A: Operand(s.RA), B: Operand(s.RB), C: Operand(s.RC)}
	if form := immediateForms[s.Op]; form.constant != nil {
		s.Meaning = form.meaning
		s.Constant = form.constant(s.Imm)
		o.B = Immediate
	}
	if s.Op.Info().Class == isa.Double {
		o.C = Status
	}
	if s.Latches() {
		s.Meaning = isa.Or // of a register with itself, which copies it
		if s.Imm <= isa.TagID {
			s.Flow = isa.Compute
		}
		*o = Operands{T: firstLatch + Operand(s.Imm-isa.LSA), A: o.T, B: o.T}
	}
	switch s.Op {
	case isa.Iohl:
		o.A = o.T
	case isa.Lqa, isa.Stqa, isa.Bra, isa.Brasl, isa.Hbra:
		o.A, o.B = Zero, Immediate
		s.Constant = inWords(isa.SignExtend(s.Imm))
	case isa.Lqr, isa.Stqr, isa.Br, isa.Brsl, isa.Brz, isa.Brnz, isa.Brhz, isa.Brhnz, isa.Hbrr:
		o.A, o.B = Zero, Immediate
		s.Constant = inWords(int32(pc) + s.Imm)
	case isa.Bi, isa.Bisl, isa.Bisled, isa.Biz, isa.Binz, isa.Bihz, isa.Bihnz, isa.Hbr:
		o.B = Zero
	case isa.Iret:
		o.A, o.B = SRR0, Zero
	}
}

// zero is the operand Zero. Nothing writes it.
var zero Quad

// locate returns the place of one of a step's operands.
func (c *Core) locate(s *Step, o Operand) *Quad {
	switch o {
	case Immediate:
		return &s.Constant
	case Zero:
		return &zero
	case Status:
		return &c.status
	case SRR0:
		return &c.SRR0
	}
	if o >= firstLatch {
		return &c.Latches[o-firstLatch]
	}
	return &c.Reg[o]
}

// Write changes the local store from outside the core. The range must not wrap. Code in it is decoded afresh.
func (c *Core) Write(address int, data []byte) {
	copy(c.LS[address:], data)
	c.Changed(address, len(data))
}

// Changed tells the core that a range of LS was written directly.
func (c *Core) Changed(address, size int) {
	if size <= 0 || !c.mayHoldCode(address, size) {
		return
	}
	union := addToAll(c.guardsOf(address, size), 0)
	if union&holdsCode != 0 {
		c.dropBlocks()
	}
}

// mayHoldCode is a quick test of a range that is not empty, by whole pages.
func (c *Core) mayHoldCode(address, size int) bool {
	first, last := address/pageSize, (address+size-1)/pageSize
	for _, p := range c.pages[first : last+1] {
		if p.hasCode {
			return true
		}
	}
	return false
}

func (c *Core) dropBlocks() {
	for i, p := range c.pages {
		if !p.hasCode {
			continue
		}
		guards := c.guardsOf(i*pageSize, pageSize)
		for j := range guards {
			guards[j] &^= holdsCode
		}
	}
	clear(c.pages)
	c.blocks = 0
	c.transitions.usable = false
	if c.Translator != nil {
		c.Translator.Forget()
	}
}
