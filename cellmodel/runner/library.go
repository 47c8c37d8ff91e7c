package runner

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cellbench/cellbench/cellmodel/internal/libc"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file stands in for the system software on the PPE: Linux, or the PS3's own.

// The names under which an SPE's Stats have the cycles of its library calls, and of those in which it asked to sleep.
// Both are channel waits.
const (
	LibraryCost = "library call"
	SleepCost   = "sleep"
)

// ErrNoFolder is the cause of the warning of a program that names a file, when its Launch has no Folder.
var ErrNoFolder = libc.ErrNoFolder

// The PS3's system software takes a request as a word in the outbound mailbox, and then one of these.
const (
	yieldStop      = 0x100 // which alone has no word
	groupExitStop  = 0x101 // the word is the status
	threadExitStop = 0x102 // likewise
	receiveStop    = 0x110 // to wait for an event from the PPE's program
	tryReceiveStop = 0x111

	// printfEvent goes in the interrupt mailbox. The word is the address of the arguments.
	printfEvent = 1 << 24
)

// errGroupExit cuts short the run of SPEs that another has ended.
var errGroupExit = errors.New("the thread group has exited")

// serveStop does what a stop code asks, and reports whether the SPU goes on.
func (s *spe) serveStop(code uint32) bool {
	switch {
	case libc.IsCall(code):
		s.serveCall(code)
		return true
	case code == yieldStop && s.program.image.IsCode(s.PC+isa.InstSize):
		s.beginCall()
		s.endCall(0)
		return true
	case (code == receiveStop || code == tryReceiveStop) && s.wordPending:
		s.warn(fmt.Errorf("on a PS3, stop %#x asks for an event from the PPE's program, "+
			"and there is none, so the SPE ends here", code))
	}
	return false
}

// serveCall serves a library call of Linux.
func (s *spe) serveCall(code uint32) {
	pc := uint32(s.PC)
	s.Core.PC = (pc + 2*isa.InstSize) % uint32(len(s.Core.LS)) // past the word that describes the call
	caller, ok := s.caller()
	if ok && !s.program.image.IsCode(s.PC) {
		s.SetPC(caller) // for messages: the C library puts the stop itself on the stack
	}
	s.beginCall()
	now := time.Duration(float64(s.Now) / s.Chip.Machine.ClockGHz)
	reply, err := s.library.Serve(code, pc, now)
	if err != nil {
		s.Fail(err)
	}
	if reply.Warning != nil {
		s.warn(reply.Warning)
	}
	s.endCall(reply.Sleep)
}

// servePrintf serves the PS3's spu_printf. The answer is two words: that the event was sent, and the bytes printed.
func (s *spe) servePrintf() {
	s.wantsPrintf = false
	last := len(s.ending.Mailbox) - 1
	address := s.ending.Mailbox[last]
	s.ending.Mailbox = s.ending.Mailbox[:last]
	s.beginCall()
	printed, err := s.library.Printf(address)
	if err != nil {
		s.Fail(err)
	}
	const sent = 0
	s.Inbound.Words = slices.Insert(s.Inbound.Words, 0, sent, uint32(printed))
	s.endCall(0)
}

// beginCall lets all that comes before a call happen, so that SPEs are served in the order of modelled time.
func (s *spe) beginCall() {
	s.program.accesses++
	s.CatchUp(s.program.image.Name)
	s.Sync()
}

// endCall charges a call, and any sleep that it asked for.
func (s *spe) endCall(sleep time.Duration) {
	m := &s.Chip.Machine
	s.ending.LibraryCalls++
	costNs := m.PPE.LibraryUs * 1e3
	cost := m.Cycles(costNs)
	s.stall(LibraryCost, cost)
	s.lastCycle += min(cost, math.MaxInt64-s.lastCycle) // without overflow
	if sleep > 0 {
		longestNs := float64(s.program.MaxCycles) / m.ClockGHz // a longer sleep would end the run just the same
		s.stall(SleepCost, m.Cycles(min(float64(sleep), longestNs)))
	}
	s.Sync()
	s.channels.UpdateEvents()
}

// stall holds the SPU for a named cost, as a write to a full channel would.
func (s *spe) stall(name string, cycles int64) {
	s.Stats.AddCost(name, cycles)
	s.Spend(trace.ChannelWait, cycles, name)
	s.Hold(&isa.Inst{Op: isa.Wrch}, cycles, trace.ChannelWait)
}

// stopWith records the SPE's end.
func (s *spe) stopWith(code uint32) {
	end := s.ending
	end.Stopped = true
	end.Stop = code
	switch {
	case code&^statusMask == ExitStop:
		end.Exited = true
		end.Status = int32(code - ExitStop)
	case (code == threadExitStop || code == groupExitStop) && s.wordPending:
		end.Exited = true
		end.Status = int32(end.Mailbox[len(end.Mailbox)-1])
	}
}

// exitGroup ends all the SPEs, wherever they are.
func (p *program) exitGroup() {
	for _, s := range p.spes {
		if !s.ending.Stopped {
			s.ending.Stopped = true
			s.ending.Stop = groupExitStop
		}
	}
	p.spes[0].Chip.Fail(errGroupExit)
}
