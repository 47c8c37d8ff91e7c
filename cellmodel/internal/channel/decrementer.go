package channel

import "math"

// A decrementer counts down at the rate of the timebase. Until it is written, it counts from zero and raises no event.
type decrementer struct {
	value   uint32 // when it was last written or stopped
	since   int64  // the tick in which it was last written
	stopped bool
	passes  int64 // the tick in which it next passes from zero to all ones, or zero if that is to raise no event
	due     int64 // the first cycle of that tick
}

// DecrementerEnabled reports whether the decrementer will raise an event that the program has asked to hear of.
func (u *Unit) DecrementerEnabled() bool {
	return u.events.mask&decrementerEvent != 0 && u.decrementer.passes != 0
}

func (u *Unit) cyclesPerTick() float64 {
	m := &u.spe.Chip.Machine
	clockMHz := m.ClockGHz * 1e3
	return clockMHz / m.TimebaseMHz
}

// ticks is the SPU's time on the timebase.
func (u *Unit) ticks() int64 { return int64(float64(u.spe.Now) / u.cyclesPerTick()) }

func (u *Unit) readDecrementer() uint32 {
	d := &u.decrementer
	if d.stopped {
		return d.value
	}
	return d.value - uint32(u.ticks()-d.since)
}

func (u *Unit) startDecrementer(value uint32) {
	u.checkDecrementer()
	now := u.ticks()
	u.decrementer = decrementer{value: value, since: now}
	u.passAt(now + int64(value) + 1)
}

func (u *Unit) stopDecrementer() {
	u.decrementer = decrementer{value: u.readDecrementer(), stopped: true}
}

// passAt sets the tick of the next event.
func (u *Unit) passAt(tick int64) {
	u.decrementer.passes = tick
	u.decrementer.due = int64(math.Ceil(float64(tick) * u.cyclesPerTick()))
}

// checkDecrementer raises the event if it is due.
func (u *Unit) checkDecrementer() {
	const period = 1 << 32 // ticks
	d := &u.decrementer
	for d.passes != 0 && d.due <= u.spe.Now {
		u.raise(decrementerEvent)
		u.passAt(d.passes + period)
	}
}
