package spurand

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// SeedKey is the key of every kernel that draws random numbers.
var SeedKey = kernels.Key{
	Name: "seed", Meaning: "the generator's seed", Max: math.MaxUint32,
	Default: fmt.Sprint(rng.DefaultSeed), Implied: true,
}

// SimulationOf reads an experiment's paths and seed, and gives each SPE or thread a stream.
func SimulationOf(e kernels.Experiment, method rng.Method) rng.Simulation {
	return rng.Simulation{Paths: e.Int("paths"), Seed: uint32(e.Int("seed")), Method: method, Streams: e.Workers()}
}

// An Offload is a Monte Carlo simulation with a stream on each SPE.
type Offload struct {
	rng.Simulation
	Style kit.Style
	// Parameters are copied to each local store, each in all four lanes of a quadword.
	Parameters []float32
	Quantities []Quantity
	// Walk draws an SPE's paths, and adds each one's quantities to the sums.
	Walk func(*Walker)
	// Estimates receives one for each quantity.
	Estimates *[]rng.Estimate

	setUp         []uint32 // the empty sums, then the parameters
	input, output cellmodel.EA
	generators    []Seeded
}

// A Quantity is one whose mean is estimated.
type Quantity struct {
	Unit    float64 // the value of 1 in the words that are summed
	Typical float64 // a value near the mean
}

// Plan allocates the simulation's memory.
func (o *Offload) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	for _, q := range o.Quantities {
		o.setUp = append(o.setUp, spumath.NewSum(float32(q.Typical/q.Unit))...)
	}
	for _, x := range o.Parameters {
		o.setUp = append(o.setUp, slices.Repeat([]uint32{math.Float32bits(x)}, 4)...)
	}
	o.input, o.output = chip.Alloc(4*len(o.setUp)), chip.Alloc(o.Streams*o.sumBytes())
	for i := range o.Streams {
		o.generators = append(o.generators, MT(o.Style, rng.Stream(o.Seed, i)).Put(chip, i))
	}
	return o, nil
}

func (o *Offload) sumBytes() int { return len(o.Quantities) * spumath.SumBytes }

func (o *Offload) Put(chip *cellmodel.Chip) { cellmodel.Put(chip, o.input, o.setUp) }

func (o *Offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	return kernels.Outcome{Region: ppe.Offload(o.Streams, func(spe *cellmodel.SPE) {
		sums := spe.Alloc(4 * len(o.setUp))
		spe.GetAll(sums, o.input, 4*len(o.setUp), 1)
		w := &Walker{SPE: spe, offload: o, sums: sums, parameters: sums + o.sumBytes()}
		w.fill = o.generators[spe.ID].Start(spe)
		w.words, w.queue = spe.Alloc(BlockBytes), spe.Alloc(2*BlockBytes)
		w.polar.stream = rng.Stream(o.Seed, spe.ID)
		spe.Wait(1)
		o.Walk(w)
		spe.PutAll(sums, o.output.Add(spe.ID*o.sumBytes()), o.sumBytes(), 1)
	})}
}

func (o *Offload) Get(chip *cellmodel.Chip) { *o.Estimates = o.merge(chip, o.output) }

// merge adds up the sums that the SPEs have put one after another in main memory.
func (o *Offload) merge(chip *cellmodel.Chip, sums cellmodel.EA) (estimates []rng.Estimate) {
	words := make([]uint32, spumath.SumBytes/4)
	for i, q := range o.Quantities {
		var total rng.Moments
		for stream := range o.Streams {
			cellmodel.Get(chip, sums.Add((stream*len(o.Quantities)+i)*spumath.SumBytes), words)
			paths := o.Share(stream)
			mean, spread := spumath.ReadSum(words, paths)
			total.Merge(rng.Moments{Count: float64(paths), Mean: mean * q.Unit, Spread: spread * q.Unit * q.Unit})
		}
		estimates = append(estimates, total.Estimate())
	}
	return estimates
}

// A Walker is one SPE's part in an Offload.
type Walker struct {
	*cellmodel.SPE
	offload          *Offload
	sums, parameters int
	fill             func(block int)

	words, queue int       // buffers of uniform words: as made, and as accepted
	queued       int       // bytes
	polar        polarTest // used only by that method
}

// Sum returns the address of a quantity's sum.
func (w *Walker) Sum(i int) int { return w.sums + i*spumath.SumBytes }

// Parameter returns the address of a parameter.
func (w *Walker) Parameter(i int) int { return w.parameters + 16*i }

// Batches yields the sizes of the batches that make up this SPE's paths: a Block,
// but for the last.
func (w *Walker) Batches() iter.Seq[int] {
	paths := w.offload.Share(w.ID)
	batches := (paths + Block - 1) / Block
	period := 1
	if w.offload.Method == rng.Polar { // whose batches are not alike: each draws one block or two
		period = batches
	}
	return func(yield func(int) bool) {
		for i := range w.Repeat(batches, period) {
			if !yield(min(Block, paths-i*Block)) {
				return
			}
		}
	}
}

// Normals fills a block with the stream's next normal variates, as singles.
func (w *Walker) Normals(block int) {
	o := w.offload
	if o.Method != rng.Polar {
		w.fill(w.words)
		w.Call(normals(transform{o.Method, o.Style}), w.words, block)
		return
	}
	for w.queued < BlockBytes {
		w.fill(w.words)
		end := w.queue + w.queued
		accepted := w.polar.acceptedBytes()
		w.CallExpecting(uint32(end+accepted), sift(o.Style), w.words, end)
		w.queued += accepted
	}
	w.Call(normals(transform{o.Method, o.Style}), w.queue, block)
	w.queued -= BlockBytes
}

// Unpacked draws most of this SPE's paths by the polar method, with the rejected
// pairs left in place. It fills the block and calls use, for as long as a whole
// block cannot be too many, and returns the number of paths that are left.
func (w *Walker) Unpacked(block int, use func()) (left int) {
	left = w.offload.Share(w.ID)
	routine := unpacked(w.offload.Style)
	for left >= Block {
		w.fill(w.words)
		bytes := w.polar.acceptedBytes()
		w.CallExpecting(uint32(bytes), routine, w.words, block)
		use()
		left -= bytes / 4
	}
	return left
}
