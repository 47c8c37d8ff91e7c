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
	chips       []chip
	spes        []Port
	bif         eib.Unit // where the link meets each chip's rings
	linkLatency int64    // cycles
}

// New returns an idle fabric.
func New(m *machine.Machine) *Fabric {
	layout := eib.NewLayout(m)
	f := &Fabric{chips: make([]chip, m.Chips), bif: layout.BIF, linkLatency: m.Cycles(m.Link.LatencyNs)}
	for i := range f.chips {
		f.chips[i] = chip{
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

// Memory returns the port of a chip's memory controller.
func Memory(chip uint8) Port { return Port{chip, eib.MIC} }

// Request moves size bytes, within one line, between an SPE and a target, and
// returns when it is complete. Requests must come in the order of time.
func (f *Fabric) Request(asked int64, spe, target Port, address uint64, size int, put bool) int64 {
	home := &f.chips[target.Chip]
	at := home.bus.Command(asked, target.IsMemory())
	from, to := target, spe
	if put {
		from, to = spe, target
	}
	if spe.Chip != target.Chip {
		at = max(at, f.chips[spe.Chip].bus.Command(asked, target.IsMemory()))
	}
	if target.IsMemory() && !put {
		at = home.memory.Read(at, address)
	}
	if spe.Chip != target.Chip {
		at = f.cross(at, from, to)
	} else {
		at = home.bus.Transfer(at, from.Unit, to.Unit)
	}
	if target.IsMemory() && put {
		at = home.memory.Write(at, address, size)
	}
	return at
}

// cross moves data round the rings of both chips, and over the link.
func (f *Fabric) cross(at int64, from, to Port) int64 {
	source := &f.chips[from.Chip]
	at = source.bus.Transfer(at, from.Unit, f.bif)
	slot := source.link.Book(source.link.Slot(at))
	at = source.link.Served(at, slot) + f.linkLatency
	return f.chips[to.Chip].bus.Transfer(at, f.bif, to.Unit)
}
