package cellmodel

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// The limits of a whole program.
const (
	DefaultMaxCycles = 10_000_000_000
	MaxWritten       = 1 << 30 // bytes of main memory, anywhere in its 64 bits
	MaxMailbox       = 1 << 20 // words that one SPE writes to each outbound mailbox
)

// ErrRunaway is the cause of the Fault of a program that reached MaxCycles.
var ErrRunaway = errors.New("the program is still running")

// ExitStop is the stop code of exit(0). A program that returns from its entry
// stops with it, plus the low byte of $3.
const ExitStop = 0x2000

// A Launch says how to start a whole program.
type Launch struct {
	SPEs int
	// Args go in $4 onwards. Like the SPE's number in $3, they have 64 bits.
	Args []uint64
	// Inbox is the words that the PPE sends to each SPE's inbound mailbox.
	Inbox []uint32
	// MaxCycles is DefaultMaxCycles if it is zero.
	MaxCycles int64
}

// An Execution is what a whole program did.
type Execution struct {
	Region
	Endings []Ending // by SPE
	// Warnings have one Fault for each instruction that is at risk on the
	// hardware, such as a load that races with a DMA command.
	Warnings []*Fault
}

// An Ending is what one SPE left behind.
type Ending struct {
	Stop uint32
	// The PPE reads both outbound mailboxes as soon as they are written.
	Mailbox, InterruptMailbox []uint32
}

// program is a whole program that is running.
type program struct {
	Execution
	Launch
	image *object.Image
	// quantum is how far an SPU may run ahead of the rest of the chip, and so
	// how late it may see a DMA's bytes without waiting for them.
	quantum    int64
	interrupts int   // the address of an instruction that enables them, or -1
	accesses   int64 // reads and writes of channels, by all SPEs
	warned     map[int]bool
}

const (
	// Without DMA, SPEs cannot affect each other and run on the longQuantum. The
	// short one starts with the first command that addresses an SPE.
	dmaQuantum, shortQuantum = 1024, 64

	// These two count back from the end of the local store.
	exitOffset  = 0x1c // of the address in $0
	frameOffset = 0x30 // of that in $1, as crt0 leaves it
	firstArg    = 4
)

// Exec runs a whole program on SPEs 0 onwards, in exact mode, until each has
// stopped and its DMA is complete. Any address of main memory can be used
// without Alloc. Even with an error, it returns what the program had done.
func (c *Chip) Exec(ctx context.Context, image *object.Image, launch Launch) (*Execution, error) {
	launch.MaxCycles = cmp.Or(launch.MaxCycles, DefaultMaxCycles)
	p := &program{Launch: launch, image: image, quantum: longQuantum, interrupts: -1, warned: map[int]bool{}}
	switch err := image.Runnable(c.Machine.SPU.LocalStore()); {
	case err != nil:
		return &p.Execution, err
	case launch.SPEs < 1 || launch.SPEs > len(c.spes):
		return &p.Execution, fmt.Errorf("%s has 1 to %d SPEs, not %d", c.Machine.Name, len(c.spes), launch.SPEs)
	case len(launch.Args) > isa.NumRegs-firstArg:
		return &p.Execution, fmt.Errorf("the registers hold %d arguments, not %d", isa.NumRegs-firstArg, len(launch.Args))
	}
	for pc := 0; pc < len(image.Bytes); pc += 4 {
		if in := image.Inst(pc); in.Op == isa.Wrch && in.Imm == isa.Cmd {
			p.quantum = dmaQuantum
		} else if in.Flags == isa.EnableInterrupts && image.IsCode(pc) {
			p.interrupts = pc
		}
	}
	c.Mode, c.sampler = Exact, nil
	c.program, p.Endings = p, make([]Ending, launch.SPEs)
	var job *Job
	err := c.Run(ctx, func(ppe *PPE) { job = ppe.Start(launch.SPEs, (*SPE).runProgram) })
	if err == nil {
		p.Region = job.region.padded(job.region.Cycles())
	}
	return &p.Execution, err
}

