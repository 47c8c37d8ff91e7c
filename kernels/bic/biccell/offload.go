package biccell

import (
	"cmp"
	"context"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
)

// An offload runs a whole training or projection on the modelled Cell. The PPE makes each product's operands from
// earlier results, so main memory is allocated, filled and read during Run, and not by Put and Get.
type offload struct {
	problem *problem
	// work is the PPE's program. It only charges each workload's time, unless Put replaces it with the
	// real computation.
	work func(*multiplier) error
}

func (p *problem) Plan(*cellmodel.Chip) (kernels.Offload, error) {
	timeAll := func(m *multiplier) error {
		for _, w := range Workloads(p.Experiment) {
			m.timeOnly(w)
		}
		return nil
	}
	return &offload{problem: p, work: timeAll}, nil
}

// Put switches o.work to the real computation. It is called only in exact mode, where results are computed as well
// as timed.
func (o *offload) Put(*cellmodel.Chip) {
	o.work = func(m *multiplier) error { return o.problem.compute(engine(m.variant, m)) }
}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	m := newMultiplier(ppe, o.problem.Experiment)
	if err := o.work(m); err != nil {
		ppe.Fail(err)
	}
	return m.outcome()
}

// Get has nothing to do, because Run has left the results in the problem.
func (o *offload) Get(*cellmodel.Chip) {}

// Run calls program with an Engine whose products are executed on the modelled
// SPEs, with the variant, SPE count and machine of an experiment of Kernel. It
// returns the modelled time of all that the Engine did.
func Run(
	ctx context.Context, e kernels.Experiment, progress func(instructions int64), program func(bic.Engine) error,
) (kernels.Outcome, error) {
	chip := cellmodel.New(e.Machine, cellmodel.Options{Placement: e.Placement(), Progress: progress})
	var outcome kernels.Outcome
	var failure error
	err := chip.Run(ctx, func(ppe *cellmodel.PPE) {
		m := newMultiplier(ppe, e)
		failure = program(engine(m.variant, m))
		outcome = m.outcome()
	})
	return outcome, cmp.Or(err, failure)
}
