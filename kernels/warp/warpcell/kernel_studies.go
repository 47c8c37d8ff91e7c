package warpcell

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/warp"
)

// This file has two measurements that test claims in Sacco et al.'s slides. They need settings that an experiment's
// name cannot give.

// onCell makes the offload and the chip for an experiment of [Kernel].
func onCell(e kernels.Experiment, mode cellmodel.Mode) (*offload, *cellmodel.Chip, error) {
	if e.Kernel != Kernel || e.OnHost() {
		return nil, nil, fmt.Errorf("%v is not a warp on a Cell", e)
	}
	options := cellmodel.Options{Mode: mode, Placement: e.Placement()}
	_, p, err := kernels.Prepare(e, kernels.Options{Options: options})
	if err != nil {
		return nil, nil, err
	}
	chip := cellmodel.New(e.Machine, options)
	return p.(*problem).newOffload(chip), chip, nil
}

// TransferSeconds returns how long an experiment's DMA takes with no computation between the commands, and without
// the PPE's fixed overhead for each frame.
func TransferSeconds(ctx context.Context, e kernels.Experiment) (float64, error) {
	e.Machine.PPE.FrameUs = 0
	o, chip, err := onCell(e, cellmodel.Fast)
	if err != nil {
		return 0, err
	}
	o.transfersOnly = true
	outcome, err := kernels.Simulate(ctx, chip, o)
	return e.Machine.Seconds(outcome.Region.Cycles()), err
}

// WrongPixels runs one of the slides' vector variants on noise, and counts the pixels that differ from what the
// same 8-bit weights give at exact positions. nudge enables the slides' correction for the SPU's truncating
// arithmetic, which adds one unit in the last place to every source position.
func WrongPixels(ctx context.Context, e kernels.Experiment, m warp.Matrix, nudge bool) (wrong int, err error) {
	o, chip, err := onCell(e, cellmodel.Exact)
	if err != nil {
		return 0, err
	}
	if o.design.style != kit.Vector {
		return 0, fmt.Errorf("%s has no nudge; use variant=simd or unrolled", o.design.name)
	}
	o.matrix, err = m.Normalise()
	if err != nil {
		return 0, err
	}
	o.design.noNudge = !nudge
	if _, err := kernels.Simulate(ctx, chip, o); err != nil {
		return 0, err
	}
	source := o.plane(o.in, 0)
	for i, got := range o.out {
		column, row := i%o.width, i/o.width
		x, y, ok := position(source, &o.matrix, column, row)
		if ok && got != slidesPixel(source, x, y) {
			wrong++
		}
	}
	return wrong, nil
}

// slidesPixel interpolates at (x, y) as the slides do, with 8-bit weights and a truncated result.
func slidesPixel(source warp.Plane, x, y float64) uint16 {
	const one = fullWeight // 1.0 in the weights' fixed point
	left, top := floor(x), floor(y)
	rightWeight := floor(one*x) - one*left
	lowerWeight := floor(one*y) - one*top
	mix := func(near, far, farWeight int) int { return near*(one-farWeight) + far*farWeight }
	row := func(i int) int {
		leftPixel := int(source.At(left, i))
		rightPixel := int(source.At(left+1, i))
		return mix(leftPixel, rightPixel, rightWeight)
	}
	sum := mix(row(top), row(top+1), lowerWeight)
	return uint16(sum / (one * one)) // each pixel has been multiplied by two weights
}
