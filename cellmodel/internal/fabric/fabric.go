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

type chip struct {
	bus    *eib.Bus
	memory *xdr.Memory
	link   event.Calendar // towards the other chip
}

// A Fabric is everything between the MFCs and the data that they move.
type Fabric struct {
	chips       []*chip
	spes        []Port
	bif         eib.Unit // where the link meets each chip's rings
	linkLatency int64    // cycles
	shortest    int64    // cycles
}

// New returns an idle fabric.
func New(m *machine.Machine) *Fabric {
	layout := eib.NewLayout(m)
	f := &Fabric{chips: make([]*chip, m.Chips), bif: layout.BIF, linkLatency: m.Cycles(m.Link.LatencyNs)}
	f.shortest = int64(m.EIB.CommandLatency + m.EIB.DataLatency)
	for i := range f.chips {
		f.chips[i] = &chip{
			bus:    eib.New(m.EIB, layout),
			memory: xdr.New(m),
			link:   event.NewCalendar(Line * m.ClockGHz / m.Link.GBs),
		}
		for _, unit := range layout.SPEs {
			f.spes = append(f.spes, Port{uint8(i), unit})
		}
	}
	return f
}

// SPE returns an SPE's port. SPEs are numbered through chip 0, then chip 1.
func (f *Fabric) SPE(i int) Port { return f.spes[i] }

// ShortestTrip is a number of cycles that every request takes at least.
func (f *Fabric) ShortestTrip() int64 { return f.shortest }

// Memory returns the port of a chip's memory controller.
func Memory(chip uint8) Port { return Port{chip, eib.MIC} }

// Request moves size bytes, within one line, between an SPE and a target, and
// returns when it is complete. Requests must come in the order of time.
//
// The memory controller books a write when it snoops the command, as it does a read,
// and the data follow. So reads and writes reach the banks in the order of their commands.
func (f *Fabric) Request(at int64, spe, target Port, address uint64, size int, put bool) int64 {
	if spe.Chip != target.Chip {
		return f.remote(at, spe, target, address, size, put)
	}
	c := f.chips[spe.Chip]
	at = c.bus.Command(at, target.IsMemory())
	switch {
	case target.IsMemory() && put:
		return c.bus.Transfer(c.memory.Write(at, address, size), spe.Unit, eib.MIC)
	case target.IsMemory():
		return c.bus.Transfer(c.memory.Read(at, address), eib.MIC, spe.Unit)
	case put:
		return c.bus.Transfer(at, spe.Unit, target.Unit)
	default:
		return c.bus.Transfer(at, target.Unit, spe.Unit)
	}
}

// remote is Request for a target on the other chip. Both chips snoop the command.
func (f *Fabric) remote(at int64, spe, target Port, address uint64, size int, put bool) int64 {
	near, far := f.chips[spe.Chip], f.chips[target.Chip]
	at = max(near.bus.Command(at, target.IsMemory()), far.bus.Command(at, target.IsMemory()))
	switch {
	case target.IsMemory() && put:
		return f.cross(far.memory.Write(at, address, size), spe, target)
	case target.IsMemory():
		return f.cross(far.memory.Read(at, address), target, spe)
	case put:
		return f.cross(at, spe, target)
	default:
		return f.cross(at, target, spe)
	}
}

// cross moves data round the rings of both chips, and over the link.
func (f *Fabric) cross(at int64, from, to Port) int64 {
	source := f.chips[from.Chip]
	at = source.bus.Transfer(at, from.Unit, f.bif)
	slot := source.link.Book(source.link.Slot(at))
	at = source.link.Served(at, slot) + f.linkLatency
	return f.chips[to.Chip].bus.Transfer(at, f.bif, to.Unit)
}
