package cdocell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

// wholeTranche is the 32-bit integer that stands for the loss of an entire tranche. It is the largest such integer,
// so the SPU's saturating conversion from float32 caps a loss at the whole tranche.
const wholeTranche = math.MaxUint32

// Plan sets up a simulation that estimates one quantity for each tranche: its loss.
func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	m := spurand.MonteCarlo{
		Simulation: p.simulation,
		Style:      kit.StyleOf(p.Experiment),
		Parameters: p.parameters(),
		Walk:       p.walk,
	}
	meanLoss := 0.0 // the pool's expected loss
	for _, probability := range p.pool.Defaults {
		meanLoss += probability * p.pool.LossPerDefault()
	}
	for i, t := range p.tranches {
		loss := spurand.Quantity{Unit: 1.0 / wholeTranche, Typical: t.Loss(meanLoss), Estimate: &p.losses[i]}
		m.Quantities = append(m.Quantities, loss)
	}
	return m.Plan(chip), nil
}

// These index the list that parameters returns.
const (
	loadingIndex = 0
	firstBarrier = 1
)

// perTranche is how many parameters each tranche has: a slope and an offset.
const perTranche = 2

// parameters returns the routines' constants. First come the market's loading and each name's barrier, which
// cdo.Pool.Barriers defines. Then each tranche has the slope and the offset that turn a count of defaults into a
// loss, on the scale of wholeTranche.
func (p *problem) parameters() []float32 {
	const farthest = 1e6 // stands for an infinite barrier, since the SPU has no infinity in single precision
	loading, barriers := p.pool.Barriers()
	list := []float32{float32(loading)}
	for _, barrier := range barriers {
		finite := min(max(barrier, -farthest), farthest)
		list = append(list, float32(finite))
	}
	for _, t := range p.tranches {
		scale := wholeTranche / (t.Detach - t.Attach)
		slope := p.pool.LossPerDefault() * scale
		offset := -t.Attach * scale
		list = append(list, float32(slope), float32(offset))
	}
	return list
}

// walk is the control code of each SPE. For each batch of paths, it counts every path's defaults, one name at a time,
// and then adds up the losses of each tranche. Package cdo defines paths, names (the borrowers), M and Zᵢ.
func (p *problem) walk(w *spurand.Walker) {
	style := kit.StyleOf(p.Experiment)
	names := len(p.pool.Defaults)
	// These buffers have a word for each path of a batch.
	market := w.Alloc(spurand.BlockBytes) // the variates M
	own := w.Alloc(spurand.BlockBytes)    // the variates Zᵢ of the current name
	counts := w.Alloc(spurand.BlockBytes) // the defaults so far
	firstTranche := firstBarrier + names
	loading := w.Parameter(loadingIndex)
	for paths := range w.Batches() {
		w.Normals(market)
		for name := range names {
			w.Normals(own)
			routine := countDefaults(countKey{style: style, first: name == 0})
			barrier := w.Parameter(firstBarrier + name)
			w.Call(routine, counts, market, own, loading, barrier)
		}
		for t := range p.tranches {
			routine := sumLosses(sumKey{style: style, paths: paths})
			slopeAndOffset := w.Parameter(firstTranche + perTranche*t)
			w.Call(routine, w.Sum(t), counts, slopeAndOffset)
		}
	}
}
