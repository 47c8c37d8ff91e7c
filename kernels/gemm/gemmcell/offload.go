package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The PPE's named costs.
const (
	addCost   = "add"
	mergeCost = "merge"
)

// An offload is a problem's one product.
type offload struct {
	*problem
	plan *Plan
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	return offload{problem: p, plan: p.product(chip).Plan(chip)}, nil
}

// product allocates the problem's matrices on a chip.
func (p *problem) product(chip *cellmodel.Chip) Product {
	product := NewProduct(chip, p.m, p.n, p.k, p.transposed, p.Variant(), p.SPEs())
	product.chosen = choices{
		tile:    p.Int("tile"),
		buffers: p.Int("buffers"),
		unroll:  p.Int("unroll"),
		without: p.Value("without"),
	}
	return product
}

func (o offload) Put(chip *cellmodel.Chip) {
	o.plan.A.Put(chip, o.a)
	o.plan.B.Put(chip, o.b)
}

func (o offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	ppe.CreateContexts(o.SPEs())
	if o.Variant() == "tuned" {
		ppe.StartThreads(o.SPEs())
	}
	region := Run(ppe, o.plan)
	return kernels.Outcome{Region: region, Metrics: Costs(ppe)}
}

func (o offload) Get(chip *cellmodel.Chip) { o.plan.Get(chip, o.c) }

// A Product is C = AB, or C = AᵀB if Transposed, on matrices in main memory.
type Product struct {
	C, A, B    Matrix
	Transposed bool
	Variant    string // one of the Kernel's
	SPEs       int

	chosen choices
}

// NewProduct allocates the matrices of a product whose C is m by n, with sums of
// k terms.
func NewProduct(chip *cellmodel.Chip, m, n, k int, transposed bool, variant string, spes int) Product {
	p := Product{Transposed: transposed, Variant: variant, SPEs: spes}
	if transposed {
		p.A = NewMatrix(chip, k, m)
	} else {
		p.A = NewMatrix(chip, m, k)
	}
	p.B = NewMatrix(chip, k, n)
	p.C = NewMatrix(chip, m, n)
	return p
}

// A Plan is a product that can be run any number of times.
type Plan struct {
	Product
	control  func(*cellmodel.SPE) // what each SPE runs
	partials *tiles               // nil if the SPEs write C itself
	overfull error                // says what does not fit the local store, if anything
}

// Plan allocates what the product needs.
func (p Product) Plan(chip *cellmodel.Chip) *Plan {
	plan := &Plan{Product: p}
	var size tile
	var fits bool
	if p.Variant == "tuned" {
		s := planStreams(&chip.Machine, p)
		plan.control = s.control
		size = s.size
		fits = size.k > 0
	} else {
		t := planTiles(chip, p)
		plan.control = t.control
		plan.partials = t
		size = t.size
		fits = t.fits(&chip.Machine)
	}
	if !fits {
		what := "the routines and the buffers for tiles of " + size.sidesOfC()
		plan.overfull = kit.Overfull(what, &chip.Machine, "a smaller tile, or fewer buffers")
	}
	return plan
}

// Run carries out independent products of one variant and SPE count in one
// offload, and returns the SPEs' region. For the thesis's variants, the PPE is
// charged for starting their threads, and for adding and merging their partial
// results. The tuned one expects its threads to be running.
func Run(ppe *cellmodel.PPE, plans ...*Plan) cellmodel.Region {
	start := ppe.Fork
	if plans[0].partials == nil {
		start = ppe.Start
	}
	job := start(plans[0].SPEs, func(spe *cellmodel.SPE) {
		for _, plan := range plans {
			spe.FreeAll()
			plan.control(spe)
		}
	})
	region := ppe.Join(job)
	for _, plan := range plans {
		if plan.partials != nil {
			plan.partials.finish(ppe)
		}
	}
	return region
}

// Get copies C to the host after a Run. It first adds up any partial results,
// which Run has only charged for.
func (p *Plan) Get(chip *cellmodel.Chip, c gemm.Matrix) {
	if p.partials != nil {
		p.partials.addAndMerge(chip)
	}
	p.C.Get(chip, c)
}

func (p Product) whole() tile { return tile{m: p.C.Rows, n: p.C.Cols, k: p.B.Rows} }

// Costs returns what the PPE has spent on adding, merging and scheduling.
func Costs(ppe *cellmodel.PPE) (metrics []kernels.Metric) {
	for _, name := range []string{addCost, mergeCost, cellmodel.ScheduleCost} {
		seconds := ppe.Chip().Machine.Seconds(ppe.Stats().Costs[name])
		metrics = append(metrics, kernels.Metric{Name: name + "-seconds", Value: seconds})
	}
	return metrics
}
