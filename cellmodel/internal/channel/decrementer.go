package channel

import "math"

// A decrementer is the SPU's 32-bit timer. It counts down once per tick of the timebase, a clock much slower than the
// SPU's, and raises an event when it wraps from zero to all ones. Until it is first written, it counts down from zero
// and raises no event.
type decrementer struct {
	value   uint32 // the count when it was last written or stopped
	since   int64  // the tick in which it was last written
	stopped bool

	armed   bool  // it will raise its event when it next wraps
	wrapsAt int64 // the tick of that wrap
	due     int64 // the first cycle of that tick
}

// DecrementerEnabled reports whether the decrementer is going to raise its event, and the program has enabled that
// event.
func (u *Unit) DecrementerEnabled() bool {
	return u.events.mask&decrementerEvent != 0 && u.decrementer.armed
}

func (u *Unit) cyclesPerTick() float64 {
	m := &u.spe.Chip.Machine
	clockMHz := m.ClockGHz * 1e3
	return clockMHz / m.TimebaseMHz
}

// ticks returns the SPU's time in ticks of the timebase.
func (u *Unit) ticks() int64 { return int64(float64(u.spe.Now) / u.cyclesPerTick()) }

func (u *Unit) readDecrementer() uint32 {
	d := &u.decrementer
	if d.stopped {
		return d.value
	}
	return d.value - uint32(u.ticks()-d.since)
}

func (u *Unit) startDecrementer(value uint32) {
	u.checkDecrementer() // the old count may have wrapped unnoticed
	now := u.ticks()
	u.decrementer = decrementer{value: value, since: now, armed: true}
	u.scheduleWrap(now + int64(value) + 1) // one tick after the count reaches zero
}

func (u *Unit) stopDecrementer() {
	u.decrementer = decrementer{value: u.readDecrementer(), stopped: true}
}

// scheduleWrap sets the tick in which the decrementer next wraps and raises its event.
func (u *Unit) scheduleWrap(tick int64) {
	u.decrementer.wrapsAt = tick
	u.decrementer.due = int64(math.Ceil(float64(tick) * u.cyclesPerTick()))
}

// checkDecrementer raises the event if it is due.
func (u *Unit) checkDecrementer() {
	const period = 1 << 32 // ticks
	d := &u.decrementer
	for d.armed && d.due <= u.spe.Now {
		u.raise(decrementerEvent)
		u.scheduleWrap(d.wrapsAt + period)
	}
}
