package gemm

import (
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/simd"
)

// spread shares a product among threads. Work is in multiply-adds.
func (p *product) spread(threads, work int) {
	// Spare parts let the threads even out when one is slow.
	const (
		leastPart     = 64 * grain // multiply-adds in a spare part
		mostPerThread = 4
	)
	m, n := p.c.Rows, p.c.Cols
	partsPerThread := min(max(work/threads/leastPart, 1), mostPerThread)
	parts := threads * partsPerThread
	g := grid{
		c:         *p.c,
		a:         *p.a,
		b:         *p.b,
		trans:     p.trans,
		upperOnly: p.upperOnly,
		level:     p.level,
	}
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
	trans, upperOnly  bool // as in a product
	level             simd.Level
	rows, cols, depth int       // the parts along m, n and k
	partial           []float64 // the layers after the first, each m×n
}

// cut spends each prime factor of parts on the dimension that is then longest.
func (g *grid) cut(parts int) {
	const depthCost = 16 // a cut along k also costs a pass over C
	g.rows = 1
	g.cols = 1
	g.depth = 1
	for factor := 2; parts > 1; {
		if parts%factor != 0 {
			factor++
			continue
		}
		parts /= factor
		m := g.c.Rows / g.rows
		n := g.c.Cols / g.cols
		k := g.b.Rows / g.depth
		switch {
		case k >= factor && k/depthCost > max(m, n):
			g.depth *= factor
		case m >= n/2: // parts that share rows would each pack them
			g.rows *= factor
		default:
			g.cols *= factor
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
	row := index % g.rows
	col := index / g.rows % g.cols
	d := index / (g.rows * g.cols)
	i0, i1 := parallel.Split(g.c.Rows, tile.rows, g.rows, row)
	j0, j1 := parallel.Split(g.c.Cols, tile.cols, g.cols, col)
	k0, k1 := parallel.Split(g.b.Rows, lineElems, g.depth, d)
	c := g.layer(d).Slice(i0, i1, j0, j1)
	b := g.b.Slice(k0, k1, j0, j1)
	var a Matrix
	if g.trans {
		a = g.a.Slice(k0, k1, i0, i1)
	} else {
		a = g.a.Slice(i0, i1, k0, k1)
	}
	p := product{c: &c, a: &a, b: &b, trans: g.trans, level: g.level}
	p.upperOnly = g.upperOnly && i0 >= j0 // otherwise C's diagonal passes below the part's own
	p.general(1)
}
