package hardware

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file runs code on an SPE's processor, the SPU, and charges the SPE's thread for it.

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
	s.Core.Pipeline.Reset()
	s.Core.PC = pc
	s.Core.Return = returnAddress
	s.Core.Reg[abi.LinkRegister] = spu.Scalar(returnAddress)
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
// cancellation and runaway loops. The value is a choice: long enough that those checks cost little.
const LongQuantum = 1 << 22

// Execute runs the SPU until its pipeline reaches cycle limit, or until an instruction needs the caller. It reports DMA
// races to the Software, and fails the thread on a halt.
//
// It does not advance the thread's clock. The caller does that, either with one Charge, or with CatchUp along the way
// and Settle at the end. Unless the code has returned, Execute calls SetPC with the place where it stopped.
func (s *SPE) Execute(limit int64) spu.Exit {
	// The chip polls between events, but code can run for long without one. The interval is a choice: a shorter one
	// would stop a cancelled run sooner, and cost more.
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
	instructions := pipeline.Instructions - s.chargedInstructions
	s.countWork(cycles, instructions)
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

// Hold stalls the pipeline on inst, the channel instruction that has just issued. The thread's clock must already
// include the cycles of the stall, so CatchUp will not add them again.
func (s *SPE) Hold(inst *isa.Inst, cycles int64, cause trace.Cause) {
	if cycles > 0 {
		s.Core.WaitOnChannel(inst, cycles, cause)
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
