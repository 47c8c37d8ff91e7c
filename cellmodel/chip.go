// Package cellmodel is a timing model of the Cell Broadband Engine: SPEs that
// execute real SPU code, and the MFCs, bus and memory that feed them.
//
// A program has three parts. Its routines are SPU code, from package asm. Its
// control code is Go, and runs on an [SPE]: it issues DMA, waits and calls
// routines. Its main thread is Go too, and runs on the [PPE]:
//
//  1. Make a [Chip] from a machine, and put the inputs in its memory with [Put].
//  2. Call [Chip.Run] with the main thread, which calls [PPE.Offload].
//  3. Read the time from the [Region] that it returns, and the outputs with [Get].
//
// The threads are coroutines that take turns in the order of modelled time, so
// they need no locks and every run gives the same result.
package cellmodel

import (
	"context"
	"errors"
	"time"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/jit"
	"github.com/cellbench/cellbench/cellmodel/internal/sampling"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Mode says how much of a program is executed.
type Mode uint8

const (
	// Exact executes every instruction on real data, and fails a program that
	// touches a buffer before it has waited for the buffer's DMA.
	Exact Mode = iota
	// Fast finds the time without the data, to within 1%. It executes a routine once
	// for each shape and reuses its cycles, and simulates only a sample of a long
	// run's DMA. Whatever would need the data fails with [ErrNeedsData].
	Fast
)

func (m Mode) String() string { return [...]string{"exact", "fast"}[m] }

// Options are the choices for one simulation. The zero value is exact mode.
type Options struct {
	Mode      Mode
	Placement Placement
	// Memo lets fast runs share the cycles of their routines.
	Memo *Memo
	// Timeline, if set, records every span. All DMA is simulated until it is full.
	Timeline *trace.Timeline
	// Profile, if set, receives the SPEs' cycles, and all DMA is simulated.
	Profile *trace.Profile
	// Progress, if set, is told now and then how many instructions have run.
	Progress func(instructions int64)
	// Interpret keeps SPU code from being translated for the host. Only the
	// speed of the simulation differs.
	Interpret bool
}

// A Chip is one Cell system, with one or two processors, for one Run.
type Chip struct {
	Options
	Machine machine.Machine

	memory  memory
	events  event.Queue
	fabric  *fabric.Fabric
	spes    []*SPE // each made on first use
	threads []*thread
	running *thread
	due     *thread           // to be resumed next
	steps   uint              // of the queue
	sampler *sampling.Sampler // nil if all DMA is simulated
	// instructions counts the program's, and executed those that really ran.
	instructions, executed int64

	routines []*asm.Routine
	program  *program // if a whole one is running
	profiler *profiler
	guards   []Guard
	atomics  []*SPE // those that have used an atomic command
	hostTime time.Duration
	ctx      context.Context
	err      error

	translations jit.Cache
}

// New returns a chip whose memory is empty. If a field of the machine is out of
// range, Run says so.
func New(m machine.Machine, options Options) *Chip {
	err := checkMachine(m)
	if err != nil {
		m, _ = machine.Preset("ps3") // to hold the inputs until then
	}
	c := &Chip{Options: options, Machine: m, fabric: fabric.New(&m), spes: make([]*SPE, m.SPEs()), err: err}
	if c.Profile != nil {
		c.profiler = newProfiler()
	}
	if c.Mode == Fast && c.Profile == nil {
		c.sampler = sampling.New()
	}
	if c.Memo == nil || c.Profile != nil { // a profile must see each routine run
		c.Memo = new(Memo)
	}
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

// Run runs main as the PPE's first thread, until it and all that it started
// have ended. What would fault or hang on the hardware is returned as a [*Fault].
func (c *Chip) Run(ctx context.Context, main func(ppe *PPE)) error {
	if c.ctx != nil {
		return errors.New("a chip runs once; make another")
	}
	c.ctx = ctx
	defer c.stopThreads()
	defer func(start time.Time) { c.hostTime = time.Since(start) }(time.Now())
	if c.err == nil {
		c.startPPE("PPE", nil, main)
	}
	for t := c.nextThread(); t != nil; t = c.nextThread() {
		c.due, c.running = nil, t
		t.resume()
		c.running = nil
	}
	if c.err == nil && len(c.threads) > 0 {
		c.err = c.deadlock()
	}
	if errors.Is(c.err, ErrNeedsData) { // the caller may try again with the same options
		if c.Timeline != nil {
			*c.Timeline = trace.Timeline{Limit: c.Timeline.Limit}
		}
	} else if c.profiler != nil {
		c.profiler.report(c.Profile)
	}
	return c.err
}

// nextThread fires timers until a thread is due. It returns nil if the run has
// failed, or nothing more can happen.
func (c *Chip) nextThread() *thread {
	for ; c.err == nil && c.due == nil && c.events.Step(); c.steps++ {
		if c.steps%(1<<14) == 0 {
			c.poll()
		}
	}
	if c.err != nil {
		return nil
	}
	return c.due
}

// poll lets the outside world in.
func (c *Chip) poll() {
	if c.Progress != nil {
		c.Progress(c.executed)
	}
	c.fail(c.ctx.Err())
}

// fail ends the run, unless err is nil or the run has already failed.
func (c *Chip) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Instructions is the number of SPU instructions in the whole run, in either mode.
func (c *Chip) Instructions() int64 { return c.instructions }

// Executed is the number of SPU instructions that were really executed, which
// in fast mode is far fewer than the program's.
func (c *Chip) Executed() int64 { return c.executed }

// Routines lists the routines that any SPE loaded, in the order of first use.
func (c *Chip) Routines() []*asm.Routine { return c.routines }

// HostTime is how long Run took on this computer.
func (c *Chip) HostTime() time.Duration { return c.hostTime }
