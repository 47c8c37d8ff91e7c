package cellmodel

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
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

func (s *SPE) cyclesPerTick() float64 {
	return s.chip.Machine.ClockGHz * 1e3 / s.chip.Machine.TimebaseMHz
}

func (s *SPE) ticks() int64 { return int64(float64(s.Now()) / s.cyclesPerTick()) }

func (s *SPE) decrementer() uint32 {
	e := &s.channels.events
	return e.decrementer - uint32(s.ticks()-e.written)
}

// notice raises the events that have happened, and reports whether an enabled
// one is pending.
func (s *SPE) notice() bool {
	e, levels := &s.channels.events, uint32(0)
	level := func(event uint32, holds bool) {
		if holds {
			levels |= event
		}
	}
	level(tagEvent, s.tagStatusReady())
	level(stallEvent, s.mfc.Stalled != 0)
	level(inboundEvent, len(s.inbox.in.words) > 0)
	level(signal1Event, len(s.inbox.signals[0].words) > 0)
	level(signal2Event, len(s.inbox.signals[1].words) > 0)
	level(decrementerEvent, e.started && int32(s.decrementer()) < 0)
	// The queue has room from the start, so this level is that of a full one.
	level(queueEvent, s.mfc.Room() == 0)
	e.pending |= (levels ^ queueEvent) &^ (e.levels ^ queueEvent)
	e.levels = levels
	s.core.EventPending = e.pending&e.mask != 0
	return s.core.EventPending
}

func (s *SPE) awaitEvent() uint32 {
	e := &s.channels.events
	s.Sync()
	for s.awaited = 1<<mfc.Tags - 1; !s.notice(); {
		for _, m := range [...]*mailbox{&s.inbox.in, &s.inbox.signals[0], &s.inbox.signals[1]} {
			if !slices.Contains(m.changed.waiters, &s.thread) {
				m.changed.waiters = append(m.changed.waiters, &s.thread)
			}
		}
		if e.started && e.mask&decrementerEvent != 0 {
			// Its top bit changes at this tick.
			tick := s.ticks() + int64(s.decrementer()&math.MaxInt32) + 1
			at := int64(math.Ceil(float64(tick) * s.cyclesPerTick()))
			s.chip.events.Set(s.timer, max(at, s.now+1))
		}
		s.block(trace.ChannelWait, "an event")
	}
	s.awaited = 0
	return e.pending & e.mask
}
