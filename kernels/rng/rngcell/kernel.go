// Package rngcell runs the random number generators of the fast transforms slides
// on the modelled Cell.
package rngcell

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Kernel fills main memory with 32-bit numbers, each SPE a run of them.
var Kernel = &kernels.Kernel{
	Name:         "rng",
	Summary:      "random numbers: the Mersenne Twister, a 64-bit LCG and the Hammersley points",
	Cases:        []string{"mt19937", "lcg", "hammersley"},
	Variants:     kit.Variants,
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "n", Meaning: "numbers to make; a Hammersley point is two", Min: 1, Max: 1 << 29, Default: "100000000", Implied: true},
		spurand.SeedKey,
	},
	Output:  "the numbers (.npy, uint32; for hammersley, n/2 by 2)",
	Prepare: prepare,
}

type problem struct {
	kernels.Experiment
	n    int
	seed uint32
	// output returns n numbers from the first on, which are good until the next call.
	// A modelled run's stay in the chip's memory, as a copy could take gigabytes.
	output func(first, n int) []uint32
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{Experiment: r.Experiment, n: r.Int("n"), seed: uint32(r.Int("seed"))}
	if r.Case() == "hammersley" && p.n%2 != 0 {
		return nil, fmt.Errorf("a Hammersley point is two numbers, and n is %d; use an even n", p.n)
	}
	if err := arrays.CheckName(r.Out); err != nil {
		return nil, err
	}
	return p, nil
}

// Load has nothing to do, since the keys are the only inputs.
func (p *problem) Load() error { return nil }

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.n), Unit: kernels.Sample}
}

// A run is one worker's part of the numbers, with its generator in three forms.
type run struct {
	first, end int
	next       func() uint32
	fill       func([]uint32)
	onSPU      func(kit.Style) spurand.Generator
}

// run cuts the numbers at bus lines. The Twister has a stream for each worker; the
// other generators leap to their place in one sequence.
func (p *problem) run(worker int) (r run) {
	const line = 32 // words
	r.first, r.end = parallel.Split(p.n, line, p.Workers(), worker)
	switch p.Case() {
	case "mt19937":
		mt := rng.Stream(p.seed, worker)
		r.next, r.fill = mt.Uint32, mt.Fill
		r.onSPU = func(s kit.Style) spurand.Generator { return spurand.MT(s, mt) }
	case "lcg":
		lcg := rng.LCG(p.seed).After(rng.LeapOf(r.first))
		r.next, r.fill = lcg.Uint32, lcg.Fill
		r.onSPU = func(s kit.Style) spurand.Generator { return spurand.LCG(s, lcg) }
	default:
		set, at := rng.Hammersley(p.n/2), r.first
		r.next = func() uint32 {
			x, y := set.Point(at / 2)
			at++
			return [2]uint32{y, x}[at%2]
		}
		r.fill = func(dst []uint32) { set.Fill(dst, at/2) }
		r.onSPU = func(s kit.Style) spurand.Generator { return spurand.Hammersley(s, set, at/2) }
	}
	return r
}

func (p *problem) Native() (kernels.Native, error) {
	numbers := make([]uint32, p.n)
	p.output = func(first, n int) []uint32 { return numbers[first : first+n] }
	generate := func(p *problem, _, worker int) {
		r := p.run(worker)
		if p.Variant() == "tuned" {
			r.fill(numbers[r.first:r.end])
			return
		}
		for i := r.first; i < r.end; i++ {
			numbers[i] = r.next()
		}
	}
	return kernels.Native{Run: func() { parallel.For(p.Threads(), p.Threads(), p, generate) }}, nil
}

func (p *problem) Verify() error {
	const batch = 1 << 14
	for worker := range p.Workers() {
		r := p.run(worker)
		for first := r.first; first < r.end; first += batch {
			for i, got := range p.output(first, min(batch, r.end-first)) {
				if want := r.next(); got != want {
					return fmt.Errorf("number %d is %d, not %d", first+i, got, want)
				}
			}
		}
	}
	return nil
}

func (p *problem) Save(path string) error {
	shape := []int{p.n}
	if p.Case() == "hammersley" {
		shape = []int{p.n / 2, 2}
	}
	return arrays.Write(path, arrays.Array[uint32]{Shape: shape, Data: p.output(0, p.n)})
}
