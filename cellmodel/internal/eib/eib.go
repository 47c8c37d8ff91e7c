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
	maxRings      = 8
)

// A Bus books commands and transfers.
type Bus struct {
	machine.EIB
	commandFree int64 // when the command bus can take another

	ports      []port  // by unit
	routes     []route // by sender, then receiver
	beatCycles int64   // of all of one transfer's beats

	// The arbiter grants the rings for one slot of this grid at a time. Bookings
	// are never far ahead of the clock, so the records are reused in rotation.
	grid   event.Grid
	grants [1024]grants
}

// A port is where a unit meets the rings. It sends one transfer and receives one at a time.
type port struct{ send, receive event.Calendar }

// grants records the transfers of one slot.
type grants struct {
	slot  int64
	rings [maxRings]ring // the even ones run in direction 0, and the odd ones in direction 1
}

// A ring is the state of one ring in one slot.
type ring struct {
	sections  uint16 // a bit for each that is reserved
	transfers uint16
}

// New returns an idle bus.
func New(p machine.EIB, l Layout) *Bus {
	beats := (transferBytes + p.RingBytes - 1) / p.RingBytes
	b := &Bus{
		EIB:        p,
		ports:      make([]port, l.units),
		routes:     make([]route, 0, l.units*l.units),
		beatCycles: int64(beats * BusCycle),
		grid:       event.NewGrid(float64(beats*BusCycle + p.GapCycles)),
	}
	for from := range l.units {
		b.ports[from].send.Grid = event.NewGrid(float64(b.beatCycles))
		b.ports[from].receive.Grid = b.ports[from].send.Grid
		for to := range l.units {
			b.routes = append(b.routes, l.route(p, from, to))
		}
	}
	return b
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
// when they have arrived. They wait for the sender's port, a ring, and the
// receiver's port.
//
// The memory controller's port is taken to be as wide as its memory, which keeps
// memory.peak_gbs meaningful above the rate of one port.
func (b *Bus) Transfer(at int64, from, to Unit) int64 {
	r := &b.routes[int(from)*len(b.ports)+int(to)]
	if from != MIC {
		at = b.ports[from].send.Admit(at)
	}
	at = max(at, b.grid.Start(b.grant(b.grid.Slot(at), r)))
	if to != MIC {
		at = b.ports[to].receive.Admit(at)
	}
	return at + b.beatCycles + r.hops*BusCycle + int64(b.DataLatency)
}

// grant reserves a route's sections in the first slot, from the given one, in
// which a ring has them free and has room for another transfer.
func (b *Bus) grant(slot int64, r *route) int64 {
	for ; ; slot++ {
		g := &b.grants[uint64(slot)%uint64(len(b.grants))]
		if g.slot != slot {
			*g = grants{slot: slot}
		}
		for i := range g.rings[:2*b.RingsEachWay] {
			ring, wanted := &g.rings[i], r.sections[i&1]
			if wanted != 0 && ring.sections&wanted == 0 && int(ring.transfers) < b.RingTransfers {
				ring.sections |= wanted
				ring.transfers++
				return slot
			}
		}
	}
}
