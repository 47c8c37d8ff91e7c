package listing

import "github.com/cellbench/cellbench/cellmodel/isa"

// A recurrence describes a loop's longest chain of dependencies from one trip to the next.
type recurrence struct {
	cycles float64 // per trip
	// inMemory is set if the chain passes to the next trip from a store to a load, and not in a register.
	inMemory bool
	register uint8 // unless inMemory is set, the register that carries the chain
	load     int   // if inMemory is set, the load's index in its routine
	// partialOverlap matters only if inMemory is set. It says that the load and the store have different addresses
	// within one quadword, so that only some trips share a quadword.
	partialOverlap bool
	// reloads is set if a trip loads something that an earlier trip stored, whether or not that load is on the chain.
	reloads bool
}

// A node is one execution of an instruction, on an ideal chip that is limited only by latencies. Nodes are numbered in
// order of execution.
type node struct {
	start, ready int      // the cycle of issue, and the cycle from which the result can be used
	awaited      int      // the node that produced the last operand to be ready, or noNode
	register     uint8    // the register that held that operand
	inMemory     bool     // true if the operand came through the local store instead
	address      symbolic // the address accessed, if the instruction is a load or a store
}

// noNode stands for the number of a node where there is none.
const noNode = -1

// A dataflow schedules the trips of a loop as early as their dependencies allow.
type dataflow struct {
	timing     *isa.Timing
	tripLength int    // the nodes in one trip
	nodes      []node // those scheduled so far

	writers [isa.NumRegs]int // the latest node to write each register, or noNode
	stores  map[symbolic]int // the latest node to store to each quadword
	core    *symbolicCore    // computes the addresses; nil if no dependency can pass through the local store
	reloads bool             // true once a trip has loaded what an earlier trip stored
}

// scheduleTrips returns the dataflow of the given number of trips.
func (a *analysis) scheduleTrips(r *Routine, trip []step, trips int) *dataflow {
	instructions := trips * len(trip)
	d := &dataflow{
		timing:     &a.timing,
		tripLength: len(trip),
		nodes:      make([]node, 0, instructions),
		stores:     map[symbolic]int{},
	}
	for reg := range d.writers {
		d.writers[reg] = noNode
	}
	if r.has(trip, isa.Load) && r.has(trip, isa.Store) {
		d.core = newSymbolicCore(a.image, instructions)
	}
	for range trips {
		for _, s := range trip {
			d.schedule(r.insts[s.index], r.Lines[s.index].Address)
		}
	}
	return d
}

// schedule adds a node for the next instruction to execute, which is at the address pc.
func (d *dataflow) schedule(in isa.Inst, pc int) {
	id := len(d.nodes)
	n := node{awaited: noNode}
	var sources [isa.MaxSources]uint8
	for _, reg := range in.Sources(sources[:0]) {
		writer := d.writers[reg]
		if writer != noNode && d.nodes[writer].ready > n.start {
			n = node{start: d.nodes[writer].ready, awaited: writer, register: reg}
		}
	}
	if d.core != nil {
		address := d.core.execute(in, pc)
		store, stored := d.stores[address.quadword()]
		switch {
		case flow(in) == isa.Store:
			d.stores[address.quadword()] = id
		case flow(in) == isa.Load && stored:
			d.reloads = d.reloads || d.inEarlierTrip(store, id)
			if d.nodes[store].ready > n.start {
				n = node{start: d.nodes[store].ready, awaited: store, inMemory: true}
			}
		}
		n.address = address
	}
	n.ready = n.start + 1 // a load can follow a store at once
	info := in.Op.Info()
	if info.Form.WritesRT {
		n.ready = n.start + d.timing.Latency(info.Class)
		d.writers[in.RT] = id
	}
	d.nodes = append(d.nodes, n)
}

// inEarlierTrip reports whether the node producer is in an earlier trip than the node consumer.
func (d *dataflow) inEarlierTrip(producer, consumer int) bool {
	return producer/d.tripLength < consumer/d.tripLength
}

// findRecurrence returns the recurrence of the loop whose path is trip. It schedules some trips to warm up, and
// measures over as many trips again.
func (a *analysis) findRecurrence(r *Routine, trip []step) recurrence {
	trips := tripsToSettle(trip)
	d := a.scheduleTrips(r, trip, 2*trips)
	measured := trips * len(trip) // the number of nodes after the warm-up
	firstMeasured := len(d.nodes) - measured
	a.work += measured // counts towards maxWork

	// Find the step whose start time grew the most over the measured trips. That step is on the chain, or waits for it.
	slowest := noNode // the step's node in the last trip
	growth := 0       // the growth of its start time, in cycles
	lastTrip := len(d.nodes) - len(trip)
	for id := lastTrip; id < len(d.nodes); id++ {
		warmedUp := id - measured // the same step, in the last trip of the warm-up
		grown := d.nodes[id].start - d.nodes[warmedUp].start
		if grown > growth {
			slowest = id
			growth = grown
		}
	}
	found := recurrence{cycles: float64(growth) / float64(trips), reloads: d.reloads}

	// Follow the step's dependencies back through the measured trips, to find where the chain crosses between trips.
	// The earliest crossing is kept, since the later ones may only lead from the chain to the step.
	id := slowest
	for id >= firstMeasured && d.nodes[id].awaited != noNode {
		n := d.nodes[id]
		if d.inEarlierTrip(n.awaited, id) {
			found.inMemory = n.inMemory
			found.register = n.register
			found.partialOverlap = n.address != d.nodes[n.awaited].address
			found.load = trip[id%len(trip)].index
		}
		id = n.awaited
	}
	return found
}
