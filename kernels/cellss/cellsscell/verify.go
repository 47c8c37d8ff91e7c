package cellsscell

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/kernels/gemm"
)

// Verify checks the output by multiplying in float64. AB must equal the output, or for LU the product of the
// output's two triangles must equal A.
func (p *problem) Verify() error {
	if !p.isLU() {
		return cmp.Or(p.checkOverflow(), checkProduct(p.c, p.a, p.b))
	}
	if err := cmp.Or(p.checkPivots(), p.checkOverflow(), p.checkGrowth()); err != nil {
		return err
	}
	lower, upper := p.c.triangles()
	return checkProduct(p.a, lower, upper)
}

// noPivoting is the end of the error message for a matrix whose pivots are too small.
const noPivoting = "and this LU does not pivot; reorder the rows first"

// checkPivots returns an error if U has a zero on its diagonal.
func (p *problem) checkPivots() error {
	for i := range p.order {
		if p.c.at(i, i) == 0 {
			return fmt.Errorf("pivot %d is zero, %s", i+1, noPivoting)
		}
	}
	return nil
}

// checkOverflow returns an error if the output has overflowed. The SPU has no infinity or NaN in single precision,
// and uses those bit patterns for its largest numbers.
func (p *problem) checkOverflow() error {
	largest := p.c.largest()
	if !finite.Is(largest) {
		return errors.New("it overflows single precision; scale the inputs down")
	}
	return nil
}

// checkGrowth refuses factors that pass checkProduct but are too inaccurate to use. A small pivot makes the terms that
// cancel in the product LU large, and the rounding errors grow with those terms. Each row's terms are compared with
// the same row of A, so scaling a row does not change the verdict.
func (p *problem) checkGrowth() error {
	// The limit is a choice. Growth by 2¹³, nearly 10⁴, costs four of single precision's seven digits.
	const mostGrowth = 1 << 13

	largestInU := make([]float64, p.order) // by row
	for i := range p.order {
		largestInU[i] = p.c.largestInRow(i, i)
		limit := mostGrowth * p.a.largestInRow(i, 0)
		for k := range i {
			multiplier := float64(p.c.at(i, k)) // an element of L
			largestTerm := math.Abs(multiplier) * largestInU[k]
			if largestTerm > limit {
				return fmt.Errorf("pivot %d is only %.3g, which may leave row %d with under three right digits, %s",
					k+1, p.c.at(k, k), i+1, noPivoting)
			}
		}
	}
	return nil
}

// A wideBlock holds a block's values and their magnitudes in float64. Blocks are row-major and gemm's matrices are
// column-major, so each gemm.Matrix is the block's transpose.
type wideBlock struct{ values, magnitudes gemm.Matrix }

func newWideBlock() *wideBlock {
	return &wideBlock{values: gemm.New(side, side), magnitudes: gemm.New(side, side)}
}

// widen returns the blocks of m as wideBlocks, with nil for an absent block.
func (m matrix) widen() []*wideBlock {
	wide := make([]*wideBlock, len(m.blocks))
	for i, block := range m.blocks {
		if block == nil {
			continue
		}
		wide[i] = newWideBlock()
		for j, v := range block {
			wide[i].values.Data[j] = float64(v)
			wide[i].magnitudes.Data[j] = math.Abs(float64(v))
		}
	}
	return wide
}

// addProduct adds the product xy to w's values, and the product of the magnitudes to w's magnitudes. term is
// scratch space. The operands are swapped in the calls of gemm.Mul because the matrices are transposed.
func (w *wideBlock) addProduct(x, y *wideBlock, term gemm.Matrix) {
	const threads = 1
	gemm.Mul(term, y.values, x.values, threads)
	floats.Add(w.values.Data, term.Data)
	gemm.Mul(term, y.magnitudes, x.magnitudes, threads)
	floats.Add(w.magnitudes.Data, term.Data)
}

// checkProduct returns an error unless m equals XY, to within what the SPU's arithmetic may lose. The SPU
// truncates, so each step can cost a whole unit in the last place of the sum of the terms' magnitudes. The SPU also
// flushes denormal values to zero.
func checkProduct(m, x, y matrix) error {
	const (
		ulp           = 0x1p-23  // a unit in the last place of a float32 near 1
		leastNormal   = 0x1p-126 // of a float32
		divisionSteps = 8        // a choice: the roundings allowed for LU's division of an element by its pivot
	)
	n := x.n
	wideX := x.widen()
	wideY := y.widen()
	term := gemm.New(side, side)
	// A step may flush its result, or flush one operand and so lose its product with the other.
	flushed := leastNormal * (1 + x.largest() + y.largest())
	for block := range n * n {
		row, column := block/n, block%n
		sum := newWideBlock()
		steps := float64(divisionSteps) // the roundings that each element of the block may have had
		for k := range n {
			left := wideX[row*n+k]
			right := wideY[k*n+column]
			if left != nil && right != nil {
				sum.addProduct(left, right, term)
				steps += side + 1 // one for each term, and one to add the block's sum
			}
		}
		for place, product := range sum.values.Data {
			i := row*side + place/side
			j := column*side + place%side
			element := float64(m.at(i, j))
			allowed := steps * (ulp*sum.magnitudes.Data[place] + flushed)
			within := math.Abs(element-product) <= allowed // false for a NaN
			if !within {
				return fmt.Errorf("row %d, column %d is %g, but the factors give %g", i+1, j+1, element, product)
			}
		}
	}
	return nil
}
