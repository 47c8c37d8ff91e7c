package eib

import "github.com/cellbench/cellbench/cellmodel/machine"

// A Unit is a position on the rings, counted from the memory controller.
type Unit uint8

// MIC is the memory controller.
const MIC Unit = 0

// MaxUnits is the most that a chip has.
const MaxUnits = machine.MaxSPEsPerChip + otherUnits

// otherUnits are the memory controller, the link, the I/O controller and the PPE.
const otherUnits = 4

// A Layout says where a chip's units lie. Going round the rings, they are the
// memory controller, half of the SPEs' places, the link to the other chip, the
// I/O controller, the other half of the places, and the PPE.
type Layout struct {
	SPEs  []Unit // by the SPE's number on its chip
	BIF   Unit   // the link
	units int    // how many there are
}

// NewLayout returns the layout of each of a machine's chips.
func NewLayout(m *machine.Machine) Layout {
	places := m.EIB.SPEOrder.Places(m.SPEsPerChip)
	firstHalf := (len(places) + 1) / 2
	l := Layout{SPEs: make([]Unit, m.SPEsPerChip), BIF: Unit(1 + firstHalf), units: len(places) + otherUnits}
	for place, spe := range places {
		unit := Unit(1 + place)
		if place >= firstHalf {
			unit += 2 // the link and the I/O controller
		}
		if spe != machine.Vacant {
			l.SPEs[spe] = unit
		}
	}
	return l
}

// A Route is how data go from one unit to another: the shorter way round.
type Route struct {
	ports  uint64 // a bit for the sender's output, and one for the receiver's input
	ways   [2]way
	isTied bool // the units are opposite, so the second way will do as well
	hops   int
	cycles int64 // from its first beat to its arrival
}

// A way is a route in one direction.
type way struct {
	direction uint8  // 0 is that of rising positions
	sections  uint16 // a bit for each section of the ring that it touches
}

// route finds all of a route but its cycles.
func (l Layout) route(p machine.EIB, from, to int) (r Route) {
	// The memory controller's port is taken to be as wide as its memory, which
	// keeps memory.peak_gbs meaningful above the rate of one port.
	if Unit(from) != MIC {
		r.ports |= 1 << from
	}
	if Unit(to) != MIC {
		r.ports |= 1 << (l.units + to)
	}
	risingHops := (to - from + l.units) % l.units
	fallingHops := (from - to + l.units) % l.units
	rising := way{direction: 0, sections: l.touched(p.Sections, from, risingHops)}
	falling := way{direction: 1, sections: l.touched(p.Sections, to, fallingHops)}
	switch {
	case p.Directions == 1 || risingHops < fallingHops:
		r.ways[0] = rising
		r.hops = risingHops
	case fallingHops < risingHops:
		r.ways[0] = falling
		r.hops = fallingHops
	default:
		r.ways = [2]way{rising, falling}
		r.hops = risingHops
		r.isTied = true
	}
	return r
}

// touched has a bit for the section of each unit from first to a number of hops further on.
func (l Layout) touched(sections, first, hops int) (mask uint16) {
	for hop := range hops + 1 {
		unit := (first + hop) % l.units
		section := unit * sections / l.units
		mask |= 1 << section
	}
	return mask
}
