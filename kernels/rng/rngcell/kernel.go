// Package rngcell runs random number generators on the modelled Cell, as in Bader's slides on fast transforms. Each
// SPE, one of the Cell's worker cores, generates numbers in its private local store and writes them to main memory
// by DMA. See docs/glossary.md for those slides, and for the Cell's other terms.
package rngcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

const (
	maxNumbers = 1 << 29 // they fill 2 GiB
	pointWords = 2       // the numbers in a Hammersley point: its x and its y
)

// Kernel fills main memory with 32-bit random numbers. Each SPE makes one contiguous part of them.
var Kernel = &kernels.Kernel{
	Name:         "rng",
	Summary:      "random numbers: the Mersenne Twister, a 64-bit LCG and the Hammersley points",
	Cases:        []string{"mt19937", "lcg", "hammersley"},
	Variants:     kit.Variants,
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		{
			Name: "n", Meaning: "numbers to make; a Hammersley point is two", Min: 1, Max: maxNumbers,
			Implied: true, Default: "100000000",
		},
		spurand.SeedKey,
	},
	Output:  "the numbers (.npy, uint32; for hammersley, n/2 by 2)",
	Prepare: prepare,
}

// A problem is n numbers to make.
type problem struct {
	kernels.Experiment
	n    int
	seed uint32
	// output returns n of the generated numbers, starting at index first. The slice is valid until the next call.
	// After a modelled run the numbers stay in the chip's memory, since a copy could take gigabytes.
	output func(first, n int) []uint32
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	p := &problem{Experiment: r.Experiment, n: r.Int("n"), seed: uint32(r.Int("seed"))}
	if r.Case() == "hammersley" && p.n%pointWords != 0 {
		return nil, fmt.Errorf("a Hammersley point is two numbers, and n is %d; use an even n", p.n)
	}
	return p, kit.CheckArrayName(r.Out)
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: float64(p.n), Unit: kernels.Sample}
}

// A share is one worker's range of the numbers, [first, end), with three ways to generate them. The three may
// advance the same state, so a caller must use only one of them.
type share struct {
	first, end int
	next       func() uint32                     // returns one number, by plain Go
	fill       func([]uint32)                    // fills a slice, by the host's fast code
	onSPU      func(kit.Style) spurand.Generator // returns the generator for an SPE
}

// fillPlain fills a slice by calling next.
func (s share) fillPlain(dst []uint32) {
	for i := range dst {
		dst[i] = s.next()
	}
}

// share returns a worker's share, which starts on a 128-byte cache line. The Mersenne Twister has a separate stream
// for each worker. The other generators jump to the worker's position in one sequence.
func (p *problem) share(worker int) (s share) {
	const lineWords = cellmodel.Line / kit.Word
	s.first, s.end = parallel.Split(p.n, lineWords, p.Workers(), worker)
	switch p.Case() {
	case "mt19937":
		mt := rng.Stream(p.seed, worker)
		s.next = mt.Uint32
		s.fill = mt.Fill
		s.onSPU = func(style kit.Style) spurand.Generator { return spurand.MT(style, mt) }
	case "lcg":
		lcg := rng.LCG(p.seed).After(rng.LeapOf(s.first))
		s.next = lcg.Uint32
		s.fill = lcg.Fill
		s.onSPU = func(style kit.Style) spurand.Generator { return spurand.LCG(style, lcg) }
	default: // hammersley
		set := rng.Hammersley(p.n / pointWords)
		firstPoint := s.first / pointWords
		s.next = coordinates(set, firstPoint)
		nextPoint := firstPoint
		s.fill = func(dst []uint32) { // dst must hold whole points
			set.Fill(dst, nextPoint)
			nextPoint += len(dst) / pointWords
		}
		s.onSPU = func(style kit.Style) spurand.Generator { return spurand.Hammersley(style, set, firstPoint) }
	}
	return s
}

// coordinates returns a function that gives x and then y of each point, from point number first on.
func coordinates(set rng.Hammersley, first int) func() uint32 {
	given := 0
	return func() uint32 {
		x, y := set.Point(first + given/pointWords)
		wantsX := given%pointWords == 0
		given++
		if wantsX {
			return x
		}
		return y
	}
}

func (p *problem) Native() (kernels.Native, error) {
	numbers := make([]uint32, p.n)
	p.output = func(first, n int) []uint32 { return numbers[first : first+n] }
	generate := func(p *problem, _, worker int) {
		s := p.share(worker)
		fill := s.fillPlain
		if p.Variant() == "tuned" {
			fill = s.fill
		}
		fill(numbers[s.first:s.end])
	}
	threads := p.Threads()
	shares := threads // on the host, each thread is a worker
	return kernels.Native{Run: func() { parallel.For(threads, shares, p, generate) }}, nil
}
