package runner

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
)

// A quantum is how many cycles an SPU may run ahead of the rest of the chip. It bounds how late the SPU sees the bytes
// of a DMA command that it has not waited for. An SPU that nothing else can affect (see runsAlone) is held to neither
// value, unless its program has enabled an SPU event. Both values are choices: a shorter quantum is more accurate, and
// slower to simulate.
const (
	dmaQuantum   = 1024 // while DMA has addressed only main memory
	shortQuantum = 64   // once a command has addressed an SPE, or while the program has enabled any SPU event
)

// isolated reports whether the SPEs cannot affect each other.
func (s *spe) isolated() bool { return !s.program.interacts && !s.Chip.SPEsInContact }

// runsAlone reports whether nothing else can affect the SPU until it next uses a channel.
func (s *spe) runsAlone() bool {
	isOnlySPE := len(s.program.spes) == 1
	return (isOnlySPE && s.MFC.Busy == 0) || s.isolated()
}

// nextLimit returns the cycle up to which the SPU may run. If the rest of the chip must catch up with the SPU first,
// mayRun is false, and the thread is set to be woken when it has. nextLimit fails the thread once it reaches lastCycle.
func (s *spe) nextLimit() (limit int64, mayRun bool) {
	p := s.program
	cycle := s.Core.Pipeline.Cycle
	if cycle >= s.lastCycle {
		s.SetPC(int(s.Core.PC))
		s.Fail(fmt.Errorf("%w after %d cycles", ErrRunaway, p.MaxCycles))
	}
	eventsEnabled := s.channels.EventsEnabled()
	mayRunAhead := !eventsEnabled && !s.syncing && s.runsAlone()
	if mayRunAhead {
		return min(cycle+hardware.LongQuantum, s.lastCycle), true
	}
	quantum := int64(dmaQuantum)
	if eventsEnabled || s.Chip.SPEsInContact {
		quantum = shortQuantum
	}
	lead := cycle - s.Chip.Events.Now // over the rest of the chip
	if s.syncing || lead >= quantum {
		s.CatchUp(p.image.Name)
		s.syncing = !s.TrySync()
		if s.syncing {
			return 0, false
		}
		s.channels.UpdateEvents()
	}
	return min(s.Chip.Events.Now+quantum, s.lastCycle), true
}
