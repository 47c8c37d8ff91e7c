package channel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// The bits of the event status.
const (
	tagEvent         = 0x1
	stallEvent       = 0x2
	queueEvent       = 0x8
	inboundEvent     = 0x10
	decrementerEvent = 0x20
	interruptEvent   = 0x40 // the interrupt mailbox has been read
	outboundEvent    = 0x80
	signal2Event     = 0x100
	signal1Event     = 0x200
	reservationEvent = 0x400
	syncEvent        = 0x1000
)

// events is an SPU's event facility. The count of its status channel is the core's EventPending. That is set when an
// enabled event is raised, and only a read of the status clears it.
//
// Some events are the rising edge of a condition that only the SPU's own channel instructions can lower, so it is
// enough to look around each of those.
type events struct {
	mask    uint32 // those that are enabled
	pending uint32 // those that were raised and not yet acknowledged, enabled or not
	levels  uint32 // the conditions that held at the last look
}

// EventsEnabled reports whether the program has asked to hear of any event.
func (u *Unit) EventsEnabled() bool { return u.events.mask != 0 }

// raise makes some events pending.
func (u *Unit) raise(events uint32) {
	u.events.pending |= events
	if events&u.events.mask != 0 {
		u.spe.Core.EventPending = true
	}
}

// UpdateEvents raises the events that have happened, and reports whether the status can be read.
func (u *Unit) UpdateEvents() bool {
	s := u.spe
	e := &u.events
	var levels uint32
	level := func(bit uint32, holds bool) {
		if holds {
			levels |= bit
		}
	}
	level(stallEvent, s.MFC.Stalled != 0)
	level(inboundEvent, len(s.Inbound.Words) > 0)
	level(signal1Event, len(s.Signals[0].Words) > 0)
	level(signal2Event, len(s.Signals[1].Words) > 0)
	// The queue has room from the start, so this level is that of a full one, and its event is the falling edge.
	level(queueEvent, s.MFC.Room() == 0)
	risen := levels &^ e.levels
	fallen := e.levels &^ levels
	e.levels = levels
	u.raise((risen &^ queueEvent) | (fallen & queueEvent))
	u.checkDecrementer()
	return s.Core.EventPending
}

// consumed says that the SPU has read the channel of an event. If that was empty at the last look, it has filled since.
func (u *Unit) consumed(event uint32) {
	u.raise(event &^ u.events.levels)
	u.events.levels |= event
}

// setEventMask enables events, including those that are already pending.
func (u *Unit) setEventMask(mask uint32) {
	u.spe.Sync()
	u.UpdateEvents()
	u.events.mask = mask
	u.raise(u.events.pending)
}

// acknowledge ends some events. Any enabled one that is left can be read again.
func (u *Unit) acknowledge(events uint32) {
	u.spe.Sync()
	u.UpdateEvents()
	u.events.pending &^= events
	u.raise(u.events.pending)
	disabled := events &^ u.events.mask
	if disabled&decrementerEvent != 0 { // this is how a program stops it
		u.stopDecrementer()
	}
}

// readEvents blocks until the status can be read, and returns the enabled events that are pending. There may be none.
func (u *Unit) readEvents() uint32 {
	u.spe.Sync()
	for !u.UpdateEvents() {
		u.blockForEvents(trace.ChannelWait, "an event")
	}
	u.spe.Core.EventPending = false
	return u.events.pending & u.events.mask
}

// blockForEvents blocks until something happens that could be an event, or could change a channel's count.
func (u *Unit) blockForEvents(cause trace.Cause, what string) {
	s := u.spe
	s.Inbound.Changed.Add(&s.Thread)
	s.Outbound.Changed.Add(&s.Thread)
	s.Signals[0].Changed.Add(&s.Thread)
	s.Signals[1].Changed.Add(&s.Thread)
	if u.DecrementerEnabled() {
		s.WakeAt(u.decrementer.due)
	}
	s.BlockOnMFC(cause, what)
}

// isInterrupted blocks until an access to a channel can go ahead or the SPU must take an interrupt, and reports which.
func (u *Unit) isInterrupted(channel int) bool {
	var cause trace.Cause
	switch channel {
	case isa.Cmd, isa.RdTagStat, isa.RdListStallStat, isa.RdAtomicStat:
		cause = trace.DMAWait
	case isa.RdEventStat, isa.RdSigNotify1, isa.RdSigNotify2, isa.RdInMbox, isa.WrOutMbox:
		cause = trace.ChannelWait
	default:
		return false
	}
	u.spe.Sync()
	for !u.UpdateEvents() {
		if u.count(channel) > 0 {
			return false
		}
		u.blockForEvents(cause, fmt.Sprintf("channel %d, or an interrupt", channel))
	}
	return true
}
