package gemm

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/strided"
)

// isValid reports whether m's sizes are valid and Data holds every element. The assembly checks no bounds, so it
// relies on this test.
func (m *Matrix) isValid() bool {
	if m.Rows < 0 || m.Cols < 0 || m.Stride < m.Rows {
		return false
	}
	if m.Rows == 0 || m.Cols == 0 {
		return true
	}
	return strided.Fits(len(m.Data), m.Rows, m.Cols, m.Stride) // m's columns are what Fits calls rows
}

// checkShapes panics unless the three matrices are valid, and their shapes suit the product.
func (p *product) checkShapes() {
	m, k := p.a.Rows, p.a.Cols
	if p.trans {
		m, k = k, m
	}
	match := p.b.Rows == k && p.c.Rows == m && p.c.Cols == p.b.Cols
	valid := p.a.isValid() && p.b.isValid() && p.c.isValid()
	if !match || !valid {
		panic(p.shapeProblem(m, k))
	}
}

// shapeProblem returns the message for a failed checkShapes. The left operand, A or Aᵀ, is m×k. Formatting the
// message here keeps checkShapes short, which matters to the smallest products.
func (p *product) shapeProblem(m, k int) string {
	for _, x := range []*Matrix{p.a, p.b, p.c} {
		if !x.isValid() {
			return fmt.Sprintf("gemm: %d elements with stride %d do not hold a %dx%d matrix",
				len(x.Data), x.Stride, x.Rows, x.Cols)
		}
	}
	return fmt.Sprintf("gemm: %dx%d times %dx%d does not give %dx%d", m, k, p.b.Rows, p.b.Cols, p.c.Rows, p.c.Cols)
}
