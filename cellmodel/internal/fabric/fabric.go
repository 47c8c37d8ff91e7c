// Package fabric joins the buses, the memories and the link between two chips,
// and times a request's whole way through them.
package fabric

import (
	"github.com/cellbench/cellbench/cellmodel/internal/eib"
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/xdr"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// Line is the most bytes that one request moves.
const Line = xdr.Line

// A Port is a unit of one chip.
type Port struct {
	Chip uint8
	Unit eib.Unit
}

// IsMemory reports whether the port is a memory controller.
func (p Port) IsMemory() bool { return p.Unit == eib.MIC }

const maxChips = 2

// A chip is one processor's part of the fabric.
type chip struct {
	bus    *eib.Bus
	memory *xdr.Memory
	link   event.Calendar // towards the other chip
}

func newChip(m *machine.Machine, layout eib.Layout) *chip {
	cyclesPerLine := Line * m.ClockGHz / m.Link.GBs
	return &chip{bus: eib.New(m.EIB, layout), memory: xdr.New(m), link: event.NewCalendar(cyclesPerLine)}
}

// A Fabric is everything between the MFCs and the data that they move.
type Fabric struct {
	machine     *machine.Machine
	chips       []*chip
	paths       []Paths  // by SPE
	bif         eib.Unit // where the link meets each chip's rings
	linkLatency int64    // cycles
	shortest    int64    // the ShortestTrip
	eraStart    int64    // the cycle from which the chips count their time
}

// New returns an idle fabric.
func New(m *machine.Machine) *Fabric {
	layout := eib.NewLayout(m)
	f := &Fabric{
		machine:     m,
		chips:       make([]*chip, m.Chips),
		paths:       make([]Paths, 0, m.SPEs()),
		bif:         layout.BIF,
		linkLatency: m.Cycles(m.Link.LatencyNs),
	}
	for i := range f.chips {
		f.chips[i] = newChip(m, layout)
		for _, unit := range layout.SPEs {
			f.paths = append(f.paths, Paths{fabric: f, spe: Port{Chip: uint8(i), Unit: unit}})
		}
	}
	f.shortest = int64(m.EIB.CommandLatency+m.EIB.DataLatency) + f.chips[0].memory.ShortestAccess()
	return f
}

// The chips book their slots on grids, which cannot count as far as a long run in fast mode. So time is cut into eras
// of some days each, and in each the chips start idle and count from zero.
const eraCycles = (event.MaxGridCycle + 1) / 2 // the other half is for the requests that end in the next era

// beginEra makes the chips idle. It changes them in place, because paths point to their parts.
func (f *Fabric) beginEra(start int64) {
	f.eraStart = start
	layout := eib.NewLayout(f.machine)
	for _, c := range f.chips {
		idle := newChip(f.machine, layout)
		*c.bus = *idle.bus
		*c.memory = *idle.memory
		c.link = idle.link
	}
}

// SPE returns an SPE's port. SPEs are numbered through chip 0, then chip 1.
func (f *Fabric) SPE(i int) Port { return f.paths[i].spe }

// ShortestTrip is a number of cycles that every request to main memory takes at least.
func (f *Fabric) ShortestTrip() int64 { return f.shortest }

// Memory returns the port of a chip's memory controller.
func Memory(chip uint8) Port { return Port{Chip: chip, Unit: eib.MIC} }
