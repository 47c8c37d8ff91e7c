// Package fabric times a DMA request from end to end. It joins each chip's bus (package eib) and memory (package xdr),
// and the link between the two chips of a blade. docs/glossary.md explains the Cell's terms.
//
// An SPE's DMA engine looks up a [Path] with [Fabric.From] and [Paths.To], and calls [Path.Request] for each line that
// it moves. The fabric computes only times, and moves no data.
package fabric

import (
	"github.com/cellbench/cellbench/cellmodel/internal/eib"
	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/xdr"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// Line is the most bytes that one request moves.
const Line = xdr.Line

// A Port identifies one end of a transfer: an SPE or a memory controller, on one of the chips.
type Port struct {
	Chip uint8
	Unit eib.Unit
}

// IsMemory reports whether the port is a memory controller.
func (p Port) IsMemory() bool { return p.Unit == eib.MIC }

// maxChips is the most processors that a machine has: the two of a blade.
const maxChips = 2

// A chip is one processor's part of the fabric.
type chip struct {
	bus    *eib.Bus
	memory *xdr.Memory
	link   event.Calendar // towards the other chip
}

func newChip(m *machine.Machine, layout eib.Layout) *chip {
	cyclesPerLine := Line * m.ClockGHz / m.Link.GBs // bytes × cycles per ns ÷ bytes per ns
	return &chip{bus: eib.New(m.EIB, layout), memory: xdr.New(m), link: event.NewCalendar(cyclesPerLine)}
}

// A Fabric is everything between the SPEs' DMA engines and the data that they move.
type Fabric struct {
	machine     *machine.Machine
	chips       []*chip
	paths       []Paths  // by SPE
	bif         eib.Unit // the Broadband Interface, where the link meets each chip's rings
	linkLatency int64    // in cycles
	minLatency  int64    // in cycles; see MinLatency
	eraStart    int64    // the first cycle of the current era; see eraCycles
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
	}
	for i := range f.chips {
		for _, unit := range layout.SPEs {
			f.paths = append(f.paths, Paths{fabric: f, spe: Port{Chip: uint8(i), Unit: unit}})
		}
	}
	f.minLatency = int64(m.EIB.CommandLatency+m.EIB.DataLatency) + f.chips[0].memory.ShortestAccess()
	return f
}

// eraCycles is the length of an era. The buses and memories convert cycles to slots with an [event.Grid], which
// overflows before a long run in fast mode ends. Time is therefore divided into eras, each some days of modelled time.
// In each era the chips start idle and count cycles from zero.
//
// An era uses half of a grid's range, which leaves room for requests that finish after the era's end.
const eraCycles = (event.MaxGridCycle + 1) / 2

// beginEra starts the era whose first cycle is start, with every chip idle. It resets the chips in place, because paths
// point to their buses and memories.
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

// MinLatency returns a lower bound on the cycles that any request to main memory takes.
func (f *Fabric) MinLatency() int64 { return f.minLatency }

// Memory returns the port of a chip's memory controller.
func Memory(chip uint8) Port { return Port{Chip: chip, Unit: eib.MIC} }
