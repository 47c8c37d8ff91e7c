package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/round"
)

// Interpret executes a block from the step with the given index, and leaves PC at the next instruction to execute. It
// ends early after a load or store that races with a DMA command, after a store that overwrites code, and at a channel
// write that could not be latched.
func (c *Core) Interpret(b *Block, first int) Ending {
	c.Pipeline.refresh()
	pc := b.Address(first)
	for i := first; i < len(b.Steps); i++ {
		s := &b.Steps[i]
		if c.Observe == nil {
			c.Pipeline.issue(&s.rules, pc)
		} else {
			c.issueObserved(s, pc)
		}
		switch s.Flow {
		case isa.Compute:
			c.Compute(s)
		case isa.Load:
			at := c.operandsOf(s)
			address := c.quadAddress(at.a, at.b)
			at.t.Load(c.quadAt(address))
			if c.guards[address/isa.Quadword].hasGet() {
				return c.leave(LoadRace, s, pc, address)
			}
		case isa.Store:
			at := c.operandsOf(s)
			address := c.quadAddress(at.a, at.b)
			at.t.Store(c.quadAt(address))
			if c.guards[address/isa.Quadword] != unguarded {
				reason := c.guardedStore(address)
				return c.leave(reason, s, pc, address)
			}
		case isa.Hint:
			at := c.operandsOf(s)
			c.Pipeline.setHint(s, c.targetAddress(at.a, at.b))
		case isa.System:
			if s.Special {
				reason := c.system(s)
				return c.leave(reason, s, pc, noAddress)
			}
			at := c.operandsOf(s) // the step is a conditional write to a latch
			latched := c.tryLatch(at.t, at.a)
			if !latched {
				return c.leave(UsesChannel, s, pc, noAddress)
			}
		default: // a Jump or a Conditional
			return c.branch(s, pc)
		}
		pc += isa.InstSize
	}
	c.PC = pc & c.addressMask
	return Ending{Reason: Running}
}

// Compute carries out a step whose Flow is Compute, without issuing it.
func (c *Core) Compute(s *Step) {
	at := c.operandsOf(s)
	if s.RaisesFlags {
		flagRaisers[s.Meaning](&c.status, at.t, at.a, at.b, at.c)
	}
	c.operationFor(s.Meaning)(at.t, at.a, at.b, at.c)
}

// operationFor returns the function for a step's Meaning. It prefers one from quickOperations, unless the core is Plain
// or has an observer.
func (c *Core) operationFor(meaning isa.Op) operation {
	if quicker := quickOperations[meaning]; quicker != nil && !c.isPlain() {
		return quicker
	}
	return operations[meaning]
}

// quadAddress returns the address of a load or store: a + b, wrapped to the local store and rounded down to a quadword.
func (c *Core) quadAddress(a, b *Quad) uint32 {
	wrapped := (a[Preferred] + b[Preferred]) & c.addressMask
	return round.AlignDown(wrapped, isa.Quadword)
}

// quadAt returns the 16 bytes at an address.
func (c *Core) quadAt(address uint32) []byte {
	start := int(address)
	return c.LS[start : start+isa.Quadword : start+isa.Quadword]
}

// targetAddress returns the target of a branch or hint: a + b, wrapped to the local store and rounded down to an
// instruction.
func (c *Core) targetAddress(a, b *Quad) uint32 {
	wrapped := (a[Preferred] + b[Preferred]) & c.addressMask
	return round.AlignDown(wrapped, isa.InstSize)
}

// noAddress is the Address of an Ending that does not come from a load or a store.
const noAddress = 0

// leave ends a block after s, the step at pc, and moves PC to the next instruction. address is that of the quadword
// that s loaded or stored, or noAddress.
func (c *Core) leave(reason Reason, s *Step, pc, address uint32) Ending {
	c.PC = (pc + isa.InstSize) & c.addressMask
	return Ending{Reason: reason, Step: s, PC: pc, Address: address}
}

// guardedStore is called after a store to a quadword whose guard is not zero. It drops any code that was overwritten,
// and returns StoreRace if a DMA command claims the quadword, or else Running.
func (c *Core) guardedStore(address uint32) Reason {
	c.Changed(int(address), isa.Quadword)
	if c.guards[address/isa.Quadword].hasClaim() {
		return StoreRace
	}
	return Running
}

