package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// Options say how to run an experiment. The zero value is exact mode on
// made-up inputs.
type Options struct {
	cellmodel.Options // Placement comes from the experiment

	In     []string          // the input files; with none, inputs are made up
	Out    string            // the output file, if any
	Extras map[string]string // the kernel's own options, by name
	// FastOnly makes Run return cellmodel.ErrNeedsData instead of falling back to exact mode.
	FastOnly bool
	// Prepared, if set, is given the experiment, with its inputs' sizes, before it runs.
	Prepared func(Experiment)
}

// A Result is what one run found.
type Result struct {
	Experiment Experiment // with the sizes of any input files
	Mode       string     // "exact", "fast" or "host"
	Verified   bool
	// Seconds is the modelled time; on the host, a warm median.
	Seconds float64
	Work    Work
	// Metrics start with the rate; the rest are the kernel's.
	Metrics []Metric

	Region       cellmodel.Region
	Routines     []*asm.Routine
	Instructions int64   // of the whole program, with any that are outside the region
	HostSeconds  float64 // of the simulation alone
}

// Rate is the units of work per second.
func (r *Result) Rate() float64 { return r.Work.Amount / r.Seconds }

// Metric returns "seconds" or one of the Metrics.
func (r *Result) Metric(name string) (value float64, ok bool) {
	if i := slices.IndexFunc(r.Metrics, func(m Metric) bool { return m.Name == name }); i >= 0 {
		return r.Metrics[i].Value, true
	}
	if name == "seconds" {
		return r.Seconds, true
	}
	return 0, false
}

// Run carries out an experiment. Unless the mode is fast, a wrong output is an
// error, and a right one is written to Out.
//
// If fast mode turns out to need the data, the experiment runs in exact mode.
func Run(ctx context.Context, e Experiment, options Options) (*Result, error) {
	if options.Mode == cellmodel.Exact || options.FastOnly {
		return run(ctx, e, options)
	}
	if options.Memo == nil {
		options.Memo = new(cellmodel.Memo)
	}
	fast, err := run(ctx, e, options)
	if !errors.Is(err, cellmodel.ErrNeedsData) {
		return fast, err
	}
	options.Prepared = nil // it has been told
	withData := options
	withData.Mode = cellmodel.Exact
	exact, err := run(ctx, e, withData)
	if err != nil || options.Timeline != nil || options.Profile != nil {
		return exact, err
	}
	// The exact run has filled the Memo, so later experiments can run fast. Run this one fast
	// too, so that a sweep's results do not depend on their order.
	fast, err = run(ctx, e, options)
	if errors.Is(err, cellmodel.ErrNeedsData) {
		return exact, nil
	}
	return fast, err
}

// run carries out an experiment in the options' mode.
func run(ctx context.Context, e Experiment, options Options) (*Result, error) {
	var request *Request
	var problem Problem
	var executed int64
	alive := func() {
		if options.Progress != nil {
			options.Progress(executed)
		}
	}
	err := attend(ctx, alive, func() (err error) {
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
		err = attend(ctx, alive, func() error { return r.measure(ctx, problem.(NativeProblem)) })
	} else {
		err = r.simulate(ctx, problem, options.Options)
		executed = r.Instructions
	}
	if err == nil && request.Data {
		err = attend(ctx, alive, func() error { return verify(problem) })
		r.Verified = true
	}
	if err != nil {
		return nil, fmt.Errorf("%v: %w", r.Experiment, err)
	}
	r.Metrics = slices.Insert(r.Metrics, 0, r.Work.Unit.rate(r.Rate()))
	if answerer, ok := problem.(Answerer); ok && r.Verified {
		r.Metrics = append(r.Metrics, answerer.Answers()...)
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

// save writes the files that the request names: the output, and then the extras.
func (r *Request) save(problem Problem, verified bool) error {
	if r.Out != "" {
		if err := problem.(SavedProblem).Save(r.Out); err != nil {
			return err
		}
	}
	needsNoData := func(extra Extra) bool { return extra.NeedsNoData && r.Extras[extra.Name] != "" }
	canSave := verified || slices.ContainsFunc(r.Kernel.Extras, needsNoData)
	if saver, ok := problem.(ExtraSaver); ok && canSave {
		return saver.SaveExtras()
	}
	return nil
}

// attend waits for work that cannot be interrupted, and calls alive now and
// then. If ctx ends first, the work is left to finish unheeded.
func attend(ctx context.Context, alive func(), work func() error) error {
	done := make(chan error, 1)
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return cmp.Or(ctx.Err(), err)
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
			alive()
		}
	}
}

func (r *Result) simulate(ctx context.Context, problem Problem, options cellmodel.Options) error {
	e := &r.Experiment
	options.Placement = e.Placement()
	chip := cellmodel.New(e.Machine, options)
	var offload Offload
	err := attend(ctx, func() {}, func() (err error) {
		offload, err = problem.Plan(chip)
		return err
	})
	if err != nil {
		return err
	}
	outcome, err := Simulate(ctx, chip, offload)
	r.Mode = options.Mode.String()
	r.Region = outcome.Region
	r.Metrics = outcome.Metrics
	r.Seconds = e.Machine.Seconds(r.Region.Cycles())
	r.HostSeconds = chip.HostTime().Seconds()
	r.Routines = chip.Routines()
	r.Instructions = chip.Instructions()
	return err
}

// Simulate runs an offload on the chip that it was planned for. In exact mode it
// also puts the inputs first, and gets the outputs afterwards.
func Simulate(ctx context.Context, chip *cellmodel.Chip, offload Offload) (Outcome, error) {
	hasData := chip.Mode == cellmodel.Exact
	if hasData {
		offload.Put(chip)
	}
	var outcome Outcome
	err := chip.Run(ctx, func(ppe *cellmodel.PPE) { outcome = offload.Run(ppe) })
	if hasData && err == nil {
		offload.Get(chip)
	}
	return outcome, err
}
