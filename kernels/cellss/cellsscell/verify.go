package cellsscell

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// Verify multiplies in float64: A by B to get the output, or L by U to get A.
func (p *problem) Verify() error {
	for i := 0; p.isLU() && i < p.order; i++ {
		if p.c.at(i, i) == 0 {
			return fmt.Errorf("pivot %d is zero, and this LU does not pivot; reorder the rows first", i+1)
		}
	}
	for _, block := range p.c.blocks {
		for _, v := range block {
			if !(math.Abs(float64(v)) <= math.MaxFloat32) {
				return errors.New("it overflows single precision; scale the inputs down")
			}
		}
	}
	if !p.isLU() {
		return isProduct(p.c, p.a, p.b)
	}
	lower, upper := p.c.triangles()
	return cmp.Or(p.checkGrowth(), isProduct(p.a, lower, upper))
}

// checkGrowth refuses factors that are right to rounding but useless. A small pivot
// makes the terms that cancel in LU large, and the rounding errors grow with them.
// Each row of A is the measure of its own terms, so the scale of rows plays no part.
func (p *problem) checkGrowth() error {
	const most = 1 << 13 // leaves three of single precision's seven digits
	rowsOfU := make([]float64, p.order)
	for i := range p.order {
		rowsOfU[i] = p.c.largestInRow(i, i)
		limit := most * p.a.largestInRow(i, 0)
		for k := range i {
			if math.Abs(float64(p.c.at(i, k)))*rowsOfU[k] > limit {
				return fmt.Errorf("pivot %d is only %.3g, which may leave row %d with under three right digits, and this LU does not pivot; reorder the rows first", k+1, p.c.at(k, k), i+1)
			}
		}
	}
	return nil
}

// largestInRow is the greatest magnitude in row i, from a column on.
func (m matrix) largestInRow(i, first int) (magnitude float64) {
	for j := first; j < m.n*side; j++ {
		magnitude = max(magnitude, math.Abs(float64(m.at(i, j))))
	}
	return magnitude
}

// triangles splits a factored matrix into L, whose diagonal is ones, and U.
func (m matrix) triangles() (lower, upper matrix) {
	lower, upper = newMatrix(m.n), newMatrix(m.n)
	for i, block := range m.blocks {
		if i/m.n > i%m.n {
			lower.blocks[i] = block
		} else if i/m.n < i%m.n {
			upper.blocks[i] = block
		}
	}
	for i := range m.n * side {
		for j := i / side * side; j < i; j++ {
			lower.set(i, j, m.at(i, j))
			upper.set(j, i, m.at(j, i))
		}
		lower.set(i, i, 1)
		upper.set(i, i, m.at(i, i))
	}
	return lower, upper
}

// widen returns each block and its magnitudes in float64. As gemm's matrices are
// column-major, it sees them transposed.
func (m matrix) widen() [][2]gemm.Matrix {
	wide := make([][2]gemm.Matrix, len(m.blocks))
	for i, block := range m.blocks {
		if block != nil {
			wide[i] = [2]gemm.Matrix{gemm.New(side, side), gemm.New(side, side)}
		}
		for j, v := range block {
			wide[i][0].Data[j], wide[i][1].Data[j] = float64(v), math.Abs(float64(v))
		}
	}
	return wide
}

// isProduct checks that each element of want is that of XY, to within what the
// SPU may lose. It truncates, so each step can cost a whole unit in the last
// place of the sum of the terms' magnitudes; and it flushes tiny values to zero.
func isProduct(want, x, y matrix) error {
	const ulp, tiny, division = 0x1p-23, 0x1p-126, 8
	n, xs, ys, term := x.n, x.widen(), y.widen(), gemm.New(side, side)
	flushed := tiny * (1 + x.largest() + y.largest())
	for block := range n * n {
		var sums [2][side * side]float64
		steps := float64(division)
		for k := range n {
			left, right := block/n*n+k, k*n+block%n
			if x.blocks[left] == nil || y.blocks[right] == nil {
				continue
			}
			steps += side + 1
			for part := range sums {
				gemm.Mul(term, ys[right][part], xs[left][part], 1)
				for at, v := range term.Data {
					sums[part][at] += v
				}
			}
		}
		for at, sum := range sums[0] {
			i, j := block/n*side+at/side, block%n*side+at%side
			if got := float64(want.at(i, j)); !(math.Abs(got-sum) <= steps*(ulp*sums[1][at]+flushed)) {
				return fmt.Errorf("row %d, column %d is %g, but the factors give %g", i, j, got, sum)
			}
		}
	}
	return nil
}

func (m matrix) largest() (magnitude float64) {
	for _, block := range m.blocks {
		for _, v := range block {
			magnitude = max(magnitude, math.Abs(float64(v)))
		}
	}
	return magnitude
}