// branch executes the branch at pc, which has just issued.
func (c *Core) branch(s *Step, pc uint32) Ending {
	c.PC = (pc + isa.InstSize) & c.addressMask
	at := c.operandsOf(s)
	taken := c.jump(s, &at)
	c.Pipeline.resolve(pc, c.PC, taken)
	if !taken {
		return Ending{Reason: Running}
	}
	if s.Flags != 0 { // the branch enables or disables interrupts
		c.InterruptsEnabled = s.Flags == isa.EnableInterrupts
	}
	if c.PC == c.Return {
		return Ending{Reason: Returned, Step: s, PC: pc}
	}
	return Ending{Reason: Running}
}

// jump executes a branch without timing it. If the branch is a call, it writes the return address to the link
// register, operand T. It moves PC to the target if the branch is taken. PC must already be at the instruction after
// the branch.
func (c *Core) jump(s *Step, at *operandPointers) (taken bool) {
	// The target and the condition are read before the link is written, which may be to the same register.
	target := c.targetAddress(at.a, at.b)
	taken = conditions[s.Op].holds(at.t[Preferred])
	if s.Op == isa.Bisled {
		taken = c.EventPending
	}
	if s.Writes() {
		at.t.setScalar(c.PC)
	}
	if taken {
		c.PC = target
	}
	return taken
}

// A condition tests some bits of a branch's register. The zero value always holds.
type condition struct {
	bits    uint32
	nonzero bool // it holds if any of the bits is set; otherwise it holds if none is
}

func (c condition) holds(word uint32) bool {
	anySet := word&c.bits != 0
	return anySet == c.nonzero
}

// conditions is indexed by a branch's Op. A conditional branch tests a whole word or its lower halfword.
var conditions = [opTableSize]condition{
	isa.Brz:   {bits: 0xffffffff},
	isa.Biz:   {bits: 0xffffffff},
	isa.Brhz:  {bits: 0xffff},
	isa.Bihz:  {bits: 0xffff},
	isa.Brnz:  {bits: 0xffffffff, nonzero: true},
	isa.Binz:  {bits: 0xffffffff, nonzero: true},
	isa.Brhnz: {bits: 0xffff, nonzero: true},
	isa.Bihnz: {bits: 0xffff, nonzero: true},
}

// BranchesOnZero reports whether op is a branch that tests its register, and is taken when that is zero.
func BranchesOnZero(op isa.Op) bool {
	test := conditions[op]
	return test.bits != 0 && !test.nonzero
}

// system executes an instruction whose Flow is System. It returns Running, or the reason why Run must return to its
// caller.
func (c *Core) system(s *Step) Reason {
	at := c.operandsOf(s)
	a, b := at.a[Preferred], at.b[Preferred]
	switch s.Meaning {
	case isa.Stop, isa.Stopd:
		return Stopped
	case isa.Heq:
		return haltIf(a == b)
	case isa.Hgt:
		return haltIf(int32(a) > int32(b))
	case isa.Hlgt:
		return haltIf(a > b)
	case isa.Rdch, isa.Wrch, isa.Rchcnt:
		return UsesChannel
	case isa.Sync:
		c.Pipeline.flush()
	case isa.Mfspr:
		*at.t = Quad{} // the Cell defines no special-purpose registers
	case isa.Fscrrd:
		return c.readStatus(at.t)
	case isa.Fscrwr:
		c.writeStatus(at.a)
	case isa.Dsync, isa.Mtspr: // these have no effect
	default:
		return Invalid
	}
	return Running
}

func haltIf(holds bool) Reason {
	if holds {
		return Halted
	}
	return Running
}

// An Issue tells an observer when one instruction issued, and what it waited for.
type Issue struct {
	PC    uint32
	Inst  isa.Inst
	Cycle int64 // in which it issued
	// Cycles is what the instruction added to the pipeline's Cycles: the stalls before it, and its issue cycle. The
	// second instruction of a dual-issued pair instead moves one cycle from SingleIssue to DualIssue.
	Cycles trace.Breakdown
	// Awaited is the source register that became ready last, or isa.NumRegs if the instruction reads none.
	Awaited uint8
}

// issueObserved issues a step, and calls Observe.
func (c *Core) issueObserved(s *Step, pc uint32) {
	p := &c.Pipeline
	issue := Issue{PC: pc, Inst: s.Inst, Awaited: p.lastReady(&s.rules)}
	before := p.Cycles
	p.issue(&s.rules, pc)
	issue.Cycle = p.Cycle - 1
	issue.Cycles = p.since(&before)
	c.Observe(&issue)
}
