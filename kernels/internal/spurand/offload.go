package spurand

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// SeedKey is the key "seed", which the kernels that draw random numbers share.
var SeedKey = kernels.Key{
	Name: "seed", Meaning: "the generator's seed", Max: math.MaxUint32,
	Default: fmt.Sprint(rng.DefaultSeed), Implied: true,
}

// SimulationOf returns the simulation that an experiment's keys "paths" and "seed" describe, with one stream per
// SPE or host thread.
func SimulationOf(e kernels.Experiment, method rng.Method) rng.Simulation {
	return rng.Simulation{Paths: e.Int("paths"), Seed: uint32(e.Int("seed")), Method: method, Streams: e.Workers()}
}

// A MonteCarlo is a simulation that runs on the Cell, with one stream per SPE. Each SPE draws its share of the
// paths, and keeps a running sum (see [spumath.Accumulate]) for each of the Quantities.
type MonteCarlo struct {
	rng.Simulation
	Style kit.Style // of the generator's and the transform's loops
	// Parameters are constants for Walk's routines. They are copied to each SPE's local store, where each parameter
	// fills all four lanes of a quadword. [Walker.Parameter] gives their addresses.
	Parameters []float32
	Quantities []Quantity
	// Walk runs once on each SPE. It draws the SPE's paths, and adds each path's quantities to the sums.
	Walk func(*Walker)
}

// A Quantity is a value that each path yields, such as a payoff, and whose mean the simulation estimates. The SPEs
// sum it in fixed point, as unsigned words.
type Quantity struct {
	Unit     float64       // the real value that the word 1 represents
	Typical  float64       // a value near the mean, from which deviations are measured to limit rounding error
	Estimate *rng.Estimate // receives the result
}

// An offload is a simulation laid out in one chip's main memory.
type offload struct {
	MonteCarlo
	input      cellmodel.EA // the empty sums, then the parameters
	output     cellmodel.EA // each SPE's sums
	generators []Placed     // by SPE
}

// Plan lays the simulation out on a chip.
func (m MonteCarlo) Plan(chip *cellmodel.Chip) kernels.Offload {
	m.Streams = max(m.Streams, 1) // zero means one, as on the host
	o := &offload{MonteCarlo: m}
	o.input = chip.Alloc(o.inputBytes())
	o.output = chip.Alloc(o.Streams * o.sumBytes())
	for spe := range o.Streams {
		generator := MT(o.Style, rng.Stream(o.Seed, spe))
		o.generators = append(o.generators, generator.Place(chip, spe))
	}
	return o
}

// sumBytes is the size of one SPE's sums.
func (o *offload) sumBytes() int { return len(o.Quantities) * spumath.SumBytes }

// inputBytes is the size of what every SPE fetches: the empty sums and the parameters.
func (o *offload) inputBytes() int { return o.sumBytes() + len(o.Parameters)*kit.Quadword }

// sumsOf returns the address in main memory to which an SPE writes its sums.
func (o *offload) sumsOf(spe int) cellmodel.EA { return o.output.Add(spe * o.sumBytes()) }

func (o *offload) Put(chip *cellmodel.Chip) {
	for i, q := range o.Quantities {
		empty := spumath.NewSum(float32(q.Typical / q.Unit))
		cellmodel.Put(chip, o.input.Add(i*spumath.SumBytes), empty)
	}
	parameters := o.input.Add(o.sumBytes())
	for i, x := range o.Parameters {
		cellmodel.Put(chip, parameters.Add(i*kit.Quadword), []float32{x, x, x, x})
	}
	for _, g := range o.generators {
		g.Put(chip)
	}
}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(o.Streams, o.control)}
}

// control is an SPE's control code. It fetches the empty sums and the parameters, runs Walk, and writes the sums back.
func (o *offload) control(spe *cellmodel.SPE) {
	const inputTag = stateTag + 1
	input := kit.NewBuffer(spe, o.inputBytes(), inputTag)
	input.Get(o.input, o.inputBytes())
	w := &Walker{
		SPE:        spe,
		transform:  transform{method: o.Method, style: o.Style},
		paths:      o.Share(spe.ID),
		sums:       input.LS,
		parameters: input.LS + o.sumBytes(),
		polar:      polarTest{stream: rng.Stream(o.Seed, spe.ID)},
	}
	w.fill = o.generators[spe.ID].Start(spe)
	w.words = spe.Alloc(BlockBytes)
	w.queue = spe.Alloc(2 * BlockBytes)
	input.Wait()
	o.Walk(w)
	input.Put(o.sumsOf(spe.ID), o.sumBytes())
}

// Get merges the SPEs' sums, and stores the estimate of each quantity.
func (o *offload) Get(chip *cellmodel.Chip) {
	words := make([]uint32, spumath.SumBytes/kit.Word)
	for i, q := range o.Quantities {
		var total rng.Moments
		for spe := range o.Streams {
			cellmodel.Get(chip, o.sumsOf(spe).Add(i*spumath.SumBytes), words)
			paths := o.Share(spe)
			mean, spread := spumath.ReadSum(words, paths) // NaN for an SPE with no paths, which Merge ignores
			total.Merge(rng.Moments{
				Count:  float64(paths),
				Mean:   mean * q.Unit,
				Spread: spread * q.Unit * q.Unit, // a sum of squares, so it is in units squared
			})
		}
		*q.Estimate = total.Estimate()
	}
}
