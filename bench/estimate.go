package bench

import (
	"context"
	"time"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/simd"
	"github.com/cellbench/cellbench/kernels"
)

// Estimate finds, by a fast run, roughly how many instructions an experiment has
// and how long exact mode will take on this computer. On an error it returns -1.
func Estimate(ctx context.Context, e kernels.Experiment) (instructions int64, took time.Duration, err error) {
	r, err := kernels.Run(ctx, e, kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}, FastOnly: true})
	if err != nil {
		return -1, 0, err
	}
	// These are nanoseconds of this computer's time.
	const perRequest, perCommand = 100, 500
	perInstruction := 0.8
	if simd.Best == simd.Portable { // interpreted
		perInstruction = 15
	}
	total := r.Region.Total()
	computing := float64(r.Instructions) * perInstruction
	moving := float64(total.Requests)*perRequest + float64(total.Commands)*perCommand
	const longest = 1e18 // which a Duration still holds
	return r.Instructions, time.Duration(min(computing+moving, longest)), nil
}
