package kernels

import (
	"context"

	"github.com/cellbench/cellbench/cellmodel"
)

// simulate plans a problem on a new chip, runs it, and records the times and counts in r.
func (r *Result) simulate(ctx context.Context, problem Problem, options cellmodel.Options) error {
	e := &r.Experiment
	options.Placement = e.Placement()
	chip := cellmodel.New(e.Machine, options)
	// Plan takes no context, so await is what lets a cancelled run return before Plan does.
	var offload Offload
	noHeartbeat := func() {}
	err := await(ctx, noHeartbeat, func() (err error) {
		offload, err = problem.Plan(chip)
		return err
	})
	if err != nil {
		return err
	}
	outcome, err := Simulate(ctx, chip, offload)
	if err != nil {
		return err
	}
	r.HostSeconds += chip.HostTime().Seconds() // if the run is repeated below, both attempts count
	if chip.SkippedTooSoon() {
		// Fast mode skipped DMA that it should have timed, so run again with all the DMA simulated. There is no
		// profile to clear, since no DMA is skipped while profiling.
		options.AllDMA = true
		options.Timeline.Clear()
		return r.simulate(ctx, problem, options)
	}
	r.Mode = options.Mode.String()
	r.Region = outcome.Region
	r.Metrics = outcome.Metrics
	r.Seconds = e.Machine.Seconds(r.Region.Cycles())
	r.Routines = chip.Routines()
	r.Instructions = chip.Instructions()
	return nil
}

// Simulate runs an offload on the chip that it was planned for. In exact mode it also copies the inputs to the chip
// before the run, and copies the outputs back after it.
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
