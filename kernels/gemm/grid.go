package gemm

import (
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/simd"
)

// spread divides the product among threads, and then adds up any partial sums. work is the size of the product, in
// multiply-adds.
func (p *product) spread(threads, work int) {
	// A large product has several parts per thread, so that the other threads can take over from a slow one.
	// The limits are a choice: more parts balance the threads better, but read the operands more often.
	const (
		leastPart     = 64 * grain // the least multiply-adds in a part, if a thread has several
		mostPerThread = 4
	)
	m, n := p.c.Rows, p.c.Cols
	workPerThread := work / threads
	partsPerThread := min(max(workPerThread/leastPart, 1), mostPerThread)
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
	if g.layers > 1 {
		buf := spareMemory.Get((g.layers - 1) * m * n)
		defer spareMemory.Put(buf)
		g.partial = *buf
	}
	parallel.For(threads, parts, g, grid.part)
	g.addLayers()
}

// A grid cuts a product into down×across×layers parts. C is m×n, and each of its elements is a sum of k terms. Parts
// that differ only along k give partial sums of the same elements, so each range of k writes to a separate m×n matrix,
// called a layer. The layers are added in order.
type grid struct {
	c, a, b              Matrix
	trans, upperOnly     bool // as in a product
	level                simd.Level
	down, across, layers int       // the number of parts along m, n and k
	partial              []float64 // the layers after the first, each m×n; nil if there is one layer
}

// cut sets down, across and layers so that their product is parts. Each prime factor of parts in turn divides the
// dimension along which the parts are then longest, allowing for what each kind of cut costs.
func (g *grid) cut(parts int) {
	// These rough weights say how many times longer than m a side must be before it is cut instead.
	const (
		columnCost = 2  // for n: parts with the same rows each pack the same part of A
		depthCost  = 16 // for k, which must also be that much longer than n: each layer adds a pass over C
	)
	g.down = 1
	g.across = 1
	g.layers = 1
	for factor := 2; parts > 1; {
		if parts%factor != 0 {
			factor++
			continue
		}
		parts /= factor
		// These are the sizes of a part so far.
		m := g.c.Rows / g.down
		n := g.c.Cols / g.across
		k := g.b.Rows / g.layers
		switch {
		case k >= factor && k/depthCost > max(m, n):
			g.layers *= factor
		case m >= n/columnCost:
			g.down *= factor
		default:
			g.across *= factor
		}
	}
}

// layer returns the matrix that receives the sums over range d of k. Layer 0 is C itself.
func (g *grid) layer(d int) Matrix {
	if d == 0 {
		return g.c
	}
	m, n := g.c.Rows, g.c.Cols
	start := (d - 1) * m * n
	return Matrix{Rows: m, Cols: n, Stride: m, Data: g.partial[start:][:m*n]}
}

// addLayers adds the partial sums to C.
func (g *grid) addLayers() {
	for d := 1; d < g.layers; d++ {
		partial := g.layer(d)
		for j := range g.c.Cols {
			cj := g.c.Col(j)
			for i, v := range partial.Col(j) {
				cj[i] += v
			}
		}
	}
}

// part computes the part with the given index. As the index grows, the row varies fastest and the layer slowest.
// The unused argument is the worker's number, which [parallel.For] passes.
func (g grid) part(_, index int) {
	tile := tiles[g.level]
	row := index % g.down
	col := (index / g.down) % g.across
	layer := index / (g.down * g.across)
	i0, i1 := parallel.Split(g.c.Rows, tile.rows, g.down, row)
	j0, j1 := parallel.Split(g.c.Cols, tile.cols, g.across, col)
	k0, k1 := parallel.Split(g.b.Rows, lineElems, g.layers, layer)
	c := g.layer(layer).Slice(i0, i1, j0, j1)
	b := g.b.Slice(k0, k1, j0, j1)
	var a Matrix
	if g.trans {
		a = g.a.Slice(k0, k1, i0, i1)
	} else {
		a = g.a.Slice(i0, i1, k0, k1)
	}
	p := product{c: &c, a: &a, b: &b, trans: g.trans, level: g.level}
	// If i0 < j0, some elements below the part's diagonal are above C's diagonal, and so are needed.
	p.upperOnly = g.upperOnly && i0 >= j0
	const threads = 1
	p.general(threads)
}
