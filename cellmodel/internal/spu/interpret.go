package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// Interpret executes a block from one of its steps, and leaves PC at the instruction that comes next. It ends early at
// a race, after a store that overwrites code, and at a channel write that could not be latched.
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
			s.Compute()
		case isa.Load:
			address := c.quadAddress(s.a, s.b)
			s.t.Load(c.quadAt(address))
			if c.guards[address/isa.Quadword] >= OneGet {
				return c.leave(LoadRace, s, pc, address)
			}
		case isa.Store:
			address := c.quadAddress(s.a, s.b)
			s.t.Store(c.quadAt(address))
			if c.guards[address/isa.Quadword] != 0 {
				return c.leave(c.guardedStore(address), s, pc, address)
			}
		case isa.Hint:
			c.Pipeline.announce(s, c.targetAddress(s.a, s.b))
		case isa.System:
			if s.Special {
				return c.leave(c.system(s), s, pc, 0)
			}
			if !c.tryLatch(s.t, s.a) {
				return c.leave(UsesChannel, s, pc, 0)
			}
		default:
			return c.branch(s, pc)
		}
		pc += isa.InstSize
	}
	c.PC = pc & c.limit
	return Ending{}
}

// quadAddress is the address of the quadword that a load or store names.
func (c *Core) quadAddress(a, b *Quad) uint32 {
	return (a[Preferred] + b[Preferred]) & c.limit &^ (isa.Quadword - 1)
}

// quadAt returns the 16 bytes at an address.
func (c *Core) quadAt(address uint32) []byte {
	at := int(address)
	return c.LS[at : at+isa.Quadword : at+isa.Quadword]
}

// targetAddress is the address of the instruction that a branch or hint names.
func (c *Core) targetAddress(a, b *Quad) uint32 {
	return (a[Preferred] + b[Preferred]) & c.limit &^ (isa.InstSize - 1)
}

// leave ends a block after the step at pc.
func (c *Core) leave(reason Reason, s *Step, pc, address uint32) Ending {
	c.PC = (pc + isa.InstSize) & c.limit
	return Ending{Reason: reason, Step: s, PC: pc, Address: address}
}

// guardedStore follows up a store to a quadword that holds code, or that a DMA command is using.
func (c *Core) guardedStore(address uint32) Reason {
	c.Changed(int(address), isa.Quadword)
	if c.guards[address/isa.Quadword] >= onePut {
		return StoreRace
	}
	return Running
}

// branch executes the branch at pc, which has just issued.
func (c *Core) branch(s *Step, pc uint32) Ending {
	c.PC = (pc + isa.InstSize) & c.limit
	taken := c.jump(s)
	c.Pipeline.resolve(pc, c.PC, taken)
	if !taken {
		return Ending{}
	}
	if s.Flags != 0 {
		c.InterruptsEnabled = s.Flags == isa.EnableInterrupts
	}
	if c.PC == c.Return {
		return Ending{Reason: Returned, Step: s, PC: pc}
	}
	return Ending{}
}

// jump writes a branch's link, and moves PC to its target if it is taken. PC must be at the next instruction.
func (c *Core) jump(s *Step) (taken bool) {
	// Both are read before the link is written, which may be to the same register.
	target := c.targetAddress(s.a, s.b)
	taken = s.condition.holds(s.t[Preferred])
	if s.Op == isa.Bisled {
		taken = c.EventPending
	}
	if s.Writes() {
		s.t.setScalar(c.PC)
	}
	if taken {
		c.PC = target
	}
	return taken
}

// A condition tests some bits of a branch's register. The zero value always holds.
type condition struct {
	bits    uint32
	nonzero bool
}

func (c condition) holds(word uint32) bool { return (word&c.bits != 0) == c.nonzero }

var conditions = [256]condition{
	isa.Brz:   {bits: 0xffffffff},
	isa.Biz:   {bits: 0xffffffff},
	isa.Brhz:  {bits: 0xffff},
	isa.Bihz:  {bits: 0xffff},
	isa.Brnz:  {bits: 0xffffffff, nonzero: true},
	isa.Binz:  {bits: 0xffffffff, nonzero: true},
	isa.Brhnz: {bits: 0xffff, nonzero: true},
	isa.Bihnz: {bits: 0xffff, nonzero: true},
}

// system executes an instruction whose Flow is System, or says why the caller must.
func (c *Core) system(s *Step) Reason {
	a, b := s.a[Preferred], s.b[Preferred]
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
		*s.t = Quad{} // the Cell defines no special-purpose registers
	case isa.Fscrrd:
		return c.readStatus(s.t)
	case isa.Fscrwr:
		c.writeStatus(s.a)
	case isa.Dsync, isa.Mtspr:
	default:
		return Invalid
	}
	return Running
}

func haltIf(condition bool) Reason {
	if condition {
		return Halted
	}
	return Running
}

// An Issue tells an observer when one instruction issued, and what it waited for.
type Issue struct {
	PC    uint32
	Inst  isa.Inst
	Cycle int64
	// Cycles is what the instruction added to the breakdown: the stalls before it, and its issue. The second of a pair
	// turns the first's single issue into a dual one.
	Cycles trace.Breakdown
	// Awaited is the source that was ready last.
	Awaited uint8
}

func (c *Core) issueObserved(s *Step, pc uint32) {
	p := &c.Pipeline
	issue := Issue{PC: pc, Inst: s.Inst, Awaited: p.lastReady(&s.rules)}
	before := p.Cycles
	p.issue(&s.rules, pc)
	issue.Cycle = p.Cycle - 1
	issue.Cycles = p.since(&before)
	c.Observe(&issue)
}
