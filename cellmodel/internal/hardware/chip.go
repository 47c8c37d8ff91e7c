// Package hardware is the chip itself: the SPEs with their DMA engines (MFCs) and mailboxes, main memory, and the
// threads that keep modelled time. docs/glossary.md explains the Cell's terms.
//
// Each [Thread] is a coroutine with its own clock, and one event queue decides which runs next. The time for which a
// thread runs before it is suspended again is called its turn. To charge a thread is to advance its clock, and to count
// those cycles under a cause.
//
// The package does not know what software it runs. Package cellmodel runs kernels on it and package runner runs whole
// programs; each implements [Software].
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
	Timeline  *trace.Timeline          // if not nil, records what each thread and MFC does
	Progress  func(instructions int64) // if not nil, is called now and then with Chip.Executed
	Interpret bool                     // keeps SPU code from being translated for the host
	// NoData makes DMA take its time but copy no bytes, except to a signal or mailbox register. It also turns off race
	// detection.
	NoData bool
	// OpenMemory lets DMA reach any address, allocated or not, until MaxWritten bytes have been written.
	OpenMemory bool
}

// A Chip is one Cell system, for one Run. Despite the name it may have two processors, each with its own part of main
// memory. Those are called chip 0 and chip 1.
type Chip struct {
	Options
	Machine machine.Machine
	Memory  Memory
	Events  *event.Queue
	Fabric  *fabric.Fabric

	// OnWrite, if set, is called with each range of effective addresses that DMA has just written.
	OnWrite func(at EA, size int)
	// SPEsInContact is set by the first DMA command that addresses an SPE.
	SPEsInContact bool
	// Instructions counts the SPU instructions that threads were charged for, and Executed those that the simulator
	// really ran. They differ when a routine is charged the cost of an earlier call without being run, as in fast mode.
	Instructions, Executed int64
	// HostTime is how long Run took on this computer.
	HostTime time.Duration

	spes    []*SPE          // each is nil until its first use
	threads []*Thread       // the threads that have started and not ended
	running *Thread         // the thread whose turn began last; nil outside Run, and just after a thread ends
	due     *Thread         // the thread whose timer has just fired, until nextThread takes it
	steps   uint            // counts the calls of Events.Step, to pace poll
	ctx     context.Context // nil until Run
	err     error           // the first failure

	threadsMade int             // counts every thread ever made, to give each timer its own rank
	coroutines  coroutine.Group // one for each live thread; Main is the goroutine that called Run
	stopping    bool            // the run is over, and each thread is to unwind

	translations jit.Cache // SPU code translated for the host, which the SPEs share
}

// New returns a chip whose memory is empty. If a field of m is out of range, Run returns the error.
func New(m machine.Machine, options Options) *Chip {
	err := checkMachine(m)
	if err != nil {
		// Any valid machine lets the caller store its inputs before Run fails. This preset always exists.
		m, _ = machine.Preset("ps3")
	}
	c := &Chip{Options: options, Machine: m, Events: event.NewQueue(), err: err}
	c.spes = make([]*SPE, m.SPEs())
	c.Fabric = fabric.New(&c.Machine)
	if c.Timeline != nil {
		c.Timeline.ClockHz = m.ClockHz()
	}
	return c
}

// checkMachine returns an error if m is empty, or if a field that was assigned directly has a value that Machine.Set
// would refuse.
func checkMachine(m machine.Machine) error {
	if m == (machine.Machine{}) {
		return errors.New("the machine is empty; start from a machine.Preset")
	}
	for _, change := range m.Changes() {
		err := m.Set(change.Key, change.Value) // only for its check: m is a copy
		if err != nil {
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

// Recycle releases the memory of the SPEs' local stores, for later chips to reuse. Call it once, after Run.
func (c *Chip) Recycle() {
	for _, s := range c.spes {
		if s != nil {
			s.Core.Recycle()
		}
	}
}

// runThreads runs the threads until the run fails, or until every thread has ended or is blocked for good.
func (c *Chip) runThreads() {
	defer recoverAbort() // a thread in RunInline may fail while this goroutine runs its turn
	for {
		t := c.nextThread()
		if t == nil {
			return
		}
		c.coroutines.Run(t.coroutine) // returns when any thread ends, or when no thread can run
		c.running = nil
	}
}

// nextThread steps the event queue until a thread must be resumed on its own coroutine, marks that thread as running,
// and returns it. It runs the turns of threads in RunInline itself. It returns nil if the run is over or no event is
// left.
func (c *Chip) nextThread() *Thread {
	const stepsPerPoll = 1 << 11 // a choice: rare enough to cost little, yet a cancelled run soon stops
	for c.err == nil && !c.stopping {
		fired := c.Events.Step()
		if !fired {
			break
		}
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
		if t.inline == nil {
			return t
		}
		finished := t.inline()
		if finished {
			t.inline = nil
			return t // so that its call of RunInline returns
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

// Fail makes err the run's error, unless err is nil or the run has already failed. No further turn then begins.
func (c *Chip) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Running returns the thread whose Go code is running, or nil.
func (c *Chip) Running() *Thread { return c.running }

// Threads returns the threads that have started and not ended. Callers must not change the list.
func (c *Chip) Threads() []*Thread { return c.threads }

// stopThreads unwinds the threads that are still suspended. They stay in c.threads, for deadlock to describe. A second
// call does nothing more.
func (c *Chip) stopThreads() {
	c.stopping = true
	c.running = nil
	for _, t := range slices.Clone(c.threads) {
		t.deferring = nil // so that Resolve, which may still be called, does not try to play a backlog
		if !t.coroutine.Ended() {
			c.coroutines.Run(t.coroutine)
		}
	}
}
