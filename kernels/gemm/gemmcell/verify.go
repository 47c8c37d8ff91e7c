package gemmcell

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

const (
	epsilon = 0x1p-53 // the unit roundoff of a float64

	// gonumBudget is the size, in multiply-adds, above which only weighted sums of C's columns are compared with
	// gonum's. That many take gonum about half a second.
	gonumBudget = 1 << 30
	// smallProduct is the largest product, in multiply-adds, that is always compared with gonum's. It is a choice:
	// that comparison can say which element is wrong, and at this size takes too little time to be worth avoiding.
	smallProduct = 1 << 18

	// maxWeight bounds the random weights in fold and CheckSums.
	maxWeight = 2
)

// Verify compares C with gonum's product. For a large product on the host it uses the quicker [CheckSums], unless
// that test cannot tell.
func (p *problem) Verify() error {
	perColumn := p.m * p.k // multiply-adds
	if p.OnHost() && p.n*perColumn > smallProduct {
		err := CheckSums(p.c, p.a, p.b, p.transposed, p.Threads())
		if !errors.Is(err, ErrCannotTell) {
			return err
		}
	}
	affordableColumns := max(gonumBudget/perColumn, 1)
	return p.verify(affordableColumns)
}

// leastMagnitude returns the smallest magnitude that the machine does not treat as zero. The SPU, unlike the host,
// reads a denormal operand as zero, so a denormal partial sum is lost when the next term is added.
func (p *problem) leastMagnitude() float64 {
	const leastNormal = 0x1p-1022
	if p.OnHost() {
		return math.SmallestNonzeroFloat64
	}
	return leastNormal
}

// verify compares C with gonum's product. If C has more than the given number of columns, verify compares that many
// weighted sums of them instead, unless such sums might overflow.
func (p *problem) verify(columns int) error {
	left := p.a // a comparison takes the left factor transposed
	if !p.transposed {
		left = gemm.Matrix{Rows: p.k, Cols: p.m, Stride: p.k, Data: kit.Transposed(p.a.Data, p.m)}
	}
	v := comparison{
		a:      left,
		b:      p.b,
		c:      p.c,
		normsA: norms(left),
		normsB: norms(p.b),
		summed: 1,
		least:  p.leastMagnitude(),
	}
	if columns < p.n && v.canFold() {
		v.foldTo(columns)
	}
	return v.check()
}

// A comparison tests that c is aᵀb.
type comparison struct {
	a, b, c        gemm.Matrix // a and b are contiguous
	normsA, normsB []float64   // bounds on the lengths of the columns of a and of b
	summed         int         // the most columns of the original B and C that one column of b and c stands for
	least          float64     // the smallest magnitude that the machine does not treat as zero
}

// canFold reports whether weighted sums of b's columns, and their products with a, are safe from overflow.
func (v *comparison) canFold() bool {
	longestSum := maxWeight * floats.Sum(v.normsB)
	largestProduct := longestSum * floats.Sum(v.normsA)
	return !mayOverflow(longestSum + largestProduct)
}

// mayOverflow reports whether a sum may overflow, given a bound on the magnitudes of its exact partial sums. It is
// also true if the bound is infinite or NaN.
func mayOverflow(bound float64) bool {
	const margin = 2 // far more than rounding can add
	return !finite.Is(margin * bound)
}

// foldTo replaces the columns of b and c by the given number of weighted sums of them. Both get the same weights, so
// a right c is still aᵀb.
func (v *comparison) foldTo(columns int) {
	n := v.b.Cols
	v.b = fold(v.b, columns)
	v.c = fold(v.c, columns)
	v.summed = kit.Pieces(n, columns)
	normsAsRow := gemm.Matrix{Rows: 1, Cols: n, Stride: 1, Data: v.normsB}
	v.normsB = fold(normsAsRow, columns).Data
}

// check returns an error for the first element of c that differs too much from gonum's.
func (v *comparison) check() error {
	// Gonum's matrices are row-major, so it sees each matrix transposed, and want is cᵀ.
	aT := mat.NewDense(v.a.Cols, v.a.Rows, v.a.Data)
	bT := mat.NewDense(v.b.Cols, v.b.Rows, v.b.Data)
	var want mat.Dense
	want.Mul(bT, aT.T())
	for j := range v.c.Cols {
		for i, got := range v.c.Col(j) {
			expected := want.At(j, i)
			if v.agrees(i, j, got, expected) {
				continue
			}
			if v.summed > 1 {
				return fmt.Errorf("a weighted sum of row %d is %g, not %g", i, got, expected)
			}
			return fmt.Errorf("element (%d, %d) is %g, not %g", i, j, got, expected)
		}
	}
	return nil
}

// agrees reports whether got is acceptable as element (i, j) of c, for which gonum's result is expected.
//
// Any order of summation is within k·ε·|x|·|y| of the exact dot product of x and y, so two orders differ by at most
// twice that bound. The tolerance also allows for underflow.
func (v *comparison) agrees(i, j int, got, expected float64) bool {
	normA, normB := v.normsA[i], v.normsB[j]
	scale := normA * normB  // bounds every partial sum
	if mayOverflow(scale) { // or an operand is not finite
		return plausible(got, v.a.Col(i), v.b.Col(j), v.least)
	}
	// A result that underflows loses less than v.least. A factor that underflows loses v.least times the other factor,
	// which is at most its column's norm. This can happen in each of the summed columns, before it is weighted.
	lostPerColumn := v.least * (1 + normA + normB)
	underflow := maxWeight * float64(v.summed) * lostPerColumn
	terms := v.a.Rows
	tolerance := errorBound(terms, v.summed, epsilon*scale+underflow)
	return math.Abs(got-expected) <= tolerance
}

// errorBound returns how far two computations of a weighted sum of dot products can differ, if each rounding errs by
// at most perRounding. Each has a rounding for each of the k terms, and two for each of the summed columns: one to
// weight it and one to add it.
func errorBound(k, summed int, perRounding float64) float64 {
	roundings := k + 2*summed
	return 2 * float64(roundings) * perRounding
}

// randomWeights returns n weights from 1 to maxWeight. They are the same in every call.
func randomWeights(n int) []float64 {
	const seed = 3
	return kit.Noise[float64](n, seed, 1, maxWeight)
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
// j%columns. The weights are random, so that a misplaced column changes the result, and are the same in every call.
func fold(m gemm.Matrix, columns int) gemm.Matrix {
	sums := gemm.New(m.Rows, columns)
	for j, weight := range randomWeights(m.Cols) {
		floats.AddScaled(sums.Col(j%columns), weight, m.Col(j))
	}
	return sums
}

// plausible reports whether got is an acceptable dot product of a and b, when they may hold NaN or infinity or the
// sum may overflow. If they do hold such a value, any result that is not finite is accepted. The machine treats a
// magnitude below least as zero.
func plausible(got float64, a, b []float64, least float64) bool {
	var sum float64
	var bound float64     // on every partial sum, in any order
	var underflow float64 // the most that underflow can lose
	for l := range a {
		if !finite.Is(a[l]) || !finite.Is(b[l]) {
			return !finite.Is(got)
		}
		sum += a[l] * b[l]
		bound += math.Abs(a[l] * b[l])
		underflow += least * max(1, math.Abs(a[l]), math.Abs(b[l]))
	}
	// Each of the two computations rounds a term once as a product, and at most once for each term added.
	roundings := float64(len(a) + 1)
	errorOfEach := roundings*epsilon*bound + underflow
	// If the sum can overflow, the order of its terms decides whether it does, so any result is accepted.
	return mayOverflow(bound) || math.Abs(got-sum) <= 2*errorOfEach
}
