package event

import (
	"math"
	"math/bits"
)

// A Grid divides time into equal slots, which need not be whole cycles. Slot 0
// starts in cycle 0.
type Grid struct {
	period int64 // cycles per slot, with fractionBits bits of fraction
	// reciprocal is 2⁶⁴ divided by period. The host multiplies faster than it divides.
	reciprocal uint64
}

const fractionBits = 12

// MaxGridCycle is the last cycle that a grid can convert.
const MaxGridCycle = math.MaxInt64 >> fractionBits

// NewGrid returns a grid whose slots last the given cycles.
func NewGrid(period float64) Grid {
	const one = 1 << fractionBits
	fixed := max(int64(math.Round(period*one)), 1)
	return Grid{period: fixed, reciprocal: math.MaxUint64 / uint64(fixed)}
}

// Slot is the slot that holds the middle of a cycle. Taking the middle keeps a
// rounding error from putting a slot's first cycle in the slot before.
func (g Grid) Slot(cycle int64) int64 {
	const halfCycle = 1 << (fractionBits - 1)
	middle := (uint64(cycle) << fractionBits) + halfCycle
	slot, _ := bits.Mul64(middle, g.reciprocal)
	return int64(slot)
}

// Start is the cycle in which a slot starts.
func (g Grid) Start(slot int64) int64 { return (slot * g.period) >> fractionBits }

// Served is when a request that was ready at a cycle, and was given a slot, has had
// a slot's worth of service. If the slot had already started, that is after its end.
func (g Grid) Served(ready, slot int64) int64 {
	return max(ready+g.Start(1), g.Start(slot+1))
}

// A Calendar books the slots of a resource that serves one request at a time.
// A request may take a slot before those of earlier requests, as it would in a
// controller that reorders its queue.
type Calendar struct {
	Grid
	// Bookings are never far ahead of the clock, so pages are reused in rotation.
	pages [calendarPages]page
}

// A page holds pageSlots consecutive slots.
type page struct {
	number uint64 // its first slot, divided by pageSlots
	booked uint64 // a bit for each slot
}

const (
	pageSlots     = 64
	calendarPages = 128
)

// NewCalendar returns an empty calendar whose slots last the given cycles.
func NewCalendar(period float64) Calendar { return Calendar{Grid: NewGrid(period)} }

// Book takes the first free slot from the given one on, and returns it.
func (c *Calendar) Book(slot int64) int64 {
	const allSlots = ^uint64(0)
	wanted := allSlots << (uint64(slot) % pageSlots)
	for number := uint64(slot) / pageSlots; ; number++ {
		p := &c.pages[number%calendarPages]
		if p.number != number {
			*p = page{number: number}
		}
		free := wanted &^ p.booked
		if free != 0 {
			p.booked |= free & -free // its lowest bit
			return int64(number*pageSlots) + int64(bits.TrailingZeros64(free))
		}
		wanted = allSlots
	}
}
