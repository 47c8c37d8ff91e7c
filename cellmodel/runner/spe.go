package runner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/channel"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An spe is one SPE that runs the program.
type spe struct {
	*hardware.SPE
	program  *program
	ending   *Ending
	channels *channel.Unit
	spin     spinCheck
}

const (
	firstArg = 4 // the register

	// These two count back from the end of the local store.
	exitOffset  = 0x1c // of the address in $0
	frameOffset = 0x30 // of that in $1, as crt0 leaves it
)

// start loads the program into an SPE, which runs it from cycle 0.
func (p *program) start(unit *hardware.SPE) {
	s := &spe{SPE: unit, program: p, ending: &p.Endings[unit.ID], channels: channel.New(unit, &p.lines)}
	p.spes = append(p.spes, s)
	s.Software = s
	s.channels.Collect = s.collect
	s.load()
	s.Start(0, func() {
		s.ending.Stop = s.run()
		s.Settle(p.image.Name)
		s.End()
	})
}

// load sets the local store, the registers and the mailbox as the program expects to find them.
func (s *spe) load() {
	p, core := s.program, s.Core
	core.LoadCode(0, p.image.Bytes)
	s.Enter(uint32(p.image.Entry), uint32(len(core.LS)-exitOffset))
	s.SetPC(p.image.Entry)
	frame := len(core.LS) - frameOffset
	stackLeft := max(frame-len(p.image.Bytes), 0)
	core.Reg[1] = doubleword(uint64(frame)<<32 | uint64(stackLeft))
	core.Reg[3] = doubleword(uint64(s.ID))
	for i, arg := range p.Args {
		core.Reg[firstArg+i] = doubleword(arg)
	}
	s.Inbound.Words = slices.Clone(p.Inbox)
}

// doubleword returns a register with a value in its first two words.
func doubleword(v uint64) spu.Quad {
	return spu.Quad{spu.Preferred: uint32(v >> 32), spu.Preferred - 1: uint32(v)}
}

// run executes the program, and returns its stop code.
func (s *spe) run() uint32 {
	for {
		limit := s.pace()
		if s.checkSpin() {
			limit = 0
		}
		exit := s.Execute(limit)
		switch exit.Reason {
		case spu.Returned:
			return ExitStop + s.Core.Reg[3][spu.Preferred]&0xff
		case spu.Stopped:
			if !s.serveLibraryCall(exit) {
				return s.stopCode(exit.Inst)
			}
		case spu.UsesChannel:
			s.useChannel(exit.Inst)
		case spu.FlagsUnknown:
			s.warn(errors.New("this fscrrd was not in the program's file, so it may miss flags that were raised before"))
		case spu.Invalid:
			s.Fail(s.whyInvalid())
		}
	}
}

// A quantum is how many cycles an SPU may run ahead of the rest of the chip, and so how late it may see a DMA's bytes
// without waiting for them. Without DMA, SPEs cannot affect each other and need none.
const (
	dmaQuantum   = 1024
	shortQuantum = 64 // once a command has addressed an SPE, or while events are enabled
)

// isolated reports whether the SPEs cannot affect each other.
func (s *spe) isolated() bool { return !s.program.usesDMA && !s.Chip.SPEsInContact }

// pace lets the rest of the chip catch up with the SPU, and returns the cycle to which it may then run.
func (s *spe) pace() int64 {
	p := s.program
	cycle := s.Core.Pipeline.Cycle
	if cycle >= p.MaxCycles {
		s.SetPC(int(s.Core.PC))
		s.Fail(fmt.Errorf("%w after %d cycles", ErrRunaway, p.MaxCycles))
	}
	quantum := int64(dmaQuantum)
	switch {
	case s.channels.EventsEnabled():
		quantum = shortQuantum
	case len(p.spes) == 1 && s.MFC.Busy == 0 || s.isolated():
		return min(cycle+hardware.LongQuantum, p.MaxCycles)
	case s.Chip.SPEsInContact:
		quantum = shortQuantum
	}
	if cycle-s.Chip.Events.Now >= quantum {
		s.CatchUp(p.image.Name)
		s.Sync()
		s.channels.UpdateEvents()
	}
	return min(s.Chip.Events.Now+quantum, p.MaxCycles)
}

func (s *spe) useChannel(in isa.Inst) {
	p := s.program
	s.CatchUp(p.image.Name)
	if in.Op != isa.Rchcnt {
		p.accesses++
	}
	s.channels.Execute(in)
}

// collect takes a word from an outbound mailbox.
func (s *spe) collect(mailbox int, word uint32) {
	words := &s.ending.Mailbox
	if mailbox == isa.WrOutIntrMbox {
		words = &s.ending.InterruptMailbox
	}
	if len(*words) == MaxMailbox {
		s.Fail(fmt.Errorf("it has written %d words to its mailbox: "+
			"if the loop is no runaway, put results in main memory", MaxMailbox))
	}
	*words = append(*words, word)
}
