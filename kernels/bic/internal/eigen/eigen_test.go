package eigen

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/kernels/gemm"
)

func symmetric(n int, element func(i, j int) float64) gemm.Matrix {
	a := gemm.New(n, n)
	for j := range n {
		for i := range j + 1 {
			a.Set(i, j, element(i, j))
			a.Set(j, i, a.At(i, j))
		}
	}
	return a
}

// gram returns XᵀX for a random X of the given rank.
func gram(r *rand.Rand, n, rank int) gemm.Matrix {
	x, a := gemm.New(rank, n), gemm.New(n, n)
	for i := range x.Data {
		x.Data[i] = r.NormFloat64()
	}
	gemm.MulTransPlain(a, x, x)
	return a
}

func TestAgreesWithGonum(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	when := func(condition bool, v float64) float64 {
		if condition {
			return v
		}
		return 0
	}
	for _, n := range []int{1, 2, 3, 4, 7, 8, 9, 21, 42, 67} {
		for name, a := range map[string]gemm.Matrix{
			"random":    symmetric(n, func(_, _ int) float64 { return r.NormFloat64() }),
			"huge":      symmetric(n, func(_, _ int) float64 { return 1e250 * r.NormFloat64() }),
			"tiny":      symmetric(n, func(_, _ int) float64 { return 1e-250 * r.NormFloat64() }),
			"zero":      gemm.New(n, n),
			"ones":      symmetric(n, func(_, _ int) float64 { return 1 }),
			"identity":  symmetric(n, func(i, j int) float64 { return when(i == j, 1) }),
			"path":      symmetric(n, func(i, j int) float64 { return when(j == i+1, 1) }),
			"sparse":    symmetric(n, func(_, _ int) float64 { return when(r.IntN(n) == 0, 1) }),
			"falling":   symmetric(n, func(i, j int) float64 { return r.NormFloat64() * math.Pow10(-2*(i+j)) }),
			"rising":    symmetric(n, func(i, j int) float64 { return r.NormFloat64() * math.Pow10(2*(i+j-n)) }),
			"Hilbert":   symmetric(n, func(i, j int) float64 { return 1 / float64(i+j+1) }),
			"low rank":  gram(r, n, n/4+1),
			"full rank": gram(r, n, 2*n),
			"Wilkinson": symmetric(n, func(i, j int) float64 {
				return when(i == j, math.Abs(float64(i-n/2))) + when(j == i+1, 1)
			}),
		} {
			if err := check(a); err != nil {
				t.Errorf("%s, order %d: %v", name, n, err)
			}
		}
	}
}

// check holds the values to gonum's, and the vectors to AV = VΛ and VᵀV = I.
func check(a gemm.Matrix) error {
	const tolerance = 2e-14
	n := a.Cols
	values, v, err := Symmetric(context.Background(), a)
	if err != nil {
		return err
	}
	var twin mat.EigenSym
	twin.Factorize(mat.NewSymDense(n, a.Data), true)
	want := twin.Values(nil)
	slices.Reverse(want)
	norm := max(want[0], -want[n-1])
	av, vv := gemm.New(n, n), gemm.New(n, n)
	gemm.MulPlain(av, a, v)
	gemm.MulTransPlain(vv, v, v)
	for j, value := range values {
		if !(math.Abs(value-want[j]) <= tolerance*norm) {
			return fmt.Errorf("value %d is %v, want %v", j, value, want[j])
		}
		vv.Col(j)[j]-- // leaves VᵀV - I
		for i := range n {
			residual := math.Abs(av.At(i, j) - value*v.At(i, j))
			offIdentity := math.Abs(vv.At(i, j))
			if !(residual <= tolerance*norm && offIdentity <= tolerance) {
				return fmt.Errorf("vector %d is wrong", j)
			}
		}
	}
	return nil
}

func TestRefusals(t *testing.T) {
	a := gram(rand.New(rand.NewPCG(2, 2)), 5, 5)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := Symmetric(cancelled, a)
	if err != context.Canceled {
		t.Errorf("cancelled, and got %v", err)
	}
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		a.Set(3, 1, bad)
		_, _, err := Symmetric(t.Context(), a)
		if err != ErrNoConvergence {
			t.Errorf("with %v, got %v", bad, err)
		}
	}
}
