package gemmcell

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	epsilon = 0x1p-53 // the unit roundoff of a float64

	// checkedTerms is the most multiply-adds that verification asks of gonum. They take about half a second.
	checkedTerms = 1 << 30
	// fewTerms is the largest product, in multiply-adds, that is always compared with gonum's.
	fewTerms = 1 << 18

	// maxWeight bounds the random weights in fold and CheckSums.
	maxWeight = 2
)

// Verify compares C with gonum's product. For a large product on the host it uses the quicker [CheckSums], unless
// that test cannot tell.
func (p *problem) Verify() error {
	if p.OnHost() && p.m*p.n*p.k > fewTerms {
		err := CheckSums(p.c, p.a, p.b, p.transposed, p.Threads())
		if !errors.Is(err, ErrCannotTell) {
			return err
		}
	}
	termsPerColumn := p.m * p.k
	return p.verify(max(checkedTerms/termsPerColumn, 1))
}

// leastMagnitude returns the smallest magnitude that the machine does not treat as zero. The host has denormal
// numbers, but the SPU flushes them to zero, both as operands and as results.
func (p *problem) leastMagnitude() float64 {
	const leastNormal = 0x1p-1022
	if p.OnHost() {
		return math.SmallestNonzeroFloat64
	}
	return leastNormal
}

// verify compares C with gonum's product, of which it computes at most the given number of columns. If B has more
// columns, verify multiplies A by weighted sums of B's columns, and compares the result with the same weighted sums
// of C's columns.
//
// Any order of summation is within k·ε·|a|·|b| of the exact dot product of a and b, so two orders differ by at most
// twice that bound. The tolerance also allows for underflow.
func (p *problem) verify(columns int) error {
	a := p.a // the rows of the left operand, as columns
	if !p.transposed {
		a = gemm.Matrix{Rows: p.k, Cols: p.m, Stride: p.k, Data: kit.Transposed(a.Data, p.m)}
	}
	b, c := p.b, p.c
	normsA, normsB := norms(a), norms(b)
	summed := 1 // columns of B in each weighted sum

	// A weighted sum of B's columns is no longer than maxWeight times the sum of normsB, and its product with A is no
	// larger than that times the sum of normsA. Both must be finite.
	const margin = 2 * maxWeight // as much again to spare
	sumsAreFinite := finite(margin * floats.Sum(normsB) * (1 + floats.Sum(normsA)))
	if columns < p.n && sumsAreFinite {
		b, c = fold(b, columns), fold(c, columns)
		summed = kit.Pieces(p.n, columns)
		normsB = fold(gemm.Matrix{Rows: 1, Cols: p.n, Stride: 1, Data: normsB}, columns).Data
	}
	// Gonum's matrices are row-major, so it sees each matrix transposed, and want is Cᵀ.
	var want mat.Dense
	want.Mul(mat.NewDense(b.Cols, p.k, b.Data), mat.NewDense(p.m, p.k, a.Data).T())
	least := p.leastMagnitude()
	for j, normB := range normsB {
		for i, got := range c.Col(j) {
			expected := want.At(j, i)
			scale := normsA[i] * normB // bounds every partial sum
			// Each weighted column can lose a result to underflow, and likewise a factor from either operand.
			underflow := maxWeight * float64(summed) * least * (1 + normsA[i] + normB)
			tolerance := errorBound(p.k, summed, epsilon*scale+underflow)
			agrees := math.Abs(got-expected) <= tolerance
			if !finite(2 * scale) { // the sum may come near overflow, or an operand is not finite
				agrees = plausible(got, a.Col(i), b.Col(j), least)
			}
			if agrees {
				continue
			}
			if summed > 1 {
				return fmt.Errorf("a weighted sum of row %d is %g, not %g", i, got, expected)
			}
			return fmt.Errorf("element (%d, %d) is %g, not %g", i, j, got, expected)
		}
	}
	return nil
}

// errorBound returns how far two computations of a weighted sum of dot products can differ, if each rounding errs by
// at most perRounding. Each has a rounding for each of the k terms, and two for each of the summed columns: one to
// weight it and one to add it.
func errorBound(k, summed int, perRounding float64) float64 {
	roundings := k + 2*summed
	return 2 * float64(roundings) * perRounding
}

// randomWeights returns a function that yields the same sequence of weights every time, from 1 up to maxWeight.
func randomWeights() func() float64 {
	const seed = 3
	random := rand.New(rand.NewPCG(seed, 0))
	return func() float64 { return 1 + (maxWeight-1)*random.Float64() }
}

// norms returns the Euclidean length of each column.
func norms(m gemm.Matrix) []float64 {
	lengths := make([]float64, m.Cols)
	for j := range lengths {
		lengths[j] = floats.Norm(m.Col(j), 2)
	}
	return lengths
}

// fold returns a matrix with the given number of columns, made by adding each column j of m, weighted, to column
// j%columns. The weights lie between 1 and 2 and all differ, so that a misplaced column changes the result.
func fold(m gemm.Matrix, columns int) gemm.Matrix {
	sums := gemm.New(m.Rows, columns)
	nextWeight := randomWeights()
	for j := range m.Cols {
		floats.AddScaled(sums.Col(j%columns), nextWeight(), m.Col(j))
	}
	return sums
}

// plausible reports whether got is an acceptable dot product of a and b, when they may hold NaN or infinity or the
// sum may overflow. The machine treats a magnitude below least as zero.
func plausible(got float64, a, b []float64, least float64) bool {
	var sum float64
	var bound float64     // on every partial sum, in any order
	var underflow float64 // the most that underflow can lose
	for l := range a {
		if !finite(a[l]) || !finite(b[l]) {
			return !finite(got)
		}
		sum += a[l] * b[l]
		bound += math.Abs(a[l] * b[l])
		underflow += least * max(1, math.Abs(a[l]), math.Abs(b[l]))
	}
	// Each of the two computations rounds a term once as a product, and at most once for each term added.
	tolerance := 2*float64(len(a)+1)*epsilon*bound + 2*underflow
	// If the sum can overflow, the order of its terms decides whether it does, so any result is accepted.
	return !finite(2*bound) || math.Abs(got-sum) <= tolerance
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
