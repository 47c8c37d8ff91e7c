package runner

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/channel"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/libc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// An spe is one SPE that runs the program.
type spe struct {
	*hardware.SPE
	program  *program
	ending   *Ending
	channels *channel.Unit
	library  *libc.Process
	spin     spinCheck
	// lastCycle is where MaxCycles ends its run: later by all that its library calls have been charged.
	lastCycle int64

	exit spu.Exit // the SPU's latest
	// Between turns, these say why the last one ended.
	readingTags bool // the exit's instruction waits for the status of its tags
	syncing     bool // the rest of the chip must catch up with the SPU

	// wordPending says that the latest word of the outbound mailbox may be the first half of a request to the PS3's
	// system software.
	wordPending bool
	wantsPrintf bool // the channel instruction under way has completed a request for spu_printf
	settled     bool // its cycles have all been counted
}

// start loads the program into an SPE, which runs it from cycle 0.
func (p *program) start(unit *hardware.SPE) {
	s := &spe{
		SPE:       unit,
		program:   p,
		lastCycle: p.MaxCycles,
		ending:    &p.Endings[unit.ID],
		channels:  channel.New(unit, &p.lines),
		library:   p.system.NewProcess(unit.Core.LS, unit.Core.Changed),
	}
	p.spes = append(p.spes, s)
	s.Software = s
	s.Core.Plain = p.plain
	s.MFC.Watch()
	s.channels.Collect = s.collect
	s.load(p.input(s.ID))
	s.Start(0, func() {
		code := s.run()
		s.stopWith(code)
		s.settle()
		s.End()
		if s.ending.Exited && s.ending.Stop == groupExitStop {
			p.exitGroup()
		}
	})
}

// settle counts the SPU's cycles, once it will run no more.
func (s *spe) settle() {
	if !s.settled {
		s.Settle(s.program.image.Name)
		s.settled = true
	}
}

// finish completes the SPE's counts and its Ending, however the run ended.
func (s *spe) finish() error {
	s.settle()
	s.ending.Result = registerOf(s.Core.Reg[resultRegister])
	s.ending.Output = s.library.Output
	return s.library.Close()
}

// run executes the program, and returns its stop code.
func (s *spe) run() uint32 {
	turn := s.takeTurn
	for {
		s.RunInline(turn)
		switch s.exit.Reason {
		case spu.Returned:
			return ExitStop + (s.Core.Reg[resultRegister][spu.Preferred] & statusMask)
		case spu.Stopped:
			code := s.stopCode(*s.exit.Inst)
			goesOn := s.serveStop(code)
			if !goesOn {
				return code
			}
		case spu.UsesChannel:
			s.channels.Execute(s.exit.Inst)
			if s.wantsPrintf {
				s.servePrintf()
			}
		case spu.FlagsUnknown:
			s.warn(errors.New("this fscrrd was not in the program's file, " +
				"so it may miss flags that were raised before"))
		case spu.Invalid:
			s.Fail(s.whyInvalid())
		}
	}
}

// takeTurn runs the SPU. It returns true when it has left an exit for run to deal with, and false when the SPU must
// wait for the rest of the chip.
func (s *spe) takeTurn() (exited bool) {
	if s.readingTags {
		done := s.channels.FinishRead(s.exit.Inst)
		if !done {
			return false
		}
		s.readingTags = false
	}
	for {
		limit, mayRun := s.pace()
		if !mayRun {
			return false
		}
		singleStep := s.checkSpin()
		if singleStep {
			limit = 0 // so that it runs one block
		}
		s.exit = s.Execute(limit)
		if s.exit.Reason == spu.Paused {
			continue
		}
		if s.exit.Reason != spu.UsesChannel {
			return true
		}
		progress := s.tryChannel(s.exit.Inst)
		switch progress {
		case channel.Refused:
			return true
		case channel.Blocked:
			s.readingTags = true
			return false
		}
	}
}

// tryChannel brings the thread's clock up to a channel instruction, and carries that out if it is a usual one.
func (s *spe) tryChannel(in *isa.Inst) channel.Progress {
	p := s.program
	s.CatchUp(p.image.Name)
	if in.Op != isa.Rchcnt {
		p.accesses++
	}
	if p.plain {
		return channel.Refused
	}
	return s.channels.TryExecute(in)
}

// A quantum is how many cycles an SPU may run ahead of the rest of the chip, and so how late it may see a DMA's bytes
// without waiting for them. Without DMA, SPEs cannot affect each other and need none.
const (
	dmaQuantum   = 1024
	shortQuantum = 64 // once a command has addressed an SPE, or while events are enabled
)

// isolated reports whether the SPEs cannot affect each other.
func (s *spe) isolated() bool { return !s.program.interacts && !s.Chip.SPEsInContact }

// runsAlone reports whether nothing can affect the SPU, for now.
func (s *spe) runsAlone() bool { return (len(s.program.spes) == 1 && s.MFC.Busy == 0) || s.isolated() }

// pace returns the cycle to which the SPU may run. If the rest of the chip must catch up with it first, mayRun is
// false, and the thread is woken to ask again.
func (s *spe) pace() (limit int64, mayRun bool) {
	p := s.program
	cycle := s.Core.Pipeline.Cycle
	if cycle >= s.lastCycle {
		s.SetPC(int(s.Core.PC))
		s.Fail(fmt.Errorf("%w after %d cycles", ErrRunaway, p.MaxCycles))
	}
	quantum := int64(dmaQuantum)
	switch {
	case s.channels.EventsEnabled():
		quantum = shortQuantum
	case !s.syncing && s.runsAlone():
		return min(cycle+hardware.LongQuantum, s.lastCycle), true
	case s.Chip.SPEsInContact:
		quantum = shortQuantum
	}
	if s.syncing || cycle-s.Chip.Events.Now >= quantum {
		s.CatchUp(p.image.Name)
		s.syncing = !s.TrySync()
		if s.syncing {
			return 0, false
		}
		s.channels.UpdateEvents()
	}
	return min(s.Chip.Events.Now+quantum, s.lastCycle), true
}

// collect takes a word from an outbound mailbox.
func (s *spe) collect(mailbox int, word uint32) {
	s.wantsPrintf = s.wordPending && mailbox == isa.WrOutIntrMbox && word == printfEvent
	s.wordPending = mailbox == isa.WrOutMbox
	if s.wantsPrintf {
		return
	}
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
