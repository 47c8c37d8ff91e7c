package gemmcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A box is part of a matrix.
type box struct{ row, col, rows, cols int }

func (b box) bytes() int { return b.rows * b.cols * double }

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

func (t tile) inC() box { return box{row: t.i, col: t.j, rows: t.m, cols: t.n} }

func (t tile) sidesOfC() string { return fmt.Sprintf("%d by %d", t.m, t.n) }

// A grid cuts a product into tiles of one size, but for those at its far edges.
type grid struct{ whole, size tile }

// counts returns the number of tiles along each side.
func (g grid) counts() (m, n, k int) {
	return kit.Pieces(g.whole.m, g.size.m), kit.Pieces(g.whole.n, g.size.n), kit.Pieces(g.whole.k, g.size.k)
}

// tile returns the tile with an index along each side.
func (g grid) tile(mi, ni, ki int) tile {
	t := tile{i: mi * g.size.m, j: ni * g.size.n, l: ki * g.size.k}
	t.m = min(g.size.m, g.whole.m-t.i)
	t.n = min(g.size.n, g.whole.n-t.j)
	t.k = min(g.size.k, g.whole.k-t.l)
	return t
}

// A stage is a buffer that one DMA list fills or empties.
type stage struct {
	ls   int
	list *cellmodel.List
}

// newStage allocates a stage for boxes up to a size.
func newStage(spe *cellmodel.SPE, largest box) stage {
	return stage{spe.Alloc(largest.bytes() + cellmodel.Line), spe.NewList(largest.cols)}
}

// stageBytes is the most that newStage takes of the local store.
func stageBytes(largest box) int {
	return largest.bytes() + largest.cols*listElement + 2*cellmodel.Line
}

// at is where a box lies in the buffer: at the same offset in a line as in memory.
func (st stage) at(m Matrix, part box) int {
	return st.ls + int(m.at(part.row, part.col)%cellmodel.Line)
}

// describe makes the stage's list that of a box.
func (st stage) describe(m Matrix, part box) {
	st.list.Reset()
	for j := range part.cols {
		st.list.Add(m.at(part.row, part.col+j), part.rows*double)
	}
}

// operands are a ring of buffers for the parts of A and B that tiles need. An
// SPE's tile number n uses slot n modulo the ring's depth, which is also its tag.
type operands struct {
	*Product
	spe  *cellmodel.SPE
	a, b []stage
}

func newOperands(spe *cellmodel.SPE, p *Product, largest tile, depth int) operands {
	o := operands{Product: p, spe: spe}
	inA, inB := largest.boxes(p.Transposed)
	for range depth {
		o.a = append(o.a, newStage(spe, inA))
		o.b = append(o.b, newStage(spe, inB))
	}
	return o
}

// fetch starts to get a tile's operands.
func (o operands) fetch(n int, part tile) {
	slot := n % len(o.a)
	get := func(st stage, m Matrix, part box) {
		st.describe(m, part)
		o.spe.GetList(st.at(m, part), st.list, cellmodel.Tag(slot))
	}
	inA, inB := part.boxes(o.Transposed)
	get(o.a[slot], o.A, inA)
	get(o.b[slot], o.B, inB)
}

// await waits for a tile's operands, and returns their addresses.
func (o operands) await(n int, part tile) (a, b int) {
	slot := n % len(o.a)
	o.spe.Wait(cellmodel.Tag(slot))
	inA, inB := part.boxes(o.Transposed)
	return o.a[slot].at(o.A, inA), o.b[slot].at(o.B, inB)
}
