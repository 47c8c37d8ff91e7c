// Package eib times one chip's Element Interconnect Bus: a command bus that
// every request passes in turn, and data rings that carry 128 bytes at a time.
package eib

import "github.com/cellbench/cellbench/cellmodel/machine"

// A Unit is a position on the rings.
type Unit uint8

const (
	MIC   Unit = 0 // the memory controller
	BIF   Unit = 5 // the link to the other chip
	units      = 12
)

// SPE returns the position of a chip's SPE. The even ones lie on one side of
// the memory controller; the odd ones, after the PPE, on the other.
func SPE(i int) Unit { return [8]Unit{1, 10, 2, 9, 3, 8, 4, 7}[i] }

const (
	slotCycles = 16 // eight beats of 16 bytes, at half the core clock
	hopCycles  = 2
	maxRings   = 8
)

// A slot records the transfers that share one stretch of eight beats.
type slot struct {
	number int64
	ports  uint32 // a bit for each unit's sending and receiving side
	// rings has a bit for each segment in use and, above those, the number of
	// transfers. Even rings run one way and odd rings the other.
	rings [maxRings]uint16
}

// A route is the shorter way between two units; opposite units have two.
type route struct {
	ports    uint32
	segments [2]uint16 // by direction; zero if that way is longer
	hops     int64
}

var routes = func() (r [units][units]route) {
	for from := range Unit(units) {
		for to := range Unit(units) {
			r[from][to] = newRoute(from, to)
		}
	}
	return r
}()

func newRoute(from, to Unit) (r route) {
	// The controller's port is taken to be as wide as its memory, which
	// keeps memory.peak_gbs meaningful above 25.6.
	r.ports = (1<<from | 1<<(units+to)) &^ (1<<MIC | 1<<(units+MIC))
	for direction, ends := range [2][2]Unit{{from, to}, {to, from}} {
		if hops := (ends[1] + units - ends[0]) % units; hops <= units/2 {
			r.hops = int64(hops)
			for i := range max(hops, 1) {
				r.segments[direction] |= 1 << ((ends[0] + i) % units)
			}
		}
	}
	return r
}

// A Bus books commands and transfers. Commands must come in the order of time.
type Bus struct {
	machine.EIB
	commandFree int64
	slots       [1024]slot
}

// Command sends a request that is ready at the given cycle, and returns when
// its snoop is over. A request for main memory is coherent.
func (b *Bus) Command(at int64, coherent bool) int64 {
	at = max(at, b.commandFree)
	if b.commandFree = at + int64(b.CommandCycles); coherent {
		b.commandFree = at + int64(b.CoherentCycles)
	}
	return at + int64(b.CommandLatency)
}

// Transfer moves up to 128 bytes that are ready at the given cycle, and returns
// when they have arrived. It waits for both units' ports, and for a ring that
// has room and none of the route's segments in use.
func (b *Bus) Transfer(at int64, from, to Unit) int64 {
	r := &routes[from][to]
	full := uint16(b.RingTransfers) << units
	for number := (at + slotCycles - 1) / slotCycles; ; number++ {
		s := &b.slots[uint64(number)%uint64(len(b.slots))]
		if s.number != number {
			*s = slot{number: number}
		}
		if s.ports&r.ports != 0 {
			continue
		}
		for i, ring := range s.rings[:2*b.RingsEachWay] {
			if segments := r.segments[i&1]; segments != 0 && ring&segments == 0 && ring < full {
				s.ports |= r.ports
				s.rings[i] = ring | segments + 1<<units
				return (number+1)*slotCycles + r.hops*hopCycles + int64(b.DataLatency)
			}
		}
	}
}
