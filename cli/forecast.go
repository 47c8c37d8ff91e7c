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

// A forecast predicts the length of a run in exact mode. It comes from a run in fast mode, which can cost nearly as
// much as the exact run if there are many small DMA commands. A forecast is therefore made in the background, and only
// after the exact run has lasted for a while.
type forecast struct {
	instructions int64  // the estimated number of instructions, or unknownTotal
	warning      string // a message for the user, or empty unless the run is expected to be long
}

// These times are choices. Shorter ones would warn the user sooner, but also of runs that are hardly worth stopping.
const (
	defaultForecastDelay = 2 * time.Second // the default for env.forecastDelay
	forecastTimeout      = 2 * time.Second // the fast run is abandoned after this long
	longRun              = 3 * time.Second // a run that is forecast to last longer gets a warning
)

// runWithProgress calls [kernels.Run] and shows a progress bar. It also prints a warning if an exact run is forecast to
// be long.
func runWithProgress(e *env, experiment kernels.Experiment, options kernels.Options) (*kernels.Result, error) {
	ctx, cancel := context.WithCancel(e.ctx)
	defer cancel()
	forecasts := make(chan forecast, 1) // buffered, since the run may end before it receives the forecast
	if options.Mode == cellmodel.Exact && !experiment.OnHost() {
		options.Prepared = func(sized kernels.Experiment) { // sized has the sizes of the input files
			go forecastAfter(ctx, e.forecastDelay, sized, forecasts)
		}
	}
	bar := newProgress(e, "running")
	defer bar.clear()
	total := int64(unknownTotal) // the run's instructions; unknown until the forecast arrives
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

// forecastAfter waits for delay, and then sends a forecast of experiment. It sends nothing if ctx ends during the wait.
func forecastAfter(ctx context.Context, delay time.Duration, experiment kernels.Experiment, forecasts chan<- forecast) {
	select {
	case <-time.After(delay):
		forecasts <- makeForecast(ctx, experiment)
	case <-ctx.Done():
	}
}

// makeForecast runs experiment in fast mode. If even that outlasts forecastTimeout, the exact run is taken to be long.
func makeForecast(ctx context.Context, experiment kernels.Experiment) forecast {
	ctx, cancel := context.WithTimeout(ctx, forecastTimeout)
	defer cancel()
	instructions, exactTime, err := bench.Estimate(ctx, experiment)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		warning := "This exact run will be long; --fast finds the same time sooner, without the output."
		return forecast{instructions: unknownTotal, warning: warning}
	case err != nil: // the exact run goes on without a forecast
		return forecast{instructions: unknownTotal}
	case exactTime > longRun:
		warning := fmt.Sprintf("This exact run will take roughly %v; "+
			"--fast finds the same time at once, without the output.", exactTime.Round(time.Second))
		return forecast{instructions: instructions, warning: warning}
	}
	return forecast{instructions: instructions}
}
