package gemmcell

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/kit"
)

// Sizes in bytes.
const (
	addressBytes = kit.Word // of an address in the local store

	// Tuned AᵀB accumulates each element of C as two sums, one in each lane of a vector: that of the even terms and
	// that of the odd terms. This is the size of the two.
	laneSumsBytes = 2 * kit.Double
)

// A choices value holds the experiment's keys that override a variant's defaults. A zero field keeps the default,
// and the defaults always fit the local store.
type choices struct {
	tile    int    // the terms in a tile of the thesis's variants, or the side of a block of C in tuned
	buffers int    // the number of buffers for each matrix
	unroll  int    // the unroll factor of the innermost loop
	without string // the fitted code shape to leave out; see routines.go
}

// A box is a rectangular part of a matrix, whose top left element is (row, col).
type box struct{ row, col, rows, cols int }

func (b box) bytes() int { return b.rows * b.cols * kit.Double }

// A tile is part of a product. It covers the m by n elements of C that start at (i, j), and the k terms of their
// sums that start at term l.
type tile struct{ i, j, l, m, n, k int }

// boxes returns the parts of A and B that a tile needs. transposed selects the product AᵀB instead of AB. Each box has
// an even number of rows, so that its columns are whole quadwords (16 bytes). The routines take terms in pairs, so in
// AB, where each term has a column of A, A's box has an even number of columns too.
func (t tile) boxes(transposed bool) (a, b box) {
	b = box{row: t.l, col: t.j, rows: even(t.k), cols: t.n}
	if transposed {
		return box{row: t.l, col: t.i, rows: even(t.k), cols: t.m}, b
	}
	return box{row: t.i, col: t.l, rows: even(t.m), cols: even(t.k)}, b
}

// inC returns the part of C that a tile adds to.
func (t tile) inC() box { return box{row: t.i, col: t.j, rows: t.m, cols: t.n} }

// sidesOfC describes the size of the tile's part of C, for error messages.
func (t tile) sidesOfC() string { return fmt.Sprintf("%d by %d", t.m, t.n) }

// A grid cuts a product into tiles of one size. The last tile along each side may be smaller.
type grid struct {
	whole tile // the entire product
	size  tile // only its sides m, n and k are used
}

// counts returns the number of tiles along the sides m, n and k.
func (g grid) counts() (down, across, deep int) {
	down = kit.Pieces(g.whole.m, g.size.m)
	across = kit.Pieces(g.whole.n, g.size.n)
	deep = kit.Pieces(g.whole.k, g.size.k)
	return down, across, deep
}

// tile returns the tile whose indices along the sides m, n and k are mi, ni and ki.
func (g grid) tile(mi, ni, ki int) tile {
	t := tile{i: mi * g.size.m, j: ni * g.size.n, l: ki * g.size.k}
	t.m = min(g.size.m, g.whole.m-t.i)
	t.n = min(g.size.n, g.whole.n-t.j)
	t.k = min(g.size.k, g.whole.k-t.l)
	return t
}
