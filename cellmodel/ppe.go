package cellmodel

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A PPE is a thread on the PowerPC core. Its instructions are not simulated: its clock advances only when it waits, or
// is charged a named cost as by Work.
type PPE struct {
	thread
	offloaded Region // the sum of the regions that Join has returned to this thread
}

// ScheduleCost is the name under which making and starting SPE threads is charged.
const ScheduleCost = "schedule"

// startPPE starts a PPE thread that runs body from cycle at.
func (c *Chip) startPPE(name string, at int64, body func(*PPE)) {
	p := &PPE{
		thread:    thread{chip: c, clock: c.hardware.NewPPE(name)},
		offloaded: Region{SPEs: make([]Stats, len(c.spes))},
	}
	if c.fast != nil {
		p.fast = c.fast.NewPPE(p.clock, p.offloaded.SPEs)
	}
	p.clock.Start(at, func() { body(p) })
}

// Go starts another PPE thread.
func (p *PPE) Go(name string, body func(*PPE)) {
	p.clock.CheckTurn()
	p.chip.startPPE(name, p.Now(), body)
}

// CreateContexts charges for making n SPE contexts and loading a program in each.
func (p *PPE) CreateContexts(n int) { p.schedule(float64(n) * p.chip.Machine.PPE.ContextUs) }

// StartThreads charges for starting and joining n SPE threads. Start and
// Offload leave this out, as if the threads were already running.
func (p *PPE) StartThreads(n int) { p.schedule(float64(n) * p.chip.Machine.PPE.StartUs) }

// schedule charges time under the name ScheduleCost.
func (p *PPE) schedule(microseconds float64) {
	nanoseconds := microseconds * 1e3
	p.Work(ScheduleCost, p.chip.Machine.Cycles(nanoseconds))
}

// Offload runs a program on SPEs 0 to n-1, and waits for them all.
func (p *PPE) Offload(n int, program func(spe *SPE)) Region { return p.Join(p.Start(n, program)) }

// A Job is a program that is running on some SPEs.
type Job struct {
	region   Region
	running  int // the SPEs that have yet to end
	ended    hardware.Cond
	joinedBy []*PPE // the threads whose Offloaded already includes the job
}

// Start is like Offload, but returns at once. Each SPE begins with an empty
// local store, and ends when the program has returned and its DMA is complete.
// Signals and mail that one program leaves unread are there for the next.
func (p *PPE) Start(n int, program func(spe *SPE)) *Job { return p.launch(n, false, program) }

// Fork is like Start, but includes the cost of starting the SPE threads. It starts them one after another, so the first
// SPEs are already working when the last begins. Each SPE's part of the region is timed from that SPE's start.
func (p *PPE) Fork(n int, program func(spe *SPE)) *Job { return p.launch(n, true, program) }

// launch is Start, or Fork if fork is set.
func (p *PPE) launch(n int, fork bool, program func(spe *SPE)) *Job {
	c := p.chip
	if n < 1 || n > len(c.spes) {
		p.Fail(fmt.Errorf("the program wants %d SPEs, and %s has 1 to %d", n, c.Machine.Name, len(c.spes)))
	}
	p.Sync()
	job := &Job{region: Region{SPEs: make([]Stats, n)}, running: n}
	for i := range n {
		s := c.spe(i)
		if s.clock.IsAlive() {
			p.Fail(fmt.Errorf("%s is still running another program", s.clock.Name))
		}
		if fork {
			p.StartThreads(1)
		}
		s.SPEs = n
		s.channels.Reset()
		s.FreeAll()
		s.clock.Start(p.Now(), func() {
			// The simulator is quicker if it may defer DMA commands and play them in batches, but that changes when
			// their bytes move. Fast mode moves no bytes, so it defers from the start, unless it samples the DMA: then
			// the sampler decides. Exact mode defers only after RunAhead.
			s.unit.MayDefer = c.Mode == Fast && c.fast == nil
			s.dma.Begin()
			program(s)
			s.dma.End()
			job.region.SPEs[i] = s.clock.Stats
			job.running--
			job.ended.Notify()
		})
	}
	return job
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
	for i := range region.SPEs {
		p.offloaded.SPEs[i].Add(&region.SPEs[i], 1)
	}
	return region
}

// Offloaded returns the sum of the regions that this thread has joined, for SPEs 0 to n-1. It includes the regions of
// any rounds that Repeat skipped.
func (p *PPE) Offloaded(n int) Region {
	n = min(max(n, 0), len(p.offloaded.SPEs))
	return Region{}.Then(Region{SPEs: p.offloaded.SPEs[:n]}) // Then copies, so later joins do not change the result
}

// Stats returns a copy of this thread's counts so far.
func (p *PPE) Stats() Stats { return p.clock.Stats.Clone() }

// mailboxes returns an SPE's mailboxes, and charges the PPE for one access to them.
func (p *PPE) mailboxes(spe int) *hardware.Mailboxes {
	if spe < 0 || spe >= len(p.chip.spes) {
		p.Fail(fmt.Errorf("there is no SPE %d", spe))
	}
	p.Work("mailbox", p.chip.Machine.Cycles(p.chip.Machine.PPE.MailboxNs))
	return &p.chip.spe(spe).unit.Mailboxes
}

// WriteMailbox sends a word to an SPE, waiting while its mailbox is full.
func (p *PPE) WriteMailbox(spe int, word uint32) { p.clock.Send(&p.mailboxes(spe).Inbound, word) }

// ReadMailbox waits for a word in an SPE's outbound mailbox, and returns the word.
func (p *PPE) ReadMailbox(spe int) uint32 { return p.clock.Receive(&p.mailboxes(spe).Outbound) }
