package gemmcell

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/kit"
)

// choices are what an experiment's keys change in a variant. A zero leaves the
// choice to the variant, and those choices always fit the local store.
type choices struct {
	tile    int    // the longest side of a tile
	buffers int    // for each matrix
	unroll  int    // of the innermost loop
	without string // the fitted shape to leave out
}

// A box is part of a matrix: some rows and columns from the element (row, col) on.
type box struct{ row, col, rows, cols int }

func (b box) bytes() int { return b.rows * b.cols * doubleBytes }

// A tile is part of a product: m by n elements of C from (i, j), and k terms of
// their sums from l.
type tile struct{ i, j, l, m, n, k int }

// boxes returns the parts of A and B that a tile needs, in whole quadwords.
func (t tile) boxes(transposed bool) (a, b box) {
	b = box{row: t.l, col: t.j, rows: even(t.k), cols: t.n}
	if transposed {
		return box{row: t.l, col: t.i, rows: even(t.k), cols: t.m}, b
	}
	return box{row: t.i, col: t.l, rows: even(t.m), cols: even(t.k)}, b
}

// inC is the part of C that a tile adds to.
func (t tile) inC() box { return box{row: t.i, col: t.j, rows: t.m, cols: t.n} }

// sidesOfC is for messages.
func (t tile) sidesOfC() string { return fmt.Sprintf("%d by %d", t.m, t.n) }

// A grid cuts a product into tiles of one size, but for those at its far edges.
type grid struct{ whole, size tile }

// counts returns the number of tiles along each side.
func (g grid) counts() (m, n, k int) {
	m = kit.Pieces(g.whole.m, g.size.m)
	n = kit.Pieces(g.whole.n, g.size.n)
	k = kit.Pieces(g.whole.k, g.size.k)
	return m, n, k
}

// tile returns the tile with an index along each side.
func (g grid) tile(mi, ni, ki int) tile {
	t := tile{i: mi * g.size.m, j: ni * g.size.n, l: ki * g.size.k}
	t.m = min(g.size.m, g.whole.m-t.i)
	t.n = min(g.size.n, g.whole.n-t.j)
	t.k = min(g.size.k, g.whole.k-t.l)
	return t
}
