// Package runner runs whole SPU programs, from an ELF file or the assembler, on the hardware that package cellmodel
// runs kernels on. No Go code takes part: the SPUs reach the rest of the chip through their channels.
//
//  1. Make a [Chip] from a machine, and put the inputs in its memory with [Chip.Write].
//  2. Call [Chip.Exec] with the program.
//  3. Read the time from the [Execution], and the outputs with [Chip.Read].
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellbench/cellbench/cellmodel/internal/channel"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/profiling"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// The limits of a program.
const (
	DefaultMaxCycles = 10_000_000_000
	MaxWritten       = hardware.MaxWritten // bytes of main memory, anywhere in its 64 bits
	MaxMailbox       = 1 << 20             // words that one SPE writes to each outbound mailbox
)

// A Fault is something that would stop or hang a program on the hardware. It is the same type as cellmodel.Fault.
type Fault = hardware.Fault

// ErrRunaway is the cause of the Fault of a program that reached MaxCycles.
var ErrRunaway = errors.New("the program is still running")

// ExitStop is the stop code of exit(0). A program that returns from its entry stops with it, plus the low byte of $3.
const ExitStop = 0x2000

// Options are the choices for one simulation.
type Options struct {
	// Timeline, if set, records every span.
	Timeline *trace.Timeline
	// Profile, if set, receives the SPEs' cycles.
	Profile *trace.Profile
	// Progress, if set, is told now and then how many instructions have run.
	Progress func(instructions int64)
	// Interpret keeps SPU code from being translated for the host. Only the speed of the simulation differs.
	Interpret bool
}

// A Chip is one Cell system, with one or two processors, for one Exec. Any address of its main memory can be used.
type Chip struct {
	Machine machine.Machine

	hardware *hardware.Chip
	profile  *trace.Profile
}

// New returns a chip whose memory is all zero. If a field of the machine is out of range, Exec says so.
func New(m machine.Machine, options Options) *Chip {
	chip := hardware.New(m, hardware.Options{
		Timeline:   options.Timeline,
		Progress:   options.Progress,
		Interpret:  options.Interpret,
		OpenMemory: true,
	})
	return &Chip{Machine: chip.Machine, hardware: chip, profile: options.Profile}
}

// Write copies bytes to main memory. It takes no modelled time.
func (c *Chip) Write(at uint64, data []byte) { c.hardware.Memory.Write(hardware.EA(at), data) }

// Read is the inverse of Write.
func (c *Chip) Read(at uint64, data []byte) { c.hardware.Memory.Read(hardware.EA(at), data) }

// HostTime is how long Exec took on this computer.
func (c *Chip) HostTime() time.Duration { return c.hardware.HostTime }

// A Launch says how to start a program.
type Launch struct {
	SPEs int
	// Args go in $4 onwards. Like the SPE's number in $3, they have 64 bits.
	Args []uint64
	// Inbox is the words that the PPE sends to each SPE's inbound mailbox.
	Inbox []uint32
	// MaxCycles is DefaultMaxCycles if it is zero.
	MaxCycles int64
}

// An Execution is what a program did.
type Execution struct {
	trace.Region
	Endings []Ending // by SPE
	// Warnings have one Fault for each instruction that is at risk on the hardware, such as a load that races with a
	// DMA command.
	Warnings []*Fault
}

// An Ending is what one SPE left behind.
type Ending struct {
	Stop uint32
	// The PPE reads both outbound mailboxes as soon as they are written.
	Mailbox, InterruptMailbox []uint32
	// Output is what it printed.
	Output []byte
}

// A program is what the SPEs of one Exec share.
type program struct {
	Execution
	Launch
	image *object.Image
	spes  []*spe
	lines channel.Lines

	usesDMA  bool         // the image has an instruction that issues a command
	accesses int64        // reads and writes of channels, by all SPEs
	warned   map[int]bool // the addresses of the instructions that have a warning
}

// Exec runs a program on SPEs 0 onwards, until each has stopped and its DMA is complete. Even with an error, it returns
// what the program had done.
func (c *Chip) Exec(ctx context.Context, image *object.Image, launch Launch) (*Execution, error) {
	launch.MaxCycles = cmp.Or(launch.MaxCycles, DefaultMaxCycles)
	if err := c.check(image, &launch); err != nil {
		return new(Execution), err
	}
	p := newProgram(image, launch)
	profiler := profiling.New()
	err := c.hardware.Run(ctx, func() {
		for id := range launch.SPEs {
			p.start(c.hardware.SPE(id))
		}
		if c.profile != nil {
			p.watch(profiler)
		}
	})
	if c.profile != nil {
		profiler.Report(c.profile)
	}
	for _, s := range p.spes {
		p.Region.SPEs = append(p.Region.SPEs, s.Stats)
	}
	p.Region = p.Lasting(p.Cycles())
	return &p.Execution, err
}

// check returns the reason, if any, why a program cannot start.
func (c *Chip) check(image *object.Image, launch *Launch) error {
	const maxArgs = isa.NumRegs - firstArg
	if err := image.Runnable(c.Machine.SPU.LocalStore()); err != nil {
		return err
	}
	if launch.SPEs < 1 || launch.SPEs > c.Machine.SPEs() {
		return fmt.Errorf("%s has 1 to %d SPEs, not %d", c.Machine.Name, c.Machine.SPEs(), launch.SPEs)
	}
	if len(launch.Args) > maxArgs {
		return fmt.Errorf("the registers hold %d arguments, not %d", maxArgs, len(launch.Args))
	}
	return nil
}

func newProgram(image *object.Image, launch Launch) *program {
	p := &program{Launch: launch, image: image, warned: map[int]bool{}}
	p.Endings = make([]Ending, launch.SPEs)
	for pc := 0; pc < len(image.Bytes); pc += 4 {
		in := image.Inst(pc)
		if in.Op == isa.Wrch && in.Imm == isa.Cmd {
			p.usesDMA = true
		}
	}
	return p
}

// watch profiles the program on all its SPEs.
func (p *program) watch(profiler *profiling.Profiler) {
	code := profiler.Program(p.image, len(p.spes[0].Core.LS))
	for _, s := range p.spes {
		profiler.Follow(s.SPE).Watch(code, 0)
	}
}
