package cdocell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

// whole is the 32-bit integer that stands for the loss of an entire tranche. It is the largest such integer, so the
// SPU's saturating conversion from float32 caps a loss at the whole tranche.
const whole = math.MaxUint32

// Plan sets up the simulation on the chip. The routines' parameters are the market's loading, each name's barrier,
// and for each tranche the slope and the offset that turn a count of defaults into a loss.
func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	const certain = 1e6 // a barrier that stands for infinity
	m := spurand.MonteCarlo{Simulation: p.simulation, Style: kit.StyleOf(p.Experiment), Walk: p.walk}
	loading, barriers := p.pool.Barriers()
	m.Parameters = []float32{float32(loading)}
	for _, barrier := range barriers {
		finite := min(max(barrier, -certain), certain)
		m.Parameters = append(m.Parameters, float32(finite))
	}
	meanLoss := 0.0 // the pool's expected loss
	for _, probability := range p.pool.Defaults {
		meanLoss += probability * p.pool.LossPerDefault()
	}
	for i, t := range p.tranches {
		scale := whole / (t.Detach - t.Attach)
		slope := p.pool.LossPerDefault() * scale
		offset := -t.Attach * scale
		m.Parameters = append(m.Parameters, float32(slope), float32(offset))
		loss := spurand.Quantity{Unit: 1.0 / whole, Typical: t.Loss(meanLoss), Estimate: &p.losses[i]}
		m.Quantities = append(m.Quantities, loss)
	}
	return m.Plan(chip), nil
}

// walk is the program of each SPE. For each batch of paths, it counts every path's defaults, one name at a time, and
// then adds up the losses of each tranche.
func (p *problem) walk(w *spurand.Walker) {
	style := kit.StyleOf(p.Experiment)
	names := len(p.pool.Defaults)
	market := w.Alloc(spurand.BlockBytes)
	own := w.Alloc(spurand.BlockBytes) // the variates Zᵢ of the current name
	counts := w.Alloc(spurand.BlockBytes)
	// These index the parameters that Plan lists.
	const (
		loadingIndex = 0
		firstBarrier = 1
		perTranche   = 2 // a slope and an offset
	)
	firstTranche := firstBarrier + names
	loading := w.Parameter(loadingIndex)
	for paths := range w.Batches() {
		w.Normals(market)
		for name := range names {
			w.Normals(own)
			barrier := w.Parameter(firstBarrier + name)
			w.Call(defaults(counting{style: style, first: name == 0}), counts, market, own, loading, barrier)
		}
		for t := range p.tranches {
			slopeAndOffset := w.Parameter(firstTranche + perTranche*t)
			w.Call(losses(batch{style: style, paths: paths}), w.Sum(t), counts, slopeAndOffset)
		}
	}
}
