package cellmodel

import (
	"github.com/cellbench/cellbench/cellmodel/internal/channel"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/profiling"
	"github.com/cellbench/cellbench/internal/parallel"
)

// An SPE is the control code's view of one Synergistic Processor Element.
type SPE struct {
	thread
	ID   int // counted through chip 0, then chip 1
	SPEs int // the number of SPEs that run this program

	unit     *hardware.SPE
	dma      dmaEngine
	channels *channel.Unit
	watcher  *profiling.Watcher // nil without a Profile

	nextFree   LS              // the first byte of the local store that is not allocated
	routines   []loadedRoutine // those in the local store
	generation int             // counts the calls of FreeAll, so that a List can tell that it has been freed

	// These are reused by every DMA command and every call, to avoid allocations.
	command mfc.Command
	outcome fast.Outcome
}

// A dmaEngine carries out a program's DMA commands and waits. A hardware.SPE simulates all of them, and a fast.SPE
// simulates only a sample.
type dmaEngine interface {
	Begin()
	Issue(c *mfc.Command)
	Wait(tags uint32)
	Mark()
	End()
}

// spe returns SPE number id, and creates it on first use.
func (c *Chip) spe(id int) *SPE {
	if c.spes[id] == nil {
		c.spes[id] = c.newSPE(id)
	}
	return c.spes[id]
}

// newSPE wraps a hardware SPE, and connects it to the profiler or the DMA sampler if the chip has one.
func (c *Chip) newSPE(id int) *SPE {
	unit := c.hardware.SPE(id)
	s := &SPE{
		thread:   thread{chip: c, clock: &unit.Thread},
		ID:       id,
		unit:     unit,
		dma:      unit,
		channels: channel.New(unit, &c.lines),
	}
	unit.Software = software{s}
	if c.profiler != nil {
		s.watcher = c.profiler.Follow(unit)
	}
	if c.sampler != nil {
		sampled := c.sampler.NewSPE(unit)
		s.dma = sampled
		s.fast = &sampled.Thread
	}
	return s
}

// Mark restarts this SPE's part of the timed region, to exclude what the SPE has done so far, such as building tables
// or warming up.
func (s *SPE) Mark() { s.dma.Mark() }

// RunAhead promises that the program does not poll memory: whenever it shares data with another thread, in main memory
// or in a local store, the two synchronise in between, as by a mailbox, a signal or a Cond.
//
// Exact mode can then simulate long runs of small commands in less host time. The modelled cycles are the same.
func (s *SPE) RunAhead() {
	if s.chip.Mode == Exact {
		s.unit.MayDefer = true
	}
}

// Share divides n items among the program's SPEs as evenly as possible, and returns this SPE's range.
func (s *SPE) Share(n int) (first, count int) {
	first, end := parallel.Split(n, 1, s.SPEs, s.ID)
	return first, end - first
}

// control charges cycles of control code.
func (s *SPE) control(cycles int) { s.clock.Control(cycles) }
