// Package gemm multiplies column-major float64 matrices.
//
// [Mul] and [MulTrans] use AVX-512 or AVX2 where the processor has them, and several cores if the product is large
// enough. [MulPlain] and [MulTransPlain] are the textbook loops. The two kinds add the same terms in different
// orders, so they can differ in the last bits; a given processor and thread count always gives the same bits.
//
// # Design
//
// A product is divided among threads (grid.go). Each thread picks a method by the shape of its part (method.go), and
// calls a kernel on one strip, a few columns of C, at a time (kernel.go). A kernel keeps a tile, a small rectangle
// of C, in registers while it sums. The "outer" kernel sums outer products, for AB. The "inner" kernel takes inner
// products, for AᵀB. A large A is first packed: copied, block by block, into the order in which the outer kernel
// reads it (packed.go, copy.go). Other products read A in place, or from one transposed copy (unpacked.go). The "low"
// and "pairs" kernels each compute a whole product whose A has very few rows.
//
// Throughout, C is m×n and each of its elements is a sum of k terms. A depth is a number of terms.
package gemm

import (
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/scratch"
	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// Mul computes C = AB on up to threads threads (one per core when threads <= 0).
// C may share memory with A or B, at the cost of a copy. Mul panics if the shapes
// do not match.
func Mul(c, a, b Matrix, threads int) {
	p := product{c: &c, a: &a, b: &b, level: simd.Best}
	p.compute(threads)
}

// MulTrans computes C = AᵀB, under the same rules as [Mul]. When A and B are the
// same view, it computes little more than one triangle of a large C, and C is
// exactly symmetric.
func MulTrans(c, a, b Matrix, threads int) {
	p := product{c: &c, a: &a, b: &b, trans: true, level: simd.Best}
	p.compute(threads)
}

// A product is C = AB, or C = AᵀB when trans is set.
//
// The methods of a product may reshape the three matrices. The fields are pointers because copying three Matrix
// values would take as long as a tiny product.
type product struct {
	c, a, b *Matrix
	trans   bool
	level   simd.Level // the instruction set of the kernels

	// upperOnly says that the elements below C's diagonal are not wanted. They may be left with any values.
	upperOnly bool
}

// rowsWanted returns how many rows of C, from the top, must be computed in the columns before endColumn.
func (p *product) rowsWanted(endColumn int) int {
	if p.upperOnly {
		return min(p.c.Rows, endColumn)
	}
	return p.c.Rows
}

// grain is the least work, in multiply-adds, for which another thread is worth starting. It is a choice, between
// idle cores and the cost of waking them.
const grain = 1 << 17

// separateOperands replaces A or B with a copy if writing to C could change it.
func (p *product) separateOperands() {
	p.a.separateFrom(p.c)
	p.b.separateFrom(p.c)
}

// compute checks the shapes, copies any operand that writing C would overwrite, and computes the product.
func (p *product) compute(threads int) {
	p.checkShapes()
	// Ask this before any copy makes A and B different views.
	symmetric := p.trans && p.sameOperands()
	// Testing the whole slices is quicker than separateOperands's own tests.
	mayOverlap := alias.Overlap(p.a.Data, p.c.Data) || alias.Overlap(p.b.Data, p.c.Data)
	if mayOverlap {
		p.separateOperands()
	}
	switch {
	case symmetric:
		p.symmetric(threads)
	case p.isTiny():
		low(p.level, p.c, p.a, p.b) // p.general would choose low too, but only after more tests
	default:
		p.general(threads)
	}
}

// isTiny reports whether the product suits the low kernel and is so small that the tests in [product.general] would
// be a noticeable share of its time.
func (p *product) isTiny() bool {
	const mostCols = 16 // a choice; it must keep the work below grain, since this path starts no threads
	notEmpty := p.c.Rows > 0 && p.c.Cols > 0 && p.b.Rows > 0
	fewColumns := p.c.Cols <= mostCols
	return notEmpty && fewColumns && p.level != simd.Portable && p.suitsLow()
}

// general computes a product of any size. The shapes must match, and C must not overlap A or B.
func (p *product) general(threads int) {
	m := p.c.Rows
	n := p.c.Cols
	k := p.b.Rows
	if m == 0 || n == 0 {
		return
	}
	if k == 0 {
		for j := range n {
			clear(p.c.Col(j))
		}
		return
	}
	// A product with very few rows or columns is limited by its loads, so each element loaded counts as at least
	// loadCost multiply-adds. The figure is rough, and only sets how the work is divided.
	const loadCost = 4
	work := max(m, loadCost) * max(n, loadCost) * k
	threads = parallel.Threads(threads, work, grain)
	switch {
	case threads > 1:
		p.spread(threads, work)
	case p.level == simd.Portable: // low and pairs exist only as vector code
		p.serial()
	case p.suitsLow():
		low(p.level, p.c, p.a, p.b)
	case p.suitsPairs():
		pairs(p.c, p.a, p.b)
	default:
		p.serial()
	}
}

// suitsLow reports whether to use the low kernel: for AB, where A has few rows and few columns.
func (p *product) suitsLow() bool {
	m, k := p.c.Rows, p.b.Rows
	if p.trans {
		return m == 1 && k == 1 // such an A is its own transpose
	}
	return m <= lowRows && k <= lowDepth
}

// suitsPairs reports whether the pairs kernel can compute the product: Aᵀx, for a contiguous A of two rows and a C
// that fills at least one vector.
func (p *product) suitsPairs() bool {
	isPairs := p.b.Rows == 2 && p.a.Stride == 2
	isLongVector := p.c.Cols == 1 && p.c.Rows >= narrowLanes
	return p.trans && isPairs && isLongVector
}

// spareMemory is a pool of buffers for packed blocks, transposed copies and partial sums.
var spareMemory scratch.Pool[float64]
