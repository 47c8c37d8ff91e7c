package channel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// These are the bits of the event status and of the event mask, as the architecture numbers them.
const (
	tagEvent          = 0x1    // a tag status has become available
	stallEvent        = 0x2    // a DMA list has stalled
	queueEvent        = 0x8    // the MFC's queue was full, and now has room
	inboundEvent      = 0x10   // the inbound mailbox is no longer empty
	decrementerEvent  = 0x20   // the decrementer, a timer that counts down, has wrapped
	interruptBoxEvent = 0x40   // the outbound interrupt mailbox has been read
	outboundEvent     = 0x80   // the outbound mailbox has been read
	signal2Event      = 0x100  // signal register 2 has been written
	signal1Event      = 0x200  // signal register 1 has been written
	reservationEvent  = 0x400  // the reservation made by getllar, a load-linked DMA command, has been lost
	syncEvent         = 0x1000 // the transfers that a write to isa.WrMSSyncReq awaits are complete
)

// events is the state of an SPU's event facility. The core's EventPending serves as the count of isa.RdEventStat: it is
// set when an enabled event is raised, and only a read of that channel clears it.
//
// Some events are raised when a condition becomes true, such as a mailbox being non-empty. Only the SPU's own channel
// instructions can make those conditions false again, so sampling them around each channel instruction misses no event.
type events struct {
	mask    uint32 // the events that are enabled
	pending uint32 // the events that were raised and not yet acknowledged, enabled or not
	levels  uint32 // the conditions that held at the last UpdateEvents, each in its event's bit

	queueWasFull bool // the MFC's queue had no room at the last UpdateEvents

	// whenRead is the event to raise once the PPE has read the word that the SPU last put in Outbound. It is zero if
	// there is no such word, or its event has been raised.
	whenRead uint32
}

// EventsEnabled reports whether the program has enabled any event.
func (u *Unit) EventsEnabled() bool { return u.events.mask != 0 }

// raise makes some events pending. If any of them is enabled, the event status becomes readable.
func (u *Unit) raise(bits uint32) {
	u.events.pending |= bits
	if bits&u.events.mask != 0 {
		u.spe.Core.EventPending = true
	}
}

// UpdateEvents raises the events that have happened since it was last called. It reports whether a read of the event
// status would return without blocking.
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
	u.raise(levels &^ e.levels) // the conditions that have become true
	e.levels = levels

	queueIsFull := s.MFC.Room() == 0
	if e.queueWasFull && !queueIsFull {
		u.raise(queueEvent)
	}
	e.queueWasFull = queueIsFull

	if e.whenRead != 0 && len(s.Outbound.Words) == 0 {
		u.raise(e.whenRead)
		e.whenRead = 0
	}

	u.checkDecrementer()
	return s.Core.EventPending
}

// noteRead records that the SPU has read a value from the channel that belongs to event. If the channel was empty at
// the last UpdateEvents, it must have filled since. The event is then raised now, and not again by the next update.
func (u *Unit) noteRead(event uint32) {
	u.raise(event &^ u.events.levels)
	u.events.levels |= event
}

// setEventMask sets which events are enabled. A pending event that it enables makes the event status readable.
func (u *Unit) setEventMask(mask uint32) {
	u.spe.Sync()
	u.UpdateEvents()
	u.events.mask = mask
	u.raise(u.events.pending)
}

// acknowledge clears some pending events. If an enabled event is still pending, the status becomes readable again.
func (u *Unit) acknowledge(bits uint32) {
	u.spe.Sync()
	u.UpdateEvents()
	u.events.pending &^= bits
	u.raise(u.events.pending)
	disabled := bits &^ u.events.mask
	if disabled&decrementerEvent != 0 { // acknowledging its event while that is disabled stops the decrementer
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

// blockForEvents blocks until something happens that could be an event, or could change a channel's count. The
// parameters cause and what describe the wait.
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

// awaitAccessOrInterrupt blocks until an access to channel can go ahead, or until the SPU must take an interrupt. It
// returns true for an interrupt.
func (u *Unit) awaitAccessOrInterrupt(channel int) (interrupted bool) {
	var cause trace.Cause
	switch channel {
	case isa.Cmd, isa.RdTagStat, isa.RdListStallStat, isa.RdAtomicStat:
		cause = trace.DMAWait
	case isa.RdEventStat, isa.RdSigNotify1, isa.RdSigNotify2, isa.RdInMbox, isa.WrOutMbox:
		cause = trace.ChannelWait
	default:
		// Of the other channels only isa.WrOutIntrMbox can block, and only if u.Collect is nil. The model does not
		// interrupt that wait.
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
