package fabric

import (
	"github.com/cellbench/cellbench/cellmodel/internal/eib"
	"github.com/cellbench/cellbench/cellmodel/internal/xdr"
)

// A Direction is the way that a request's bytes go. It converts to the [xdr.Kind] of the request's access to memory.
type Direction uint8

const (
	In  = Direction(xdr.Read)  // to the SPE that asks
	Out = Direction(xdr.Write) // from it

	directions = 2
)

// A Path is the way of an SPE's requests that have one target and one direction.
type Path struct {
	bus    *eib.Bus    // of the target's chip
	memory *xdr.Memory // nil unless that is the target
	access xdr.Kind
	route  *eib.Route // of the data, if the SPE and the target are on one chip
	remote *crossing  // nil if they are
	fabric *Fabric
}

// A crossing is the part of a path that differs when the target is on the other chip.
type crossing struct {
	latency      int64    // of the link, in cycles
	near         *eib.Bus // of the SPE's chip
	source, sink *chip    // of the data
	toLink       *eib.Route
	fromLink     *eib.Route
}

// Paths are those of one SPE.
type Paths struct {
	fabric *Fabric
	spe    Port
	all    [maxChips][eib.MaxUnits][directions]*Path // each is nil until its first use
}

// From returns the paths of the SPE with a number.
func (f *Fabric) From(spe int) *Paths { return &f.paths[spe] }

// To returns the path to a target.
func (p *Paths) To(target Port, direction Direction) *Path {
	path := p.all[target.Chip][target.Unit][direction]
	if path == nil {
		path = p.add(target, direction)
	}
	return path
}

// add makes the path to a target, and keeps it.
func (p *Paths) add(target Port, direction Direction) *Path {
	f := p.fabric
	home := f.chips[target.Chip]
	path := &Path{bus: home.bus, access: xdr.Kind(direction), fabric: f}
	if target.IsMemory() {
		path.memory = home.memory
	}
	from, to := target, p.spe
	if direction == Out {
		from, to = p.spe, target
	}
	if from.Chip == to.Chip {
		path.route = home.bus.Route(from.Unit, to.Unit)
	} else {
		source, sink := f.chips[from.Chip], f.chips[to.Chip]
		path.remote = &crossing{
			latency:  f.linkLatency,
			near:     f.chips[p.spe.Chip].bus,
			source:   source,
			sink:     sink,
			toLink:   source.bus.Route(from.Unit, f.bif),
			fromLink: sink.bus.Route(f.bif, to.Unit),
		}
	}
	p.all[target.Chip][target.Unit][direction] = path
	return path
}

// Request moves size bytes, within one line, and returns when that is complete. The requests of all paths must come in
// the order of time.
//
// The memory controller books a write when it snoops the command, as it does a read,
// and the data follow. So reads and writes reach the banks in the order of their commands.
func (p *Path) Request(at int64, address uint64, size int) int64 {
	if at >= eraCycles {
		return p.requestInLaterEra(at, address, size)
	}
	coherent := p.memory != nil
	ready := p.bus.Command(at, coherent)
	if p.remote != nil { // both chips snoop the command
		ready = max(ready, p.remote.near.Command(at, coherent))
	}
	if p.memory != nil {
		ready = p.memory.Access(ready, address, size, p.access)
	}
	if p.remote != nil {
		return p.remote.cross(ready)
	}
	return p.bus.Transfer(ready, p.route)
}

func (p *Path) requestInLaterEra(at int64, address uint64, size int) int64 {
	start := at - at%eraCycles
	if start != p.fabric.eraStart {
		p.fabric.beginEra(start)
	}
	return start + p.Request(at-start, address, size)
}

// cross moves data round the rings of both chips, and over the link.
func (c *crossing) cross(at int64) int64 {
	link := &c.source.link
	at = c.source.bus.Transfer(at, c.toLink)
	slot := link.Book(link.Slot(at))
	at = link.Served(at, slot) + c.latency
	return c.sink.bus.Transfer(at, c.fromLink)
}
