package event

import "math/bits"

// A Calendar divides the time of a resource into equal slots and books them.
// A request may take a slot before those of earlier requests, as it would in a
// controller that reorders its queue.
type Calendar struct {
	period int64   // cycles a slot, in fixed point
	rate   float64 // slots a cycle
	// pages hold 64 slots each. Bookings are never far ahead of the clock, so
	// a page is reused when its turn comes round.
	pages [128]struct {
		number int64
		booked uint64
	}
}

const fractionBits = 12

// NewCalendar returns an empty calendar whose slots last the given cycles.
func NewCalendar(period float64) Calendar {
	fixed := max(int64(period*(1<<fractionBits)+0.5), 1)
	return Calendar{period: fixed, rate: (1 << fractionBits) / float64(fixed)}
}

// Slot is the first slot that starts after a cycle.
func (c *Calendar) Slot(cycle int64) int64 { return int64(float64(cycle)*c.rate) + 1 }

// End is the cycle in which a slot is over.
func (c *Calendar) End(slot int64) int64 { return (slot + 1) * c.period >> fractionBits }

// Book takes the first free slot from the given one on, and returns it.
func (c *Calendar) Book(slot int64) int64 {
	for {
		page := &c.pages[uint64(slot>>6)%uint64(len(c.pages))]
		if page.number != slot>>6 {
			page.number, page.booked = slot>>6, 0
		}
		if free := ^page.booked >> (slot & 63); free != 0 {
			slot += int64(bits.TrailingZeros64(free))
			page.booked |= 1 << (slot & 63)
			return slot
		}
		slot = slot | 63 + 1
	}
}
