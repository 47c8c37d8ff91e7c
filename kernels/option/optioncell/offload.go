package optioncell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// These values of the key "without" name the fitted code shapes. The slides give no code, so these details are
// guesses, chosen to match the times that the slides report.
const (
	overlap = "overlap" // every loop of the variant unrolled is software-pipelined
	packing = "packing" // the polar method packs its accepted pairs together before it works on them
)

// unit returns the amount of money for which the integer 1 stands. The SPEs convert each payoff to a 32-bit integer
// before they sum it.
func (p *problem) unit() float64 { return p.largest() / (1 << 32) }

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
	m := spurand.MonteCarlo{
		Simulation: p.simulation,
		Style:      p.style(),
		Parameters: []float32{
			float32(p.option.Width() * math.Log2E), // the routine raises 2, not e, to a power
			float32(asset / p.unit()),
			float32(cash/p.unit() + 0.5), // the conversion to an integer truncates, so adding a half rounds
		},
		Quantities: []spurand.Quantity{{Unit: p.unit(), Typical: max(asset+cash, 0), Estimate: &p.price}},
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

// addBatch draws a block of variates into the buffer normals, and adds the payoffs of the first paths of them to the
// sum.
func (p *problem) addBatch(w *spurand.Walker, normals cellmodel.LS, paths int) {
	w.Normals(normals)
	routine := payoffs(batch{style: p.style(), paths: paths})
	w.Call(routine, w.Sum(0), normals, w.Parameter(0))
}

// walkUnpacked draws the same paths as walk, but leaves in place the pairs that the polar method rejects. It computes
// their payoffs too, and masks those out of the sum. Only the last batch, which must stop at an exact count, is
// packed.
func (p *problem) walkUnpacked(w *spurand.Walker) {
	style := p.style()
	normals := w.Alloc(spurand.BlockBytes)
	addPayoffs := func() { w.Call(maskedPayoffs(style), w.Sum(0), normals, w.Parameter(0)) }
	left := w.Unpacked(normals, addPayoffs)
	if left > 0 {
		p.addBatch(w, normals, left)
	}
}
