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

// A forecast says how long an exact run will be. Making one takes a fast run, which can
// cost nearly as much as the exact one if there are many small DMA commands. So it is
// made in the background, and only once the exact run has lasted for a while.
type forecast struct {
	instructions int64  // roughly, or unknownTotal
	warning      string // if the run will be long
}

const (
	defaultForecastDelay = 2 * time.Second // see [env]
	forecastTimeout      = 2 * time.Second // after which the fast run is given up
	longRun              = 3 * time.Second // the exact run that is worth a warning
)

// runWithProgress is [kernels.Run] with a bar, and a warning if an exact run will be long.
func runWithProgress(e *env, experiment kernels.Experiment, options kernels.Options) (*kernels.Result, error) {
	ctx, cancel := context.WithCancel(e.ctx)
	defer cancel()
	forecasts := make(chan forecast, 1)
	if options.Mode == cellmodel.Exact && !experiment.OnHost() {
		options.Prepared = func(sized kernels.Experiment) {
			go func() {
				select {
				case <-time.After(e.forecastDelay):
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
	ctx, cancel := context.WithTimeout(ctx, forecastTimeout)
	defer cancel()
	instructions, took, err := bench.Estimate(ctx, experiment)
	f := forecast{instructions: instructions}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		f.warning = "This exact run will be long; --fast finds the same time sooner, without the output."
	case err == nil && took > longRun:
		f.warning = fmt.Sprintf("This exact run will take roughly %v; "+
			"--fast finds the same time at once, without the output.", took.Round(time.Second))
	}
	return f
}
