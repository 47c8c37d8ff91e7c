package eib

import "github.com/cellbench/cellbench/cellmodel/machine"

// A Unit is a position on the rings, counted from the memory controller.
type Unit uint8

// MIC is the memory controller.
const MIC Unit = 0

// A Layout says where a chip's units lie. Going round the rings, they are the
// memory controller, half of the SPEs' places, the link to the other chip, the
// I/O controller, the other half of the places, and the PPE.
type Layout struct {
	SPEs  []Unit // by the SPE's number on its chip
	BIF   Unit   // the link
	units int
}

// NewLayout returns the layout of each of a machine's chips.
func NewLayout(m *machine.Machine) Layout {
	const otherUnits = 4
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

// A route is the shorter way from one unit to another. Opposite units have two.
type route struct {
	// sections has, for each direction, a bit for each section of the ring that the
	// route touches. It is zero if the route does not go that way.
	sections [2]uint16
	hops     int64
}

// route finds the way between two units. Direction 0 is that of rising positions.
func (l Layout) route(p machine.EIB, from, to int) route {
	rising := (to - from + l.units) % l.units
	falling := (from - to + l.units) % l.units
	hops := rising
	if p.Directions == 2 {
		hops = min(rising, falling)
	}
	r := route{hops: int64(hops)}
	if rising == hops {
		r.sections[0] = l.touched(p.Sections, from, hops)
	}
	if falling == hops && p.Directions == 2 {
		r.sections[1] = l.touched(p.Sections, to, hops)
	}
	return r
}

// touched has a bit for the section of each unit from first to a number of hops further on.
func (l Layout) touched(sections, first, hops int) (mask uint16) {
	for hop := range hops + 1 {
		unit := (first + hop) % l.units
		mask |= 1 << (unit * sections / l.units)
	}
	return mask
}
