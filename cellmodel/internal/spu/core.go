package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Core is one SPU and its local store.
type Core struct {
	// LS is the local store. After writing to it, call Changed.
	LS       []byte
	Reg      [isa.NumRegs]Quad
	PC       uint32
	SRR0     Quad // where iret returns to, in the preferred slot
	Pipeline Pipeline

	// Return is an address that ends a Run when a branch reaches it.
	Return uint32
	// EventPending is the condition that bisled tests.
	EventPending bool
	// Observe, if set, is told of each instruction as it issues.
	Observe func(*Issue)
	// Interpret keeps the core from translating code for the host, as does
	// Observe. Only the speed differs.
	Interpret bool

	fpscr     Quad
	has8i     bool
	guards    []guard
	limit     uint32
	blocks    []*[pageWords]*block
	codePages []bool // whether any guard there says holdsCode
	*group
	entries entries
	eager   bool // translates blocks before they are hot, for tests
}

// NoReturn is a Return that no branch reaches.
const NoReturn = 1

// New returns a core with an empty local store, whose size in bytes is a power of two. With has8i it also executes
// the double-precision compares of the PowerXCell 8i.
func New(timing isa.Timing, storeSize int, has8i bool) *Core {
	c := &Core{
		LS:        make([]byte, storeSize),
		limit:     uint32(storeSize - 1),
		guards:    make([]guard, storeSize/16),
		blocks:    make([]*[pageWords]*block, storeSize/4/pageWords),
		codePages: make([]bool, storeSize/4/pageWords),
	}
	c.Pipeline.timing, c.has8i, c.Return = timing, has8i, NoReturn
	c.group = &group{cores: []*Core{c}}
	return c
}

// A Reason says why Run returned.
type Reason uint8

const (
	running     Reason = iota
	Paused             // the cycle limit was reached
	Returned           // a branch reached Core.Return
	Stopped            // by stop or stopd
	Halted             // a halt instruction's condition held
	Invalid            // the opcode is unknown
	UsesChannel        // rdch, wrch or rchcnt has issued; the caller carries it out
	LoadRace           // a load read what a DMA command is filling
	StoreRace          // a store wrote what a DMA command is filling or reading
)

// An Exit is the end of a Run. The instruction that caused it has completed,
// and another Run goes on from the next.
type Exit struct {
	Reason  Reason
	PC      uint32 // of that instruction
	Inst    isa.Inst
	Address uint32 // of the quadword, in a race
}

// An ending is an Exit that fits the host's registers.
type ending struct {
	reason      Reason
	step        *step
	pc, address uint32
}

// An Issue is one instruction's passage through the pipeline.
type Issue struct {
	PC    uint32
	Inst  isa.Inst
	Cycle int64
	// Cycles is what the instruction added to the breakdown: the stalls
	// before it, and its issue. The second of a pair turns the first's single
	// issue into a dual one.
	Cycles trace.Breakdown
	// Awaited is the source that was ready last.
	Awaited uint8
}

// Run executes from PC until something needs the caller, or until the first
// block that ends with Pipeline.Cycle at limit or later.
func (c *Core) Run(limit int64) Exit {
	c.PC &= c.limit &^ 3
	for {
		var end ending
		if b := c.blockAt(c.PC); c.prefersNative(b) {
			end = c.runNative(b, limit)
		} else {
			end = c.interpret(b, 0)
		}
		if end.reason != running {
			return Exit{end.reason, end.pc, end.step.Inst, end.address}
		}
		if c.Pipeline.Cycle >= limit {
			return Exit{Reason: Paused, PC: c.PC}
		}
	}
}

