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
	Progress func(done, requested int)

	ctx     context.Context
	options cellmodel.Options
	cores   int                 // how many of this computer's cores the runner may use
	free    *semaphore.Weighted // counts those that no run has reserved

	mu   sync.Mutex         // guards runs and done
	runs map[string]lazyRun // every experiment requested so far, by name
	done int                // how many of runs have finished
}

// A lazyRun runs an experiment on its first call. Every call waits for that run, and returns its outcome.
type lazyRun func() (*kernels.Result, error)

// NewRunner returns a runner that stops when ctx is done.
func NewRunner(ctx context.Context, mode cellmodel.Mode) *Runner {
	cores := runtime.GOMAXPROCS(0)
	return &Runner{
		ctx:     ctx,
		options: cellmodel.Options{Mode: mode, Memo: new(cellmodel.Memo)},
		cores:   cores,
		free:    semaphore.NewWeighted(int64(cores)),
		runs:    map[string]lazyRun{},
	}
}

// Mode returns the mode in which the runner simulates: exact or fast.
func (r *Runner) Mode() cellmodel.Mode { return r.options.Mode }

// Run runs e, unless it has run already, and returns its result. Callers share the result and must not change it. An
// experiment on the host waits until it can have all the cores, so that other runs do not disturb its timing.
func (r *Runner) Run(e kernels.Experiment) (*kernels.Result, error) {
	run := r.request(e)
	return run()
}

// request returns the one lazyRun that all callers share for e, without starting it.
func (r *Runner) request(e kernels.Experiment) lazyRun {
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
	if err := r.free.Acquire(r.ctx, int64(cores)); err != nil {
		return err
	}
	defer r.free.Release(int64(cores))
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
		runs := make([]lazyRun, len(experiments))
		for i, e := range experiments {
			runs[i] = r.request(e)
		}
		stop := r.start(runs)
		defer stop()
		for _, run := range runs {
			result, err := run()
			if !yield(result, err) {
				return
			}
		}
	}
}

// start calls runs in order in the background, on one goroutine for each core. stop abandons the runs that have not
// begun, and does not wait for the others.
func (r *Runner) start(runs []lazyRun) (stop func()) {
	queue := make(chan lazyRun, len(runs))
	for _, run := range runs {
		queue <- run
	}
	close(queue)
	workers := min(r.cores, len(runs))
	for range workers {
		go func() {
			for run := range queue {
				run() // it keeps its outcome for the next caller
			}
		}()
	}
	return func() {
		for range queue { // drain the queue, so that the workers find nothing more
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
