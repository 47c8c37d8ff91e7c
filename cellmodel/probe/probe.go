// Package probe repeats on the model the microbenchmarks that others ran on real
// machines: branch costs, DMA latencies and bandwidths, and contended atomics.
package probe

import (
	"context"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A Probe is one microbenchmark.
type Probe struct {
	Name, Summary, Unit string
	Run                 func(context.Context, machine.Machine) (float64, error)
}

// All lists the probes.
var All = []Probe{
	{"branch-unhinted", "a loop of 12 instructions with no hint", "cycles", branchLoop("lnop")},
	{"branch-hinted", "the same loop with a hint first", "cycles", branchLoop("hbrr back,loop")},

	{"memory-get", "six SPEs read main memory, 8 commands of 16 KiB in flight on each", "GB/s",
		Stream{SPEs: 6, Size: large, Depth: 8}.Bandwidth},
	{"memory-put", "six SPEs write main memory in the same way", "GB/s",
		Stream{SPEs: 6, Size: large, Depth: 8, Put: true}.Bandwidth},
	{"memory-get-small", "six SPEs read main memory, 8 commands of 256 bytes in flight on each", "GB/s",
		Stream{SPEs: 6, Size: 256, Depth: 8}.Bandwidth},
	{"memory-get-alone", "one SPE reads main memory with a full queue", "GB/s",
		Stream{SPEs: 1, Size: large}.Bandwidth},
	{"memory-put-alone", "one SPE writes main memory with a full queue", "GB/s",
		Stream{SPEs: 1, Size: large, Put: true}.Bandwidth},
	{"memory-get-full", "six SPEs read main memory with full queues", "GB/s",
		Stream{SPEs: 6, Size: large}.Bandwidth},
	{"memory-put-full", "six SPEs write main memory with full queues", "GB/s",
		Stream{SPEs: 6, Size: large, Put: true}.Bandwidth},
	{"memory-put-blocking", "a put of 16 KiB, while six SPEs put and wait", "ns",
		Stream{SPEs: 6, Size: large, Depth: 1, Put: true}.Interval},
	{"memory-hot-spot", "a get of 16 KiB, while eight SPEs get and wait", "ns",
		Stream{SPEs: 8, Size: large, Depth: 1}.Interval},

	{"local-store-get", "one SPE reads another's local store", "GB/s",
		Stream{SPEs: 1, Size: large, Depth: 8, Partners: []int{1}}.Bandwidth},
	{"local-store-hot-spot", "five SPEs read one local store", "GB/s",
		Stream{SPEs: 5, Size: large, Depth: 8, Partners: []int{5, 5, 5, 5, 5}}.Bandwidth},
	{"local-store-pairs", "three pairs of SPEs read each other's local stores", "GB/s",
		Stream{SPEs: 6, Size: large, Depth: 8, Partners: []int{1, 0, 3, 2, 5, 4}}.Bandwidth},
	{"local-store-put-small", "a small put to another local store", "ns",
		Stream{SPEs: 1, Size: 16, Depth: 1, Put: true, Partners: []int{1}}.Interval},

	{"atomic-hand-over", "a line passes between two SPEs that take turns to change it", "ns", handOver},
	{"atomic-store", "a putlluc, while six SPEs store to one line", "ns", contended("store.s", 6)},
	{"atomic-increment", "an atomic increment, while six SPEs share a counter", "ns", contended("increment.s", 6)},
}

// Find returns the probe that has a name.
func Find(name string) (p Probe, ok bool) {
	i := slices.IndexFunc(All, func(p Probe) bool { return p.Name == name })
	if i < 0 {
		return Probe{}, false
	}
	return All[i], true
}
