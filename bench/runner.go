package bench

import (
	"context"
	"iter"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
)

// A Runner runs experiments, one to a core. Each runs once, however often it is
// asked for, and all share one [cellmodel.Memo] of their routines' cycles. It is
// safe for concurrent use.
type Runner struct {
	// Progress, if set before the first run, is called after each run with the number
	// that have ended and the number asked for. Calls do not overlap.
	Progress func(done, asked int)

	ctx     context.Context
	options cellmodel.Options
	cores   int
	slots   *semaphore.Weighted // one for each core

	mu   sync.Mutex                                 // guards runs and done
	runs map[string]func() (*kernels.Result, error) // of each experiment asked for, by name
	done int                                        // how many of those have ended
}

// NewRunner returns a runner that stops when ctx is done.
func NewRunner(ctx context.Context, mode cellmodel.Mode) *Runner {
	cores := runtime.GOMAXPROCS(0)
	return &Runner{
		ctx:     ctx,
		options: cellmodel.Options{Mode: mode, Memo: new(cellmodel.Memo)},
		cores:   cores,
		slots:   semaphore.NewWeighted(int64(cores)),
		runs:    map[string]func() (*kernels.Result, error){},
	}
}

// Mode is how the runner simulates.
func (r *Runner) Mode() cellmodel.Mode { return r.options.Mode }

// Run returns an experiment's result, which callers share and must not change.
// A run on the host has all the cores to itself.
func (r *Runner) Run(e kernels.Experiment) (*kernels.Result, error) { return r.ask(e)() }

// ask returns the function that runs an experiment the first time it is called.
func (r *Runner) ask(e kernels.Experiment) func() (*kernels.Result, error) {
	name := e.String()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runs[name] == nil {
		r.runs[name] = sync.OnceValues(func() (*kernels.Result, error) { return r.run(e) })
	}
	return r.runs[name]
}

// run carries out an experiment once its cores are free.
func (r *Runner) run(e kernels.Experiment) (result *kernels.Result, err error) {
	defer r.countDone()
	cores := 1
	if e.OnHost() {
		cores = r.cores
	}
	err = r.hold(cores, func() (err error) {
		result, err = kernels.Run(r.ctx, e, kernels.Options{Options: r.options})
		return err
	})
	return result, err
}

func (r *Runner) countDone() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
	if r.Progress != nil {
		r.Progress(r.done, len(r.runs))
	}
}

// hold does some work once that many cores are free.
func (r *Runner) hold(cores int, work func() error) error {
	if err := r.slots.Acquire(r.ctx, int64(cores)); err != nil {
		return err
	}
	defer r.slots.Release(int64(cores))
	return work()
}

// Do gives a core, and the runner's mode and memo, to a simulation that is not
// in the catalogue. The simulation must not use the runner.
func (r *Runner) Do(simulate func(context.Context, cellmodel.Options) error) error {
	return r.hold(1, func() error { return simulate(r.ctx, r.options) })
}

// All runs experiments in parallel, and yields what Run would, in their order.
// Ending the loop early starts no more of them.
func (r *Runner) All(experiments []kernels.Experiment) iter.Seq2[*kernels.Result, error] {
	return func(yield func(*kernels.Result, error) bool) {
		runs := make([]func() (*kernels.Result, error), len(experiments))
		queue := make(chan int, len(runs))
		for i, e := range experiments {
			runs[i] = r.ask(e)
			queue <- i
		}
		close(queue)
		defer func() {
			for range queue { // leave the workers nothing to start
			}
		}()
		for range min(r.cores, len(runs)) {
			go func() {
				for i := range queue {
					runs[i]() // the outcome is kept for the loop below
				}
			}()
		}
		for _, run := range runs {
			if !yield(run()) {
				return
			}
		}
	}
}

// Results is like All, but returns the first error or else every result.
func (r *Runner) Results(experiments []kernels.Experiment) (results []*kernels.Result, err error) {
	for result, err := range r.All(experiments) {
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}
