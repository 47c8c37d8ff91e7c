package eib

import "github.com/cellbench/cellbench/cellmodel/machine"

// A Unit is a position on the rings, counted from the memory controller.
type Unit uint8

// MIC is the memory controller.
const MIC Unit = 0

// MaxUnits is the most units that a chip has.
const MaxUnits = machine.MaxSPEsPerChip + otherUnits

// otherUnits counts the units that are not SPEs: the memory controller, the link, the I/O controller and the PPE.
const otherUnits = 4

// A Layout gives the position of each of a chip's units. In order round the rings, they are: the memory controller,
// half of the places for SPEs, the link to the other chip, the I/O controller, the other places for SPEs, and the PPE.
// A place for an SPE may be vacant.
type Layout struct {
	SPEs  []Unit // by the SPE's number on its chip
	BIF   Unit   // the link to the other chip, which IBM calls the Broadband Interface
	units int    // the number of positions, including vacant ones
}

// NewLayout returns the layout that all of m's chips share.
func NewLayout(m *machine.Machine) Layout {
	const (
		firstPlace  = MIC + 1
		middleUnits = 2 // the link and the I/O controller, which lie between the two halves
	)
	places := m.EIB.SPEOrder.Places(m.SPEsPerChip)
	firstHalf := machine.FirstHalf(places)
	l := Layout{
		SPEs:  make([]Unit, m.SPEsPerChip),
		BIF:   firstPlace + Unit(firstHalf),
		units: len(places) + otherUnits,
	}
	for place, spe := range places {
		unit := firstPlace + Unit(place)
		if place >= firstHalf {
			unit += middleUnits
		}
		if spe != machine.Vacant {
			l.SPEs[spe] = unit
		}
	}
	return l
}

// A Route is the path of data from one unit to another. It goes the shorter way round, if rings run in both directions.
type Route struct {
	ports  uint64 // bit u for the output of sending unit u, and bit Layout.units+v for the input of receiving unit v
	ways   [2]way // the second is set only if isTied
	isTied bool   // both directions are equally long, so a transfer may use either
	hops   int    // steps between neighbouring units
	cycles int64  // SPU cycles from when a transfer starts to send until all of it has arrived
}

// A way is a route in one direction.
type way struct {
	direction uint8  // upwards or downwards
	sections  uint16 // a bit for each section of the ring that it touches
}

// The directions in which a ring can run.
const (
	upwards   = 0 // towards higher positions
	downwards = 1 // towards lower positions

	directions = 2
)

// route returns the route between two positions. It leaves the cycles field for the caller to set.
func (l Layout) route(p machine.EIB, from, to int) (r Route) {
	// The memory controller's port is never reserved: the model assumes that it is as fast as the memory. Otherwise
	// raising memory.peak_gbs above the rate of one port would have no effect.
	if Unit(from) != MIC {
		r.ports |= 1 << from
	}
	if Unit(to) != MIC {
		r.ports |= 1 << (l.units + to)
	}
	hopsUp := (to - from + l.units) % l.units
	hopsDown := (from - to + l.units) % l.units
	up := way{direction: upwards, sections: l.touched(p.Sections, from, hopsUp)}
	// Going down from one unit to another touches the same sections as going back up.
	down := way{direction: downwards, sections: l.touched(p.Sections, to, hopsDown)}
	switch {
	case p.Directions == 1 || hopsUp < hopsDown:
		r.ways[0] = up
		r.hops = hopsUp
	case hopsDown < hopsUp:
		r.ways[0] = down
		r.hops = hopsDown
	default:
		r.ways = [2]way{up, down}
		r.hops = hopsUp
		r.isTied = true
	}
	return r
}

// touched returns a mask of the sections that contain the positions first to first+hops, on a ring that is divided into
// the given number of sections.
func (l Layout) touched(sections, first, hops int) (mask uint16) {
	for hop := range hops + 1 {
		unit := (first + hop) % l.units
		section := unit * sections / l.units
		mask |= 1 << section
	}
	return mask
}
