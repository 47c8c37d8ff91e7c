// Package cellmodel is a timing model of the Cell Broadband Engine. The Cell has a PowerPC core, the PPE, and several
// vector cores, the SPEs. An SPE's processor, the SPU, can address only a small local store, which its DMA engine, the
// MFC, fills from main memory. The model executes real SPU code, and times the MFCs, the bus and the memory.
// The SPU loads and stores 16-byte quadwords, and reaches the MFC and the other cores through ports called channels.
// docs/glossary.md explains the Cell's other terms.
//
// A program has three parts. Its routines are SPU code, from package asm. Its
// control code is Go, and runs on an [SPE]: it issues DMA, waits and calls
// routines. Its main thread is Go too, and runs on the [PPE]. To run a program:
//
//  1. Make a [Chip] from a machine, and put the inputs in its memory with [Put].
//  2. Call [Chip.Run] with the main thread, which calls [PPE.Offload].
//  3. Read the time from the [Region] that it returns, and the outputs with [Get].
//
// The threads are coroutines that take turns in the order of modelled time, so
// they need no locks and every run gives the same result. A run is either exact,
// with real data, or fast, with only the time; see [Mode].
//
// Package runner runs whole SPU programs, which have no Go in them, on the same hardware.
package cellmodel

import (
	"context"
	"errors"
	"time"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/channel"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/jit"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// Options are the choices for one simulation. The zero value is exact mode.
type Options struct {
	Mode      Mode
	Placement Placement
	// AllDMA keeps fast mode from skipping any DMA, so that it gives exact mode's time to the cycle.
	AllDMA bool
	// Memo lets fast runs share the cycles of their routines. A run with a Profile neither reads nor adds to it.
	Memo *Memo
	// Timeline records what each thread and MFC does, if it is set. No DMA is skipped until the timeline is full.
	Timeline *trace.Timeline
	// Profile receives the SPEs' cycles by instruction, if it is set. No DMA is skipped while profiling.
	Profile *trace.Profile
	// Progress is called periodically, if it is set, with the number of SPU instructions executed so far.
	Progress func(instructions int64)
	// Interpret keeps SPU code from being translated for the host. Only the
	// speed of the simulation differs.
	Interpret bool
}

// Translates reports whether SPU code is translated for this host, in a run that does not set [Options.Interpret]. That
// depends on the host's processor, and on the environment variables CELLBENCH_TRANSLATE and CELLBENCH_SIMD.
func Translates() bool { return jit.Enabled() }

// A Chip is a whole Cell system with its main memory. One Chip covers both processors of a machine that has two. A Chip
// can be run only once.
type Chip struct {
	Options
	Machine machine.Machine

	hardware *hardware.Chip
	sampler  *fast.Chip     // chooses the DMA that fast mode skips; nil if all DMA is simulated
	profiler *profiler      // nil without a Profile
	lines    channel.Lines  // keeps the cache lines of the SPEs' atomic commands coherent
	spes     []*SPE         // each is nil until its first use
	routines []*asm.Routine // see Routines
	guards   []Guard        // see AddGuard
	// outcomes caches this chip's lookups in the Memo, which is far slower to search.
	outcomes map[shapedCall]*fast.Outcome
}

// A Fault is an error that would stop or hang a program on the hardware. Its Thread names the thread, such as "SPE 3".
// Its Place is a line of control code or an address in a routine. Its Cause is the error that it wraps.
type Fault = hardware.Fault

type (
	// Stats say what one thread did with its time.
	Stats = trace.Stats
	// Traffic counts what an SPE's DMA commands moved.
	Traffic = trace.Traffic
	// A Region is a timed stretch of work on some SPEs.
	Region = trace.Region
)

// New returns a chip whose memory is empty. If a field of the machine is out of range, Run returns the error.
func New(m machine.Machine, options Options) *Chip {
	c := &Chip{Options: options, outcomes: map[shapedCall]*fast.Outcome{}}
	c.hardware = hardware.New(m, hardware.Options{
		Placement: options.Placement,
		Timeline:  options.Timeline,
		Progress:  options.Progress,
		Interpret: options.Interpret,
		NoData:    options.Mode == Fast,
	})
	c.Machine = c.hardware.Machine // m, or a valid stand-in if m is out of range
	c.spes = make([]*SPE, c.Machine.SPEs())
	if c.Profile != nil {
		c.profiler = newProfiler()
	} else if c.Mode == Fast && !c.AllDMA {
		c.sampler = fast.New()
	}
	if c.Memo == nil || c.Profile != nil { // a profile must see each routine run
		c.Memo = new(Memo)
	}
	return c
}

// Run runs main as the PPE's first thread, and returns when every thread has ended. If the program would fault or hang
// on the hardware, the error is a [*Fault].
func (c *Chip) Run(ctx context.Context, main func(ppe *PPE)) error {
	const firstCycle = 0
	err := c.hardware.Run(ctx, func() { c.startPPE("PPE", firstCycle, main) })
	if err == hardware.ErrUsed { // the chip had run already, so nothing has happened
		return err
	}
	switch {
	case errors.Is(err, ErrNeedsData): // the caller may try again, and pass the same Timeline and Profile
		c.Timeline.Clear()
	case c.profiler != nil:
		c.profiler.Report(c.Profile)
	}
	if c.Mode == Fast { // the local stores hold no results, so reuse their memory
		c.hardware.Recycle()
	}
	return err
}

// SkippedTooSoon reports whether a fast Run skipped DMA early on, and only later met SPEs that compete for the memory.
// Their time can depend on the exact cycle at which they start, so it may be off by more than 1%. The remedy is to run
// the program again on a new chip with [Options.AllDMA], as kernels.Run does.
func (c *Chip) SkippedTooSoon() bool { return c.sampler != nil && c.sampler.SkippedTooSoon() }

// Instructions returns the number of SPU instructions in the whole run, including any that fast mode did not execute.
func (c *Chip) Instructions() int64 { return c.hardware.Instructions }

// Executed returns the number of SPU instructions that the simulator executed. In fast mode that is far fewer than
// Instructions.
func (c *Chip) Executed() int64 { return c.hardware.Executed }

// Routines lists the routines that any SPE loaded, in the order of first use.
func (c *Chip) Routines() []*asm.Routine { return c.routines }

// HostTime returns how long Run took on the host computer.
func (c *Chip) HostTime() time.Duration { return c.hardware.HostTime }
