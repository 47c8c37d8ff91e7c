package optioncell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// These values of the key "without" each name a detail of the code that an experiment can leave out; see [kit.Without].
// The slides give no code, so these details are guesses, chosen to match the times that the slides report.
const (
	overlap = "overlap" // the variant "unrolled" software-pipelines all its loops
	packing = "packing" // the polar method packs its accepted pairs together before it works on them
)

// unit returns the amount of money for which the integer 1 stands. The SPEs convert each payoff to a 32-bit integer
// before they sum it, and the unit is such that the integers span the payoffs up to maxPayoff.
func (p *problem) unit() float64 { return p.maxPayoff() / (1 << 32) }

// style returns the variant's style of loop, but without pipelining if the experiment has without=overlap.
func (p *problem) style() kit.Style {
	style := kit.StyleOf(p.Experiment)
	if style == kit.Pipelined && p.Value("without") == overlap {
		return kit.Vector
	}
	return style
}

// Plan sets up the simulation on the chip, with the parameters in the order that loadPayoff reads them.
func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	asset, cash := p.option.Terms()
	medianPayoff := max(asset+cash, 0) // for a variate of 0
	m := spurand.MonteCarlo{
		Simulation: p.simulation,
		Style:      p.style(),
		Parameters: []float32{
			float32(p.option.TotalVolatility() * math.Log2E), // the routine raises 2, not e, to a power
			float32(asset / p.unit()),
			float32(cash/p.unit() + 0.5), // the conversion to an integer truncates, so adding a half rounds
		},
		Quantities: []spurand.Quantity{{Unit: p.unit(), Typical: medianPayoff, Estimate: &p.price}},
		Walk:       p.walk,
	}
	if p.simulation.Method == rng.Polar && p.Value("without") == packing {
		m.Walk = p.walkUnpacked
	}
	return m.Plan(chip), nil
}

// walk is the program of each SPE. For each batch of paths, it draws the variates and adds up their payoffs.
func (p *problem) walk(w *spurand.Walker) {
	normals := w.Alloc(spurand.BlockBytes)
	for paths := range w.Batches() {
		p.addBatch(w, normals, paths)
	}
}

// addBatch draws a block of variates into the buffer normals, and adds to the sum the payoffs of as many of them as
// there are paths.
func (p *problem) addBatch(w *spurand.Walker, normals cellmodel.LS, paths int) {
	w.Normals(normals)
	routine := payoffs(payoffsKey{style: p.style(), paths: paths})
	callPayoffs(w, routine, normals)
}

// callPayoffs calls a routine from payoffs or maskedPayoffs, on the variates in the buffer normals.
func callPayoffs(w *spurand.Walker, routine *asm.Routine, normals cellmodel.LS) {
	sum := w.Sum(0)              // of the only quantity, the payoff
	parameters := w.Parameter(0) // the others follow the first
	w.Call(routine, sum, normals, parameters)
}

// walkUnpacked draws the same paths as walk, but leaves in place the pairs that the polar method rejects. It computes
// their payoffs too, and masks those out of the sum. Only the last batch, which must stop at an exact count, is
// packed.
func (p *problem) walkUnpacked(w *spurand.Walker) {
	routine := maskedPayoffs(p.style())
	normals := w.Alloc(spurand.BlockBytes)
	left := w.Unpacked(normals, func() { callPayoffs(w, routine, normals) })
	if left > 0 {
		p.addBatch(w, normals, left)
	}
}
