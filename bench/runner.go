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

// A Runner runs experiments in parallel, one per core. It caches results, so each experiment runs once however often it
// is requested. All runs share one [cellmodel.Memo], the cache of the cycles that SPU routines take. A Runner is safe
// for concurrent use.
type Runner struct {
	// Progress, if set before the first run, is called after each run with the number of experiments that have finished
	// and the number requested so far. Calls do not overlap.
	Progress func(done, asked int)

	ctx     context.Context
	options cellmodel.Options
	cores   int
	slots   *semaphore.Weighted // has one slot for each core

	mu   sync.Mutex                                 // guards runs and done
	runs map[string]func() (*kernels.Result, error) // the result of ask, by experiment name
	done int                                        // how many of runs have finished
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

// Mode returns the mode in which the runner simulates: exact or fast.
func (r *Runner) Mode() cellmodel.Mode { return r.options.Mode }

// Run runs e, unless it has run already, and returns its result. Callers share the result and must not change it. An
// experiment on the host waits until it can have all the cores, so that other runs do not disturb its timing.
func (r *Runner) Run(e kernels.Experiment) (*kernels.Result, error) { return r.ask(e)() }

// ask registers e, and returns a function that runs e on its first call and returns the cached result on later calls.
func (r *Runner) ask(e kernels.Experiment) func() (*kernels.Result, error) {
	name := e.String()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runs[name] == nil {
		r.runs[name] = sync.OnceValues(func() (*kernels.Result, error) { return r.run(e) })
	}
	return r.runs[name]
}

// run waits until enough cores are free, and then runs e.
func (r *Runner) run(e kernels.Experiment) (result *kernels.Result, err error) {
	defer r.countDone()
	cores := 1
	if e.OnHost() {
		cores = r.cores
	}
	err = r.withCores(cores, func() (err error) {
		result, err = kernels.Run(r.ctx, e, kernels.Options{Options: r.options})
		return err
	})
	return result, err
}

// countDone counts a run as finished, whether or not it failed, and reports the progress.
func (r *Runner) countDone() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
	if r.Progress != nil {
		r.Progress(r.done, len(r.runs))
	}
}

// withCores waits until the given number of cores is free, and reserves them while it calls work.
func (r *Runner) withCores(cores int, work func() error) error {
	if err := r.slots.Acquire(r.ctx, int64(cores)); err != nil {
		return err
	}
	defer r.slots.Release(int64(cores))
	return work()
}

// Do reserves a core and calls simulate with the runner's context, mode and memo. It is for a simulation that is not an
// experiment. simulate must not use the runner, since waiting for a second core could deadlock.
func (r *Runner) Do(simulate func(context.Context, cellmodel.Options) error) error {
	return r.withCores(1, func() error { return simulate(r.ctx, r.options) })
}

// All runs experiments in parallel, and yields their results in order, as Run would return them. If the caller ends the
// loop early, no further experiments are started.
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
			for range queue { // drain the queue, so that the workers start nothing more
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
func (r *Runner) Results(experiments []kernels.Experiment) ([]*kernels.Result, error) {
	var results []*kernels.Result
	for result, err := range r.All(experiments) {
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}
