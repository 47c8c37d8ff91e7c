package cellmodel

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
	spinning bool

	pc  uint32
	reg [isa.NumRegs]spu.Quad
	ls  []byte
}

// checkSpin is called between runs of the core, and reports whether the next
// must be of one block.
func (s *SPE) checkSpin() bool {
	const period, longestLoop = 1 << 22, 64 // cycles, blocks
	c, k, core := s.chip, &s.spin, s.core
	switch {
	case k.blocks > 0 && k.accesses == c.program.accesses:
		if k.blocks--; core.PC == k.pc && core.Reg == k.reg {
			k.blocks, k.spinning = 0, bytes.Equal(core.LS[:], k.ls)
		}
		// Without DMA, no other SPE could end the loop.
		if k.spinning && (c.program.quantum == longQuantum || !slices.ContainsFunc(c.spes, (*SPE).canProgress)) {
			s.pc = int(core.PC)
			s.Fail(fmt.Errorf("%w: after %d cycles it is still waiting, and nothing can end it", ErrEndless, core.Pipeline.Cycle))
		}
	case k.due == 0:
		k.due = period
	case core.Pipeline.Cycle >= k.due:
		k.due, k.blocks, k.spinning = core.Pipeline.Cycle+period, 0, false
		if s.channels.events.mask&decrementerEvent == 0 && !slices.ContainsFunc(c.spes, (*SPE).isMoving) {
			k.blocks, k.accesses = longestLoop, c.program.accesses
			k.pc, k.reg, k.ls = core.PC, core.Reg, append(k.ls[:0], core.LS[:]...)
		}
	default:
		k.blocks = 0
	}
	return k.blocks > 0
}

// isMoving and canProgress accept the nil of an SPE that was never used.
func (s *SPE) isMoving() bool { return s != nil && (s.mfc.Busy != 0 || s.atomic.request == asked) }

func (s *SPE) canProgress() bool {
	if s == nil || s.resume == nil {
		return false
	}
	if s.waitsFor != "" {
		return s.chip.events.IsSet(s.timer)
	}
	return !s.spin.spinning || s.spin.accesses != s.chip.program.accesses
}
