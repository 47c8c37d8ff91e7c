package fast

import (
	"github.com/cellbench/cellbench/cellmodel/internal/eib"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// An SPE stands between a kernel and an SPE's MFC (its DMA engine), and lets package sampling decide whether each DMA
// command is simulated. Its methods do what those of [hardware.SPE] with the same names do. Package sampling defines
// segment, fast-forward and pause.
type SPE struct {
	Thread
}

// NewSPE starts to follow an SPE that is not running.
func (c *Chip) NewSPE(spe *hardware.SPE) *SPE {
	s := &SPE{Thread: Thread{
		Thread:  &spe.Thread,
		sampler: c.sampler,
		spe:     spe,
		stream:  c.sampler.NewStream(),
		tallies: []*trace.Stats{&spe.Stats},
	}}
	spe.Observer = s
	// The MFC never sees a DMA list that is skipped. So countElements counts every list, and the MFC's own count goes
	// to a total that nothing reads.
	spe.MFC.Elements = new(trace.Traffic)
	return s
}

// Begin starts a program.
func (s *SPE) Begin() {
	s.spe.Begin()
	s.stream.Start(s.Now)
}

// Mark starts the timed region afresh.
func (s *SPE) Mark() {
	s.spe.Mark()
	s.stream.Mark(s.Now)
}

// Issue issues a command, or in a fast-forward only counts it.
func (s *SPE) Issue(c *mfc.Command) {
	requests, target := s.count(c)
	isTransfer := c.Op.IsTransfer() // a get or a put, and not a signal or a barrier
	staysPaused := s.isPaused() && isTransfer && s.stream.MayPause()
	if staysPaused {
		s.stream.Count(requests)
		s.spe.Submit(c)
		return
	}
	s.unpause()
	mustSimulate := !isTransfer || s.Chip.Timeline.Recording()
	if mustSimulate {
		s.Interact()
		s.spe.Submit(c)
		return
	}
	if s.stream.SegmentIsFull() {
		const noTags = 0 // the segment ends without waiting for any command
		s.endSegment(noTags)
	}
	c.Issued = s.Now
	s.stream.AddCommand(c, s.dmaWait(), requests, s.unitNumber(target))
	if !s.stream.Skipping {
		s.spe.Submit(c)
	}
}

// Wait waits for the DMA commands whose tags are in a bit mask, or in a fast-forward charges the estimate.
func (s *SPE) Wait(tags uint32) {
	switch {
	case s.isPaused():
		s.spe.Wait(tags)
	case s.stream.Awaits(tags):
		s.endSegment(tags)
		s.pauseIfAllowed()
	case s.stream.Skipping:
		// The tags have no outstanding commands, so the wait costs nothing.
	default:
		s.spe.Wait(tags)
	}
}

// End ends a program.
func (s *SPE) End() {
	s.Wait(hardware.AllTags) // ends the last segment, but a fast-forward only estimates this wait
	s.resume()
	s.spe.Wait(hardware.AllTags) // for the commands that really are in the MFC
	s.unpause()
	s.Sync()
	s.SetRunning(false)
}

// Interact ends any fast-forward, since communication between threads is always simulated.
func (s *SPE) Interact() {
	s.unpause()
	s.resume()
	s.Thread.Interact()
}

// pauseIfAllowed starts a pause, if the sampler does not need to measure the SPE's segments yet. The hardware's
// MayDefer also serves as the record of the pause; see isPaused.
func (s *SPE) pauseIfAllowed() { s.spe.MayDefer = s.stream.MayPause() }

// endSegment ends the stream's segment with a wait for the tags. The wait is estimated if a fast-forward covers
// it, and is otherwise simulated.
func (s *SPE) endSegment(tags uint32) {
	stream := s.stream
	stream.End(s.Now, s.dmaWait(), tags)
	if stream.Skipping {
		cycles, ok := stream.Estimate(s.Now, s.dmaWait(), tags)
		if ok {
			const unnamed = "" // only a timeline or a profile shows the name, and neither has fast-forwards
			s.Spend(trace.DMAWait, cycles, unnamed)
			if stream.QuantumIsOver(s.Now) {
				stream.StartQuantum(s.Now)
				s.Sync() // lets the other SPEs catch up
			}
			return
		}
		s.resume()
	}
	s.spe.Wait(tags)
	stream.Record(s.Now, s.dmaWait(), tags)
}

// resume ends any fast-forward of the SPE. The commands that are outstanding go to the MFC, as of when they were
// issued.
func (s *SPE) resume() {
	if !s.stream.Skipping {
		return
	}
	s.stream.Resume(func(c *mfc.Command) {
		before := s.Now
		s.spe.AwaitRoom()
		if s.Now > before { // its queue was full, so it cannot have been issued any sooner
			c.Issued = s.Now
		}
		c.Issued = max(c.Issued, s.Chip.Events.Now) // the MFC cannot act in the past
		s.spe.MFC.Enqueue(c)
	})
}

// count adds a command to the SPE's counts. It returns the number of bus requests that the command makes, and the
// bus unit to which the first request goes.
func (s *SPE) count(c *mfc.Command) (requests int64, target fabric.Port) {
	before := s.Stats.Requests
	s.spe.Count(c)
	target = c.Target
	if c.Op.IsList() {
		target = s.countElements(c)
	}
	return s.Stats.Requests - before, target
}

// countElements counts a list's traffic, and returns the unit that its first element goes to.
func (s *SPE) countElements(c *mfc.Command) fabric.Port {
	target := c.Target
	first := true
	for transfer := range c.Elements(s.spe.Core.LS) {
		port := s.Chip.Port(hardware.EA(transfer.EA))
		if first {
			target = port
			first = false
		}
		mfc.AddTraffic(&s.Stats.Traffic, c.Op, transfer, port)
	}
	return target
}

// unitNumber gives each target of a command its own number, by which the sampler tells commands apart. Memories whose
// pages are interleaved share the number of the first, since a buffer lies in all of them.
func (s *SPE) unitNumber(target fabric.Port) int {
	const firstMemory = int(eib.MIC) // the number of chip 0's memory
	if target.IsMemory() && s.Chip.Placement == hardware.Interleaved {
		return firstMemory
	}
	return int(target.Chip)*eib.MaxUnits + int(target.Unit)
}
