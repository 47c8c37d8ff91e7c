package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cellbench/cellbench/cellmodel"
)

// Options say how to run an experiment. The zero value means exact mode, with generated inputs.
type Options struct {
	cellmodel.Options // its Placement is ignored: the experiment's key "memory" sets that

	In     []string          // the input files; if there are none, the kernel generates its inputs
	Out    string            // the output file, if any
	Extras map[string]string // the kernel's own options, by name
	// FastOnly makes Run return cellmodel.ErrNeedsData instead of falling back to exact mode.
	FastOnly bool
	// Prepared, if set, is called once before the run, with the experiment as updated by the sizes of its input
	// files.
	Prepared func(Experiment)
}

// Run runs an experiment. Except in fast mode on a Cell, it verifies the output, and returns an error if the output is
// wrong. It writes a correct output to options.Out, if that is set.
//
// If fast mode turns out to need the data, Run falls back to exact mode, unless options.FastOnly is set. The exact
// run records its costs. If they are enough for fast mode, Run then returns the result of a second fast run, unless
// the options ask for a timeline or a profile.
func Run(ctx context.Context, e Experiment, options Options) (*Result, error) {
	if options.Mode == cellmodel.Exact || options.FastOnly {
		return run(ctx, e, options)
	}
	if options.Memo == nil {
		options.Memo = new(cellmodel.Memo)
	}
	if options.Prepared != nil {
		options.Prepared = firstCallOnly(options.Prepared)
	}
	fast, err := run(ctx, e, options)
	if !errors.Is(err, cellmodel.ErrNeedsData) {
		return fast, err
	}
	withData := options
	withData.Mode = cellmodel.Exact
	exact, err := run(ctx, e, withData)
	traced := options.Timeline != nil || options.Profile != nil // a further run would be traced on top of this one
	if err != nil || traced {
		return exact, err
	}
	// The exact run has recorded the data-dependent costs in options.Memo, a cache that a sweep's runs share, so later
	// experiments may run in fast mode. Try this one again too, so that the results do not depend on their order.
	fast, err = run(ctx, e, options)
	if errors.Is(err, cellmodel.ErrNeedsData) {
		return exact, nil
	}
	return fast, err
}

// firstCallOnly returns a function that passes its first call on to f, and ignores the rest.
func firstCallOnly(f func(Experiment)) func(Experiment) {
	var once sync.Once
	return func(e Experiment) { once.Do(func() { f(e) }) }
}

// run runs an experiment once, in options.Mode, with no fallback.
func run(ctx context.Context, e Experiment, options Options) (*Result, error) {
	var request *Request
	var problem Problem
	// The simulator calls options.Progress while it runs. While the problem is prepared, run on the host or verified,
	// heartbeat repeats the latest count of instructions, so that the caller can tell that the run is alive.
	var executed int64
	heartbeat := func() {
		if options.Progress != nil {
			options.Progress(executed)
		}
	}
	err := await(ctx, heartbeat, func() (err error) {
		request, problem, err = Prepare(e, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	if options.Prepared != nil {
		options.Prepared(request.Experiment)
	}
	r := &Result{Experiment: request.Experiment, Work: problem.Work()}
	if e.OnHost() {
		native := problem.(NativeProblem) // Prepare has checked this
		err = await(ctx, heartbeat, func() error { return r.measure(ctx, native) })
	} else {
		err = r.simulate(ctx, problem, options.Options)
		executed = r.Instructions
	}
	if err != nil {
		return nil, fmt.Errorf("%v: %w", r.Experiment, err)
	}
	rateMetric := r.Work.Unit.rate(r.Rate())
	r.Metrics = slices.Insert(r.Metrics, 0, rateMetric)
	if request.Data {
		err = await(ctx, heartbeat, func() error { return verify(problem) })
		if err != nil {
			return nil, fmt.Errorf("%v: %w", r.Experiment, err)
		}
		r.Verified = true
		if answerer, ok := problem.(Answerer); ok {
			r.Metrics = append(r.Metrics, answerer.Answers()...)
		}
	}
	if err := request.save(problem, r.Verified); err != nil {
		return nil, err
	}
	return r, nil
}

func verify(problem Problem) error {
	if err := problem.Verify(); err != nil {
		return fmt.Errorf("the output is wrong: %w", err)
	}
	return nil
}

// save writes the files that the request names: the output, and then the extras. Prepare has checked that a problem
// with an output is a SavedProblem.
func (r *Request) save(problem Problem, verified bool) error {
	if r.Out != "" {
		if err := problem.(SavedProblem).Save(r.Out); err != nil {
			return err
		}
	}
	needsNoData := func(extra Extra) bool { return extra.NeedsNoData && r.Extras[extra.Name] != "" }
	canSave := verified || slices.ContainsFunc(r.Kernel.Extras, needsNoData)
	saver, isSaver := problem.(ExtraSaver)
	if isSaver && canSave {
		return saver.SaveExtras()
	}
	return nil
}

// await runs work, which cannot be interrupted, in a goroutine and waits for it, calling heartbeat at intervals. If
// ctx is cancelled first, await returns at once; work then keeps running, and its result is dropped.
func await(ctx context.Context, heartbeat func(), work func() error) error {
	const interval = 100 * time.Millisecond
	done := make(chan error, 1)
	tick := time.NewTicker(interval)
	defer tick.Stop()
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return cmp.Or(ctx.Err(), err)
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
			heartbeat()
		}
	}
}
