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
	// PC is the address of the instruction at which Core.Run last returned for the caller's help. Messages name it.
	PC int

	// MayDefer lets the thread put short DMA commands in a backlog (see backlog.go). Their bytes may then be copied
	// earlier or later than other threads would expect. Call Resolve after clearing it.
	MayDefer      bool
	shortCommands int // consecutive commands that could have gone in a backlog, since the last one closed

	dmaLane *trace.Lane       // nil without a timeline
	claims  [mfc.Tags][]claim // by tag, oldest first; see race.go

	// These tell mfcOwner.Notify when to wake the blocked thread.
	awaited   uint32 // wake it once all the tags in this mask are complete; zero outside such a wait
	awaitsAny bool   // wake it when any command completes or stalls

	waitBegan int64 // the cycle of the latest BeginWait

	// The pipeline keeps its own counts, from zero at each Enter. These are the parts of Pipeline.Cycle and
	// Pipeline.Instructions that have already been added to the thread's.
	chargedCycle, chargedInstructions int64

	locatePC func() string // describes PC; made once, so that SetPC allocates nothing
}

// Software is what runs on an SPE: a kernel's routines, or a whole program.
type Software interface {
	// Locate describes the code address pc for a message, as by its routine and source line.
	Locate(pc int) string
	// FaultAt returns the message of the run-time check that the compiler put at pc as a halt instruction. It returns
	// "" if there is no such check.
	FaultAt(pc int) string
	// CheckWrite is called before DMA or control code writes to a range of the local store.
	CheckWrite(ls, size int)
	// WantsRaces reports whether to search for, and report, the DMA race that the current instruction may be in.
	WantsRaces() bool
	// Race reports a race with a DMA command. issuedAt is what SPE.PC was when that command was issued.
	Race(cause error, issuedAt int)
}

// SPE returns SPE number id, which must exist in the machine. It makes the SPE on first use.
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

// A Cost is the time that some SPU code took. The code must have used no channel, so the time includes no waits for the
// rest of the chip.
type Cost struct {
	Cycles       trace.Breakdown
	Total        int64 // the sum of Cycles
	Instructions int64
}

// Charge adds c to the thread's clock and counts. activity names the time in a timeline.
func (s *SPE) Charge(c *Cost, activity string) {
	s.countCauses(&c.Cycles)
	s.countWork(c.Total, c.Instructions)
	if s.lane != nil {
		s.record(c.Total, activity)
	}
}

// countCauses adds the cycles that arise within the pipeline to the thread's counts. It leaves out DMA and channel
// waits, which Spend has already counted.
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

// Enter prepares the SPU to run from pc, with an empty pipeline. It puts returnAddress in the link register, and a
// branch to that address ends the run.
func (s *SPE) Enter(pc, returnAddress uint32) {
	const linkRegister = 0
	s.Core.Pipeline.Reset()
	s.Core.PC = pc
	s.Core.Return = returnAddress
	s.Core.Reg[linkRegister] = spu.Scalar(returnAddress)
	s.chargedCycle = 0
	s.chargedInstructions = 0
}

// SetPC records that the thread is executing the SPU instruction at pc. Faults name that instruction until the next
// SetPC or Leave.
func (s *SPE) SetPC(pc int) {
	s.PC = pc
	s.place = s.locatePC
}

// Leave records that the thread is back in Go code, so that faults name a Go source line.
func (s *SPE) Leave() { s.place = nil }

// LongQuantum is the most cycles that one call of Execute should run, so that the caller regularly gets to check for
// cancellation and runaway loops.
const LongQuantum = 1 << 22

// Execute runs the SPU until its pipeline reaches cycle limit, or until an instruction needs the caller. It reports DMA
// races to the Software, and fails the thread on a halt.
//
// It does not advance the thread's clock. The caller does that, either with one Charge, or with CatchUp along the way
// and Settle at the end.
func (s *SPE) Execute(limit int64) spu.Exit {
	const instructionsPerPoll = 1 << 22
	chip := s.Chip
	pipeline := &s.Core.Pipeline
	instructionsBefore := pipeline.Instructions
	exit := s.Core.Run(limit)
	pollsBefore := chip.Executed / instructionsPerPoll
	chip.Executed += pipeline.Instructions - instructionsBefore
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
		message := cmp.Or(s.Software.FaultAt(s.PC), "halted by "+exit.Inst.String())
		s.Fail(errors.New(message))
	}
	return exit
}

// Poll reports progress. It does not return if the run has failed or been cancelled.
func (s *SPE) Poll() {
	s.Chip.poll()
	if s.Chip.err != nil {
		panic(aborted{})
	}
}

// CatchUp adds the cycles and instructions that the pipeline has run since the last CatchUp to the thread's clock and
// counts. It does not count the cycles by cause; Settle does.
func (s *SPE) CatchUp(activity string) {
	pipeline := &s.Core.Pipeline
	cycles := pipeline.Cycle - s.chargedCycle
	s.countWork(cycles, pipeline.Instructions-s.chargedInstructions)
	s.chargedCycle = pipeline.Cycle
	s.chargedInstructions = pipeline.Instructions
	if s.lane != nil {
		s.record(cycles, activity)
	}
}

// Settle is CatchUp for the end of a run that began with Enter. It also counts all of that run's cycles by cause, so
// call it only once.
func (s *SPE) Settle(activity string) {
	s.CatchUp(activity)
	s.countCauses(&s.Core.Pipeline.Cycles)
}

// Hold stalls the pipeline on in, the channel instruction that has just issued. The thread's clock must already include
// the cycles of the stall, so CatchUp will not add them again.
func (s *SPE) Hold(in *isa.Inst, cycles int64, cause trace.Cause) {
	if cycles > 0 {
		s.Core.WaitOnChannel(in, cycles, cause)
		s.chargedCycle += cycles
	}
}

// ErrUnknownOpcode is wrapped by WhyInvalid's error when the word is not an instruction of any SPU.
var ErrUnknownOpcode = errors.New("unknown opcode")

// WhyInvalid returns an error that explains why the word at PC is not a valid instruction.
func (s *SPE) WhyInvalid() error {
	word := binary.BigEndian.Uint32(s.Core.LS[s.PC:])
	op := isa.Decode(word).Op
	if op.OnlyOn8i() {
		return fmt.Errorf("only the PowerXCell 8i has %v: use the machine qs22", op)
	}
	return fmt.Errorf("%w in the word %#08x", ErrUnknownOpcode, word)
}
