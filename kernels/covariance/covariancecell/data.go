package covariancecell

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// open opens the user's file, and sets the keys items and samples from its shape. An item is a variable, and has a
// column of samples. A vector is one item. open returns nil if the user gave no file.
func open(r *kernels.Request) (*kit.Array, error) {
	if len(r.In) == 0 {
		return nil, nil
	}
	a, samples, items, err := kit.OpenMatrix(r.In[0])
	if err != nil {
		return nil, err
	}
	if err := r.Set("items", items); err != nil {
		return nil, err
	}
	if err := r.Set("samples", samples); err != nil {
		return nil, err
	}
	return a, nil
}

// Load reads the user's data and checks every value, or makes up data if there is no file.
func (p *problem) Load() error {
	if p.input == nil {
		p.x = madeUp(p.samples, p.items)
		return nil
	}
	bySample, err := kit.Load[float64](p.input)
	if err != nil {
		return err
	}
	onHost := p.OnHost()
	for i, v := range bySample {
		advice := p.objection(v, onHost)
		if advice != "" {
			sample, item := i/p.items, i%p.items
			return fmt.Errorf("%s: element [%d, %d] is %g; %s", p.input.Path, sample, item, v, advice)
		}
	}
	byItem := kit.Transposed(bySample, p.items) // a gemm.Matrix is stored column by column
	p.x = gemm.Matrix{Rows: p.samples, Cols: p.items, Stride: p.samples, Data: byItem}
	return nil
}

// objection returns advice for the user if v cannot be used as a sample, and otherwise "".
func (p *problem) objection(v float64, onHost bool) string {
	const largest = 1e140 // so that a sum of squares stays finite
	size := math.Abs(v)
	denormal := size > 0 && size < leastNormal
	switch {
	case !finite.Is(v):
		return "drop or fill in the samples that are missing"
	case p.pearson && size > largest:
		return "its square may overflow, so rescale that column"
	case !onHost && denormal:
		return "the SPU reads a denormal as zero, so rescale that column"
	}
	return ""
}

// madeUp returns correlated columns with unequal means, rounded so that there are ties.
func madeUp(samples, items int) gemm.Matrix {
	const (
		seed   = 1
		shifts = 7    // the number of different means
		steps  = 1000 // values per unit, after rounding
	)
	x := gemm.New(samples, items)
	source := rand.New(rand.NewPCG(seed, 0))
	for j := range items {
		shift := float64(j % shifts)
		weight := 2*source.Float64() - 1 // how much of the first column is added to this column
		for k := range samples {
			v := source.Float64() + weight*x.At(k, 0) // x.At(k, 0) is still zero when j is 0
			x.Set(k, j, shift+math.Round(steps*v)/steps)
		}
	}
	return x
}

// Save writes the covariance matrix.
func (p *problem) Save(path string) error { return kit.Save(path, p.c.Data, p.items, p.items) }
