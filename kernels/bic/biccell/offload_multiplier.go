package biccell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

// ownWorkCost is the name under which the PPE is charged for the recogniser's work outside the products.
const ownWorkCost = "ppe"

// A multiplier is a bic.Multiplier whose products run on the SPEs.
//
// An SPE thread runs in a context, which holds the SPE's program and is slow to create. The thesis starts and joins
// threads for each call. Its training has two SPE programs, so training also creates contexts for each call;
// projection creates them once. The tuned variant starts its threads once, and keeps them running.
type multiplier struct {
	ppe          *cellmodel.PPE
	variant      string
	spes         int
	training     bool // the current workload is a training
	haveContexts bool // SPE contexts exist that the next call can reuse
	plans        map[planKey]*gemmcell.Plan
}

// A planKey identifies the main memory allocated for a product. Later calls reuse that memory, but the products of
// one call cannot share it.
type planKey struct {
	bic.Shape
	index int // the product's position in its call
}

func newMultiplier(ppe *cellmodel.PPE, e kernels.Experiment) *multiplier {
	return &multiplier{ppe: ppe, variant: e.Variant(), spes: e.SPEs(), plans: map[planKey]*gemmcell.Plan{}}
}

// Begin charges the PPE for all of the workload's work outside the products.
func (m *multiplier) Begin(w bic.Workload) {
	machine := &m.ppe.Chip().Machine
	order := float64(w.EigenOrder)
	loopsNs := float64(w.Elements) * machine.PPE.ElementNs
	eigenNs := order * order * order * machine.PPE.EigenNs // diagonalising takes cubic time
	m.ppe.Work(ownWorkCost, machine.Cycles(loopsNs+eigenNs))
	m.training = w.Training
}

// Multiply copies the operands into the chip's main memory, runs the products, and copies the results out.
func (m *multiplier) Multiply(products ...bic.Product) error {
	chip := m.ppe.Chip()
	plans := make([]*gemmcell.Plan, len(products))
	for i, p := range products {
		plans[i] = m.plan(planKey{Shape: p.Shape(), index: i})
		plans[i].A.Put(chip, p.A)
		plans[i].B.Put(chip, p.B)
	}
	m.run(plans)
	for i, p := range products {
		plans[i].Get(chip, p.C)
	}
	return nil
}

// timeOnly runs a workload's calls without their operands. The modelled time is the same as with real operands.
func (m *multiplier) timeOnly(w bic.Workload) {
	m.Begin(w)
	const period = 1 // every repetition does the same work, so fast mode may skip any number of them
	for _, step := range w.Steps {
		for range m.ppe.Repeat(step.Times, period) {
			for _, call := range step.Calls {
				m.timeCall(call.Products)
			}
		}
	}
}

// timeCall is like Multiply, for products that have only their shapes.
func (m *multiplier) timeCall(shapes []bic.Shape) {
	plans := make([]*gemmcell.Plan, len(shapes))
	for i, shape := range shapes {
		plans[i] = m.plan(planKey{Shape: shape, index: i})
	}
	m.run(plans)
}

// plan returns a product's plan, and allocates it on first use.
func (m *multiplier) plan(key planKey) *gemmcell.Plan {
	if m.plans[key] == nil {
		chip := m.ppe.Chip()
		product := gemmcell.NewProduct(chip, key.M, key.N, key.K, key.Transposed, m.variant, m.spes)
		m.plans[key] = product.Plan(chip)
	}
	return m.plans[key]
}

// run offloads the products of one call. For the thesis's variants, gemmcell.Run charges for the threads.
func (m *multiplier) run(plans []*gemmcell.Plan) {
	resident := m.variant == "tuned" // the SPE threads keep running between calls
	if !m.haveContexts {
		m.ppe.CreateContexts(m.spes)
		m.haveContexts = true
		if resident {
			m.ppe.StartThreads(m.spes)
		}
	}
	if resident {
		m.chargeMessages()
	}
	gemmcell.Run(m.ppe, plans...)
	if m.training && !resident { // the thesis's training discards its contexts after each call
		m.haveContexts = false
	}
}

// chargeMessages charges the PPE for the messages that it exchanges with the running SPE threads in one call.
func (m *multiplier) chargeMessages() {
	const messagesPerSPE = 2 // through its mailbox: its task, and its report of completion
	machine := &m.ppe.Chip().Machine
	messages := messagesPerSPE * float64(m.spes)
	m.ppe.Work(cellmodel.ScheduleCost, machine.Cycles(messages*machine.PPE.MailboxNs))
}

// outcome returns the modelled time and the metrics of the whole program so far.
func (m *multiplier) outcome() kernels.Outcome {
	machine := &m.ppe.Chip().Machine
	onSPEs := m.ppe.Offloaded(m.spes)
	ownCycles := m.ppe.Stats().Costs[ownWorkCost]
	metrics := []kernels.Metric{
		{Name: "spe-seconds", Value: machine.Seconds(onSPEs.Cycles())},
		{Name: ownWorkCost + "-seconds", Value: machine.Seconds(ownCycles)},
	}
	metrics = append(metrics, gemmcell.Costs(m.ppe)...)
	whole := onSPEs.Lasting(m.ppe.Now()) // the SPEs are idle while the PPE works
	return kernels.Outcome{Region: whole, Metrics: metrics}
}
