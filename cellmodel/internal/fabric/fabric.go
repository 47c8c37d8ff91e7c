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

type chip struct {
	bus    *eib.Bus
	memory *xdr.Memory
	link   event.Calendar // towards the other chip
}

// A Fabric is everything between the MFCs and the data that they move.
type Fabric struct {
	chips       []*chip
	paths       []Paths  // by SPE
	bif         eib.Unit // where the link meets each chip's rings
	linkLatency int64    // cycles
	shortest    int64    // cycles
}

// New returns an idle fabric.
func New(m *machine.Machine) *Fabric {
	layout := eib.NewLayout(m)
	f := &Fabric{chips: make([]*chip, m.Chips), bif: layout.BIF, linkLatency: m.Cycles(m.Link.LatencyNs)}
	f.paths = make([]Paths, 0, m.SPEs())
	for i := range f.chips {
		f.chips[i] = &chip{
			bus:    eib.New(m.EIB, layout),
			memory: xdr.New(m),
			link:   event.NewCalendar(Line * m.ClockGHz / m.Link.GBs),
		}
		for _, unit := range layout.SPEs {
			f.paths = append(f.paths, Paths{fabric: f, spe: Port{uint8(i), unit}})
		}
	}
	f.shortest = int64(m.EIB.CommandLatency+m.EIB.DataLatency) + f.chips[0].memory.ShortestAccess()
	return f
}

// SPE returns an SPE's port. SPEs are numbered through chip 0, then chip 1.
func (f *Fabric) SPE(i int) Port { return f.paths[i].spe }

// ShortestTrip is a number of cycles that every request to main memory takes at least.
func (f *Fabric) ShortestTrip() int64 { return f.shortest }

// Memory returns the port of a chip's memory controller.
func Memory(chip uint8) Port { return Port{chip, eib.MIC} }
