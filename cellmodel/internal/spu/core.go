package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/round"
)

// A Core is one SPU and its local store.
type Core struct {
	// LS is the local store. Its length is a power of two, and it must not be replaced. Call Changed after a write.
	LS []byte
	// Reg holds the general registers.
	Reg [isa.NumRegs]Quad
	// Latches holds values that were written to channels, for Run's caller to collect; see latch.go. Translated code
	// relies on this field coming straight after Reg.
	Latches  [NumLatches]Quad
	PC       uint32 // the address of the next instruction
	SRR0     Quad   // in its preferred slot, the address to which an interrupt handler returns
	Pipeline Pipeline

	// Return is an address that ends a Run when a branch reaches it.
	Return uint32
	// EventPending is set by Run's caller. It interrupts the core while InterruptsEnabled. A program can also poll it,
	// with the branch instruction bisled.
	EventPending      bool
	InterruptsEnabled bool

	// Plain makes the core use only Interpret, the reference that the faster ways must agree with.
	Plain bool
	// Observe is called, if it is set, as each instruction issues. It implies Plain.
	Observe func(*Issue)
	// Translator, if set, runs the blocks of a core that is not Plain.
	Translator Translator
	// Shared, if set, lets the core reuse blocks that another core has decoded.
	Shared *SharedCode

	addressMask uint32      // the local-store limit register: len(LS)-1, by which every address is masked
	status      Quad        // the floating-point status and control register
	keepsFlags  bool        // floating-point instructions raise their flags in status
	missedFlags bool        // status may be incomplete: some instructions were decoded without keepsFlags
	has8i       bool        // the core executes the extra instructions of the PowerXCell 8i
	guards      []Guard     // one for each quadword of LS
	pages       []page      // the decoded code of each pageSize bytes of LS
	blockCount  int         // how many blocks the pages hold
	transitions Transitions // what those blocks cost, for the quick interpreter
}

// A Translator is a faster way to run one core's blocks.
type Translator interface {
	// Run has the effect of [Core.Interpret] on the block at the core's PC. It may then go on to the blocks that
	// follow, as [Core.Run] would with the same limit.
	Run(limit int64) Ending
	// Forget is called when the core drops all its blocks, because code was overwritten.
	Forget()
}

// NoReturn is a Return that no branch reaches, because it is not a multiple of the size of an instruction.
const NoReturn = 1

// New returns a core with an empty local store, whose size in bytes is a power of two and at least pageSize. With
// has8i it also executes the double-precision compares of the PowerXCell 8i, a later model of the Cell.
func New(timing isa.Timing, storeSize int, has8i bool) *Core {
	store := emptyStore(storeSize)
	return &Core{
		LS:          store.bytes,
		Pipeline:    Pipeline{Timing: timing},
		Return:      NoReturn,
		addressMask: uint32(storeSize - 1),
		has8i:       has8i,
		guards:      store.guards,
		pages:       make([]page, storeSize/pageSize),
	}
}

// A Reason says why Run returned.
type Reason uint8

const (
	Running      Reason = iota // only in an Ending: nothing needs the caller
	Paused                     // the cycle limit was reached
	Returned                   // a branch reached Core.Return
	Stopped                    // by stop or stopd
	Halted                     // a halt instruction's condition held
	Invalid                    // the opcode is unknown
	UsesChannel                // a channel instruction has issued and was not latched; the caller carries it out
	LoadRace                   // a load read what a DMA command is filling
	StoreRace                  // a store wrote what a DMA command is filling or reading
	FlagsUnknown               // fscrrd read floating-point flags that may be incomplete; see status.go
)

// An Exit says why and where Run returned. The next Run continues after the instruction that caused the exit. That
// instruction has completed, unless the Reason is UsesChannel.
type Exit struct {
	Reason  Reason
	PC      uint32    // the address of that instruction; if Paused, of the next one
	Inst    *isa.Inst // nil if the Reason is Paused; a pointer, so that an Exit fits in the host's registers
	Address uint32    // for LoadRace and StoreRace, the address of the quadword
}

// An Ending says why a block ended. Its fields are like those of an Exit. If the Reason is Running, the other fields
// mean nothing.
type Ending struct {
	Reason  Reason
	Step    *Step
	PC      uint32
	Address uint32
}

// Run executes from PC until something needs the caller, or until the first block that ends with Pipeline.Cycle at
// limit or later.
func (c *Core) Run(limit int64) Exit {
	c.PC = round.AlignDown(c.PC&c.addressMask, isa.InstSize)
	for {
		if c.InterruptsEnabled && c.EventPending {
			c.interrupt()
		}
		var end Ending
		switch {
		case c.isPlain():
			const firstStep = 0
			end = c.Interpret(c.BlockAt(c.PC), firstStep)
		case c.Translator != nil:
			end = c.Translator.Run(limit)
		default:
			end = c.runQuickly(limit)
		}
		if end.Reason != Running {
			return Exit{Reason: end.Reason, PC: end.PC, Inst: &end.Step.Inst, Address: end.Address}
		}
		if c.Pipeline.Cycle >= limit {
			return Exit{Reason: Paused, PC: c.PC}
		}
	}
}

func (c *Core) isPlain() bool { return c.Plain || c.Observe != nil }

// interrupt goes to the handler at address 0, at the cost of a branch that was not predicted.
func (c *Core) interrupt() {
	c.SRR0 = Scalar(c.PC)
	c.PC = 0
	c.InterruptsEnabled = false
	c.Pipeline.refetch()
}

// WaitOnChannel stalls the pipeline on the channel instruction that has just issued, and counts the cycles under cause.
func (c *Core) WaitOnChannel(in *isa.Inst, cycles int64, cause trace.Cause) {
	result := in.RT
	if in.Op == isa.Wrch { // its RT is the source
		result = noTarget
	}
	c.Pipeline.hold(result, cycles, cause)
}
