// Package probe repeats on the model the microbenchmarks that others ran on real
// machines: branch costs, DMA latencies and bandwidths, and contended atomics.
// See docs/glossary.md for the Cell's terms, such as SPE, local store and hint.
package probe

import (
	"context"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A Probe is one microbenchmark.
type Probe struct {
	Name, Summary, Unit string
	// Run runs the microbenchmark on a machine, and returns the result in Unit.
	Run func(context.Context, machine.Machine) (float64, error)
	// Stream describes the DMA commands that the probe times. It is nil for a probe that runs an SPU program instead.
	Stream *Stream
}

// A measure is a Probe's Run.
type measure = func(context.Context, machine.Machine) (float64, error)

// program returns a probe that times an SPU program.
func program(name, summary, unit string, run measure) Probe {
	return Probe{Name: name, Summary: summary, Unit: unit, Run: run}
}

// bandwidth returns a probe of a stream's rate.
func bandwidth(name, summary string, s Stream) Probe {
	return Probe{Name: name, Summary: summary, Unit: "GB/s", Run: s.Bandwidth, Stream: &s}
}

// latency returns a probe of the time that each of a stream's commands takes.
func latency(name, summary string, s Stream) Probe {
	return Probe{Name: name, Summary: summary, Unit: "ns", Run: s.Latency, Stream: &s}
}

// All lists the probes.
var All = []Probe{
	// The loop starts with lnop, a no-op, or with hbrr, which announces that the branch at "back" goes to "loop".
	program("branch-unhinted", "a loop of 12 instructions with no hint", "cycles", branchLoop("lnop")),
	program("branch-hinted", "a loop of 12 instructions with a hint first", "cycles", branchLoop("hbrr back,loop")),

	// A get is a DMA command that copies into the SPE's local store, and a put is one that copies out of it.
	bandwidth("memory-get", "six SPEs read main memory, 8 commands of 16 KiB in flight on each",
		Stream{SPEs: 6, Size: maxSize, Depth: 8}),
	bandwidth("memory-put", "six SPEs write main memory, 8 commands of 16 KiB in flight on each",
		Stream{SPEs: 6, Size: maxSize, Depth: 8, Put: true}),
	bandwidth("memory-get-small", "six SPEs read main memory, 8 commands of 256 bytes in flight on each",
		Stream{SPEs: 6, Size: 256, Depth: 8}),
	bandwidth("memory-get-alone", "one SPE reads main memory with a full queue",
		Stream{SPEs: 1, Size: maxSize}),
	bandwidth("memory-put-alone", "one SPE writes main memory with a full queue",
		Stream{SPEs: 1, Size: maxSize, Put: true}),
	bandwidth("memory-get-full", "six SPEs read main memory with full queues",
		Stream{SPEs: 6, Size: maxSize}),
	bandwidth("memory-put-full", "six SPEs write main memory with full queues",
		Stream{SPEs: 6, Size: maxSize, Put: true}),
	latency("memory-put-blocking", "a put of 16 KiB, while six SPEs put and wait",
		Stream{SPEs: 6, Size: maxSize, Depth: 1, Put: true}),
	latency("memory-hot-spot", "a get of 16 KiB, while eight SPEs get and wait",
		Stream{SPEs: 8, Size: maxSize, Depth: 1}),

	bandwidth("local-store-get", "one SPE reads another's local store",
		Stream{SPEs: 1, Size: maxSize, Depth: 8, Partners: []int{1}}),
	bandwidth("local-store-hot-spot", "five SPEs read one local store",
		Stream{SPEs: 5, Size: maxSize, Depth: 8, Partners: []int{5, 5, 5, 5, 5}}),
	bandwidth("local-store-pairs", "three pairs of SPEs read each other's local stores",
		Stream{SPEs: 6, Size: maxSize, Depth: 8, Partners: []int{1, 0, 3, 2, 5, 4}}),
	latency("local-store-put-small", "a small put to another local store",
		Stream{SPEs: 1, Size: 16, Depth: 1, Put: true, Partners: []int{1}}),

	// Atomic commands work on one cache line of main memory. The command putlluc stores a line unconditionally.
	program("atomic-hand-over", "a line passes between two SPEs that take turns to change it", "ns", handOver),
	program("atomic-store", "a putlluc, while six SPEs store to one line", "ns", contended("store.s", 6)),
	program("atomic-increment", "an atomic increment, while six SPEs share a counter",
		"ns", contended("increment.s", 6)),
}

// Find returns the probe with the given name, and reports whether there is one.
func Find(name string) (p Probe, ok bool) {
	i := slices.IndexFunc(All, func(p Probe) bool { return p.Name == name })
	if i < 0 {
		return Probe{}, false
	}
	return All[i], true
}
