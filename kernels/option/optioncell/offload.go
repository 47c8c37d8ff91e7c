package optioncell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// The fitted code shapes, as values of the key "without". The slides give no
// code, and each of these is a shape that costs what they measured.
const (
	overlap = "overlap" // every loop of unrolled is modulo-scheduled
	packing = "packing" // the polar form packs its accepted pairs before it works on them
)

// unit is the value of 1 in the 32-bit words in which payoffs are summed.
func (p *problem) unit() float64 { return p.largest() / (1 << 32) }

// style is the variant's, unless its overlap is left out.
func (p *problem) style() kit.Style {
	style := kit.StyleOf(p.Experiment)
	if style == kit.Pipelined && p.Value("without") == overlap {
		return kit.Vector
	}
	return style
}

// Plan lists the parameters that loadPayoff reads.
func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	asset, cash := p.option.Terms()
	m := spurand.MonteCarlo{
		Simulation: p.simulation,
		Style:      p.style(),
		Parameters: []float32{
			float32(p.option.Width() * math.Log2E),
			float32(asset / p.unit()),
			float32(cash/p.unit() + 0.5), // the half makes the truncation to a word round
		},
		Quantities: []spurand.Quantity{{Unit: p.unit(), Typical: max(asset+cash, 0), Estimate: &p.price}},
		Walk:       p.walk,
	}
	if p.simulation.Method == rng.Polar && p.Value("without") == packing {
		m.Walk = p.walkUnpacked
	}
	return m.Plan(chip), nil
}

// walk draws an SPE's paths in batches.
func (p *problem) walk(w *spurand.Walker) {
	style := p.style()
	normals := w.Alloc(spurand.BlockBytes)
	for paths := range w.Batches() {
		w.Normals(normals)
		w.Call(payoffs(batch{style: style, paths: paths}), w.Sum(0), normals, w.Parameter(0))
	}
}

// walkUnpacked draws the same paths, but works out a payoff for the rejected
// pairs too, and masks it. Only the last batch, which must stop at an exact
// count, is packed.
func (p *problem) walkUnpacked(w *spurand.Walker) {
	style := p.style()
	normals := w.Alloc(spurand.BlockBytes)
	addPayoffs := func() { w.Call(maskedPayoffs(style), w.Sum(0), normals, w.Parameter(0)) }
	left := w.Unpacked(normals, addPayoffs)
	if left > 0 {
		w.Normals(normals)
		w.Call(payoffs(batch{style: style, paths: left}), w.Sum(0), normals, w.Parameter(0))
	}
}
