package biccell

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/gemm/gemmcell"
)

// tolerance is the relative error that is allowed to any result.
const tolerance = 1e-9

// A checkedHost multiplies natively, and tests each product with [gemmcell.CheckSums]. If that test cannot tell, it
// computes the product again with the textbook loops.
type checkedHost struct {
	bic.Host
}

func (h checkedHost) Multiply(products ...bic.Product) error {
	for _, p := range products {
		if err := h.Host.Multiply(p); err != nil {
			return err
		}
		err := gemmcell.CheckSums(p.C, p.A, p.B, p.Transposed, h.Threads)
		if errors.Is(err, gemmcell.ErrCannotTell) {
			err = bic.Host{Plain: true}.Multiply(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Verify repeats the work with the fastest native Engine, and compares the results. The tuned host variant is that
// same Engine, so for that variant Verify also tests each product.
func (p *problem) Verify() error {
	want := *p
	var multiplier bic.Multiplier = bic.Host{}
	if p.OnHost() && p.Variant() == "tuned" {
		multiplier = checkedHost{Host: bic.Host{Threads: p.Threads()}}
	}
	if err := want.compute(bic.Engine{Multiplier: multiplier}); err != nil {
		return err
	}
	if p.trains() {
		return cmp.Or(compare(p.model.Intra, want.model.Intra), compare(p.model.Extra, want.model.Extra))
	}
	worst := Disagreement(p.distances, want.distances)
	if !(worst <= tolerance) { // so that a NaN fails
		return fmt.Errorf("a distance is off by %.2g of itself", worst)
	}
	return nil
}

// compare returns an error if two subspaces differ by more than the tolerance. An eigenvector's sign does not
// matter. The tests are written as !(error <= tolerance), so that a NaN fails too.
func compare(got, want bic.Subspace) error {
	if got.Basis.Cols != want.Basis.Cols {
		return fmt.Errorf("a subspace has %d vectors, not %d", got.Basis.Cols, want.Basis.Cols)
	}
	if !floats.EqualApprox(got.Mean, want.Mean, tolerance) {
		return fmt.Errorf("a subspace's mean is off by %.2g", floats.Distance(got.Mean, want.Mean, math.Inf(1)))
	}
	for j, value := range want.Values {
		if !(math.Abs(got.Values[j]-value) <= tolerance*want.Values[0]) {
			return fmt.Errorf("eigenvalue %d is %.9g, not %.9g", j, got.Values[j], value)
		}
	}
	for j := range want.Basis.Cols {
		vector := got.Basis.Col(j)
		length := math.Sqrt(floats.Dot(vector, vector))
		if !(math.Abs(length-1) <= tolerance) {
			return fmt.Errorf("eigenvector %d has the length %g, not 1", j, length)
		}
		cosine := floats.Dot(vector, want.Basis.Col(j)) // as both are unit vectors
		if !(math.Abs(math.Abs(cosine)-1) <= tolerance) {
			return fmt.Errorf("eigenvector %d is at a cosine of %g to the right one", j, cosine)
		}
		// The cosine sees only the square of a small error, so test the error itself too. An error in the matrix moves
		// an eigenvector by about that error divided by the eigenvalue's gap.
		aligned := floats.ScaleTo(make([]float64, len(vector)), math.Copysign(1, cosine), vector)
		distance := floats.Distance(aligned, want.Basis.Col(j), 2)
		if !(distance*gap(want.Values, j) <= tolerance*want.Values[0]) {
			return fmt.Errorf("eigenvector %d is off by %.2g", j, distance)
		}
	}
	return nil
}

// gap returns the distance from eigenvalue j to the nearest other one, counting the zero that a subspace leaves out.
func gap(values []float64, j int) float64 {
	nearest := values[j]
	for k, other := range values {
		if k != j {
			nearest = min(nearest, math.Abs(other-values[j]))
		}
	}
	return nearest
}

// Disagreement returns the largest relative difference between two sets of distances, or infinity if their sizes
// differ.
func Disagreement(got, want bic.Distances) (worst float64) {
	if len(got.ML.Data) != len(want.ML.Data) {
		return math.Inf(1)
	}
	for i := range want.ML.Data {
		inML := math.Abs(got.ML.Data[i]/want.ML.Data[i] - 1)
		inMAP := math.Abs(got.MAP.Data[i]/want.MAP.Data[i] - 1)
		worst = max(worst, inML, inMAP)
	}
	return worst
}
