package gemmcell

import "github.com/cellbench/cellbench/cellmodel"

// The PPE's named costs.
const (
	addCost   = "add"
	mergeCost = "merge"
)

// A Product is C = AB, or C = AᵀB if Transposed, on matrices in main memory.
type Product struct {
	C, A, B    Matrix
	Transposed bool
	Variant    string
	SPEs       int

	choices
}

// choices are what an experiment's keys change in a variant. A zero leaves it as it is.
type choices struct {
	without string // the fitted shape to leave out
}

// NewProduct allocates the matrices of a product whose C is m by n, with sums of
// k terms.
func NewProduct(chip *cellmodel.Chip, m, n, k int, transposed bool, variant string, spes int) Product {
	rows, cols := m, k
	if transposed {
		rows, cols = k, m
	}
	a, b := NewMatrix(chip, rows, cols), NewMatrix(chip, k, n)
	return Product{C: NewMatrix(chip, m, n), A: a, B: b, Transposed: transposed, Variant: variant, SPEs: spes}
}

// A Plan is a product that can be run any number of times.
type Plan struct {
	Product
	multiply func(*cellmodel.SPE)
	finish   func(*cellmodel.PPE) // nil if the SPEs leave nothing to do
}

// Plan allocates what the product needs.
func (p Product) Plan(chip *cellmodel.Chip) *Plan {
	if p.Variant == "tuned" {
		return &Plan{Product: p, multiply: planStreams(p).multiply}
	}
	t := planTiles(chip, p)
	return &Plan{p, t.multiply, t.finish}
}

// Run carries out independent products of one variant and SPE count in one
// offload, and returns the SPEs' region. The thesis's variants start their
// threads for it, and leave the PPE to add and merge, all of which the PPE is
// charged for. The tuned one expects its threads to be running.
func Run(ppe *cellmodel.PPE, plans ...*Plan) cellmodel.Region {
	start := ppe.Fork
	if plans[0].finish == nil {
		start = ppe.Start
	}
	region := ppe.Join(start(plans[0].SPEs, func(spe *cellmodel.SPE) {
		for _, plan := range plans {
			spe.FreeAll()
			plan.multiply(spe)
		}
	}))
	for _, plan := range plans {
		if plan.finish != nil {
			plan.finish(ppe)
		}
	}
	return region
}

func (p Product) whole() tile { return tile{m: p.C.Rows, n: p.C.Cols, k: p.B.Rows} }
