package channel

import (
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file is a fast path for [Unit.Execute]. It handles the two instructions that dominate a program which moves
// data: the issue of a get or put, and the read of the tag status after a request for all the tags in the mask. It
// never suspends the thread.

// A Progress is how far TryExecute has come with an instruction.
type Progress uint8

const (
	Refused Progress = iota // the instruction has had no effect, and the caller must Execute it
	Done                    // the instruction has been carried out
	Blocked                 // the thread is set to be woken, and must then call FinishRead
)

// TryExecute carries out a channel instruction if the fast path applies. That requires that no event or interrupt is
// enabled, and that the instruction can raise no event but tagEvent.
func (u *Unit) TryExecute(in *isa.Inst) Progress {
	s := u.spe
	eventsMatter := u.EventsEnabled() || s.Core.InterruptsEnabled
	queueWasFull := u.events.levels&queueEvent != 0 // if so, room in the queue must raise queueEvent
	request := *s.Core.Latch(isa.WrTagUpdate)
	switch {
	case eventsMatter || queueWasFull || u.tags.isAsked:
		return Refused
	case in.Op == isa.Wrch && in.Imm == isa.Cmd && request == spu.LatchOpen:
		return u.tryIssue(mfc.Op(s.Core.Reg[in.RT][spu.Preferred]))
	case in.Op == isa.Rdch && in.Imm == isa.RdTagStat && request == spu.LatchHoldsRequest && !u.tags.hasStatus:
		if s.MFC.Busy&*u.tagMask() != 0 {
			s.BeginWait(*u.tagMask())
			return Blocked
		}
		u.takeStatus(in)
		return Done
	}
	return Refused
}

// tryIssue issues op if it is a get or a put that will not fill the MFC's queue.
func (u *Unit) tryIssue(op mfc.Op) Progress {
	if !op.IsTransfer() || u.spe.MFC.Room() <= 1 {
		return Refused
	}
	u.enqueue(u.latchedCommand(op))
	return Done
}

// FinishRead continues a read for which TryExecute returned Blocked, and reports whether the read is done. Call it each
// time that the thread is woken.
func (u *Unit) FinishRead(in *isa.Inst) bool {
	waited, ended := u.spe.EndWait()
	if ended {
		u.takeStatus(in)
		u.spe.Hold(in, waited, trace.DMAWait)
	}
	return ended
}

// takeStatus completes in, a read of the tag status, once all the tags in the mask are complete. It answers the latched
// request, and writes the answer to in's register.
func (u *Unit) takeStatus(in *isa.Inst) {
	core := u.spe.Core
	mask := *u.tagMask()
	*core.Latch(isa.WrTagUpdate) = spu.LatchOpen
	u.raise(tagEvent)
	u.tags.status = mask
	core.Reg[in.RT] = spu.Scalar(mask)
	u.spe.Release(mask)
}
