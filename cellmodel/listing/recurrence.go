package listing

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A recurrence describes a loop's longest chain of dependencies from one trip to the next.
type recurrence struct {
	cycles float64 // per trip
	// The chain passes to the next trip in a register, or if inMemory, from a store to a load.
	inMemory bool
	register uint8 // unless inMemory is set, the register
	load     int   // if inMemory is set, the index of the load
	// partly matters only if inMemory is set. It says that the load and the store have different addresses within one
	// quadword, so that only some trips share a quadword.
	partly bool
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

// dataflow schedules the given number of trips as early as their dependencies allow, and returns their nodes. It also
// reports whether a trip loads what an earlier trip stored.
func (a *analysis) dataflow(r *Routine, trip []step, trips int) (nodes []node, reloads bool) {
	var writers [isa.NumRegs]int // the latest node to write each register
	for reg := range writers {
		writers[reg] = noNode
	}
	stores := map[symbolic]int{} // the latest node to store to each quadword
	var core *symbolicCore       // nil if no dependency can pass through the local store
	if r.has(trip, isa.Load) && r.has(trip, isa.Store) {
		core = newSymbolicCore(a.image, trips*len(trip))
	}
	nodes = make([]node, trips*len(trip))
	var sources [3]uint8
	for id := range nodes {
		index := trip[id%len(trip)].index
		in := r.insts[index]
		n := node{awaited: noNode}
		for _, reg := range in.Sources(sources[:0]) {
			writer := writers[reg]
			if writer != noNode && nodes[writer].ready > n.start {
				n = node{start: nodes[writer].ready, awaited: writer, register: reg}
			}
		}
		if core != nil {
			address := core.execute(in, r.Lines[index].Address)
			store, stored := stores[address.quadword()]
			switch {
			case flow(in) == isa.Store:
				stores[address.quadword()] = id
			case flow(in) == isa.Load && stored:
				inEarlierTrip := store/len(trip) < id/len(trip)
				reloads = reloads || inEarlierTrip
				if nodes[store].ready > n.start {
					n = node{start: nodes[store].ready, awaited: store, inMemory: true}
				}
			}
			n.address = address
		}
		n.ready = n.start + 1 // a load can follow a store at once
		info := in.Op.Info()
		if info.Form.WritesRT {
			n.ready = n.start + a.timing.Latency(info.Class)
			writers[in.RT] = id
		}
		nodes[id] = n
	}
	return nodes, reloads
}

// has reports whether path contains an instruction of the given kind.
func (r *Routine) has(path []step, kind isa.Flow) bool {
	return slices.ContainsFunc(path, func(s step) bool { return flow(r.insts[s.index]) == kind })
}

// findRecurrence returns the recurrence of the loop whose path is trip. It schedules some trips to warm up, and
// measures over as many trips again.
func (a *analysis) findRecurrence(r *Routine, trip []step) recurrence {
	trips := tripsToSettle(trip)
	a.work += trips * len(trip)
	nodes, reloads := a.dataflow(r, trip, 2*trips)
	half := len(nodes) / 2 // the nodes of the warm-up, and so the first measured node
	// Find the step whose start time grew the most over the measured trips. That step is on the chain, or waits for it.
	last := noNode
	growth := 0 // the growth of that step's start time, in cycles
	for id := len(nodes) - len(trip); id < len(nodes); id++ {
		grown := nodes[id].start - nodes[id-half].start
		if grown > growth {
			last = id
			growth = grown
		}
	}
	found := recurrence{cycles: float64(growth) / float64(trips), reloads: reloads}
	// Follow the step's dependencies back through the measured trips, to find where the chain crosses between trips.
	// The earliest crossing is kept, since the later ones may only lead from the chain to the step.
	for id := last; id >= half && nodes[id].awaited != noNode; id = nodes[id].awaited {
		n := nodes[id]
		fromEarlierTrip := n.awaited/len(trip) < id/len(trip)
		if fromEarlierTrip {
			found.inMemory = n.inMemory
			found.register = n.register
			found.partly = n.address != nodes[n.awaited].address
			found.load = trip[id%len(trip)].index
		}
	}
	return found
}

// associative lists the operations whose operands can be regrouped with exactly the same result.
var associative = []isa.Op{isa.A, isa.Ah, isa.And, isa.Or, isa.Xor, isa.Eqv}

// floatingSums lists the floating-point additions, whose rounding changes if their operands are regrouped.
var floatingSums = []isa.Op{isa.Fa, isa.Fma, isa.Dfa, isa.Dfma}

// accumulator returns the operation with which trip accumulates a value in reg. It returns noOp if trip uses reg in
// any other way.
func (r *Routine) accumulator(trip []step, reg uint8) isa.Op {
	op := noOp
	for _, s := range trip {
		in := r.insts[s.index]
		reads := 0
		for _, source := range in.Sources(nil) {
			if source == reg {
				reads++
			}
		}
		writes := in.Op.Info().Form.WritesRT && in.RT == reg
		multiplies := (in.Op == isa.Fma || in.Op == isa.Dfma) && (in.RA == reg || in.RB == reg)
		if reads == 0 && !writes {
			continue
		}
		accumulates := reads == 1 && writes && !multiplies
		mixesOps := op != noOp && op != in.Op
		if !accumulates || mixesOps {
			return noOp
		}
		op = in.Op
	}
	return op
}
