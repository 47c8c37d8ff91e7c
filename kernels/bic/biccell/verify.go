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

// tolerance is the relative error that is allowed to any result. It is a choice: ten million times a float64's
// rounding error, which leaves room for long sums that are added in different orders.
const tolerance = 1e-9

// A checkedHost multiplies natively, and tests each product with [gemmcell.CheckSums]. If that test cannot tell, it
// computes the product again with the textbook loops.
type checkedHost struct {
	bic.Host
}

// Multiply returns an error if a product fails its test.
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
	want := *p // compute replaces the copy's output, and leaves p's alone
	var multiplier bic.Multiplier = bic.Host{}
	if p.OnHost() && p.Variant() == "tuned" {
		multiplier = checkedHost{Host: bic.Host{Threads: p.Threads()}}
	}
	if err := want.compute(bic.Engine{Multiplier: multiplier}); err != nil {
		return err
	}
	if p.trains() {
		intraErr := compareSubspaces(p.model.Intra, want.model.Intra)
		extraErr := compareSubspaces(p.model.Extra, want.model.Extra)
		return cmp.Or(intraErr, extraErr)
	}
	worst := Disagreement(p.distances, want.distances)
	if !within(worst, tolerance) {
		return fmt.Errorf("a distance is off by %.2g of itself", worst)
	}
	return nil
}

// within reports whether a difference is at most limit in magnitude. It is false for a NaN.
func within(difference, limit float64) bool { return math.Abs(difference) <= limit }

// compareSubspaces returns an error if two subspaces differ by more than the tolerance.
func compareSubspaces(got, want bic.Subspace) error {
	if got.Basis.Cols != want.Basis.Cols {
		return fmt.Errorf("a subspace has %d vectors, not %d", got.Basis.Cols, want.Basis.Cols)
	}
	if !floats.EqualApprox(got.Mean, want.Mean, tolerance) {
		worst := floats.Distance(got.Mean, want.Mean, math.Inf(1)) // the largest difference in any pixel
		return fmt.Errorf("a subspace's mean is off by %.2g", worst)
	}
	largest := want.Values[0]
	for j, value := range want.Values {
		if !within(got.Values[j]-value, tolerance*largest) {
			return fmt.Errorf("eigenvalue %d is %.9g, not %.9g", j, got.Values[j], value)
		}
	}
	for j := range want.Basis.Cols {
		// An error in the matrix moves an eigenvector by about that error divided by the eigenvalue's gap.
		mostError := tolerance * largest / gap(want.Values, j)
		if err := compareVectors(got.Basis.Col(j), want.Basis.Col(j), mostError); err != nil {
			return fmt.Errorf("eigenvector %d %w", j, err)
		}
	}
	return nil
}

// compareVectors returns an error unless got is a unit vector that is within mostError of want, or of its
// negative. The error's text continues a sentence about got.
func compareVectors(got, want []float64, mostError float64) error {
	length := math.Sqrt(floats.Dot(got, got))
	if !within(length-1, tolerance) {
		return fmt.Errorf("has the length %g, not 1", length)
	}
	cosine := floats.Dot(got, want) // as both are unit vectors
	if !within(math.Abs(cosine)-1, tolerance) {
		return fmt.Errorf("has a cosine of %g with the expected vector, not 1 or -1", cosine)
	}
	// The cosine sees only the square of a small error, so test the error itself too.
	sign := math.Copysign(1, cosine)
	aligned := floats.ScaleTo(make([]float64, len(got)), sign, got)
	const euclidean = 2 // the order of the norm
	off := floats.Distance(aligned, want, euclidean)
	if !within(off, mostError) {
		return fmt.Errorf("is off by %.2g", off)
	}
	return nil
}

// gap returns the distance from eigenvalue j to the nearest other one. The others include zero, which is not among a
// subspace's Values, but is always an eigenvalue because the data's mean has been subtracted.
func gap(values []float64, j int) float64 {
	nearest := values[j] // the distance to zero
	for k, other := range values {
		if k != j {
			nearest = min(nearest, math.Abs(other-values[j]))
		}
	}
	return nearest
}

// Disagreement returns the largest relative difference between two sets of distances, or infinity if their sizes
// differ. It returns NaN if a distance is NaN.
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
