package creditmetricscell

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/rng"
)

// Verify draws the same variates in plain Go, correlates them with gonum's factor and product, and compares the loss of
// every scenario.
func (p *problem) Verify() error {
	if p.failure != nil {
		return p.failure
	}
	if len(p.losses) != p.simulation.Scenarios {
		return fmt.Errorf("there are %d losses for %d scenarios", len(p.losses), p.simulation.Scenarios)
	}
	factor, err := gonumFactor(p.model.Correlations)
	if err != nil {
		return err
	}
	normals := make([]*rng.Normals, p.names)
	bands := make([][]creditmetrics.Band, p.names)
	for j, name := range p.model.Names {
		normals[j] = p.simulation.Normals(j)
		bands[j] = p.model.Bands(name)
	}
	const (
		blockDraws     = len(rng.Block{})
		blockScenarios = creditmetrics.ScenariosPerDraw * blockDraws
	)
	independent := mat.NewDense(p.names, blockDraws, nil)
	var returns mat.Dense
	for first := 0; first < len(p.losses); first += blockScenarios {
		for j := range normals {
			normals[j].Fill((*rng.Block)(independent.RawRowView(j)))
		}
		returns.Mul(independent.T(), factor)
		end := min(first+blockScenarios, len(p.losses))
		if err := p.checkScenarios(first, end, bands, &returns); err != nil {
			return err
		}
	}
	return nil
}

// checkScenarios checks the losses of the scenarios from first, which is even, to end-1. returns has a row for each of
// their draws, and a column for each name.
func (p *problem) checkScenarios(first, end int, bands [][]creditmetrics.Band, returns *mat.Dense) error {
	for scenario := first; scenario < end; scenario++ {
		draw := (scenario - first) / creditmetrics.ScenariosPerDraw
		sign := 1.0
		if scenario%2 == 1 { // an odd scenario is the negative of the one before
			sign = -1
		}
		want, allowed := lossOf(bands, returns.RawRowView(draw), sign)
		got := p.losses[scenario]
		if !(math.Abs(got-want) <= allowed) { // so that a NaN fails
			return fmt.Errorf("scenario %d loses %.12g, not %.12g", scenario, got, want)
		}
	}
	return nil
}

// gonumFactor returns the upper Cholesky factor of the correlations.
func gonumFactor(correlations gemm.Matrix) (*mat.Dense, error) {
	n := correlations.Rows
	// gonum stores a matrix by rows, and gemm by columns. Transposing makes gonum read the same upper triangle as the
	// kernel does, which matters if the matrix is symmetric only to within rounding.
	transposed := mat.NewDense(n, n, correlations.Data)
	byRows := mat.DenseCopyOf(transposed.T())
	symmetric := mat.NewSymDense(n, byRows.RawMatrix().Data)
	var cholesky mat.Cholesky
	positiveDefinite := cholesky.Factorize(symmetric)
	if !positiveDefinite {
		return nil, errors.New("gonum finds that the correlations are not positive definite")
	}
	return mat.DenseCopyOf(cholesky.RawU()), nil
}

// lossOf returns a scenario's loss, and the error that rounding may cause in it. The sign multiplies every return. A
// return very near a band's floor may fall in the band on either side.
func lossOf(bands [][]creditmetrics.Band, returns []float64, sign float64) (loss, allowed float64) {
	// Both tolerances are choices. They lie well above float64's precision of 2e-16, since rounding errors build up in
	// the factor and in the sums.
	const (
		near     = 1e-9  // a return within this distance of a floor may cross it
		rounding = 1e-12 // the relative error allowed in each term of the sum
	)
	for j, x := range returns {
		below := lossAt(bands[j], sign*x-near)
		above := lossAt(bands[j], sign*x+near)
		loss += below
		allowed += math.Abs(above-below) + rounding*(math.Abs(below)+math.Abs(above))
	}
	return loss, allowed
}

// lossAt returns the loss of the band that contains the return x.
func lossAt(bands []creditmetrics.Band, x float64) float64 {
	k := len(bands) - 1
	for k > 0 && x <= bands[k].Floor {
		k--
	}
	return bands[k].Loss
}
