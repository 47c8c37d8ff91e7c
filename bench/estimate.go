package bench

import (
	"context"
	"time"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// These are the rough costs of simulating in exact mode, in nanoseconds of the host's time. They are round figures for
// a typical host, and are not calibrated: an estimate only has to tell a short run from a long one.
const (
	nsPerTranslated  = 0.8 // per SPU instruction, if it is translated to native code
	nsPerInterpreted = 15  // per SPU instruction, if it is interpreted
	nsPerDMACommand  = 500 // per transfer that an SPE asks for
	nsPerBusRequest  = 100 // per piece, of a cache line at most, that a transfer is cut into
)

// longestEstimate is about 30 years, in nanoseconds. It keeps a Duration from overflowing.
const longestEstimate = 1e18

// Estimate runs e in fast mode. It returns roughly how many SPU instructions e executes, and how long exact mode would
// take.
func Estimate(ctx context.Context, e kernels.Experiment) (instructions int64, took time.Duration, err error) {
	options := kernels.Options{Options: cellmodel.Options{Mode: cellmodel.Fast}, FastOnly: true}
	r, err := kernels.Run(ctx, e, options)
	if err != nil {
		return 0, 0, err
	}
	nsPerInstruction := nsPerTranslated
	if !cellmodel.Translates() {
		nsPerInstruction = nsPerInterpreted
	}
	total := r.Region.Total()
	computing := float64(r.Instructions) * nsPerInstruction
	moving := float64(total.Requests)*nsPerBusRequest + float64(total.Commands)*nsPerDMACommand
	return r.Instructions, time.Duration(min(computing+moving, longestEstimate)), nil
}