func (s *SPE) runProgram() {
	p, core := s.chip.program, s.core
	wide := func(v uint64) spu.Quad { return spu.Quad{spu.Preferred: uint32(v >> 32), spu.Preferred - 1: uint32(v)} }
	exitAddress := uint32(len(core.LS) - exitOffset)
	firstFrame := len(core.LS) - frameOffset
	core.Write(0, p.image.Bytes)
	core.Pipeline.Reset()
	core.PC, core.Return = uint32(p.image.Entry), exitAddress
	core.Reg[0], core.Reg[3] = spu.Scalar(exitAddress), wide(uint64(s.ID))
	core.Reg[1] = wide(uint64(firstFrame)<<32 | uint64(max(firstFrame-len(p.image.Bytes), 0))) // with the space left
	for i, arg := range p.Args {
		core.Reg[firstArg+i] = wide(arg)
	}
	s.inbox.in.words = slices.Clone(p.Inbox)
	s.pc, s.place = p.image.Entry, s.here
	if profiler := s.chip.profiler; profiler != nil {
		s.watch(profiler.image(p.image, len(core.LS)), 0)
	}

	exit := s.run(p.image.Name, math.MaxInt64)
	s.unwatch()
	s.catchUp(p.image.Name)
	if exit.Reason == spu.Returned {
		p.Endings[s.ID].Stop = ExitStop + core.Reg[3][spu.Preferred]&0xff
	} else {
		p.Endings[s.ID].Stop = s.stopCode(exit.Inst)
	}
}

// stopCode tells a stop instruction from the data that a program has run into:
// any small number is a stop.
func (s *SPE) stopCode(in isa.Inst) uint32 {
	const libraryCalls, breakpoint = 0x21, 0x3fff
	image, word := s.chip.program.image, binary.BigEndian.Uint32(s.core.LS[s.pc:])
	constant := s.pc < len(image.Bytes) && word == image.Word(s.pc) && !image.IsCode(s.pc-4)
	switch {
	case !image.IsCode(s.pc) && (word == 0 || constant):
		s.Fail(s.astray())
	case in.Op == isa.Stopd:
		return breakpoint
	case in.Imm>>8 == libraryCalls:
		s.warn(fmt.Errorf("stop %#x asks the PPE for a library call such as printf, which is not modelled, so the SPE ends here", in.Imm))
	}
	return uint32(in.Imm)
}

// astray is the fault of an SPU that has left its program.
func (s *SPE) astray() error {
	image := s.chip.program.image
	if image.IsCode(s.pc-4) && image.Inst(s.pc-4).Op.Info().Form.Flow != isa.Jump {
		return fmt.Errorf("it ran off the end of the code, after %s: end the program with stop", image.Locate(s.pc-4))
	}
	cause := "a wild branch led here, where there is no code"
	if link := int(s.core.Reg[0][spu.Preferred]); image.IsCode(link - 4) {
		cause += "; the link register is from the call at " + image.Locate(link-4)
	}
	return errors.New(cause)
}

// pace lets the rest of the chip catch up with a whole program, and returns the
// cycle to which the program may then run.
func (s *SPE) pace(activity string) int64 {
	p, cycle, quantum := s.chip.program, s.core.Pipeline.Cycle, s.chip.program.quantum
	if cycle >= p.MaxCycles {
		s.pc = int(s.core.PC)
		s.Fail(fmt.Errorf("%w after %d cycles", ErrRunaway, p.MaxCycles))
	}
	switch {
	case s.channels.events.mask != 0:
		quantum = shortQuantum
	case p.SPEs == 1 && s.mfc.Busy == 0 || quantum == longQuantum:
		return min(cycle+longQuantum, p.MaxCycles)
	}
	if synced := s.chip.events.Now; cycle-synced >= quantum {
		s.catchUp(activity)
		s.Sync()
		s.notice()
	}
	return min(s.chip.events.Now+quantum, p.MaxCycles)
}

// post writes to an outbound mailbox.
func (s *SPE) post(channel int, word uint32) {
	p := s.chip.program
	if p == nil {
		s.send(&s.inbox.out, word) // control code has one way to read both
		return
	}
	words, read := &p.Endings[s.ID].Mailbox, uint32(outboundEvent)
	if channel == isa.WrOutIntrMbox {
		words, read = &p.Endings[s.ID].InterruptMailbox, interruptEvent
	}
	if len(*words) == MaxMailbox {
		s.Fail(fmt.Errorf("it has written %d words to its mailbox: if the loop is no runaway, put results in main memory", MaxMailbox))
	}
	*words = append(*words, word)
	s.channels.events.pending |= read
}

func (s *SPE) checkInterrupts() {
	if p := s.chip.program; p != nil && p.interrupts >= 0 && s.channels.events.mask != 0 {
		s.warn(fmt.Errorf("these events will not interrupt the program, though %s enables that: interrupts are not modelled", s.locate(p.interrupts)))
	}
}

// warned reports whether the present instruction already has a warning.
func (s *SPE) warned() bool { return s.chip.program != nil && s.chip.program.warned[s.pc] }

func (s *SPE) warn(cause error) {
	if p := s.chip.program; !s.warned() {
		p.warned[s.pc], p.Warnings = true, append(p.Warnings, &Fault{Thread: s.name, Place: s.where(), Cause: cause})
	}
}
