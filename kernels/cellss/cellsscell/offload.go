package cellsscell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/cellss"
	"github.com/cellbench/cellbench/kernels"
)

// An offload runs the problem's program under the task runtime.
type offload struct {
	problem *problem
	layout
}

// A layout holds the addresses of a problem's matrices in main memory. LU works in place, so for LU c equals a.
type layout struct {
	a, b, c blockMatrix
	scratch cellmodel.EA // the temporary block of the case "scratch"
}

// A blockMatrix is a matrix in main memory, block after block.
type blockMatrix cellmodel.EA

func (m blockMatrix) block(i int) cellmodel.EA { return cellmodel.EA(m).Add(i * blockBytes) }

// put copies a matrix into m. An absent block is not written, and keeps the zeros that main memory starts with.
func (m blockMatrix) put(chip *cellmodel.Chip, from matrix) {
	for i, values := range from.blocks {
		cellmodel.Put(chip, m.block(i), values)
	}
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) { return p.newOffload(chip), nil }

func (p *problem) newOffload(chip *cellmodel.Chip) *offload {
	allocate := func() blockMatrix { return blockMatrix(chip.Alloc(p.blocks * p.blocks * blockBytes)) }
	o := &offload{problem: p}
	o.a = allocate()
	if p.isLU() {
		o.c = o.a
		return o
	}
	o.b = allocate()
	o.c = allocate()
	if p.Case() == "scratch" {
		o.scratch = chip.Alloc(blockBytes)
	}
	return o
}

func (o *offload) Put(chip *cellmodel.Chip) {
	o.a.put(chip, o.problem.a)
	if !o.problem.isLU() {
		o.b.put(chip, o.problem.b)
	}
}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	p := o.problem
	options := cellss.Options{
		SPEs:              p.SPEs(),
		Window:            p.Int("window"),
		NoRenaming:        p.Value("renaming") == "off",
		NoBundling:        p.Value("bundling") == "off",
		NoLocality:        p.Value("locality") == "off",
		NoDoubleBuffering: p.Value("doublebuffering") == "off",
		Graph:             p.graph,
	}
	rt := cellss.Start(ppe, options, p.program.tasks...)
	p.program.call(rt, o.layout)
	stats := rt.Finish()
	return kernels.Outcome{Region: stats.Region, Metrics: metrics(&stats)}
}

func (o *offload) Get(chip *cellmodel.Chip) {
	p := o.problem
	var filled []bool // which blocks the output has, or nil for all
	if p.isLU() {
		filled = factor(p.blocks, p.pattern, func(operation, ...int) {}) // only the fill-in is wanted
	}
	p.c = newMatrix(p.blocks)
	for i := range p.c.blocks {
		if filled == nil || filled[i] {
			p.c.blocks[i] = make([]float32, side*side)
			cellmodel.Get(chip, o.c.block(i), p.c.blocks[i])
		}
	}
}

// A Share is a metric that gives one phase's part of a thread's time, in percent.
type Share struct {
	Metric string
	Thread string // "master", "helper", or "SPE" for the mean of the SPEs
	Phase  cellss.Phase
}

// Shares are the metrics that break down the threads' time.
var Shares = []Share{
	{Metric: "master-add-percent", Thread: "master", Phase: cellss.AddTask},
	{Metric: "master-remove-percent", Thread: "master", Phase: cellss.RemoveTasks},
	{Metric: "master-wait-percent", Thread: "master", Phase: cellss.Wait},
	{Metric: "helper-schedule-percent", Thread: "helper", Phase: cellss.Schedule},
	{Metric: "helper-prepare-percent", Thread: "helper", Phase: cellss.PrepareBundle},
	{Metric: "helper-submit-percent", Thread: "helper", Phase: cellss.SubmitBundle},
	{Metric: "helper-release-percent", Thread: "helper", Phase: cellss.ReleaseTasks},
	{Metric: "helper-wait-percent", Thread: "helper", Phase: cellss.Wait},
	{Metric: "wait-task-percent", Thread: "SPE", Phase: cellss.Wait},
	{Metric: "description-percent", Thread: "SPE", Phase: cellss.GetDescription},
	{Metric: "stage-in-percent", Thread: "SPE", Phase: cellss.StageIn},
	{Metric: "execute-percent", Thread: "SPE", Phase: cellss.Execute},
	{Metric: "stage-out-percent", Thread: "SPE", Phase: cellss.StageOut},
	{Metric: "notify-percent", Thread: "SPE", Phase: cellss.NotifyFinished},
	{Metric: "wait-dma-percent", Thread: "SPE", Phase: cellss.WaitDMA},
}

// metrics returns the runtime's counts, and then the Shares.
func metrics(stats *cellss.Stats) []kernels.Metric {
	list := []kernels.Metric{
		{Name: "tasks", Value: float64(stats.Tasks)},
		{Name: "bundles", Value: float64(stats.Bundles)},
		{Name: "renamed", Value: float64(stats.Renamed)},
	}
	byName := map[string][]cellss.Phases{"master": {stats.Master}, "helper": {stats.Helper}, "SPE": stats.SPEs}
	for _, s := range Shares {
		threads := byName[s.Thread]
		m := kernels.Metric{Name: s.Metric}
		for _, phases := range threads {
			m.Value += 100 * phases.Share(s.Phase) / float64(len(threads))
		}
		list = append(list, m)
	}
	return list
}