// interpret executes a block from one of its steps, for as long as it stays valid.
func (c *Core) interpret(b *block, first int) ending {
	c.Pipeline.unpack()
	pc := b.address(first)
	for i := first; i < len(b.steps); i++ {
		s := &b.steps[i]
		if c.Observe == nil {
			c.Pipeline.issue(&s.slot, pc)
		} else {
			c.issueObserved(s, pc)
		}
		switch s.flow {
		case isa.Compute:
			s.compute(s.t, s.a, s.b, s.c)
		case isa.Load:
			address := s.address() & c.limit &^ 15
			s.t.Load(c.LS[address : address+16])
			if c.guards[address/16] >= oneGet {
				return c.leave(LoadRace, s, pc, address)
			}
		case isa.Store:
			address := s.address() & c.limit &^ 15
			s.t.Store(c.LS[address : address+16])
			if g := c.guards[address/16]; g != 0 {
				c.Changed(int(address), 16)
				if g >= onePut {
					return c.leave(StoreRace, s, pc, address)
				}
				return c.leave(running, s, pc, 0)
			}
		case isa.Hint:
			c.Pipeline.announce(s.Inst, (pc+uint32(s.Hinted))&c.limit, s.address()&c.limit&^3)
		case isa.System:
			return c.leave(c.system(s), s, pc, 0)
		default:
			return c.branch(s, pc)
		}
		pc += 4
	}
	c.PC = pc & c.limit
	return ending{}
}

// leave ends a block after the step at pc.
func (c *Core) leave(reason Reason, s *step, pc, address uint32) ending {
	c.PC = (pc + 4) & c.limit
	return ending{reason, s, pc, address}
}

func (c *Core) issueObserved(s *step, pc uint32) {
	p := &c.Pipeline
	issue := Issue{PC: pc, Inst: s.Inst, Cycles: p.Cycles, Awaited: s.sources[0]}
	for _, r := range s.sources[1:] {
		if p.ready[r] > p.ready[issue.Awaited] {
			issue.Awaited = r
		}
	}
	p.issue(&s.slot, pc)
	issue.Cycle = p.Cycle - 1
	for cause, n := range p.Cycles {
		issue.Cycles[cause] = n - issue.Cycles[cause]
	}
	c.Observe(&issue)
}

func (c *Core) branch(s *step, pc uint32) ending {
	next, target, taken := (pc+4)&c.limit, s.address()&c.limit&^3, true
	switch condition := s.t[Preferred]; s.Op {
	case isa.Brnz, isa.Binz:
		taken = condition != 0
	case isa.Brz, isa.Biz:
		taken = condition == 0
	case isa.Brhnz, isa.Bihnz:
		taken = uint16(condition) != 0
	case isa.Brhz, isa.Bihz:
		taken = uint16(condition) == 0
	case isa.Bisled:
		taken = c.EventPending
	}
	if s.target != noTarget {
		*s.t = Scalar(next)
	}
	c.Pipeline.resolve(pc, target, taken)
	if c.PC = next; taken {
		if c.PC = target; target == c.Return {
			return ending{reason: Returned, step: s, pc: pc}
		}
	}
	return ending{}
}

func (c *Core) system(s *step) Reason {
	a, b := s.a[Preferred], s.b[Preferred]
	switch s.as {
	case isa.Stop, isa.Stopd:
		return Stopped
	case isa.Heq, isa.Hgt, isa.Hlgt:
		if s.as == isa.Heq && a == b || s.as == isa.Hgt && int32(a) > int32(b) || s.as == isa.Hlgt && a > b {
			return Halted
		}
	case isa.Rdch, isa.Wrch, isa.Rchcnt:
		return UsesChannel
	case isa.Sync:
		c.Pipeline.hint.live = false
		c.Pipeline.refetch()
	case isa.Mfspr:
		*s.t = Quad{} // the Cell defines no special-purpose registers
	case isa.Fscrrd:
		*s.t = c.fpscr
	case isa.Fscrwr:
		operations[isa.And](&c.fpscr, s.a, &statusBits, nil)
	case isa.Dsync, isa.Mtspr:
	default:
		return Invalid
	}
	return running
}

// Block holds the channel instruction that just issued for a number of cycles.
func (c *Core) Block(in isa.Inst, cycles int64, cause trace.Cause) {
	p := &c.Pipeline
	p.unpack()
	p.waitFor(p.Cycle+cycles, cause)
	if in.Op != isa.Wrch {
		p.ready[in.RT] += cycles
	}
}
