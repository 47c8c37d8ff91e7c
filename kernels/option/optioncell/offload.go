package optioncell

import (
	"context"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
)

// unit is the step of the fixed point in which payoffs are summed.
func (p *problem) unit() float64 { return p.largest() / (1 << 32) }

func (p *problem) Simulate(ctx context.Context, chip *cellmodel.Chip) (kernels.Outcome, error) {
	asset, cash := p.option.Terms()
	style := spurand.StyleOf(p.Experiment)
	region, estimates, err := spurand.Offload{
		Simulation: p.simulation,
		Style:      style,
		// The half makes the truncation to a word round.
		Parameters: []float32{float32(p.option.Width() * math.Log2E), float32(asset / p.unit()), float32(cash/p.unit() + 0.5)},
		Quantities: []spurand.Quantity{{Unit: p.unit(), Typical: max(asset+cash, 0)}},
		Walk: func(w *spurand.Walker) {
			normals := w.Alloc(spurand.BlockBytes)
			for paths := range w.Batches() {
				w.Normals(normals)
				w.Call(payoffs(batch{style, paths}), w.Sum(0), normals, w.Parameter(0))
			}
		},
	}.Run(ctx, chip)
	p.price = estimates[0]
	return kernels.Outcome{Region: region}, err
}

type batch struct {
	style spumath.Style
	paths int
}

// payoffs adds a batch's discounted payoffs to a sum. Converting one to an
// unsigned word also takes a loss to zero.
var payoffs = asm.Cached(func(t batch) *asm.Routine {
	s := t.style
	return asm.Build("payoffs."+s.String(), func(b *asm.Builder) {
		sum, normals, parameters := b.Arg(), b.Arg(), b.Arg()
		width, asset, cash := b.Lqd(0, parameters), b.Lqd(16, parameters), b.Lqd(32, parameters)
		s.Accumulate(b, sum, t.paths, func() asm.Reg {
			z := s.Load(b, 0, normals)
			s.Next(b, 1, normals)
			return b.Cfltu(b.Fma(spumath.Exp2(b, b.Fm(z, width)), asset, cash), 0)
		})
	})
})
