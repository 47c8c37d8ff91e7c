package bench

import (
	"context"
	"time"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/simd"
	"github.com/cellbench/cellbench/kernels"
)

// These are what exact mode roughly costs, in nanoseconds of this computer's time.
const (
	nsPerTranslated  = 0.8 // an instruction, where the translator runs
	nsPerInterpreted = 15  // an instruction, elsewhere
	nsPerBusRequest  = 100
	nsPerDMACommand  = 500
)

// longestEstimate is about 30 years, in nanoseconds. It keeps a Duration from overflowing.
const longestEstimate = 1e18

// Estimate finds, by a fast run, roughly how many instructions an experiment has
// and how long exact mode will take on this computer. On an error, instructions is -1.
func Estimate(ctx context.Context, e kernels.Experiment) (instructions int64, took time.Duration, err error) {
	r, err := kernels.Run(ctx, e, kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}, FastOnly: true})
	if err != nil {
		return -1, 0, err
	}
	nsPerInstruction := nsPerTranslated
	if simd.Best == simd.Portable {
		nsPerInstruction = nsPerInterpreted
	}
	total := r.Region.Total()
	computing := float64(r.Instructions) * nsPerInstruction
	moving := float64(total.Requests)*nsPerBusRequest + float64(total.Commands)*nsPerDMACommand
	return r.Instructions, time.Duration(min(computing+moving, longestEstimate)), nil
}
