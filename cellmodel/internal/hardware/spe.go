package hardware

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// An SPE is one Synergistic Processor Element: an SPU with its local store, its MFC and its mailboxes, and the thread
// that keeps its time.
type SPE struct {
	Thread
	ID   int // counted through chip 0, then chip 1
	Core *spu.Core
	MFC  *mfc.MFC
	Mailboxes
	// Software must be set before the thread starts.
	Software Software
	// PC is the address of the instruction that last left the core.
	PC int

	// MayDefer lets the thread put short commands in a backlog. Their bytes then move out of step with other threads.
	// Call Resolve after clearing it.
	MayDefer      bool
	shortCommands int // in a row, since the last backlog

	dmaLane *trace.Lane       // nil without a timeline
	claims  [mfc.Tags][]claim // oldest first

	// While the thread is blocked, the MFC wakes it once all the awaited tags are complete, or else after any command.
	awaited   uint32
	awaitsAny bool
	waitBegan int64 // the cycle of the latest BeginWait

	// The thread has been charged for the pipeline's run up to this cycle, and this many instructions.
	chargedCycle, chargedInstructions int64

	locatePC func() string // made once, so that a call allocates nothing
}

// Software is what runs on an SPE: a kernel's routines, or a whole program.
type Software interface {
	// Locate words an address in the local store for a message.
	Locate(pc int) string
	// FaultAt says what has gone wrong when a compiler's halt at an address fires. It is empty for any other.
	FaultAt(pc int) string
	// CheckWrite is called before DMA or control code writes to a range of the local store.
	CheckWrite(ls, size int)
	// WantsRaces reports whether a race at the present instruction is worth looking into.
	WantsRaces() bool
	// Race is told of a race with a DMA command, and of the SPE's PC when that command was issued.
	Race(cause error, issuedAt int)
}

// SPE returns the SPE with a number that the machine has.
func (c *Chip) SPE(id int) *SPE {
	if c.spes[id] == nil {
		c.spes[id] = c.newSPE(id)
	}
	return c.spes[id]
}

func (c *Chip) newSPE(id int) *SPE {
	m := &c.Machine.SPU
	core := spu.New(m.Timing(), m.LocalStore(), m.DPCompare)
	s := &SPE{ID: id, Core: core, Mailboxes: newMailboxes()}
	if !c.Interpret {
		c.translations.Attach(s.Core)
	}
	s.init(c, fmt.Sprint("SPE ", id), trace.SPE)
	s.dmaLane = c.Timeline.NewLane(s.Name+" DMA", trace.DMA)
	s.MFC = mfc.New(c.Machine.MFC, (*mfcOwner)(s), s.Core.LS, id, c.Fabric, c.Events)
	s.MFC.Elements = &s.Stats.Traffic
	s.locatePC = func() string { return s.Software.Locate(s.PC) }
	return s
}

// A Cost is what some SPU code took, if it used no channel.
type Cost struct {
	Cycles       trace.Breakdown
	Total        int64 // of Cycles
	Instructions int64
}

// Charge adds a cost to the thread's clock and counts.
func (s *SPE) Charge(c *Cost, activity string) {
	s.countCauses(&c.Cycles)
	s.countWork(c.Total, c.Instructions)
	if s.lane != nil {
		s.record(c.Total, activity)
	}
}

// countCauses adds the cycles of the pipeline's own causes to the thread's counts.
// The thread has spent its waits itself.
func (s *SPE) countCauses(cycles *trace.Breakdown) {
	counts := &s.Stats.Cycles
	counts[trace.DualIssue] += cycles[trace.DualIssue]
	counts[trace.SingleIssue] += cycles[trace.SingleIssue]
	counts[trace.Dependency] += cycles[trace.Dependency]
	counts[trace.DPStall] += cycles[trace.DPStall]
	counts[trace.Branch] += cycles[trace.Branch]
}

