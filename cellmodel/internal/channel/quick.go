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

// TryExecute carries out a channel instruction if the fast path applies. That requires all of these:
//
//   - no event or interrupt is enabled;
//   - the instruction can raise no event but tagEvent;
//   - any unanswered request for the tag status is still in [Unit.requestLatch], where the core put it.
func (u *Unit) TryExecute(in *isa.Inst) Progress {
	core := u.spe.Core
	eventsMatter := u.EventsEnabled() || core.InterruptsEnabled
	mayRaiseQueueEvent := u.events.queueWasFull
	if eventsMatter || mayRaiseQueueEvent || u.tags.isAsked {
		return Refused
	}
	switch {
	case in.Op == isa.Wrch && in.Imm == isa.Cmd:
		op := mfc.Op(core.Reg[in.RT][spu.Preferred])
		return u.tryIssue(op)
	case in.Op == isa.Rdch && in.Imm == isa.RdTagStat:
		return u.tryReadTags(in)
	}
	return Refused
}

// tryIssue issues op if it is a get or a put that will not fill the MFC's queue, and no request for the tag status is
// latched.
func (u *Unit) tryIssue(op mfc.Op) Progress {
	fillsQueue := u.spe.MFC.Room() <= 1
	if !op.IsTransfer() || fillsQueue || *u.requestLatch() != spu.LatchOpen {
		return Refused
	}
	u.enqueue(u.latchedCommand(op))
	return Done
}

// tryReadTags starts an instruction that reads the tag status, if a request is latched and no earlier answer is unread.
func (u *Unit) tryReadTags(in *isa.Inst) Progress {
	if *u.requestLatch() != spu.LatchHoldsRequest || u.tags.hasStatus {
		return Refused
	}
	mask := *u.tagMask()
	if u.spe.MFC.Busy&mask != 0 {
		u.spe.BeginWait(mask)
		return Blocked
	}
	u.takeStatus(in)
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

// takeStatus completes an instruction that reads the tag status, once all the tags in the mask are complete. It answers
// the latched request, and writes the answer to the instruction's register.
func (u *Unit) takeStatus(in *isa.Inst) {
	mask := *u.tagMask()
	*u.requestLatch() = spu.LatchOpen
	u.raise(tagEvent)
	u.tags.status = mask
	u.spe.Core.Reg[in.RT] = spu.Scalar(mask)
	u.spe.Release(mask)
}
