package runner

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// ErrEndless is the cause of the Fault of a program that is provably stuck in an endless loop.
var ErrEndless = errors.New("a runaway loop that changes nothing")

// A spinCheck detects an endless loop long before MaxCycles would. Every spinPeriod cycles, if no DMA is in flight, it
// saves the SPU's state. The SPU then runs one basic block at a time, for up to longestSpin blocks. If the saved state
// recurs and no SPE has made an access meanwhile, the SPU is spinning. An access is a library call, or a read or write
// of a channel. Reading a channel's count is not one, so a loop that polls a count is detected.
type spinCheck struct {
	due        int64 // the cycle of the next check
	blocksLeft int   // basic blocks to step in the current check; zero between checks
	accesses   int64 // program.accesses when the check began
	spinning   bool  // the latest check saw the state recur

	// The SPU's state when the check began.
	pc  uint32
	reg [isa.NumRegs]spu.Quad
	ls  []byte
}

// These are choices. A shorter period finds a loop sooner, and more blocks find longer loops, but both slow every run:
// a check copies the local store, and steps the SPU a block at a time.
const (
	spinPeriod  = 1 << 22 // cycles between checks
	longestSpin = 64      // basic blocks in the longest loop that can be detected
)

// checkSpin advances the spin check before each run of the core. It reports whether that run must stop after one block.
func (s *spe) checkSpin() bool {
	check := &s.spin
	switch {
	case check.blocksLeft > 0 && check.accesses == s.program.accesses:
		s.continueSpinCheck()
	case s.Core.Pipeline.Cycle >= check.due:
		s.startSpinCheck()
	default: // no check is due, and an access ends any that was under way
		check.blocksLeft = 0
	}
	return check.blocksLeft > 0
}

// startSpinCheck saves the SPU's state and begins a check, unless a loop could still be ended by DMA, or by the event
// of the decrementer, which is the SPU's timer.
func (s *spe) startSpinCheck() {
	check := &s.spin
	core := s.Core
	check.due = core.Pipeline.Cycle + spinPeriod
	check.blocksLeft = 0
	check.spinning = false
	if s.channels.DecrementerEnabled() || slices.ContainsFunc(s.program.spes, (*spe).isTransferring) {
		return
	}
	check.blocksLeft = longestSpin
	check.accesses = s.program.accesses
	check.pc = core.PC
	check.reg = core.Reg
	check.ls = append(check.ls[:0], core.LS...)
}

// continueSpinCheck compares the SPU's state with the saved one. It fails the thread if they are equal and no other SPE
// could end the loop.
func (s *spe) continueSpinCheck() {
	check := &s.spin
	core := s.Core
	check.blocksLeft--
	if core.PC == check.pc && core.Reg == check.reg {
		check.blocksLeft = 0
		check.spinning = bytes.Equal(core.LS, check.ls)
	}
	if !check.spinning {
		return
	}
	othersMayEndIt := !s.isolated() && slices.ContainsFunc(s.program.spes, (*spe).canProgress)
	if !othersMayEndIt {
		s.SetPC(int(core.PC))
		s.Fail(fmt.Errorf("%w: after %d cycles it is still waiting, and nothing can end it",
			ErrEndless, core.Pipeline.Cycle))
	}
}

func (s *spe) isTransferring() bool { return s.channels.IsTransferring() }

// canProgress reports whether the SPE may yet do something that another could see.
func (s *spe) canProgress() bool {
	if !s.IsAlive() {
		return false
	}
	if s.IsBlocked() {
		return s.IsScheduled()
	}
	stillSpinning := s.spin.spinning && s.spin.accesses == s.program.accesses
	return !stillSpinning
}
