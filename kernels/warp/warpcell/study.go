package warpcell

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/warp"
)

// onCell makes the problem and the chip for an experiment of [Kernel].
func onCell(e kernels.Experiment, mode cellmodel.Mode) (*problem, *cellmodel.Chip, error) {
	if e.Kernel != Kernel || e.OnHost() {
		return nil, nil, fmt.Errorf("%v is not a warp on a Cell", e)
	}
	options := cellmodel.Options{Mode: mode, Placement: e.Placement()}
	_, p, err := kernels.Prepare(e, kernels.Options{Options: options})
	if err != nil {
		return nil, nil, err
	}
	chip := cellmodel.New(e.Machine, options)
	p.(*problem).layOut(chip)
	return p.(*problem), chip, nil
}

// TransferSeconds is how long an experiment's DMA takes with no computation
// between the commands, and without the frame's overhead.
func TransferSeconds(ctx context.Context, e kernels.Experiment) (float64, error) {
	e.Machine.PPE.FrameUs = 0
	p, chip, err := onCell(e, cellmodel.Fast)
	if err != nil {
		return 0, err
	}
	p.transfersOnly = true
	outcome, err := kernels.Simulate(ctx, chip, p)
	return e.Machine.Seconds(outcome.Region.Cycles()), err
}

// WrongPixels runs one of the slides' vector variants on noise, with their
// one-bit nudge or without it. It counts the pixels that differ from what the
// same 8-bit weights give at exact positions.
func WrongPixels(ctx context.Context, e kernels.Experiment, m warp.Matrix, nudge bool) (wrong int, err error) {
	p, chip, err := onCell(e, cellmodel.Exact)
	if err != nil {
		return 0, err
	}
	if p.design.style != vector {
		return 0, fmt.Errorf("%s has no nudge; use variant=simd or unrolled", p.design.name)
	}
	if p.matrix, err = m.Normalise(); err != nil {
		return 0, err
	}
	p.design.noNudge = !nudge
	if _, err := kernels.Simulate(ctx, chip, p); err != nil {
		return 0, err
	}
	source := p.plane(p.in.Planes[0])
	for i, got := range p.out.Planes[0] {
		if x, y, ok := position(source, &p.matrix, i%p.width, i/p.width); ok && got != slidesPixel(source, x, y) {
			wrong++
		}
	}
	return wrong, nil
}

// slidesPixel is the slides' interpolation, in plain Go.
func slidesPixel(source warp.Plane, x, y float64) uint16 {
	fx, fy := floor(256*x), floor(256*y)
	row := func(i int) int {
		return int(pixelAt(source, fx>>8, i))*(256-fx&255) + int(pixelAt(source, fx>>8+1, i))*(fx&255)
	}
	return uint16((row(fy>>8)*(256-fy&255) + row(fy>>8+1)*(fy&255)) >> 16)
}
