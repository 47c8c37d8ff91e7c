package channel

import (
	"math"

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

// events is an SPU's event facility, with its decrementer.
//
// Most events are the rising edge of a condition that only the SPU's own channel
// instructions can lower, so it is enough to look after each of those.
type events struct {
	mask, pending uint32
	levels        uint32 // the conditions that held at the last look

	decrementer uint32 // as it was written
	written     int64  // in ticks
	started     bool
}

// EventsEnabled reports whether the program has asked to hear of any event.
func (u *Unit) EventsEnabled() bool { return u.events.mask != 0 }

// DecrementerEnabled reports whether it has asked to hear when the decrementer passes zero.
func (u *Unit) DecrementerEnabled() bool { return u.events.mask&decrementerEvent != 0 }

func (u *Unit) cyclesPerTick() float64 {
	m := &u.spe.Chip.Machine
	return m.ClockGHz * 1e3 / m.TimebaseMHz
}

// ticks is the SPU's time on the timebase.
func (u *Unit) ticks() int64 { return int64(float64(u.spe.Now) / u.cyclesPerTick()) }

func (u *Unit) startDecrementer(value uint32) {
	e := &u.events
	e.decrementer = value
	e.written = u.ticks()
	e.started = true
	e.levels &^= decrementerEvent
}

func (u *Unit) decrementer() uint32 {
	return u.events.decrementer - uint32(u.ticks()-u.events.written)
}

// UpdateEvents raises the events that have happened, and reports whether an enabled one is pending.
func (u *Unit) UpdateEvents() bool {
	s, e := u.spe, &u.events
	var levels uint32
	level := func(bit uint32, holds bool) {
		if holds {
			levels |= bit
		}
	}
	level(tagEvent, u.tagStatusReady())
	level(stallEvent, s.MFC.Stalled != 0)
	level(inboundEvent, len(s.Inbound.Words) > 0)
	level(signal1Event, len(s.Signals[0].Words) > 0)
	level(signal2Event, len(s.Signals[1].Words) > 0)
	level(decrementerEvent, e.started && int32(u.decrementer()) < 0)
	// The queue has room from the start, so this level is that of a full one, and its event is the falling edge.
	level(queueEvent, s.MFC.Room() == 0)
	risen := levels &^ e.levels
	fallen := e.levels &^ levels
	e.pending |= risen&^queueEvent | fallen&queueEvent
	e.levels = levels
	s.Core.EventPending = e.pending&e.mask != 0
	return s.Core.EventPending
}

// awaitEvent blocks until an enabled event is pending, and returns all that are.
func (u *Unit) awaitEvent() uint32 {
	s, e := u.spe, &u.events
	s.Sync()
	for !u.UpdateEvents() {
		s.Inbound.Changed.Add(&s.Thread)
		s.Signals[0].Changed.Add(&s.Thread)
		s.Signals[1].Changed.Add(&s.Thread)
		if e.started && u.DecrementerEnabled() {
			signChange := u.ticks() + int64(u.decrementer()&math.MaxInt32) + 1
			cycle := int64(math.Ceil(float64(signChange) * u.cyclesPerTick()))
			s.WakeAt(max(cycle, s.Now+1))
		}
		s.BlockOnMFC(trace.ChannelWait, "an event")
	}
	return e.pending & e.mask
}
