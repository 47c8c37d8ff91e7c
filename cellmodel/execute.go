package cellmodel

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
)

const (
	// returnAddress is put in the link register for a call. A branch to it returns to the control code. Any
	// address would do that lies in the reserved bottom of the local store, where no routine is loaded.
	returnAddress = 0x10
	// longestCall is the most cycles that a routine without channel instructions may run for. It catches an
	// [asm.Builder.Loop] whose count is zero, which wraps round and would make 2³² iterations.
	longestCall = 1 << 32
)

// execute runs a routine from an empty pipeline until it returns. The outcome is valid until the next call. The caller
// charges the outcome's cycles, unless the routine uses channels: such a routine is charged as it runs.
func (s *SPE) execute(l *loadedRoutine, args []int) *fast.Outcome {
	core := s.unit.Core
	s.unit.Enter(uint32(l.address+l.Entry), returnAddress)
	for i, arg := range args {
		core.Reg[abi.FirstArgument+i] = spu.Scalar(uint32(arg))
	}
	watched := l.needsProfiling()
	if watched {
		s.watcher.Watch(l.profile, l.address)
	}
	s.runToReturn(l.Routine)
	core.Pipeline.Drain()
	if watched {
		s.watcher.Unwatch()
	}
	if l.UsesChannels {
		s.unit.Settle(l.Name)
	}
	s.unit.Leave()
	s.outcome.Cycles = core.Pipeline.Cycles // the total, broken down by cause
	s.outcome.Total = core.Pipeline.Cycle
	s.outcome.Instructions = core.Pipeline.Instructions
	s.outcome.Result = core.Reg[abi.ResultRegister][spu.Preferred]
	if l.NoResult {
		s.outcome.Result = 0
	}
	return &s.outcome
}

// needsProfiling reports whether a profile must watch the coming call of l. The first call stands for all calls with
// the same shapes (see [asm.Builder.Shape]), unless data or channels can change its path.
func (l *loadedRoutine) needsProfiling() bool {
	if l.profile == nil {
		return false
	}
	isFirst := l.profile.Watched == 0
	return isFirst || l.DataDependent || l.UsesChannels
}

// runToReturn executes r until it returns. It carries out r's channel instructions, and fails if r stops, runs for too
// long or cannot continue.
func (s *SPE) runToReturn(r *asm.Routine) {
	pipeline := &s.unit.Core.Pipeline
	for {
		exit := s.unit.Execute(pipeline.Cycle + hardware.LongQuantum)
		switch exit.Reason {
		case spu.Returned:
			return
		case spu.UsesChannel:
			s.unit.CatchUp(r.Name)
			s.channels.Execute(exit.Inst)
		case spu.Paused: // the quantum is over
			s.unit.Poll()
			if pipeline.Cycle > longestCall && !r.UsesChannels {
				s.crash(fmt.Errorf("the routine has not returned in %d cycles; "+
					"see that each Loop's count is at least 1, or split the call", longestCall))
			}
		case spu.Stopped:
			s.crash(fmt.Errorf("the routine stopped with code %#x", exit.Inst.Imm))
		case spu.FlagsUnknown: // fscrrd reads the floating-point status flags, and fscrwr writes them
			s.Fail(errors.New("fscrrd reads flags that earlier routines did not keep: " +
				"load this routine before they run, or clear the flags with fscrwr"))
		case spu.Invalid:
			s.crash(s.unit.WhyInvalid())
		}
	}
}

// crash fails the thread because a routine cannot continue. If any routine's code has been overwritten, the message
// says so, as that is the likely reason.
func (s *SPE) crash(cause error) {
	for _, l := range s.routines {
		if !s.isIntact(&l) {
			s.Fail(fmt.Errorf("routine %s has been overwritten, as by a store past the end of a buffer: %w",
				l.Name, cause))
		}
	}
	s.Fail(cause)
}
