package gemmcell

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
)

// ErrCannotTell means that [CheckSums] cannot judge a product, because a row or column of an operand has a
// Euclidean length that is too large, too small or not a number.
var ErrCannotTell = errors.New("a row or column is too long or short for weighted sums")

// CheckSums tests that c is AB, or AᵀB if transposed is set, by Freivalds's algorithm: it compares Cw with A(Bw) for
// a vector w of random weights. That reads each matrix only about once. The weights scale each column of B to a
// length between 1 and 2, so that an error counts as much in a column of small values as in a column of large ones.
//
// It uses up to threads threads (one per core when threads <= 0). It returns [ErrCannotTell] if the operands do not
// suit this test.
func CheckSums(c, a, b gemm.Matrix, transposed bool, threads int) error {
	// The tolerance for a sum of n columns has a term 8n²ε (see checkOneSum), so a wide product is checked in slices.
	// With this many columns, the term is 2⁻²² of the largest value that an element could have.
	const mostColumns = 1 << 14
	for left := 0; left < c.Cols; left += mostColumns {
		right := min(left+mostColumns, c.Cols)
		sliceC := c.Slice(0, c.Rows, left, right)
		sliceB := b.Slice(0, b.Rows, left, right)
		if err := checkOneSum(sliceC, a, sliceB, transposed, threads); err != nil {
			return err
		}
	}
	return nil
}

// checkOneSum is CheckSums with all the columns in one weighted sum.
func checkOneSum(c, a, b gemm.Matrix, transposed bool, threads int) error {
	n, k := c.Cols, b.Rows
	longestSide := max(c.Rows, n, k)
	const grain = 1                                         // a single row or column is enough work for a thread
	threads = parallel.Threads(threads, longestSide, grain) // at least 1, as the functions below require
	lengthsB := make([]float64, n)
	eachColumn(b, threads, func(j int, column []float64) { lengthsB[j] = length(column) })
	weights := randomWeights(n)
	for j, lengthB := range lengthsB {
		if !ordinary(lengthB) {
			return ErrCannotTell
		}
		weights[j] /= lengthB
	}
	sumB := combine(b, weights, threads)
	sumC := combine(c, weights, threads)

	want, lengthsA := productAndLengths(a, transposed, sumB, threads)
	weightedLength := float64(maxWeight * n)              // bounds the total length of B's weighted columns
	tolerance := errorBound(k, n, epsilon*weightedLength) // for a row of A of length 1
	for i, lengthA := range lengthsA {
		rowOfZeros := lengthA == 0 && want[i] == 0
		if rowOfZeros && sumC[i] == 0 {
			continue
		}
		if !ordinary(lengthA) {
			return ErrCannotTell
		}
		agrees := math.Abs(sumC[i]-want[i]) <= tolerance*lengthA // false for a NaN
		if !agrees {
			return fmt.Errorf("a weighted sum of row %d is %g, not %g", i, sumC[i], want[i])
		}
	}
	return nil
}

// productAndLengths returns Ax, or Aᵀx if transposed, and the length of each row of A, or of Aᵀ.
func productAndLengths(a gemm.Matrix, transposed bool, x []float64, threads int) (product, lengths []float64) {
	if transposed {
		product, lengths = make([]float64, a.Cols), make([]float64, a.Cols)
		eachColumn(a, threads, func(i int, row []float64) {
			product[i] = floats.Dot(row, x)
			lengths[i] = length(row)
		})
		return product, lengths
	}
	product, lengths = make([]float64, a.Rows), make([]float64, a.Rows)
	eachPiece(a, threads, func(top, j int, piece []float64) {
		floats.AddScaled(product[top:][:len(piece)], x[j], piece)
		squares := lengths[top:][:len(piece)] // sums of squares, until the roots are taken below
		for i, v := range piece {
			squares[i] += v * v
		}
	})
	for i, square := range lengths {
		lengths[i] = math.Sqrt(square)
	}
	return product, lengths
}

// length returns the Euclidean length of x. It is quicker than floats.Norm, but its squares may overflow or underflow;
// see ordinary.
func length(x []float64) float64 { return math.Sqrt(floats.Dot(x, x)) }

// ordinary reports whether a length is far from both overflow and underflow. The limits are a choice, which keeps the
// square of a length and the product of two within 2^±600, where a float64 reaches 2^±1022.
func ordinary(length float64) bool {
	const shortest, longest = 0x1p-300, 0x1p300
	return length > shortest && length < longest
}

// combine returns the weighted sum of a matrix's columns.
func combine(m gemm.Matrix, weights []float64, threads int) []float64 {
	sum := make([]float64, m.Rows)
	eachPiece(m, threads, func(top, j int, piece []float64) {
		floats.AddScaled(sum[top:][:len(piece)], weights[j], piece)
	})
	return sum
}

// eachColumn calls visit for every column of m. Each thread takes a consecutive range of columns.
func eachColumn(m gemm.Matrix, threads int, visit func(j int, column []float64)) {
	parallel.For(threads, threads, m, func(m gemm.Matrix, _, part int) {
		lo, hi := parallel.Split(m.Cols, parallel.Anywhere, threads, part)
		for j := lo; j < hi; j++ {
			visit(j, m.Col(j))
		}
	})
}

// eachPiece cuts m into bands of rows, and calls visit for the piece of every column in each band. top is the
// band's first row. One thread visits all the pieces of a band.
func eachPiece(m gemm.Matrix, threads int, visit func(top, j int, piece []float64)) {
	const height = 4096 // the most rows in a band, so that the band's 32 KiB of sums stay in the cache
	bandsPerThread := kit.Pieces(m.Rows, threads*height)
	bands := threads * bandsPerThread
	parallel.For(threads, bands, m, func(m gemm.Matrix, _, band int) {
		top, bottom := parallel.Split(m.Rows, parallel.Anywhere, bands, band)
		for j := range m.Cols {
			visit(top, j, m.Col(j)[top:bottom])
		}
	})
}
