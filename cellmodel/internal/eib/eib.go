// Package eib times one chip's Element Interconnect Bus: a command bus that
// every request passes in turn, and data rings that carry 128 bytes at a time.
package eib

import (
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

const (
	// BusCycle is the length of a bus cycle, in SPU cycles. A beat of data takes
	// one, and so does a hop from a unit to the next.
	BusCycle = 2

	transferBytes = 128
	maxRings      = 4 // in one direction

	// Bookings are never far ahead of the clock, so this many records of slots are reused in rotation.
	records = 1024
)

// A Bus books commands and transfers.
type Bus struct {
	machine.EIB
	commandFree int64 // when the command bus can take another

	layout Layout
	beats  int // of a transfer

	// A transfer holds its two ports for its beats, and its part of a ring for the
	// gap as well. So the two are booked in slots of different lengths.
	portGrid, ringGrid event.Grid
	ports              [records]portSlot
	rings              [records][2]ringSlot // by direction
}

// A portSlot records the ports that are in use in one slot.
type portSlot struct {
	number int64  // of the slot
	busy   uint64 // as in a route
}

// A ringSlot records the transfers of one slot, in one direction.
type ringSlot struct {
	number int64 // of the slot
	rings  [maxRings]ring
}

// A ring is what one ring carries in one slot.
type ring struct {
	sections  uint16 // a bit for each that is reserved
	transfers uint16
}

// New returns an idle bus.
func New(p machine.EIB, l Layout) *Bus {
	beats := (transferBytes + p.RingBytes - 1) / p.RingBytes
	return &Bus{
		EIB:      p,
		layout:   l,
		beats:    beats,
		portGrid: event.NewGrid(float64(beats * BusCycle)),
		ringGrid: event.NewGrid(float64(beats*BusCycle + p.GapCycles)),
	}
}

// Route returns the route from one unit to another.
func (b *Bus) Route(from, to Unit) *Route {
	r := b.layout.route(b.EIB, int(from), int(to))
	busCycles := b.beats + r.hops
	r.cycles = int64(busCycles*BusCycle + b.DataLatency)
	return &r
}

// Command sends a request that is ready at the given cycle, and returns when
// its snoop is over. A request for main memory is coherent. Commands must come
// in the order of time.
func (b *Bus) Command(at int64, coherent bool) int64 {
	interval := b.CommandCycles
	if coherent {
		interval = b.CoherentCycles
	}
	at = max(at, b.commandFree)
	b.commandFree = at + int64(interval)
	return at + int64(b.CommandLatency)
}

// Transfer moves up to 128 bytes that are ready at the given cycle, and returns
// when they have arrived. They wait for both units' ports, and then for a ring.
//
// They need not wait for a slot to start, so an idle bus adds no delay.
func (b *Bus) Transfer(at int64, r *Route) int64 {
	slot := b.portGrid.Slot(at)
	for !b.takePorts(slot, r.ports) {
		slot++
		at = b.portGrid.Start(slot)
	}
	slot = b.ringGrid.Slot(at)
	for !b.takeRing(slot, r.ways[0]) {
		if r.isTied && b.takeRing(slot, r.ways[1]) {
			break
		}
		slot++
		at = b.ringGrid.Start(slot)
	}
	return at + r.cycles
}

// takePorts books ports in one slot if they are free, and reports whether they were.
func (b *Bus) takePorts(slot int64, ports uint64) bool {
	s := &b.ports[uint64(slot)%records]
	busy := s.busy
	if s.number != slot {
		busy = 0
	}
	if busy&ports != 0 {
		return false
	}
	*s = portSlot{number: slot, busy: busy | ports}
	return true
}

// takeRing books a way's sections in one slot, on the first ring of its direction
// that has them free and has room for another transfer. It reports whether one did.
func (b *Bus) takeRing(slot int64, w way) bool {
	direction := w.direction & 1 // the mask spares a bounds check
	s := &b.rings[uint64(slot)%records][direction]
	if s.number != slot { // it is the slot's first transfer
		s.number = slot
		s.rings = [maxRings]ring{{sections: w.sections, transfers: 1}}
		return true
	}
	for i := range b.RingsEachWay {
		ring := &s.rings[i]
		if ring.sections&w.sections == 0 && int(ring.transfers) < b.RingTransfers {
			ring.sections |= w.sections
			ring.transfers++
			return true
		}
	}
	return false
}
