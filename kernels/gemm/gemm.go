// Package gemm multiplies column-major float64 matrices.
//
// [Mul] and [MulTrans] use AVX-512 or AVX2 where the processor has them, and as
// many cores as the size repays. [MulPlain] and [MulTransPlain] are the textbook
// loops. The two kinds add the same terms in different orders, so they can differ
// in the last bits; a given processor and thread count always gives the same bits.
package gemm

import (
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/scratch"
	"github.com/cellbench/cellbench/internal/simd"
)

//go:generate go run ./internal/gen

// Mul computes C = AB on up to threads threads (one a core when threads <= 0).
// C may share memory with A or B, at the cost of a copy. Mul panics if the shapes
// do not match.
func Mul(c, a, b Matrix, threads int) {
	p := product{c: &c, a: &a, b: &b, level: simd.Best}
	p.compute(threads)
}

// MulTrans computes C = AᵀB, under the same terms as [Mul]. When A and B are the
// same view, it computes little more than one triangle of a large C, and C is
// exactly symmetric.
func MulTrans(c, a, b Matrix, threads int) {
	p := product{c: &c, a: &a, b: &b, trans: true, level: simd.Best}
	p.compute(threads)
}

// A product is C = AB, or C = AᵀB when trans is set. Either way C is m×n, and
// each of its elements is a sum of k terms. It may reshape the three views, which
// it points to because copying them would take as long as a tiny product.
type product struct {
	c, a, b *Matrix
	trans   bool
	level   simd.Level

	// upperOnly says that the elements below C's diagonal are not wanted. They may be left with any values.
	upperOnly bool
}

// grain is the least work that repays a thread, in multiply-adds.
const grain = 1 << 17

func (p *product) compute(threads int) {
	checkShapes(p.c, p.a, p.b, p.trans)
	symmetric := p.isSymmetric()
	if alias.Overlap(p.a.Data, p.c.Data) || alias.Overlap(p.b.Data, p.c.Data) { // a quick test first
		p.a.separateFrom(p.c)
		p.b.separateFrom(p.c)
	}
	if symmetric {
		p.symmetric(threads)
	} else {
		p.general(threads)
	}
}

// general computes a product whose shapes match, and whose C is apart from the others.
func (p *product) general(threads int) {
	m := p.c.Rows
	n := p.c.Cols
	k := p.b.Rows
	if m == 0 || n == 0 || k == 0 {
		for j := 0; j < n && m > 0; j++ {
			clear(p.c.Col(j))
		}
		return
	}
	// A thin product is bound by its loads, each worth about four multiply-adds.
	work := max(m, 4) * max(n, 4) * k
	threads = parallel.Threads(threads, work, grain)
	switch {
	case threads > 1:
		p.spread(threads, work)
	case p.level == simd.Portable:
		p.serial()
	case m <= lowRows && k <= lowDepth && (!p.trans || (m == 1 && k == 1)): // a 1×1 A is its own transpose
		low(p.level, p.c, p.a, p.b)
	case p.trans && k == 2 && p.a.Stride == 2 && n == 1 && m >= 4:
		pairs(p.c, p.a, p.b)
	default:
		p.serial()
	}
}

// spread shares a product among threads. Work is in multiply-adds.
func (p *product) spread(threads, work int) {
	// Spare parts let the threads even out when one is slow.
	const leastPart, mostPerThread = 64 * grain, 4
	m, n := p.c.Rows, p.c.Cols
	partsPerThread := min(max(work/threads/leastPart, 1), mostPerThread)
	parts := threads * partsPerThread
	g := grid{c: *p.c, a: *p.a, b: *p.b, trans: p.trans, level: p.level, upperOnly: p.upperOnly}
	g.cut(parts)
	if g.depth > 1 {
		buf := spareMemory.Get((g.depth - 1) * m * n)
		defer spareMemory.Put(buf)
		g.partial = *buf
	}
	parallel.For(threads, parts, g, grid.part)
	for d := 1; d < g.depth; d++ {
		partial := g.layer(d)
		for j := range n {
			cj := p.c.Col(j)
			for i, v := range partial.Col(j) {
				cj[i] += v
			}
		}
	}
}

// A grid cuts a product into rows×cols×depth parts. Cuts along k give partial
// sums, which go to layers of their own and are added in order.
type grid struct {
	c, a, b           Matrix
	trans, upperOnly  bool
	level             simd.Level
	rows, cols, depth int
	partial           []float64
}

// cut spends each prime factor of parts on the dimension that is then longest.
func (g *grid) cut(parts int) {
	const depthCost = 16 // a cut along k also costs a pass over C
	g.rows = 1
	g.cols = 1
	g.depth = 1
	for f := 2; parts > 1; {
		if parts%f != 0 {
			f++
			continue
		}
		parts /= f
		m := g.c.Rows / g.rows
		n := g.c.Cols / g.cols
		k := g.b.Rows / g.depth
		switch {
		case k >= f && k/depthCost > max(m, n):
			g.depth *= f
		case m >= n/2: // parts that share rows would each pack them
			g.rows *= f
		default:
			g.cols *= f
		}
	}
}

// layer is where the sums of the dth cut along k go: C itself for the first.
func (g *grid) layer(d int) Matrix {
	if d == 0 {
		return g.c
	}
	m, n := g.c.Rows, g.c.Cols
	return Matrix{Rows: m, Cols: n, Stride: m, Data: g.partial[(d-1)*m*n:][:m*n]}
}

// part computes one part. The rows vary fastest with the index, and the depth slowest.
func (g grid) part(_, index int) {
	tile := tiles[g.level]
	d := index / (g.rows * g.cols)
	i0, i1 := parallel.Split(g.c.Rows, tile.rows, g.rows, index%g.rows)
	j0, j1 := parallel.Split(g.c.Cols, tile.cols, g.cols, index/g.rows%g.cols)
	k0, k1 := parallel.Split(g.b.Rows, lineElems, g.depth, d)
	c := g.layer(d).Slice(i0, i1, j0, j1)
	b := g.b.Slice(k0, k1, j0, j1)
	var a Matrix
	if g.trans {
		a = g.a.Slice(k0, k1, i0, i1)
	} else {
		a = g.a.Slice(i0, i1, k0, k1)
	}
	p := product{c: &c, a: &a, b: &b, trans: g.trans, level: g.level, upperOnly: g.upperOnly && i0 >= j0}
	p.general(1)
}

// spareMemory holds packed blocks and partial sums.
var spareMemory scratch.Pool[float64]
