package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// A forecast says how long an exact run will be. It takes a fast run, which with
// much small DMA costs nearly as much as the exact one. So it is made beside the
// exact run, and only once that has lasted for forecastDelay.
type forecast struct {
	instructions int64  // roughly, or unknownTotal
	warning      string // if the run will be long
}

// forecastDelay is a variable so that tests need not wait.
var forecastDelay = 2 * time.Second

// runWithProgress is [kernels.Run] with a bar, and a warning if an exact run will be long.
func runWithProgress(e *env, experiment kernels.Experiment, options kernels.Options) (*kernels.Result, error) {
	ctx, cancel := context.WithCancel(e.ctx)
	defer cancel()
	forecasts := make(chan forecast, 1)
	if options.Mode == cellmodel.Exact && !experiment.OnHost() {
		options.Prepared = func(sized kernels.Experiment) {
			go func() {
				select {
				case <-time.After(forecastDelay):
					forecasts <- makeForecast(ctx, sized)
				case <-ctx.Done():
				}
			}()
		}
	}
	bar := newProgress(e, "running")
	defer bar.clear()
	total := int64(unknownTotal) // instructions, once they are forecast
	options.Progress = func(done int64) {
		select {
		case f := <-forecasts:
			total = f.instructions
			if f.warning != "" {
				bar.clear()
				fmt.Fprintln(e.stderr, f.warning)
			}
		default:
		}
		bar.set(done, total)
	}
	return kernels.Run(ctx, experiment, options)
}

func makeForecast(ctx context.Context, experiment kernels.Experiment) forecast {
	const patience, long = 2 * time.Second, 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	instructions, took, err := bench.Estimate(ctx, experiment)
	f := forecast{instructions: instructions}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		f.warning = "This exact run will be long; --fast finds the same time sooner, without the output."
	case err == nil && took > long:
		f.warning = fmt.Sprintf("This exact run will take roughly %v; "+
			"--fast finds the same time at once, without the output.", took.Round(time.Second))
	}
	return f
}
