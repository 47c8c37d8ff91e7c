// Package hardware is the chip itself: SPEs with their MFCs and mailboxes, main memory, and the threads that keep
// modelled time. It knows nothing of what runs on it. Package cellmodel runs kernels on it, package runner runs whole
// programs, and each tells it what it needs to know through [Software].
package hardware

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cellbench/cellbench/cellmodel/internal/coroutine"
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/jit"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// Options are the choices for one simulation.
type Options struct {
	Placement Placement
	Timeline  *trace.Timeline          // may be nil
	Progress  func(instructions int64) // may be nil
	Interpret bool                     // keeps SPU code from being translated for the host
	// NoData makes DMA take its time but move no bytes, other than those for a register. No race is looked for.
	NoData bool
	// OpenMemory lets DMA reach any address, allocated or not, until MaxWritten bytes have been written.
	OpenMemory bool
}

// A Chip is one Cell system, with one or two processors, for one Run.
type Chip struct {
	Options
	Machine machine.Machine
	Memory  Memory
	Events  *event.Queue
	Fabric  *fabric.Fabric

	// OnWrite, if set, is told of each range of effective addresses that DMA has just written.
	OnWrite func(at EA, size int)
	// SPEsInContact is set by the first DMA command that addresses an SPE.
	SPEsInContact bool
	// Instructions counts those that were charged, and Executed those that really ran.
	Instructions, Executed int64
	// HostTime is how long Run took on this computer.
	HostTime time.Duration

	spes    []*SPE    // each is nil until its first use
	threads []*Thread // those that have started and not ended
	running *Thread   // nil between threads
	due     *Thread   // to be resumed next
	steps   uint      // of the event queue
	ctx     context.Context
	err     error // the first failure

	threadsMade int             // including those that have ended, and those yet to start
	coroutines  coroutine.Group // the threads', with Run as Main
	stopping    bool            // the run is over, and each thread is to unwind

	translations jit.Cache
}

// New returns a chip whose memory is empty. If a field of the machine is out of range, Run says so.
func New(m machine.Machine, options Options) *Chip {
	err := checkMachine(m)
	if err != nil {
		m, _ = machine.Preset("ps3") // to hold the inputs until then
	}
	c := &Chip{Options: options, Machine: m, Events: event.NewQueue(), err: err}
	c.spes = make([]*SPE, m.SPEs())
	c.Fabric = fabric.New(&c.Machine)
	if c.Timeline != nil {
		c.Timeline.ClockHz = m.ClockGHz * 1e9
	}
	return c
}

// checkMachine holds fields that were assigned directly to the limits of Set.
func checkMachine(m machine.Machine) error {
	if m == (machine.Machine{}) {
		return errors.New("the machine is empty; start from a machine.Preset")
	}
	for _, p := range m.Changes() {
		if err := m.Set(p.Key, p.Value); err != nil {
			return err
		}
	}
	return nil
}

// ErrUsed is the error of a second Run.
var ErrUsed = errors.New("a chip runs once; make another")

// Run calls start, which starts the first threads, and runs until every thread has ended. What would fault or hang on
// the hardware is returned as a [*Fault].
func (c *Chip) Run(ctx context.Context, start func()) error {
	if c.ctx != nil {
		return ErrUsed
	}
	c.ctx = ctx
	began := time.Now()
	defer func() { c.HostTime = time.Since(began) }()
	defer c.stopThreads()
	if c.err == nil {
		start()
	}
	c.runThreads()
	if c.err == nil && len(c.threads) > 0 {
		c.err = c.deadlock()
	}
	return c.err
}

// Recycle gives the SPEs' local stores to later chips. Call it once, after Run.
func (c *Chip) Recycle() {
	for _, s := range c.spes {
		if s != nil {
			s.Core.Recycle()
		}
	}
}

// runThreads returns when none can go on.
func (c *Chip) runThreads() {
	defer recoverAbort() // an inline turn may fail on this goroutine
	for t := c.nextThread(); t != nil; t = c.nextThread() {
		c.coroutines.Run(t.coroutine) // until any thread ends, or none can go on
		c.running = nil
	}
}

// nextThread fires timers until a thread needs its own coroutine, and gives it the turn. It returns nil if the run is
// over, or nothing more can happen.
func (c *Chip) nextThread() *Thread {
	const stepsPerPoll = 1 << 11
	for c.err == nil && !c.stopping && c.Events.Step() {
		if c.steps%stepsPerPoll == 0 {
			c.poll()
		}
		c.steps++
		t := c.due
		if t == nil || c.err != nil {
			continue
		}
		c.running = t
		c.due = nil
		needsCoroutine := t.inline == nil || t.takeInlineTurn()
		if needsCoroutine {
			return t
		}
	}
	return nil
}

// poll reports progress, and fails a run that has been cancelled.
func (c *Chip) poll() {
	if c.Progress != nil {
		c.Progress(c.Executed)
	}
	c.Fail(c.ctx.Err())
}

// Fail ends the run, unless err is nil or the run has already failed.
func (c *Chip) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Running returns the thread whose Go code is running, or nil.
func (c *Chip) Running() *Thread { return c.running }

// Threads returns those that have started and not ended. Callers must not change the list.
func (c *Chip) Threads() []*Thread { return c.threads }

// stopThreads unwinds the threads that are still suspended.
func (c *Chip) stopThreads() {
	c.stopping = true
	c.running = nil
	for _, t := range slices.Clone(c.threads) {
		t.deferring = nil // no backlog can be played now, but the thread's clock may still be read
		if !t.coroutine.Ended() {
			c.coroutines.Run(t.coroutine)
		}
	}
}
