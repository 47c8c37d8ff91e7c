package gemmcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// streams is the tuned offload. Each SPE owns whole blocks of C, so the PPE has
// nothing to add. A block stays in the local store while panels of A and B
// stream past it, double-buffered, each fetched by one DMA list.
type streams struct {
	Product
	grid
}

const (
	maxBlock = 50       // rows or columns of C
	maxPanel = 512      // terms; the first panel's fetch is not hidden
	codeRoom = 24 << 10 // bytes for routines and lists
)

func planStreams(p Product) *streams {
	s := &streams{p, grid{whole: p.whole()}}
	whole := &s.grid.whole
	whole.m, whole.k = even(whole.m), even(whole.k)

	// Choose the blocks that give the busiest SPE the least to do.
	least := math.MaxInt
	for down := range 2 * p.SPEs {
		for across := range 2 * p.SPEs {
			m := even(sizes.Pieces(whole.m, sizes.Pieces(whole.m, maxBlock)+down))
			n := sizes.Pieces(whole.n, sizes.Pieces(whole.n, maxBlock)+across)
			if cost := sizes.Pieces(sizes.Pieces(whole.m, m)*sizes.Pieces(whole.n, n), p.SPEs) * (m*n + m + n); cost < least {
				least, s.size = cost, tile{m: m, n: n}
			}
		}
	}

	// A panel is as long as fits. With a length that matches that of B's
	// columns within a line, every column lands at its own offset in memory,
	// and takes one bus request a line rather than two.
	const perLine = cellmodel.Line / double
	room := cellmodel.LocalStore - codeRoom - 4*s.size.m*s.size.n*double
	k := min(room/(2*(s.size.m+s.size.n)*double), maxPanel)
	s.size.k = min(k-(k-whole.k%perLine)%perLine, whole.k)
	return s
}

func (s *streams) pattern() pattern {
	const long = 64 // blocks; fewer are quick to run in full
	switch _, across, panels := s.counts(); {
	case across < long:
		return pattern{period: 2 * across}
	case panels > 1:
		return pattern{period: 2, run: across, runs: 2}
	default: // the DMA shows, and varies with a block's offset in a line
		return pattern{period: 16, run: across, runs: 2}
	}
}

// A stage is a buffer that one DMA list fills or empties.
type stage struct {
	ls   int
	list *cellmodel.List
}

func newStage(spe *cellmodel.SPE, elements, cols int) stage {
	return stage{spe.Alloc(elements*double + cellmodel.Line), spe.NewList(cols)}
}

// at is where a box lies in the buffer: at the same offset in a line as in memory.
func (st stage) at(m Matrix, part box) int {
	return st.ls + int(m.at(part.row, part.col)%cellmodel.Line)
}

// describe makes the stage's list that of a box.
func (st stage) describe(m Matrix, part box) (ls int, list *cellmodel.List) {
	st.list.Reset()
	for j := range part.cols {
		st.list.Add(m.at(part.row, part.col+j), part.rows*double)
	}
	return st.at(m, part), st.list
}

func (s *streams) multiply(spe *cellmodel.SPE) {
	const putTag = 2 // and 3; the gets use 0 and 1
	var a, b, c [2]stage
	sizeA, _ := s.size.boxes(s.Transposed)
	for i := range 2 {
		a[i], b[i] = newStage(spe, sizeA.rows*sizeA.cols, sizeA.cols), newStage(spe, s.size.k*s.size.n, s.size.n)
		c[i] = newStage(spe, s.size.m*s.size.n, s.size.n)
	}
	pairs := spe.Alloc(2 * s.size.m * s.size.n * double)

	down, across, panels := s.counts()
	first, blocks := spe.Share(down * across)
	tileAt := func(step int) tile {
		block := first + step/panels
		return s.tile(block/across, block%across, step%panels)
	}
	fetch := func(step int) {
		if step < blocks*panels {
			inA, inB := tileAt(step).boxes(s.Transposed)
			ls, list := a[step%2].describe(s.A, inA)
			spe.GetList(ls, list, cellmodel.Tag(step%2))
			ls, list = b[step%2].describe(s.B, inB)
			spe.GetList(ls, list, cellmodel.Tag(step%2))
		}
	}
	fetch(0)
	for index := range s.pattern().repeat(spe, first, blocks) {
		block := index - first
		part, tag := tileAt(block*panels), cellmodel.Tag(putTag+block%2)
		inC := box{part.i, part.j, part.m, part.n}
		spe.Wait(tag)
		out, list := c[block%2].describe(s.C, inC)
		sums := out
		if s.Transposed {
			sums = pairs
		}
		for panel := range spe.Repeat(panels, 2) {
			step := block*panels + panel
			fetch(step + 1)
			spe.Wait(cellmodel.Tag(step % 2))
			inA, inB := tileAt(step).boxes(s.Transposed)
			s.update(spe, tileAt(step), sums, a[step%2].at(s.A, inA), b[step%2].at(s.B, inB))
		}
		if s.Transposed {
			spe.Call(addLanes(), out, pairs, part.m*part.n/2)
		}
		spe.PutList(out, list, tag)
	}
	spe.Wait(putTag, putTag+1)
}

// update adds one panel's terms to a block's sums, a register tile at a time.
func (s *streams) update(spe *cellmodel.SPE, part tile, sums, a, b int) {
	rows, cols := 10, 10
	sumSize, rowStep, pitchA := double, double, part.m*double
	if s.Transposed {
		cols, sumSize, rowStep, pitchA = 5, 2*double, part.k*double, part.k*double
	}
	for j := 0; j < part.n; j += cols {
		for i := 0; i < part.m; i += rows {
			shape := registerTile{min(rows, part.m-i), min(cols, part.n-j), s.Transposed, part.l == 0, spe.Chip().Machine.SPU.Timing()}
			spe.Call(blocked(shape), sums+(i+j*part.m)*sumSize, part.m*sumSize, a+i*rowStep, pitchA, b+j*part.k*double, part.k*double, part.k/2)
		}
	}
}
