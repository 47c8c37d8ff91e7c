package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/files"
)

// Options say how to run an experiment. The zero value is exact mode on
// made-up inputs.
type Options struct {
	cellmodel.Options // Placement comes from the experiment

	In     []string
	Out    string
	Extras map[string]string
	// FastOnly makes it an error that fast mode needs the data.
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

// Rate is the units of work a second.
func (r *Result) Rate() float64 { return r.Work.Amount / r.Seconds }

// Metric returns "seconds" or one of the Metrics.
func (r *Result) Metric(name string) (value float64, ok bool) {
	if i := slices.IndexFunc(r.Metrics, func(m Metric) bool { return m.Name == name }); i >= 0 {
		return r.Metrics[i].Value, true
	}
	return r.Seconds, name == "seconds"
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
	// That run has recorded any work items, so that other experiments can be fast.
	// This one then is too, or a sweep's results would depend on their order.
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
		err = attend(ctx, alive, func() error {
			if err := problem.Verify(); err != nil {
				return fmt.Errorf("the output is wrong: %w", err)
			}
			return nil
		})
		r.Verified = true
	}
	if err != nil {
		return nil, fmt.Errorf("%v: %w", r.Experiment, err)
	}
	r.Metrics = slices.Insert(r.Metrics, 0, r.Work.Unit.rate(r.Rate()))
	if answerer, ok := problem.(Answerer); ok && r.Verified {
		r.Metrics = append(r.Metrics, answerer.Answers()...)
	}
	if options.Out != "" {
		if err := problem.(SavedProblem).Save(options.Out); err != nil {
			return nil, err
		}
	}
	needsNoData := func(extra Extra) bool { return extra.NeedsNoData && request.Extras[extra.Name] != "" }
	canSave := r.Verified || slices.ContainsFunc(e.Kernel.Extras, needsNoData)
	if saver, ok := problem.(ExtraSaver); ok && canSave {
		if err := saver.SaveExtras(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// attend waits for work that cannot be interrupted, and calls alive now and
// then. If ctx ends first, the work is left to finish unheeded.
func attend(ctx context.Context, alive func(), work func() error) error {
	done, tick := make(chan error, 1), time.NewTicker(100*time.Millisecond)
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

// Prepare is the first step of Run: it checks the options against the kernel,
// makes the problem, and unless the mode is fast loads it.
func Prepare(e Experiment, options Options) (*Request, Problem, error) {
	k := e.Kernel
	r := &Request{Experiment: e, In: options.In, Out: options.Out, Extras: options.Extras, Data: e.OnHost() || options.Mode == cellmodel.Exact}
	for _, extra := range slices.Sorted(maps.Keys(r.Extras)) {
		if !slices.ContainsFunc(k.Extras, func(x Extra) bool { return x.Name == extra }) {
			return nil, nil, fmt.Errorf("%s does not take --%s", k.Name, extra)
		}
	}
	inputs, ok := k.InputsByCase[e.Case()]
	if !ok {
		inputs = k.Inputs
	}
	switch {
	case len(r.In) > 0 && inputs == nil:
		return nil, nil, fmt.Errorf("%s reads no files; leave out --in", k.Name)
	case len(r.In) > 0 && len(r.In) != len(inputs):
		return nil, nil, fmt.Errorf("%s takes %d --in, not %d: %s", k.Name, len(inputs), len(r.In), strings.Join(inputs, ", then "))
	case r.Out != "" && k.Output == "":
		return nil, nil, fmt.Errorf("%s writes no file; leave out --out", k.Name)
	case r.Out != "" && !r.Data:
		return nil, nil, fmt.Errorf("fast mode computes no output; leave out --fast or --out")
	case r.Out != "":
		if err := files.Distinct(r.Out, r.In...); err != nil {
			return nil, nil, err
		}
	}
	problem, err := k.Prepare(r)
	if err == nil && r.Data {
		err = problem.Load()
	}
	return r, problem, err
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
	if err == nil && options.Timeline == nil && chip.ShouldSimulateAll(outcome.Region) {
		options.AllDMA = true
		err = r.simulate(ctx, problem, options)
		r.HostSeconds += chip.HostTime().Seconds()
		return err
	}
	r.Mode, r.Region, r.Metrics = options.Mode.String(), outcome.Region, outcome.Metrics
	r.Seconds, r.HostSeconds = e.Machine.Seconds(r.Region.Cycles()), chip.HostTime().Seconds()
	r.Routines, r.Instructions = chip.Routines(), chip.Instructions()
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

// measure takes the median of warm runs: as many as fit a short time, after
// one that is not counted unless it is so long that warming up is lost in it.
func (r *Result) measure(ctx context.Context, problem NativeProblem) error {
	const (
		budget, slow, endless = 50 * time.Millisecond, time.Second, 20 * time.Second
		most                  = 1000
	)
	native, err := problem.Native()
	if err != nil {
		return err
	}
	once := func() time.Duration {
		if native.Reset != nil {
			native.Reset()
		}
		start := time.Now()
		native.Run()
		return max(time.Since(start), 1)
	}
	times := []time.Duration{once()}
	if first := times[0]; first < endless {
		least := 3
		if first > slow {
			least = 1
		}
		times = nil
		for start := time.Now(); ctx.Err() == nil && len(times) < most && (len(times) < least || time.Since(start) < budget); {
			times = append(times, once())
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	slices.Sort(times)
	r.Mode, r.Seconds = Host, times[len(times)/2].Seconds()
	r.HostSeconds = r.Seconds
	return nil
}
