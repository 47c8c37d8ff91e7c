package main

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// variants maps each variant's name to its SPU routine and its control code.
var variants = map[string]step{
	"reference": {routine: scalar, control: job.singleBuffered},
	"simd":      {routine: simd, control: job.singleBuffered},
	"pipelined": {routine: pipelined, control: job.singleBuffered},
	"buffered":  {routine: pipelined, control: job.doubleBuffered},
}

// exp describes the kernel to cellbench's commands, tests and benchmarks.
var exp = bench.Entry{Kernel: &kernels.Kernel{
	Name:     "exp",
	Summary:  "exp(x) by its Taylor series",
	Variants: []string{"reference", "simd", "pipelined", "buffered"},
	Keys:     []kernels.Key{{Name: "blocks", Meaning: "blocks of 4,096 floats", Min: 1, Max: 4096, Default: "96"}},
	Prepare: func(r *kernels.Request) (kernels.Problem, error) {
		s := variants[r.Variant()]
		s.spes = r.SPEs()
		return &problem{step: s, floats: r.Int("blocks") * blockFloats}, nil
	},
}}

// A problem is the computation of y = exp(x) for an array of floats. x and y are nil until Load is called.
type problem struct {
	step   step
	floats int
	x, y   []float32
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.floats), Unit: kernels.Sample}
}

func (p *problem) Load() error {
	const seed = 1
	const low, high = 0, 1
	p.x = kit.Noise[float32](p.floats, seed, low, high)
	p.y = make([]float32, p.floats)
	return nil
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	return offload{problem: p, job: newJob(chip, p.step.routine, p.floats)}, nil
}

func (p *problem) Verify() error { return verify(p.x, p.y) }

// An offload is a problem together with the job that runs it on one chip.
type offload struct {
	problem *problem
	job     job
}

func (o offload) Put(chip *cellmodel.Chip) { cellmodel.Put(chip, o.job.x, o.problem.x) }
func (o offload) Get(chip *cellmodel.Chip) { cellmodel.Get(chip, o.job.y, o.problem.y) }

func (o offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	s := o.problem.step
	region := ppe.Offload(s.spes, func(spe *cellmodel.SPE) { s.control(o.job, spe) })
	return kernels.Outcome{Region: region}
}

// verify compares y with the standard library's exp(x).
func verify(x, y []float32) error {
	// For x in [0, 1] the terms left out add up to about 1/13!, or 2e-10, so rounding dominates. There are 12
	// multiplications and 12 additions. Each rounds by up to 2.4e-7, the spacing of floats near e: under 6e-6 in all.
	const tolerance = 1e-5
	for i := range y {
		want := math.Exp(float64(x[i]))
		difference := math.Abs(float64(y[i]) - want)
		if !(difference <= tolerance) { // so that NaN fails too
			return fmt.Errorf("exp(%v) is %v, not %v", x[i], want, y[i])
		}
	}
	return nil
}
