package runner

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// ErrEndless is the cause of the Fault of a program that can be seen never to stop.
var ErrEndless = errors.New("a runaway loop that changes nothing")

// A spinCheck finds a loop that waits for what will never come, long before
// MaxCycles would. Now and then, while no DMA is under way, it notes the SPU's
// state and steps by blocks to see whether that recurs.
type spinCheck struct {
	due      int64 // the cycle of the next check
	blocks   int   // left in this one
	accesses int64 // the program's, when it began
	spinning bool  // the latest check saw the state recur

	// The SPU's state when the check began.
	pc  uint32
	reg [isa.NumRegs]spu.Quad
	ls  []byte
}

const (
	spinPeriod  = 1 << 22 // cycles between checks
	longestSpin = 64      // blocks
)

// checkSpin is called between runs of the core, and reports whether the next must be of one block.
func (s *spe) checkSpin() bool {
	check := &s.spin
	switch {
	case check.blocks > 0 && check.accesses == s.program.accesses:
		s.continueSpinCheck()
	case check.due == 0:
		check.due = spinPeriod
	case s.Core.Pipeline.Cycle >= check.due:
		s.startSpinCheck()
	default:
		check.blocks = 0
	}
	return check.blocks > 0
}

// startSpinCheck notes the SPU's state, unless something is under way that could end a loop.
func (s *spe) startSpinCheck() {
	check := &s.spin
	core := s.Core
	check.due = core.Pipeline.Cycle + spinPeriod
	check.blocks = 0
	check.spinning = false
	if s.channels.DecrementerEnabled() || slices.ContainsFunc(s.program.spes, (*spe).isTransferring) {
		return
	}
	check.blocks = longestSpin
	check.accesses = s.program.accesses
	check.pc = core.PC
	check.reg = core.Reg
	check.ls = append(check.ls[:0], core.LS...)
}

// continueSpinCheck fails an SPU that is back in the state that was noted, if no other could change it.
func (s *spe) continueSpinCheck() {
	check := &s.spin
	core := s.Core
	check.blocks--
	if core.PC == check.pc && core.Reg == check.reg {
		check.blocks = 0
		check.spinning = bytes.Equal(core.LS, check.ls)
	}
	if check.spinning && (s.isolated() || !slices.ContainsFunc(s.program.spes, (*spe).canProgress)) {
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
	return !s.spin.spinning || s.spin.accesses != s.program.accesses
}
