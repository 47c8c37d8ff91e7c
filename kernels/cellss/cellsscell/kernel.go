// Package cellsscell holds the workloads of the paper on Cell Superscalar (CellSs): block matrix multiplication and
// sparse LU factorisation. Each is a sequential program that calls tasks on blocks of a matrix. The task runtime in
// package cellss runs the tasks on the SPEs, the Cell's worker cores, as their data dependences allow.
package cellsscell

import (
	"fmt"
	"strconv"
	"time"

	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	maxBlocks = 64 // along a side
	// ownTime is the value of the key "task" under which a task takes its routine's modelled cycles, and not a
	// fixed time.
	ownTime = "routine"
)

// These limit the fixed time of a task.
const (
	shortestTask = 10 * time.Nanosecond
	longestTask  = time.Second
)

// taskTimes tells a user which fixed times parseTask accepts.
var taskTimes = fmt.Sprintf("%v to %v", shortestTask, longestTask)

// Kernel is a task program on square float32 matrices, in blocks of 64 by 64. The case "scratch" is matmul with
// every product passing through one temporary block. Its tasks can run in parallel only if the runtime renames that
// block: gives each task that writes it a fresh copy.
var Kernel = &kernels.Kernel{
	Name:     "cellss",
	Summary:  "the CellSs task runtime: block matrix multiplication and sparse LU",
	Cases:    []string{"matmul", "sparselu", "scratch"},
	Variants: []string{"reference", "simd", "unrolled", "tuned"},
	Machine:  "qs20",
	SPEs:     8,
	Keys: []kernels.Key{
		{
			Name: "blocks", Meaning: "blocks of 64 by 64 along a side", Min: 1, Max: maxBlocks,
			Default: "16", ByCase: map[string]string{"sparselu": "32", "scratch": "8"},
		},
		{
			Name: "task", Meaning: "time to charge for each task, such as 117.47us",
			Parse: parseTask, Range: taskTimes + ", or " + ownTime,
			Implied: true, Default: ownTime,
		},
		{
			Name: "window", Meaning: "most tasks in the graph", Min: 1, Max: 100_000,
			Implied: true, Default: strconv.Itoa(cellss.DefaultWindow),
		},
		feature("renaming", "give an output new memory if earlier tasks need the old"),
		feature("bundling", "hand an SPE several tasks at once"),
		feature("locality", "reuse blocks that are in a local store"),
		feature("doublebuffering", "overlap DMA and computation within a bundle"),
	},
	Inputs:       []string{"A (.npy, square)", "B (.npy, the same size)"},
	InputsByCase: map[string][]string{"sparselu": {"A (.npy, square, needing no pivoting)"}},
	Output:       "AB, or L and U in one matrix (.npy, float32)",
	Extras: []kernels.Extra{
		{Name: "graph", Placeholder: "FILE", Help: "write the task graph as DOT", Writes: true, NeedsNoData: true},
	},
	Prepare: prepare,
}

// feature returns the key that turns one of the runtime's features on or off.
func feature(name, meaning string) kernels.Key {
	return kernels.Key{Name: name, Meaning: meaning, Values: []string{"on", "off"}, Default: "on", Implied: true}
}

// parseTask checks a value of the key "task", and returns its canonical form, in which a time is in microseconds.
func parseTask(value string) (string, error) {
	if value == ownTime {
		return value, nil
	}
	d, err := time.ParseDuration(value)
	if err != nil || d < shortestTask || d > longestTask {
		return "", fmt.Errorf("task is %s; use a time from %s with its unit, such as 117.47us, or %q",
			value, taskTimes, ownTime)
	}
	microseconds := float64(d) / float64(time.Microsecond)
	return strconv.FormatFloat(microseconds, 'f', -1, 64) + "us", nil
}

// A problem is a task program and its matrices.
type problem struct {
	kernels.Experiment
	blocks  int          // the number of blocks along a side
	order   int          // the rows of the matrices, before they are padded to whole blocks
	inputs  []*kit.Array // the user's matrices, or nil
	pattern []bool       // for LU, which of A's blocks are present, row by row; an absent block is all zeros
	a, b, c matrix       // the inputs and the output; LU has no b
	program program

	graph     *cellss.Graph // receives the task graph; nil if the graph is not wanted
	graphFile string        // where SaveExtras writes graph; "" for nowhere
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := kit.CheckArrayName(r.Out); err != nil {
		return nil, err
	}
	if err := checkGraphName(r); err != nil {
		return nil, err
	}
	inputs, err := openInputs(r)
	if err != nil {
		return nil, err
	}
	p, err := newProblem(r.Experiment, inputs)
	if err != nil {
		return nil, err
	}
	p.graphFile = r.Extras["graph"]
	if p.graphFile != "" {
		p.graph = new(cellss.Graph)
	}
	return p, nil
}

// newProblem builds an experiment's tasks, and checks that they fit the local store. inputs is nil if the matrices
// are to be generated.
func newProblem(e kernels.Experiment, inputs []*kit.Array) (*problem, error) {
	p := &problem{Experiment: e, blocks: e.Int("blocks"), inputs: inputs}
	p.order = p.blocks * side
	if inputs != nil {
		p.order = inputs[0].Shape[0]
	}
	p.program = p.newProgram()
	if !cellss.Fits(&p.Machine, p.program.tasks...) {
		const what = "the tasks' routines and one task's blocks"
		return nil, kit.Overfull(what, &p.Machine, "a variant with less code, such as simd")
	}
	if p.isLU() {
		if err := p.findPattern(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *problem) isLU() bool { return p.Case() == "sparselu" }

// Work counts the flops of the tasks that run. For LU, they depend on which blocks are present.
func (p *problem) Work() kernels.Work {
	const cube = side * side * side // a product of two blocks has this many terms, of two flops each
	work := kernels.Work{Unit: kernels.Flop}
	if !p.isLU() {
		work.Amount = 2 * cube * float64(p.blocks*p.blocks*p.blocks)
		return work
	}
	// These are the leading terms of the usual counts: lu0 is an LU factorisation, fwd and bdiv are triangular solves,
	// and bmod is a product.
	flops := map[operation]float64{lu0: 2.0 / 3 * cube, fwd: cube, bdiv: cube, bmod: 2 * cube}
	eachLUTask(p.blocks, p.pattern, func(op operation, _ ...int) { work.Amount += flops[op] })
	return work
}
