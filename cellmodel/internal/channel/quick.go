package channel

import (
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file is the quick twin of [Unit.Execute], for the two instructions that a program which moves data spends its
// time in: a get or put, and the read of the status of all its tags. It never suspends the thread.

// A Progress is how far TryExecute has come with an instruction.
type Progress uint8

const (
	Refused Progress = iota // it has had no effect, and is for Execute
	Done                    // it has been carried out
	Blocked                 // the thread is set to be woken, and must then call FinishRead
)

// TryExecute is Execute for the usual cases, in which no event is enabled and none can be raised but that of the tags.
func (u *Unit) TryExecute(in *isa.Inst) Progress {
	s := u.spe
	listens := u.EventsEnabled() || s.Core.InterruptsEnabled
	queueWasFull := u.events.levels&queueEvent != 0 // so that room in it is an event
	request := *s.Core.Latch(isa.WrTagUpdate)
	switch {
	case listens || queueWasFull || u.tags.isAsked:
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

// tryIssue issues a get or a put, unless that fills the queue.
func (u *Unit) tryIssue(op mfc.Op) Progress {
	if !op.IsTransfer() || u.spe.MFC.Room() <= 1 {
		return Refused
	}
	u.enqueue(u.latchedCommand(op))
	return Done
}

// FinishRead goes on with a read that TryExecute has left Blocked, each time that the thread is woken. It reports
// whether the read is done.
func (u *Unit) FinishRead(in *isa.Inst) bool {
	waited, ended := u.spe.EndWait()
	if ended {
		u.takeStatus(in)
		u.spe.Hold(in, waited, trace.DMAWait)
	}
	return ended
}

// takeStatus answers the latched request, whose tags are all complete, and reads the answer.
func (u *Unit) takeStatus(in *isa.Inst) {
	core := u.spe.Core
	mask := *u.tagMask()
	*core.Latch(isa.WrTagUpdate) = spu.LatchOpen
	u.raise(tagEvent)
	u.tags.status = mask
	core.Reg[in.RT] = spu.Scalar(mask)
	u.spe.Release(mask)
}
