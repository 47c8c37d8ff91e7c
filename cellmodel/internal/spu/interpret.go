package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// Interpret executes a block from one of its steps, and leaves PC at the instruction that comes next. It ends early at
// a race, and after a store that overwrites code.
func (c *Core) Interpret(b *Block, first int) Ending {
	c.Pipeline.refreshScoreboard()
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
			address := c.quadAddress(s)
			s.t.Load(c.quadAt(address))
			if c.guards[address/16] >= OneGet {
				return c.leave(LoadRace, s, pc, address)
			}
		case isa.Store:
			address := c.quadAddress(s)
			s.t.Store(c.quadAt(address))
			if c.guards[address/16] != 0 {
				return c.leave(c.guardedStore(address), s, pc, address)
			}
		case isa.Hint:
			c.Pipeline.announce(s, c.targetAddress(s))
		case isa.System:
			return c.leave(c.system(s), s, pc, 0)
		default:
			return c.branch(s, pc)
		}
		pc += 4
	}
	c.PC = pc & c.limit
	return Ending{}
}

// quadAddress is the address of the quadword that a load or store names.
func (c *Core) quadAddress(s *Step) uint32 { return (s.a[Preferred] + s.b[Preferred]) & c.limit &^ 15 }

// quadAt returns the 16 bytes at an address.
func (c *Core) quadAt(address uint32) []byte {
	at := int(address)
	return c.LS[at : at+16 : at+16]
}

// targetAddress is the address of the instruction that a branch or hint names.
func (c *Core) targetAddress(s *Step) uint32 { return (s.a[Preferred] + s.b[Preferred]) & c.limit &^ 3 }

// leave ends a block after the step at pc.
func (c *Core) leave(reason Reason, s *Step, pc, address uint32) Ending {
	c.PC = (pc + 4) & c.limit
	return Ending{Reason: reason, Step: s, PC: pc, Address: address}
}

// guardedStore follows up a store to a quadword that holds code, or that a DMA command is using.
func (c *Core) guardedStore(address uint32) Reason {
	c.Changed(int(address), 16)
	if c.guards[address/16] >= onePut {
		return StoreRace
	}
	return Running
}

func (c *Core) branch(s *Step, pc uint32) Ending {
	// Both are read before the link is written, which may be to the same register.
	target := c.targetAddress(s)
	taken := c.takes(s)

	c.PC = (pc + 4) & c.limit
	if s.Writes() {
		*s.t = Scalar(c.PC)
	}
	c.Pipeline.Resolve(pc, target, taken)
	if !taken {
		return Ending{}
	}
	c.PC = target
	if target == c.Return {
		return Ending{Reason: Returned, Step: s, PC: pc}
	}
	return Ending{}
}

// takes reports whether a branch is taken.
func (c *Core) takes(s *Step) bool {
	switch condition := s.t[Preferred]; s.Op {
	case isa.Brnz, isa.Binz:
		return condition != 0
	case isa.Brz, isa.Biz:
		return condition == 0
	case isa.Brhnz, isa.Bihnz:
		return uint16(condition) != 0
	case isa.Brhz, isa.Bihz:
		return uint16(condition) == 0
	case isa.Bisled:
		return c.EventPending
	}
	return true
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
		*s.t = c.status
	case isa.Fscrwr:
		operations[isa.And](&c.status, s.a, &statusBits, nil)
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
	for cause := range p.Cycles {
		issue.Cycles[cause] = p.Cycles[cause] - before[cause]
	}
	c.Observe(&issue)
}
