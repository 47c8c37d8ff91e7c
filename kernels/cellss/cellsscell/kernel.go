// Package cellsscell holds the workloads of the CellSs paper, as programs for the task
// runtime in package cellss: block matrix multiplication and sparse LU.
package cellsscell

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	maxBlocks = 64 // a side
	// ownTime is the value of the key "task" that charges each routine's cycles.
	ownTime = "routine"
)

// Kernel is a task program on square float32 matrices, in blocks of 64 by 64. Its
// case "scratch" is matmul with every product passing through one temporary
// block, which only renaming can run in parallel.
var Kernel = &kernels.Kernel{
	Name:     "cellss",
	Summary:  "the CellSs task runtime: block matrix multiplication and sparse LU",
	Cases:    []string{"matmul", "sparselu", "scratch"},
	Variants: []string{"reference", "simd", "unrolled", "tuned"},
	Machine:  "qs20",
	SPEs:     8,
	Keys: []kernels.Key{
		{Name: "blocks", Meaning: "blocks of 64 by 64 along a side", Min: 1, Max: maxBlocks, Default: "16", ByCase: map[string]string{"sparselu": "32", "scratch": "8"}},
		{Name: "task", Meaning: "time to charge for each task, such as 117.47us", Parse: parseTask, Default: ownTime, Implied: true},
		{Name: "window", Meaning: "most tasks in the graph", Min: 1, Max: 100_000, Default: strconv.Itoa(cellss.DefaultWindow), Implied: true},
		feature("renaming", "give an output new memory if earlier tasks need the old"),
		feature("bundling", "hand an SPE several tasks at once"),
		feature("locality", "reuse blocks that are in a local store"),
		feature("doublebuffering", "overlap DMA and computation within a bundle"),
	},
	Inputs:       []string{"A (.npy, square)", "B (.npy, the same size)"},
	InputsByCase: map[string][]string{"sparselu": {"A (.npy, square, needing no pivoting)"}},
	Output:       "AB, or L and U in one matrix (.npy, float32)",
	Extras:       []kernels.Extra{{Name: "graph", Placeholder: "FILE", Help: "write the task graph as DOT", Writes: true}},
	Prepare:      prepare,
}

func feature(name, meaning string) kernels.Key {
	return kernels.Key{Name: name, Meaning: meaning, Values: []string{"on", "off"}, Default: "on", Implied: true}
}

func parseTask(value string) (string, error) {
	if value == ownTime {
		return value, nil
	}
	d, err := time.ParseDuration(value)
	if err != nil || d < 10*time.Nanosecond || d > time.Second {
		return "", fmt.Errorf("task is %s; use a time from 10ns to 1s with its unit, such as 117.47us, or %q", value, ownTime)
	}
	return strconv.FormatFloat(float64(d)/1e3, 'f', -1, 64) + "us", nil
}

type problem struct {
	kernels.Experiment
	order     int // of the matrices, before they were padded to whole blocks
	a, b, c   matrix
	graph     *cellss.Graph
	graphFile string
	program   program
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{graphFile: r.Extras["graph"]}
	if err := arrays.CheckName(r.Out); err != nil {
		return nil, err
	}
	if p.graphFile != "" {
		if extension := strings.ToLower(filepath.Ext(p.graphFile)); extension != ".dot" && extension != ".gv" && extension != "" {
			return nil, fmt.Errorf("--graph writes Graphviz text, not %s; end the name in .dot", extension)
		}
		if err := files.Distinct(p.graphFile, r.In...); err != nil {
			return nil, err
		}
		p.graph = new(cellss.Graph)
	}
	if len(r.In) == 0 {
		p.makeUp(r)
	} else if err := p.read(r); err != nil {
		return nil, err
	}
	p.Experiment = r.Experiment
	p.program = p.newProgram()
	if !cellss.Fits(&p.Machine, p.program.tasks...) {
		return nil, kit.Overfull("the tasks' routines and one task's blocks", &p.Machine, "a variant with less code, such as simd")
	}
	return p, nil
}

func (p *problem) isLU() bool { return p.Case() == "sparselu" }

// Work counts the flops of the tasks that run, so none for an absent block.
func (p *problem) Work() kernels.Work {
	const cube = side * side * side
	if !p.isLU() {
		return kernels.Work{Amount: 2 * cube * float64(p.a.n*p.a.n*p.a.n), Unit: kernels.Flop}
	}
	work, flops := kernels.Work{Unit: kernels.Flop}, map[operation]float64{lu0: 2.0 / 3 * cube, fwd: cube, bdiv: cube, bmod: 2 * cube}
	factor(p.a.n, p.a.pattern(), func(op operation, _ ...int) { work.Amount += flops[op] })
	return work
}

