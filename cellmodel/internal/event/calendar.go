package event

import (
	"math"
	"math/bits"
)

// A Grid divides time into slots of equal length, which need not be a whole number of cycles. Slot 0 starts in cycle 0.
type Grid struct {
	period int64 // cycles per slot, with fractionBits bits of fraction
	// reciprocal is 2⁶⁴ divided by period. Slot multiplies by it, which is faster than dividing by period.
	reciprocal uint64
}

// fractionBits is a choice, which trades the precision of a slot's length against MaxGridCycle.
const fractionBits = 12

// MaxGridCycle is the last cycle that a grid can convert.
const MaxGridCycle = math.MaxInt64 >> fractionBits

// NewGrid returns a grid whose slots each last period cycles.
func NewGrid(period float64) Grid {
	const one = 1 << fractionBits
	fixed := max(int64(math.Round(period*one)), 1)
	return Grid{period: fixed, reciprocal: math.MaxUint64 / uint64(fixed)}
}

// Slot returns the slot that contains the middle of cycle. The cycle's start would not do: reciprocal is rounded down,
// so a cycle that starts exactly with a slot would fall in the previous slot.
func (g Grid) Slot(cycle int64) int64 {
	const halfCycle = 1 << (fractionBits - 1)
	middle := (uint64(cycle) << fractionBits) + halfCycle
	slot, _ := bits.Mul64(middle, g.reciprocal) // the lower word is the fraction of a slot
	return int64(slot)
}

// Start returns the cycle in which slot starts.
func (g Grid) Start(slot int64) int64 { return (slot * g.period) >> fractionBits }

// Served returns the cycle in which a request finishes, if it became ready at cycle ready and was given slot. Service
// takes one slot's length, so a request that became ready in the middle of its slot finishes after the slot's end.
func (g Grid) Served(ready, slot int64) int64 {
	length := g.Start(1)
	end := g.Start(slot + 1)
	return max(ready+length, end)
}

// A Calendar books (reserves) the slots of a resource that serves one request at a time. A request may get a slot ahead
// of the slots that earlier requests booked, as it would in a controller that reorders its queue.
type Calendar struct {
	Grid
	pages [calendarPages]page // reused in rotation
}

// A page records which of pageSlots consecutive slots are booked.
type page struct {
	number uint64 // its first slot, divided by pageSlots
	booked uint64 // a bit for each slot
}

const (
	pageSlots = 64 // the bits of page.booked
	// calendarPages is a choice. It covers 8,192 slots, whereas the 16 SPEs of two real chips have at most 16 requests
	// each in flight. If two bookings were a multiple of calendarPages pages apart, the calendar would forget one of
	// the two pages.
	calendarPages = 128
)

// NewCalendar returns an empty calendar whose slots each last period cycles.
func NewCalendar(period float64) Calendar { return Calendar{Grid: NewGrid(period)} }

// Book reserves the first free slot at or after slot, and returns its number.
func (c *Calendar) Book(slot int64) int64 {
	const allSlots = ^uint64(0)
	wanted := allSlots << (uint64(slot) % pageSlots) // in the first page, only the slots from slot on
	for number := uint64(slot) / pageSlots; ; number++ {
		p := &c.pages[number%calendarPages]
		if p.number != number {
			*p = page{number: number}
		}
		free := wanted &^ p.booked
		if free != 0 {
			p.booked |= free & -free // the lowest bit of free
			return int64(number*pageSlots) + int64(bits.TrailingZeros64(free))
		}
		wanted = allSlots
	}
}
