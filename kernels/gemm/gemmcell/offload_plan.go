package gemmcell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// These are the names under which the PPE is charged for adding partial results and for merging them into C.
const (
	addCost   = "add"
	mergeCost = "merge"
)

// A Product is C = AB, or C = AᵀB if Transposed, on matrices in main memory.
type Product struct {
	C, A, B    Matrix
	Transposed bool
	Variant    string // one of Kernel.Variants
	SPEs       int

	chosen choices // the keys that override the variant's defaults; none in another package's Product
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

// isTuned reports whether the product runs in our own design, and not in one of the thesis's variants.
func (p Product) isTuned() bool { return p.Variant == "tuned" }

// A Plan is a product that can be run any number of times.
type Plan struct {
	Product
	control func(*cellmodel.SPE) // what each SPE runs
	thesis  *thesisOffload       // has the partial results that the PPE adds; nil in the tuned variant
	// overfull is set if the routines and buffers do not fit the local store. The defaults always fit, so only a
	// Product with choices needs to check it.
	overfull error
}

// Plan chooses the product's tile size, and allocates main memory for any partial results.
func (p Product) Plan(chip *cellmodel.Chip) *Plan {
	plan := &Plan{Product: p}
	var size tile
	var fits bool
	if p.isTuned() {
		t := planTuned(&chip.Machine, p)
		plan.control = t.control
		size = t.size
		fits = t.fits()
	} else {
		t := planThesis(chip, p)
		plan.control = t.control
		plan.thesis = t
		size = t.size
		fits = t.fits(&chip.Machine)
	}
	if !fits {
		what := "the routines and the buffers for tiles of " + size.sidesOfC()
		plan.overfull = kit.Overfull(what, &chip.Machine, "a smaller tile, or fewer buffers")
	}
	return plan
}

// Run computes independent products in one offload, and returns the region: the statistics of the SPEs' work. The
// plans must have the same variant and number of SPEs. For the thesis's variants, the PPE is charged for starting
// the SPE threads, and for adding and merging the partial results. The tuned variant is timed as if its threads were
// already running; a caller that wants their cost counted calls [cellmodel.PPE.StartThreads].
func Run(ppe *cellmodel.PPE, plans ...*Plan) cellmodel.Region {
	start := ppe.Fork
	if plans[0].isTuned() {
		start = ppe.Start
	}
	job := start(plans[0].SPEs, func(spe *cellmodel.SPE) {
		for _, plan := range plans {
			spe.FreeAll() // the previous plan's buffers
			plan.control(spe)
		}
	})
	region := ppe.Join(job)
	for _, plan := range plans {
		if plan.thesis != nil {
			plan.thesis.chargePPE(ppe)
		}
	}
	return region
}

// Get copies C from the chip's memory to c after a Run. It first adds up any partial results: Run charges the PPE
// for that work, but does not do it.
func (p *Plan) Get(chip *cellmodel.Chip, c gemm.Matrix) {
	if p.thesis != nil {
		p.thesis.addAndMerge(chip)
	}
	p.C.Get(chip, c)
}

// asTile returns the tile that covers the entire product.
func (p Product) asTile() tile { return tile{m: p.C.Rows, n: p.C.Cols, k: p.B.Rows} }

// Costs returns the seconds that the PPE has spent on adding partial results, on merging them into C, and on
// scheduling SPE threads.
func Costs(ppe *cellmodel.PPE) (metrics []kernels.Metric) {
	for _, name := range []string{addCost, mergeCost, cellmodel.ScheduleCost} {
		seconds := ppe.Chip().Machine.Seconds(ppe.Stats().Costs[name])
		metrics = append(metrics, kernels.Metric{Name: name + "-seconds", Value: seconds})
	}
	return metrics
}