// countWork advances the thread's clock, and counts instructions.
func (s *SPE) countWork(cycles, instructions int64) {
	s.Now += cycles
	s.Stats.Instructions += instructions
	s.Chip.Instructions += instructions
}

// Enter points the SPU at an address, with an empty pipeline. Its run ends when a branch reaches returnAddress, which
// goes in the link register.
func (s *SPE) Enter(pc, returnAddress uint32) {
	s.Core.Pipeline.Reset()
	s.Core.PC = pc
	s.Core.Return = returnAddress
	s.Core.Reg[0] = spu.Scalar(returnAddress)
	s.chargedCycle, s.chargedInstructions = 0, 0
}

// SetPC says that the thread is at an instruction. Faults name it, until the next SetPC or Leave.
func (s *SPE) SetPC(pc int) {
	s.PC = pc
	s.place = s.locatePC
}

// Leave says that the thread is back in Go code.
func (s *SPE) Leave() { s.place = nil }

// LongQuantum is the most cycles that an SPU should run between looks at the outside world.
const LongQuantum = 1 << 22

// Execute runs the SPU until its pipeline reaches a cycle, or something needs the caller. It deals with races and
// halts itself. It charges nothing: the caller uses Charge, or else CatchUp and Settle.
func (s *SPE) Execute(limit int64) spu.Exit {
	const instructionsPerPoll = 1 << 22
	chip := s.Chip
	pipeline := &s.Core.Pipeline
	before := pipeline.Instructions
	exit := s.Core.Run(limit)
	pollsBefore := chip.Executed / instructionsPerPoll
	chip.Executed += pipeline.Instructions - before
	if chip.Executed/instructionsPerPoll != pollsBefore {
		s.Poll()
	}
	if exit.Reason == spu.Returned {
		return exit
	}
	s.SetPC(int(exit.PC))
	switch exit.Reason {
	case spu.LoadRace, spu.StoreRace:
		s.CheckRace(int(exit.Address), isa.Quadword, exit.Reason == spu.StoreRace)
	case spu.Halted:
		s.Fail(errors.New(cmp.Or(s.Software.FaultAt(s.PC), "halted by "+exit.Inst.String())))
	}
	return exit
}

// Poll reports progress. It does not return if the run has been cancelled.
func (s *SPE) Poll() {
	s.Chip.poll()
	if s.Chip.err != nil {
		panic(aborted{})
	}
}

// CatchUp brings the thread's clock up to the pipeline's. The causes of those cycles are left to Settle.
func (s *SPE) CatchUp(activity string) {
	pipeline := &s.Core.Pipeline
	cycles := pipeline.Cycle - s.chargedCycle
	s.countWork(cycles, pipeline.Instructions-s.chargedInstructions)
	s.chargedCycle, s.chargedInstructions = pipeline.Cycle, pipeline.Instructions
	if s.lane != nil {
		s.record(cycles, activity)
	}
}

// Settle is the last CatchUp after an Enter. It counts the causes of all the cycles since then.
func (s *SPE) Settle(activity string) {
	s.CatchUp(activity)
	s.countCauses(&s.Core.Pipeline.Cycles)
}

// Hold keeps the instruction that has just issued in the pipeline, for cycles that the thread has already spent.
func (s *SPE) Hold(in *isa.Inst, cycles int64, cause trace.Cause) {
	if cycles > 0 {
		s.Core.WaitOnChannel(in, cycles, cause)
		s.chargedCycle += cycles
	}
}

// ErrUnknownOpcode is in the error of a word that no SPU can execute.
var ErrUnknownOpcode = errors.New("unknown opcode")

// WhyInvalid says why the word at PC did not execute.
func (s *SPE) WhyInvalid() error {
	word := binary.BigEndian.Uint32(s.Core.LS[s.PC:])
	op := isa.Decode(word).Op
	if op.OnlyOn8i() {
		return fmt.Errorf("only the PowerXCell 8i has %v: use the machine qs22", op)
	}
	return fmt.Errorf("%w in the word %#08x", ErrUnknownOpcode, word)
}
