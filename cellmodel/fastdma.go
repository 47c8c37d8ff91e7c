package cellmodel

import (
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file joins an SPE to package sampling, which decides whether each of its
// DMA commands is simulated in fast mode. An SPE with no stream simulates all.

func (s *SPE) dmaWait() int64 { return s.stats.Cycles[trace.DMAWait] }

// sampleCommand issues a command, or in a fast-forward only counts it.
func (s *SPE) sampleCommand(c *mfc.Command) {
	requests, target := s.countTraffic(c)
	if c.Op >= mfc.Signal || s.chip.Timeline.Recording() {
		s.interact()
		s.simulateCommand(c)
		return
	}
	if s.stream.SegmentIsFull() {
		s.sampleWait(0)
	}
	c.Issued = s.now
	s.stream.Note(c, s.dmaWait(), requests, target)
	if !s.stream.Skipping {
		s.simulateCommand(c)
	}
}

// sampleWait waits for some tags, or in a fast-forward charges the estimate.
func (s *SPE) sampleWait(tags uint32) {
	stream := s.stream
	stream.End(s.now, s.dmaWait(), tags)
	if stream.Skipping {
		if cycles, ok := stream.Estimate(s.now, s.dmaWait(), tags); ok {
			s.spend(trace.DMAWait, cycles, "")
			if stream.IsAhead(s.now) {
				s.Sync()
			}
			return
		}
		s.resumeDMA()
	}
	s.simulateWait(tags)
	stream.Record(s.now, s.dmaWait(), tags)
}

// resumeDMA ends any fast-forward of the SPE. The commands that are outstanding go
// to the MFC, as of when they were issued.
func (s *SPE) resumeDMA() {
	if s.stream == nil || !s.stream.Skipping {
		return
	}
	s.stream.Resume(func(c *mfc.Command) {
		if s.awaitRoom() {
			c.Issued = s.now
		}
		c.Issued = max(c.Issued, s.chip.events.Now)
		s.mfc.Enqueue(c)
	})
}

// interact is called as a thread deals with another, which is always simulated.
func (t *thread) interact() {
	t.interactions++
	if t.spe != nil {
		t.spe.resumeDMA()
	}
	if t.chip.sampler != nil {
		t.chip.sampler.Disturb(t.now)
	}
}

// setRunning tells the sampler whether a thread is at work.
func (t *thread) setRunning(running bool) {
	if t.spe != nil && t.spe.stream != nil {
		t.spe.stream.SetRunning(t.now, running)
	}
}

// countTraffic counts a command as the MFC would. It returns the command's bus
// requests, and a number for the unit that they address, unless that changes
// from page to page.
func (s *SPE) countTraffic(c *mfc.Command) (requests int64, target int) {
	first := c.EA
	var bytes int64
	switch {
	case c.Op >= mfc.QueueBarrier:
		return 0, 0
	case c.Op.IsList():
		end := c.LS
		for i := range c.Size / mfc.ElementSize {
			t, _ := c.Element(s.core.LS, i, end)
			if i == 0 {
				first = t.EA
			}
			end = t.LS + t.Size
			bytes += int64(t.Size)
			requests += requestsOf(t)
		}
	default:
		bytes = int64(c.Size)
		requests = requestsOf(c.Transfer)
	}
	s.stats.Requests += requests
	if c.Op.IsGet() {
		s.stats.BytesIn += bytes
	} else {
		s.stats.BytesOut += bytes
	}
	port := s.chip.port(EA(first))
	if port.IsMemory() {
		s.stats.MemoryBytes += bytes
		if s.chip.Placement == Interleaved {
			return requests, 0
		}
	}
	return requests, int(port.Chip)<<8 | int(port.Unit)
}

// requestsOf is the number of bus requests in a transfer. A new one starts wherever
// either address crosses into another line.
func requestsOf(t mfc.Transfer) int64 {
	if t.Size == 0 {
		return 0
	}
	far, near := t.EA%Line, uint64(t.LS)%Line
	last := uint64(t.Size - 1)
	crossings := (far + last) / Line
	if near != far {
		crossings += (near + last) / Line
	}
	return int64(1 + crossings)
}
