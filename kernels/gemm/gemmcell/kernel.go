// Package gemmcell runs three matrix products on the modelled Cell. They come from a thesis that ported the
// Bayesian Intrapersonal/Extrapersonal Classifier (BIC), a face recogniser, to the Cell. The package has the
// thesis's four versions and a tuned one.
//
// The Cell's main processor, the PPE, hands the work to several SPEs. The processor of an SPE, the SPU, can address
// only a small private memory, the local store, and moves data to and from main memory by DMA. The offload files
// hold the control code, which issues that DMA. The routines files build the SPU code that does the arithmetic, and
// the design files choose the sizes of the pieces. docs/glossary.md explains the Cell's other terms.
package gemmcell

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// These limits on a product are a choice. They keep a matrix within 2 GiB, and a product of two sides far from
// overflow.
const (
	maxSide     = 1 << 26
	maxElements = 1 << 28 // of one matrix
)

// These limits on the tuning keys are a choice too. [problem.checkFit] refuses values that overfill the local store.
const (
	maxTile    = 2048
	maxBuffers = 8
	maxUnroll  = 100
)

// Kernel computes C = AᵀB or C = AB in column-major float64. C is m by n, and each element is a sum of k terms.
var Kernel = &kernels.Kernel{
	Name:         "gemm",
	Summary:      "the BIC thesis's double-precision matrix products: AᵀB, AB and Aᵀx",
	Cases:        []string{"atb", "ab", "atx"},
	Variants:     []string{"reference", "simd", "unroll5", "unrolled", "tuned"},
	HostVariants: []string{"reference", "tuned"},
	Machine:      "ps3",
	SPEs:         6,
	Keys: []kernels.Key{ // the default sides are the thesis's
		side("m", "rows of C", "100", map[string]string{"ab": "19500", "atx": "59"}),
		side("n", "columns of C", "100", map[string]string{"atx": "1"}),
		side("k", "terms in each sum", "19500", map[string]string{"ab": "100"}),
		kit.Choice("tile", "terms in a tile, or in tuned the side of a block of C", kit.Quadword/kit.Double, maxTile),
		kit.Choice("buffers", "buffers for each matrix", 1, maxBuffers),
		kit.Choice("unroll", "multiply-add instructions in a trip of the thesis's innermost loop", 1, maxUnroll),
		kit.Without(columnWaits, columnTable, indexMultiply, unrolledIndices, singleShuffle),
	},
	Inputs:  []string{"A (.npy; m by k for ab, otherwise k by m)", "B (.npy; k by n, or a vector)"},
	Output:  "C (.npy, float64)",
	Prepare: prepare,
}

// side returns the key for one dimension of the product. Its default is usual, except in the cases that byCase
// lists.
func side(name, meaning, usual string, byCase map[string]string) kernels.Key {
	return kernels.Key{
		Name:    name,
		Meaning: meaning,
		Min:     1,
		Max:     maxSide,
		Implied: true,
		Default: usual,
		ByCase:  byCase,
	}
}

// A problem is one product: C is m by n, and each element is a sum of k terms.
type problem struct {
	kernels.Experiment
	m, n, k    int
	transposed bool         // the product is AᵀB
	inputs     []*kit.Array // the user's A and B, or nil
	a, b, c    gemm.Matrix  // on the host; Load sets them
}

// prepare returns the problem that r asks for. It reads only the headers of any input files.
func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := kit.CheckArrayName(r.Out); err != nil {
		return nil, err
	}
	transposed := r.Case() != "ab"
	inputs, err := open(r, transposed)
	if err != nil {
		return nil, err
	}
	p := &problem{
		Experiment: r.Experiment,
		m:          r.Int("m"),
		n:          r.Int("n"),
		k:          r.Int("k"),
		transposed: transposed,
		inputs:     inputs,
	}
	return p, p.checkKeys()
}

// sidesOfA returns the size of A as it is stored, before any transposition.
func (p *problem) sidesOfA() (rows, cols int) {
	if p.transposed {
		return p.k, p.m
	}
	return p.m, p.k
}

// checkKeys refuses sizes and keys that the experiment's case, machine or variant cannot take.
func (p *problem) checkKeys() error {
	sides := fmt.Sprintf("m=%d, n=%d and k=%d", p.m, p.n, p.k)
	switch {
	case p.Case() == "atx" && p.n != 1:
		return fmt.Errorf("case=atx multiplies by one column, not %d; use case=atb", p.n)
	case max(p.m*p.n, p.m*p.k, p.k*p.n) > maxElements:
		return fmt.Errorf("%s make a matrix of more than %d elements; use smaller sizes", sides, maxElements)
	case p.OnHost():
		return kit.CellOnly(p.Experiment, "tile", "buffers", "unroll")
	case p.Variant() == "tuned" && p.Int("unroll") > 0:
		return errors.New("variant=tuned has no unroll factor; use one of the thesis's variants")
	}
	return p.checkFit(sides)
}

// checkFit refuses a product that does not fit the Cell's main memory or local store. sides describes the product's
// sizes, for the error message.
func (p *problem) checkFit(sides string) error {
	allocateMatrices := func(chip *cellmodel.Chip) { p.product(chip) }
	if err := kit.CheckMemory(p.Experiment, "the matrices for "+sides, "machine=host", allocateMatrices); err != nil {
		return err
	}
	var plan *Plan // set when CheckMemory calls allocateAll
	allocateAll := func(chip *cellmodel.Chip) { plan = p.product(chip).Plan(chip) }
	const instead = "a larger tile, or variant=tuned"
	if err := kit.CheckMemory(p.Experiment, "the partial results for "+sides, instead, allocateAll); err != nil {
		return err
	}
	return plan.overfull
}

func (p *problem) Work() kernels.Work {
	multiplyAdds := float64(p.m) * float64(p.n) * float64(p.k)
	return kernels.Work{Amount: 2 * multiplyAdds, Unit: kernels.Flop, Double: true}
}

func (p *problem) Native() (kernels.Native, error) {
	threads := p.Threads()
	plain, tuned := gemm.MulPlain, gemm.Mul
	if p.transposed {
		plain, tuned = gemm.MulTransPlain, gemm.MulTrans
	}
	if p.Variant() == "reference" {
		return kernels.Native{Run: func() { plain(p.c, p.a, p.b) }}, nil
	}
	return kernels.Native{Run: func() { tuned(p.c, p.a, p.b, threads) }}, nil
}
