package fabric

import (
	"github.com/cellbench/cellbench/cellmodel/internal/eib"
	"github.com/cellbench/cellbench/cellmodel/internal/xdr"
)

// A Direction says whether a request's bytes go to or from the requesting SPE. Its values equal the [xdr.Kind] of the
// matching access to memory.
type Direction uint8

const (
	In  = Direction(xdr.Read)  // to the requesting SPE
	Out = Direction(xdr.Write) // from the requesting SPE

	directions = 2
)

// A Path lists the hardware that one SPE's requests pass through, for one target and one direction.
type Path struct {
	bus    *eib.Bus    // the bus of the target's chip
	memory *xdr.Memory // nil unless the target is main memory
	access xdr.Kind    // whether a request reads or writes the target
	route  *eib.Route  // the data's route, if the SPE and the target are on one chip; otherwise nil
	remote *crossing   // nil if the SPE and the target are on one chip
	fabric *Fabric     // keeps track of the current era (see eraCycles)
}

// A crossing is the part of a path that differs when the target is on the other chip.
type crossing struct {
	latency      int64      // the link's latency, in cycles
	near         *eib.Bus   // the bus of the SPE's chip
	source, sink *chip      // the chips that send and receive the data
	toLink       *eib.Route // on the source chip, from the sender to the link
	fromLink     *eib.Route // on the sink chip, from the link to the receiver
}

// Paths caches one SPE's paths, by target and direction.
type Paths struct {
	fabric *Fabric
	spe    Port
	all    [maxChips][eib.MaxUnits][directions]*Path // each is nil until its first use
}

// From returns the paths of SPE number spe.
func (f *Fabric) From(spe int) *Paths { return &f.paths[spe] }

// To returns the path to a target.
func (p *Paths) To(target Port, direction Direction) *Path {
	path := p.all[target.Chip][target.Unit][direction]
	if path == nil {
		path = p.add(target, direction)
	}
	return path
}

// add builds the path to a target, and caches it.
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

// Request times the transfer of size bytes at address, which lie within one line. The request is made at the given
// cycle, and the result is the cycle in which it completes. Calls must come in time order, across all of the fabric's
// paths.
//
// A write reserves the memory before the rings, just as a read does: the controller schedules the write when it snoops
// the command, and the data follow. Reads and writes therefore reach the banks in the order of their commands.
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

// requestInLaterEra is Request for a cycle past the first era (see eraCycles). It converts to and from the era's own
// time.
func (p *Path) requestInLaterEra(at int64, address uint64, size int) int64 {
	start := at - at%eraCycles
	if start != p.fabric.eraStart {
		p.fabric.beginEra(start)
	}
	return start + p.Request(at-start, address, size)
}

// cross times data that are ready at the given cycle, over the source chip's rings, the link and the sink chip's rings.
// It returns the cycle in which they arrive.
func (c *crossing) cross(at int64) int64 {
	link := &c.source.link
	at = c.source.bus.Transfer(at, c.toLink)
	earliest := link.Slot(at)
	slot := link.Book(earliest)
	at = link.Served(at, slot) + c.latency
	return c.sink.bus.Transfer(at, c.fromLink)
}
