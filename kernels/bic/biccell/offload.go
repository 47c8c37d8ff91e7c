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
	hasData bool // set by Put, which is called only in exact mode
}

func (p *problem) Plan(*cellmodel.Chip) (kernels.Offload, error) { return &offload{problem: p}, nil }

// Put only notes that the problem has data.
func (o *offload) Put(*cellmodel.Chip) { o.hasData = true }

// Run computes the problem's output if there are data. Otherwise it only times the same products.
func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	m := newMultiplier(ppe, o.problem.Experiment)
	if !o.hasData {
		for _, w := range Workloads(o.problem.Experiment) {
			m.timeOnly(w)
		}
		return m.outcome()
	}
	err := o.problem.compute(engine(m.variant, m))
	if err != nil {
		ppe.Fail(err)
	}
	return m.outcome()
}

// Get has nothing to do, because Run has left the results in the problem.
func (o *offload) Get(*cellmodel.Chip) {}

// Run calls program with an Engine whose products are executed on the modelled
// SPEs, with the variant, SPE count and machine of an experiment of Kernel. It
// returns the modelled time of all that the Engine did. progress, which may be
// nil, is as in [cellmodel.Options].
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
