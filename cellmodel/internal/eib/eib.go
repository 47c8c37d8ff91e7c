// Package eib times one chip's Element Interconnect Bus (EIB). The bus joins the chip's units, such as its processors
// and its memory controller. docs/glossary.md explains the Cell's terms, and docs/model.md gives the rules.
//
// A request has two phases:
//
//   - Its command passes over the one command bus, where every unit snoops (inspects) it. See [Bus.Command].
//   - Its data, up to 128 bytes, travel round one of several rings. A ring is divided into sections, so that transfers
//     in different sections can share it. See [Bus.Transfer].
//
// The bus has no events of its own. Each call reserves the time that it needs, and returns the cycle in which it
// finishes.
package eib

import (
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/round"
)

const (
	// BusCycle is the length of a bus cycle, in SPU cycles. A beat (one ring's width of data) takes one bus cycle, and
	// so does a hop from a unit to its neighbour.
	BusCycle = 2

	transferBytes = 128 // one cache line, the most that a transfer carries; a smaller one takes just as long
	maxRings      = 4   // in one direction; the most that machine.EIB's RingsEachWay allows

	// records is how many time slots a Bus remembers: slot n uses record n modulo records. The number is a choice. On a
	// real Cell it covers 16,384 cycles or more, many times the latency of a request. If two reservations were a
	// multiple of records apart, the bus would forget one of them, and treat its slot as free.
	records = 1024
)

// A Bus reserves time for commands and transfers.
type Bus struct {
	machine.EIB
	commandFree int64 // the first cycle in which the command bus can take another command

	layout Layout
	beats  int // in one transfer

	// A transfer occupies the sender's and the receiver's ports for its beats, and its sections of a ring for GapCycles
	// more. Ports and rings are therefore reserved in time slots of different lengths.
	portGrid, ringGrid event.Grid
	ports              [records]portSlot
	rings              [records][directions]ringSlot // by record, then by direction
}

// A portSlot records the ports that are in use in one slot. Each unit has one port for sending and one for receiving.
type portSlot struct {
	number int64  // the slot that this record currently describes
	busy   uint64 // the ports in use, with the bits of Route.ports
}

// A ringSlot records the transfers of one slot, in one direction.
type ringSlot struct {
	number int64 // the slot that this record currently describes
	rings  [maxRings]ring
}

// A ring is what one ring carries in one slot.
type ring struct {
	sections  uint16 // a bit for each section that is reserved; machine.EIB allows at most 16
	transfers uint16 // how many transfers share the ring
}

// New returns an idle bus.
func New(p machine.EIB, l Layout) *Bus {
	beats := round.Pieces(transferBytes, p.RingBytes)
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

// Command sends a request's command, which is ready at the given cycle, and returns the cycle in which its snoop ends.
// Set coherent for a request to main memory, which occupies the command bus for CoherentCycles instead of
// CommandCycles. Calls must come in time order.
func (b *Bus) Command(at int64, coherent bool) int64 {
	interval := b.CommandCycles
	if coherent {
		interval = b.CoherentCycles
	}
	at = max(at, b.commandFree)
	b.commandFree = at + int64(interval)
	return at + int64(b.CommandLatency)
}

// Transfer sends up to 128 bytes along r, and returns the cycle in which they arrive. The bytes are ready at the given
// cycle. They wait for both units' ports, and then for a ring.
//
// A transfer may begin in the middle of a free slot, so an idle bus adds no waiting time.
func (b *Bus) Transfer(at int64, r *Route) int64 {
	slot := b.portGrid.Slot(at)
	for {
		taken := b.takePorts(slot, r.ports)
		if taken {
			break
		}
		slot++
		at = b.portGrid.Start(slot)
	}
	slot = b.ringGrid.Slot(at)
	for {
		taken := b.takeRing(slot, r.ways[0])
		if !taken && r.isTied {
			taken = b.takeRing(slot, r.ways[1])
		}
		if taken {
			return at + r.cycles
		}
		slot++
		at = b.ringGrid.Start(slot)
	}
}

// takePorts reserves a set of ports for one slot and returns true, or returns false if any of them is busy.
func (b *Bus) takePorts(slot int64, ports uint64) bool {
	s := &b.ports[uint64(slot)%records]
	busy := s.busy
	if s.number != slot { // the record is stale
		busy = 0
	}
	if busy&ports != 0 {
		return false
	}
	*s = portSlot{number: slot, busy: busy | ports}
	return true
}

// takeRing reserves w's sections for one slot, on the first ring in w's direction that has those sections free and
// carries fewer than RingTransfers transfers. It reports whether there was such a ring.
func (b *Bus) takeRing(slot int64, w way) bool {
	direction := w.direction % directions // the % avoids a bounds check
	s := &b.rings[uint64(slot)%records][direction]
	if s.number != slot { // the record is stale, so this is the slot's first transfer
		s.number = slot
		s.rings = [maxRings]ring{{sections: w.sections, transfers: 1}}
		return true
	}
	for i := range b.RingsEachWay {
		r := &s.rings[i]
		if r.sections&w.sections == 0 && int(r.transfers) < b.RingTransfers {
			r.sections |= w.sections
			r.transfers++
			return true
		}
	}
	return false
}
