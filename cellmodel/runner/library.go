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

// This file stands in for the system software, Linux or the PS3's own, which runs on the PPE, the Cell's control core.
// An SPU asks it for a service by executing a stop instruction, whose code says what is wanted.

// These are the names under which an SPE's Stats count the cycles of its library calls, and the cycles that it asked to
// sleep for. Both also count as channel waits.
const (
	LibraryCost = "library call"
	SleepCost   = "sleep"
)

// ErrNoFolder is the cause of the warning that a program gets if it names a file and its Launch has no Folder.
var ErrNoFolder = libc.ErrNoFolder

// A program makes a request of the PS3's system software by writing an argument word to the outbound mailbox, and then
// stopping with one of these codes.
const (
	yieldStop      = 0x100 // yields the SPE; the only request with no argument
	groupExitStop  = 0x101 // ends all the SPEs; the argument is the exit status
	threadExitStop = 0x102 // ends this SPE; the argument is the exit status
	receiveStop    = 0x110 // waits for an event from the PPE's program
	tryReceiveStop = 0x111 // polls for such an event

	// printfEvent requests spu_printf. It is written to the interrupt mailbox, in place of a stop. The argument word is
	// the address of printf's arguments.
	printfEvent = 1 << 24
)

// errGroupExit aborts the simulation when one SPE ends all the SPEs. Exec does not report it as an error.
var errGroupExit = errors.New("the thread group has exited")

// serveStop carries out the request that a stop code makes, if any, and reports whether the SPU continues.
func (s *spe) serveStop(code uint32) bool {
	switch {
	case libc.IsCall(code):
		s.serveCall(code)
		return true
	case code == yieldStop && s.program.image.IsCode(s.PC+isa.InstSize): // a yield with no code after it ends the SPE
		s.beginCall()
		s.endCall(noSleep)
		return true
	case (code == receiveStop || code == tryReceiveStop) && s.wordPending:
		s.warn(fmt.Errorf("on a PS3, stop %#x asks for an event from the PPE's program, "+
			"and there is none, so the SPE ends here", code))
	}
	return false
}

// serveCall serves a C library call that a Linux SPU program has asked the PPE to make.
func (s *spe) serveCall(code uint32) {
	pc := uint32(s.PC)
	const callSize = 2 * isa.InstSize                    // the stop, and a word that describes the call
	s.Core.PC = (pc + callSize) % uint32(len(s.Core.LS)) // where the SPU resumes
	// Messages give s.PC as their place. The C library builds the stop instruction on the stack, outside the program's
	// code, so the caller's address is more useful there.
	caller, ok := s.caller()
	if ok && !s.program.image.IsCode(s.PC) {
		s.SetPC(caller)
	}
	s.beginCall()
	now := time.Duration(s.Chip.Machine.Nanoseconds(s.Now))
	reply, err := s.library.Serve(code, pc, now)
	if err != nil {
		s.Fail(err)
	}
	if reply.Warning != nil {
		s.warn(reply.Warning)
	}
	s.endCall(reply.Sleep)
}

// servePrintf serves the PS3's spu_printf. It replies with two words in the inbound mailbox: a status that says that
// the event was sent, and the number of bytes printed.
func (s *spe) servePrintf() {
	s.wantsPrintf = false
	// The request's argument is the latest word in the outbound mailbox, and is no part of the program's output.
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
	s.endCall(noSleep)
}

// beginCall waits for the rest of the chip to reach the time of a library call, so that the SPEs' calls are served in
// the order of modelled time.
func (s *spe) beginCall() {
	s.program.accesses++
	s.CatchUp(s.program.image.Name)
	s.Sync()
}

// noSleep is the argument of endCall for a call that returns at once.
const noSleep time.Duration = 0

// endCall charges for a library call, and for any sleep that the call asked for.
func (s *spe) endCall(sleep time.Duration) {
	m := &s.Chip.Machine
	s.ending.LibraryCalls++
	cost := m.CyclesOfUs(m.PPE.LibraryUs)
	s.stall(LibraryCost, cost)
	// The call's cost does not count towards MaxCycles, so the limit moves by as much, unless that would overflow.
	headroom := math.MaxInt64 - s.lastCycle
	s.lastCycle += min(cost, headroom)
	if sleep > 0 {
		longestNs := m.Nanoseconds(s.program.MaxCycles) // a longer sleep would end the run just the same
		sleepNs := min(float64(sleep), longestNs)
		s.stall(SleepCost, m.Cycles(sleepNs))
	}
	s.Sync()
	s.channels.UpdateEvents()
}

// stall blocks the SPU for some cycles, as a write to a full channel would, and counts them under name.
func (s *spe) stall(name string, cycles int64) {
	s.Stats.AddCost(name, cycles)
	s.Spend(trace.ChannelWait, cycles, name)
	s.Hold(&isa.Inst{Op: isa.Wrch}, cycles, trace.ChannelWait)
}

// stopWith records in the Ending that the SPE has stopped with code, and the exit status if the stop was an exit.
func (s *spe) stopWith(code uint32) {
	end := s.ending
	end.Stopped = true
	end.Stop = code
	isLinuxExit := isa.IsExitStop(code)
	isPS3Exit := (code == threadExitStop || code == groupExitStop) && s.wordPending
	switch {
	case isLinuxExit:
		end.Exited = true
		end.Status = int32(code - isa.ExitStop)
	case isPS3Exit:
		end.Exited = true
		end.Status = int32(end.Mailbox[len(end.Mailbox)-1]) // the pending word
	}
}

// exitGroup stops all the SPEs at once, as the PS3's sys_spu_thread_group_exit does.
func (p *program) exitGroup() {
	for _, s := range p.spes {
		if !s.ending.Stopped {
			s.ending.Stopped = true
			s.ending.Stop = groupExitStop
		}
	}
	p.spes[0].Chip.Fail(errGroupExit)
}
