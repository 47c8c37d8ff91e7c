package cdocell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/internal/spurand"
	"github.com/cellbench/cellbench/kernels/kit"
)

// whole is the word that stands for the loss of all of a tranche: the largest,
// at which the conversion from a single saturates.
const whole = 1<<32 - 1

// Plan takes a batch of paths through the names one at a time, counting
// each path's defaults, and then through the tranches.
func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	const certain = 1e6 // a barrier that stands for infinity
	style := kit.StyleOf(p.Experiment)
	loading, barriers := p.pool.Barriers()
	o := spurand.Offload{Simulation: p.simulation, Style: style, Parameters: []float32{float32(loading)}}
	for _, barrier := range barriers {
		o.Parameters = append(o.Parameters, float32(min(max(barrier, -certain), certain)))
	}
	firstTranche, meanLoss := len(o.Parameters), 0.0
	for _, probability := range p.pool.Defaults {
		meanLoss += probability * p.pool.LossPerDefault()
	}
	for _, t := range p.tranches {
		scale := whole / (t.Detach - t.Attach)
		o.Parameters = append(o.Parameters, float32(p.pool.LossPerDefault()*scale), float32(-t.Attach*scale))
		o.Quantities = append(o.Quantities, spurand.Quantity{Unit: 1.0 / whole, Typical: t.Loss(meanLoss)})
	}
	o.Walk = func(w *spurand.Walker) {
		market, own, counts := w.Alloc(spurand.BlockBytes), w.Alloc(spurand.BlockBytes), w.Alloc(spurand.BlockBytes)
		for paths := range w.Batches() {
			w.Normals(market)
			for name := range barriers {
				w.Normals(own)
				w.Call(defaults(step{style, name == 0}), counts, market, own, w.Parameter(0), w.Parameter(1+name))
			}
			for t := range p.tranches {
				w.Call(losses(batch{style, paths}), w.Sum(t), counts, w.Parameter(firstTranche+2*t))
			}
		}
	}
	o.Estimates = &p.losses
	return o.Plan(chip)
}

type step struct {
	style kit.Style
	first bool // the counts start from zero
}

// defaults adds one name's defaults to the counts of a block of paths.
var defaults = asm.Cached(func(t step) *asm.Routine {
	s, name := t.style, "defaults."+t.style.String()
	if t.first {
		name += ".first"
	}
	return asm.Build(name, func(b *asm.Builder) {
		b.Restrict()
		counts, market, own := b.Arg(), b.Arg(), b.Arg()
		loading, barrier := b.Lqd(0, b.Arg()), b.Lqd(0, b.Arg())
		s.Each(b, spurand.Block, func() {
			count := b.Word(0)
			if !t.first {
				count = s.Load(b, 0, counts)
			}
			fails := b.Fcgt(barrier, b.Fma(s.Load(b, 0, market), loading, s.Load(b, 0, own)))
			s.Store(b, b.Sf(fails, count), 0, counts) // true is -1
			s.Next(b, 1, counts, market, own)
		})
	})
})

type batch struct {
	style kit.Style
	paths int
}

// losses adds a tranche's losses to its sum. The conversion to an unsigned word
// clamps each at both ends.
var losses = asm.Cached(func(t batch) *asm.Routine {
	s := t.style
	return asm.Build("losses."+s.String(), func(b *asm.Builder) {
		sum, counts, parameters := b.Arg(), b.Arg(), b.Arg()
		slope, offset := b.Lqd(0, parameters), b.Lqd(16, parameters)
		spumath.Accumulate(b, s, sum, t.paths, func() asm.Reg {
			count := s.Load(b, 0, counts)
			s.Next(b, 1, counts)
			return b.Cfltu(b.Fma(b.Csflt(count, 0), slope, offset), 0)
		})
	})
})