// Load has nothing to do, since the plan needs the pattern of blocks, and prepare has made the inputs.
func (p *problem) Load() error { return nil }

type offload struct {
	*problem
	at layout
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) { return p.newOffload(chip), nil }

func (p *problem) newOffload(chip *cellmodel.Chip) offload {
	var at layout
	at.a = p.a.put(chip)
	at.c = at.a
	if !p.isLU() {
		at.b = p.b.put(chip)
		at.c = newMatrix(p.a.n).put(chip)
	}
	if p.Case() == "scratch" {
		at.scratch = chip.Alloc(blockBytes)
	}
	return offload{p, at}
}

func (offload) Put(*cellmodel.Chip) {}

func (p offload) Get(chip *cellmodel.Chip) {
	present := p.a.pattern()
	factor(p.a.n, present, func(operation, ...int) {})
	p.c = p.at.c.get(chip, p.a.n, func(block int) bool { return present[block] || !p.isLU() })
}

func (p offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	off := func(key string) bool { return p.Value(key) == "off" }
	options := cellss.Options{
		SPEs: p.SPEs(), Window: p.Int("window"), Graph: p.graph,
		NoRenaming: off("renaming"), NoBundling: off("bundling"), NoLocality: off("locality"), NoDoubleBuffering: off("doublebuffering"),
	}
	rt := cellss.Start(ppe, options, p.program.tasks...)
	p.program.call(rt, p.at)
	stats := rt.Finish()
	if p.graphFile != "" {
		if err := files.Write(p.graphFile, p.graph.WriteDOT); err != nil {
			ppe.Fail(err)
		}
	}
	return kernels.Outcome{Region: stats.Region, Metrics: metrics(&stats)}
}

// A Share is a metric that gives one phase's part of a thread's time, in percent.
type Share struct {
	Metric, Thread string // "master", "helper", or "SPE" for the mean of the SPEs
	Phase          cellss.Phase
}

// Shares are the metrics that break down the threads' time.
var Shares = []Share{
	{"master-add-percent", "master", cellss.AddTask},
	{"master-remove-percent", "master", cellss.RemoveTasks},
	{"master-wait-percent", "master", cellss.Wait},
	{"helper-schedule-percent", "helper", cellss.Schedule},
	{"helper-prepare-percent", "helper", cellss.PrepareBundle},
	{"helper-submit-percent", "helper", cellss.SubmitBundle},
	{"helper-release-percent", "helper", cellss.ReleaseTasks},
	{"helper-wait-percent", "helper", cellss.Wait},
	{"wait-task-percent", "SPE", cellss.Wait},
	{"description-percent", "SPE", cellss.GetDescription},
	{"stage-in-percent", "SPE", cellss.StageIn},
	{"execute-percent", "SPE", cellss.Execute},
	{"stage-out-percent", "SPE", cellss.StageOut},
	{"notify-percent", "SPE", cellss.NotifyFinished},
	{"wait-dma-percent", "SPE", cellss.WaitDMA},
}

func metrics(stats *cellss.Stats) []kernels.Metric {
	list := []kernels.Metric{
		{Name: "tasks", Value: float64(stats.Tasks)}, {Name: "bundles", Value: float64(stats.Bundles)}, {Name: "renamed", Value: float64(stats.Renamed)},
	}
	threads := map[string][]cellss.Phases{"master": {stats.Master}, "helper": {stats.Helper}, "SPE": stats.SPEs}
	for _, s := range Shares {
		m := kernels.Metric{Name: s.Metric}
		for _, phases := range threads[s.Thread] {
			m.Value += 100 * phases.Share(s.Phase) / float64(len(threads[s.Thread]))
		}
		list = append(list, m)
	}
	return list
}

// TaskGraph returns the graph of an experiment of this kernel.
func TaskGraph(ctx context.Context, e kernels.Experiment) (*cellss.Graph, error) {
	p := &problem{Experiment: e, graph: new(cellss.Graph)}
	p.makeUp(&kernels.Request{Experiment: e})
	p.program = p.newProgram()
	chip := cellmodel.New(e.Machine, cellmodel.Options{Mode: cellmodel.Fast})
	_, err := kernels.Simulate(ctx, chip, p.newOffload(chip))
	return p.graph, err
}
