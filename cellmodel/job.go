package cellmodel

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// Offload runs a program on SPEs 0 to n-1, and waits for them all.
func (p *PPE) Offload(n int, program func(spe *SPE)) Region { return p.Join(p.Start(n, program)) }

// A Job is a program that is running on some SPEs.
type Job struct {
	region   Region        // each SPE fills in its part when it ends
	running  int           // the SPEs that have yet to end
	ended    hardware.Cond // notified whenever an SPE ends
	joinedBy []*PPE        // the threads whose Offloaded already includes the job
}

// Start is like Offload, but returns at once. Each SPE begins with an empty
// local store, and ends when the program has returned and its DMA is complete.
// Signals and mail that one program leaves unread are there for the next.
func (p *PPE) Start(n int, program func(spe *SPE)) *Job { return p.launch(n, reuseThreads, program) }

// Fork is like Start, but includes the cost of starting the SPE threads. It starts them one after another, so the first
// SPEs are already working when the last begins. Each SPE's part of the region is timed from that SPE's start.
func (p *PPE) Fork(n int, program func(spe *SPE)) *Job { return p.launch(n, startThreads, program) }

// A launchMode says whether a job pays for starting its SPE threads.
type launchMode int

const (
	reuseThreads launchMode = iota // the threads are assumed to be running already
	startThreads
)

// launch implements Start and Fork.
func (p *PPE) launch(n int, mode launchMode, program func(spe *SPE)) *Job {
	c := p.chip
	if err := c.Machine.CheckSPEs(n); err != nil {
		p.Fail(err)
	}
	p.Sync()
	job := &Job{region: Region{SPEs: make([]Stats, n)}, running: n}
	for i := range n {
		s := c.spe(i)
		if s.clock.IsAlive() {
			p.Fail(fmt.Errorf("%s is still running another program", s.clock.Name))
		}
		if mode == startThreads {
			p.StartThreads(1)
		}
		s.SPEs = n
		s.channels.Reset()
		s.FreeAll()
		s.clock.Start(p.Now(), func() {
			s.run(program)
			job.region.SPEs[i] = s.clock.Stats
			job.running--
			job.ended.Notify()
		})
	}
	return job
}

// run runs a program on the SPE's thread, and returns when the program's DMA is complete.
func (s *SPE) run(program func(spe *SPE)) {
	// The simulator is quicker if it may defer DMA commands and play them in batches, but that changes when their bytes
	// move. Fast mode moves no bytes, so it defers from the start, unless it samples the DMA: then the sampler decides.
	// Exact mode defers only after RunAhead.
	samplesDMA := s.chip.sampler != nil
	s.unit.MayDefer = s.chip.Mode == Fast && !samplesDMA
	s.dma.Begin()
	program(s)
	s.dma.End()
}

// Join waits for a job to end, and returns its region. The first time that this thread joins the job, the region is
// also added to [PPE.Offloaded].
func (p *PPE) Join(job *Job) Region {
	for job.running > 0 {
		job.ended.Add(p.clock)
		p.clock.Block(trace.Idle, "the SPEs to finish")
	}
	region := job.region.Lasting(job.region.Cycles()) // an SPE that ended early is idle until the last one ends
	if slices.Contains(job.joinedBy, p) {
		return region
	}
	job.joinedBy = append(job.joinedBy, p)
	const unscaled = 1
	for i := range region.SPEs {
		p.offloaded.SPEs[i].Add(&region.SPEs[i], unscaled)
	}
	return region
}

// Offloaded returns the sum of the regions that this thread has joined, for SPEs 0 to n-1. It includes the regions of
// any iterations that Repeat skipped. n is clamped to the range from 0 to the number of SPEs.
func (p *PPE) Offloaded(n int) Region {
	n = min(max(n, 0), len(p.offloaded.SPEs))
	sum := Region{SPEs: p.offloaded.SPEs[:n]}
	return Region{}.Then(sum) // Then copies, so later joins do not change the result
}
