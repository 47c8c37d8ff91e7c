package cellmodel

// A PPE is a thread on the PowerPC core. Its instructions are not simulated: its clock advances only when it waits, or
// is charged a named cost as by Work.
type PPE struct {
	thread
	// offloaded is the sum of the regions of the jobs that this thread has joined, each counted once. Fast mode keeps
	// pointers into its SPEs, to add the iterations that Repeat skips, so that slice must be updated in place.
	offloaded Region
}

// ScheduleCost is the name under which making and starting SPE threads is charged. A kernel may also charge its
// messages to those threads under it.
const ScheduleCost = "schedule"

// startPPE starts a PPE thread that runs body from the given cycle.
func (c *Chip) startPPE(name string, at int64, body func(*PPE)) {
	p := &PPE{
		thread:    thread{chip: c, clock: c.hardware.NewPPE(name)},
		offloaded: Region{SPEs: make([]Stats, len(c.spes))},
	}
	if c.sampler != nil {
		p.fast = c.sampler.NewPPE(p.clock, p.offloaded.SPEs)
	}
	p.clock.Start(at, func() { body(p) })
}

// Go starts another PPE thread.
func (p *PPE) Go(name string, body func(*PPE)) {
	p.clock.CheckTurn()
	p.chip.startPPE(name, p.Now(), body)
}

// CreateContexts charges for making n SPE contexts and loading a program in each. A context is the operating system's
// record of a program on one SPE.
func (p *PPE) CreateContexts(n int) { p.chargeScheduling(float64(n) * p.chip.Machine.PPE.ContextUs) }

// StartThreads charges for starting and joining n SPE threads. Start and
// Offload leave this out, as if the threads were already running.
func (p *PPE) StartThreads(n int) { p.chargeScheduling(float64(n) * p.chip.Machine.PPE.StartUs) }

// chargeScheduling charges time under the name ScheduleCost.
func (p *PPE) chargeScheduling(microseconds float64) {
	p.Work(ScheduleCost, p.chip.Machine.CyclesOfUs(microseconds))
}

// Stats returns a copy of this thread's counts so far.
func (p *PPE) Stats() Stats { return p.clock.Stats.Clone() }
