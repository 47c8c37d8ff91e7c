// Package runner runs whole SPU programs, from an ELF file or the assembler, on the hardware that package cellmodel
// runs kernels on. No Go code takes part: the SPUs reach the rest of the chip through their channels, and
// the runner answers the library calls that they make of the PPE. See docs/glossary.md for these terms.
//
//  1. Make a [Chip] from a machine, and put the inputs in its memory with [Chip.Write].
//  2. Call [Chip.Exec] with the program.
//  3. Read the time from the [Execution], and the outputs with [Chip.Read].
package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cellbench/cellbench/cellmodel/internal/channel"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/libc"
	"github.com/cellbench/cellbench/cellmodel/internal/profiling"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// The limits of a program.
const (
	DefaultMaxCycles = 10_000_000_000
	MaxWritten       = hardware.MaxWritten // bytes written to main memory, at any 64-bit addresses
	MaxOutput        = libc.MaxOutput      // bytes that one SPE prints
	MaxMailbox       = 1 << 20             // words that one SPE writes to each outbound mailbox
)

// A Fault is an error that would stop or hang a program on the hardware. It is the same type as cellmodel.Fault.
type Fault = hardware.Fault

// A Deadlock is the cause of the Fault of a program whose running SPEs are all blocked for good. Its methods
// WaitsForInbox and WaitsForSignal report whether any of them waits for its inbound mailbox, or for a signal.
type Deadlock = hardware.Deadlock

// ErrRunaway is the cause of the Fault of a program that reached MaxCycles.
var ErrRunaway = errors.New("the program is still running")

// Options are the choices for one simulation.
type Options struct {
	// Timeline records what each SPE and MFC does, if it is set.
	Timeline *trace.Timeline
	// Profile receives the SPEs' cycles by instruction, if it is set.
	Profile *trace.Profile
	// Progress is called periodically, if it is set, with the number of SPU instructions executed so far.
	Progress func(instructions int64)
	// Interpret keeps SPU code from being translated for the host. Only the speed of the simulation differs.
	Interpret bool
}

// A Chip is one Cell system, with one or two processors. Exec can be called only once. Every address of main memory can
// be used without allocating it.
type Chip struct {
	Machine machine.Machine

	hardware *hardware.Chip
	profile  *trace.Profile
	plain    bool // turns off the fast paths, so that tests can compare the results
}

// New returns a chip whose memory is all zero. If a field of the machine is out of range, Exec returns the error.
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

// Read copies bytes from main memory.
func (c *Chip) Read(at uint64, data []byte) { c.hardware.Memory.Read(hardware.EA(at), data) }

// LocalStore returns the local store of one of the machine's SPEs, as Exec left it.
func (c *Chip) LocalStore(spe int) []byte { return c.hardware.SPE(spe).Core.LS }

// HostTime returns how long Exec took on the host computer.
func (c *Chip) HostTime() time.Duration { return c.hardware.HostTime }

// An Execution is what a program did.
type Execution struct {
	// Region has no SPEs if the program could not start.
	trace.Region
	Endings []Ending // by SPE
	// Warnings have one Fault for each instruction that is at risk on the hardware, such as a load that races with a
	// DMA command.
	Warnings []*Fault
}

// An Ending is the final state and the output of one SPE.
type Ending struct {
	// Stopped is false if the run failed before this SPE ended. Stop is the stop code, and is valid only if Stopped.
	Stopped bool
	Stop    uint32
	// Exited is true if the stop was an exit call of Linux or of the PS3. Status is then the exit status.
	Exited bool
	Status int32
	// Result is the final value of $3, the register of a function's result.
	Result Register
	// Mailbox and InterruptMailbox are the words that the SPE wrote to its two outbound mailboxes, except for requests
	// for spu_printf. The PPE reads each word as soon as it is written.
	Mailbox, InterruptMailbox []uint32
	// Output is what the SPE printed to its standard output and standard error. It may hold any bytes.
	Output []byte
	// LibraryCalls counts the calls that were served. Their cycles are in the SPE's Stats, under LibraryCost.
	LibraryCalls int64
}

// A program is what the SPEs of one Exec share.
type program struct {
	Execution
	Launch
	image  *object.Image
	spes   []*spe
	lines  channel.Lines // the cache lines that the SPEs hold for atomic commands
	system *libc.System

	plain     bool         // no fast path is used, in the cores or in the channels
	interacts bool         // the image has an instruction that issues a DMA command, or ends other SPEs
	accesses  int64        // counts all SPEs' library calls and channel reads and writes; see spinCheck
	warned    map[int]bool // the addresses of the instructions that have a warning
}

// Exec runs a program on SPEs 0 to launch.SPEs-1, until each has stopped and its DMA is complete. If it returns an
// error, the Execution still describes what the program did until then.
func (c *Chip) Exec(ctx context.Context, image *object.Image, launch Launch) (*Execution, error) {
	launch.MaxCycles = cmp.Or(launch.MaxCycles, DefaultMaxCycles)
	err := cmp.Or(image.Runnable(c.Machine.SPU.LocalStore()), launch.check(&c.Machine))
	if err != nil {
		return new(Execution), err
	}
	p := newProgram(image, launch)
	p.plain = c.plain
	profiler := profiling.New()
	err = c.hardware.Run(ctx, func() {
		for id := range launch.SPEs {
			p.start(c.hardware.SPE(id))
		}
		if c.profile != nil {
			p.watch(profiler)
		}
	})
	if errors.Is(err, errGroupExit) {
		err = nil
	}
	for _, s := range p.spes {
		finishErr := s.finish()
		err = cmp.Or(err, finishErr)
		p.Region.SPEs = append(p.Region.SPEs, s.Stats)
	}
	p.Region = p.Region.Lasting(p.Region.Cycles()) // the SPEs that stopped early are idle until the last one stops
	if c.profile != nil {
		profiler.Report(c.profile)
	}
	return &p.Execution, err
}

func newProgram(image *object.Image, launch Launch) *program {
	p := &program{Launch: launch, image: image, warned: map[int]bool{}}
	p.system = libc.NewSystem(launch.Stdin, launch.Folder)
	p.Endings = make([]Ending, launch.SPEs)
	p.interacts = mayInteract(image)
	return p
}

// mayInteract reports whether any word of an image would issue a DMA command, or end the other SPEs. Data counts too,
// since a program may run it.
func mayInteract(image *object.Image) bool {
	for pc := 0; pc < len(image.Bytes); pc += isa.InstSize {
		in := image.Inst(pc)
		issuesCommand := in.Op == isa.Wrch && in.Imm == isa.Cmd
		endsGroup := in.Op == isa.Stop && in.Imm == groupExitStop
		if issuesCommand || endsGroup {
			return true
		}
	}
	return false
}

// watch profiles the program on all its SPEs.
func (p *program) watch(profiler *profiling.Profiler) {
	const loadAddress = 0
	code := profiler.Program(p.image, len(p.spes[0].Core.LS))
	for _, s := range p.spes {
		profiler.Follow(s.SPE).Watch(code, loadAddress)
	}
}
