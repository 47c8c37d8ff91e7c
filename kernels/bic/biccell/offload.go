package biccell

import (
	"context"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

// codeCost names the PPE's time in the program's own code.
const codeCost = "ppe"

// An offload is a bic.Multiplier whose products run on the SPEs.
//
// The thesis forks and joins for each call. Training has two SPE programs, so it
// also makes contexts for each; projection makes them once. The tuned variant's
// threads stay resident.
type offload struct {
	ppe      *cellmodel.PPE
	variant  string
	spes     int
	contexts bool // exist, and can be used again
	training bool
	plans    map[slot]*gemmcell.Plan
}

// A slot is memory for one of the products of a call.
type slot struct {
	bic.Shape
	index int
}

func (o *offload) Begin(w bic.Workload) {
	m, n := &o.ppe.Chip().Machine, float64(w.EigenOrder)
	o.ppe.Work(codeCost, m.Cycles(float64(w.Elements)*m.PPE.ElementNs+n*n*n*m.PPE.EigenNs))
	o.training = w.Training
}

func (o *offload) Multiply(products ...bic.Product) error {
	chip := o.ppe.Chip()
	var plans []*gemmcell.Plan
	for i, p := range products {
		plans = append(plans, o.plan(slot{p.Shape(), i}))
		plans[i].A.Put(chip, p.A)
		plans[i].B.Put(chip, p.B)
	}
	o.run(plans)
	for i, p := range products {
		plans[i].C.Get(chip, p.C)
	}
	return nil
}

// rehearse takes the time of a workload without its data.
func (o *offload) rehearse(w bic.Workload) {
	o.Begin(w)
	steps := w.Steps
	if !w.Training {
		steps = gathered(steps)
	}
	for _, step := range steps {
		var plans []*gemmcell.Plan
		for i, shape := range step.Products {
			plans = append(plans, o.plan(slot{shape, i}))
		}
		for range o.ppe.Repeat(step.Times, 1) {
			o.run(plans)
		}
	}
}

// gathered joins the steps that are alike, so that each kind is measured once however
// many panels repeat it. A projection's steps take the same time in any order.
func gathered(steps []bic.Step) (kinds []bic.Step) {
	for _, step := range steps {
		if i := slices.IndexFunc(kinds, func(kind bic.Step) bool { return slices.Equal(kind.Products, step.Products) }); i >= 0 {
			kinds[i].Times += step.Times
		} else {
			kinds = append(kinds, step)
		}
	}
	return kinds
}

func (o *offload) plan(s slot) *gemmcell.Plan {
	if o.plans[s] == nil {
		o.plans[s] = gemmcell.NewProduct(o.ppe.Chip(), s.M, s.N, s.K, s.Transposed, o.variant, o.spes).Plan(o.ppe.Chip())
	}
	return o.plans[s]
}

func (o *offload) run(plans []*gemmcell.Plan) {
	resident := o.variant == "tuned"
	if !o.contexts {
		if o.ppe.CreateContexts(o.spes); resident {
			o.ppe.StartThreads(o.spes)
		}
	}
	o.contexts = resident || !o.training
	if resident { // each SPE is told what to do, and says when it is done
		m := &o.ppe.Chip().Machine
		o.ppe.Work(cellmodel.ScheduleCost, m.Cycles(2*float64(o.spes)*m.PPE.MailboxNs))
	}
	gemmcell.Run(o.ppe, plans...)
}

// engine is how a variant trains and projects.
func engine(variant string, m bic.Multiplier) bic.Engine {
	return bic.Engine{Multiplier: m, Thesis: variant != "tuned"}
}

// simulate times a whole program.
func simulate(ctx context.Context, chip *cellmodel.Chip, e kernels.Experiment, program func(*offload) error) (outcome kernels.Outcome, err error) {
	var failure error
	err = chip.Run(ctx, func(ppe *cellmodel.PPE) {
		failure = program(&offload{ppe: ppe, variant: e.Variant(), spes: e.SPEs(), plans: map[slot]*gemmcell.Plan{}})
		products := ppe.Offloaded(e.SPEs())
		outcome.Region = products.Lasting(ppe.Now())
		outcome.Metrics = append([]kernels.Metric{
			{Name: "spe-seconds", Value: chip.Machine.Seconds(products.Cycles())},
			{Name: codeCost + "-seconds", Value: chip.Machine.Seconds(ppe.Stats().Costs[codeCost])},
		}, gemmcell.Costs(ppe)...)
	})
	if err == nil {
		err = failure
	}
	return outcome, err
}

// Run calls program with an Engine whose products are executed on the modelled
// SPEs, with the variant, SPE count and machine of an experiment of Kernel. It
// returns the modelled time of all that the Engine did.
func Run(ctx context.Context, e kernels.Experiment, progress func(instructions int64), program func(bic.Engine) error) (kernels.Outcome, error) {
	chip := cellmodel.New(e.Machine, cellmodel.Options{Progress: progress})
	return simulate(ctx, chip, e, func(o *offload) error { return program(engine(o.variant, o)) })
}
