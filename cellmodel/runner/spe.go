package runner

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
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
	// lastCycle is the cycle at which the SPE fails with ErrRunaway: MaxCycles plus the cost of its library calls so
	// far.
	lastCycle int64

	exit spu.Exit // why the SPU last stopped executing
	// These say why the last call of takeTurn returned false, and so where the next call must resume.
	readingTags bool // exit.Inst is a read of the tag status, and is waiting for DMA
	syncing     bool // the rest of the chip must catch up with the SPU

	// wordPending is true if the latest mailbox write was to the outbound mailbox. That word may be the argument of a
	// request to the PS3's system software.
	wordPending bool
	wantsPrintf bool // the channel instruction under way has completed a request for spu_printf
	settled     bool // settle has been called
}

// start loads the program into an SPE, which runs it from cycle 0.
func (p *program) start(unit *hardware.SPE) {
	s := &spe{
		SPE:       unit,
		program:   p,
		lastCycle: p.MaxCycles,
		spin:      spinCheck{due: spinPeriod},
		ending:    &p.Endings[unit.ID],
		channels:  channel.New(unit, &p.lines),
		library:   p.system.NewProcess(unit.Core.LS, unit.Core.Changed),
	}
	p.spes = append(p.spes, s)
	s.Software = s
	s.Core.Plain = p.plain
	s.MFC.Watch() // a program may poll its DMA queue, so the queue's state must be exact at every cycle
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

// settle adds the pipeline's counts to the SPE's Stats, when the SPU has finished. Further calls do nothing.
func (s *spe) settle() {
	if !s.settled {
		s.Settle(s.program.image.Name)
		s.settled = true
	}
}

// finish completes the SPE's counts and its Ending, however the run ended.
func (s *spe) finish() error {
	s.settle()
	s.ending.Result = registerOf(s.Core.Reg[abi.ResultRegister])
	s.ending.Output = s.library.Output
	return s.library.Close()
}

// run executes the program, and returns its stop code.
func (s *spe) run() uint32 {
	turn := s.takeTurn // bind the method once, not on every trip of the loop
	for {
		s.RunInline(turn)
		switch s.exit.Reason {
		case spu.Returned:
			// A program that returns from its entry point exits with the low byte of its result as its status.
			status := s.Core.Reg[abi.ResultRegister][spu.Preferred] & isa.ExitStatusMask
			return isa.ExitStop + status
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

// takeTurn runs the SPU, as the turn function of [hardware.Thread.RunInline]. It returns true if run must handle
// s.exit, and false if the SPU must wait for the rest of the chip.
func (s *spe) takeTurn() (exited bool) {
	if s.readingTags {
		done := s.channels.FinishRead(s.exit.Inst)
		if !done {
			return false
		}
		s.readingTags = false
	}
	for {
		limit, mayRun := s.nextLimit()
		if !mayRun {
			return false
		}
		oneBlock := s.checkSpin()
		if oneBlock {
			limit = 0 // a cycle that has passed, so the core stops after one block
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
		// The fast path has executed the instruction, so the SPU runs on.
	}
}

// tryChannel brings the thread's clock up to a channel instruction, and tries to execute the instruction by the fast
// path.
func (s *spe) tryChannel(in *isa.Inst) channel.Progress {
	p := s.program
	s.CatchUp(p.image.Name)
	if in.Op != isa.Rchcnt { // reading a channel's count changes nothing
		p.accesses++
	}
	if p.plain {
		return channel.Refused
	}
	return s.channels.TryExecute(in)
}

// collect records a word that the SPU wrote to an outbound mailbox, or notes that the word requests spu_printf.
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
