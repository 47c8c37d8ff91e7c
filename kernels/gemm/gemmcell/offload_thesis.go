package gemmcell

import (
	"cmp"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A thesisOffload runs the thesis's variants. Each SPE computes a consecutive range of the tile products, and
// writes each result to a separate buffer in main memory. The PPE then adds those partial results and merges them
// into C.
type thesisOffload struct {
	Product
	grid
	buffers  int          // local-store buffers for each of A, B and C
	partials cellmodel.EA // the results, in the order of the tile products
}

// planThesis chooses the tile size for p, and allocates the partial results. Under local placement, each SPE's
// results lie in the memory of that SPE's chip.
func planThesis(chip *cellmodel.Chip, p Product) *thesisOffload {
	t := &thesisOffload{
		Product: p,
		grid:    grid{whole: p.asTile()},
		buffers: cmp.Or(p.chosen.buffers, 1),
	}
	if p.chosen.tile > 0 {
		t.resize(p.chosen.tile)
	} else {
		t.sizeForStore(&chip.Machine)
	}
	t.partials = chip.Alloc(t.count() * t.partialBytes())
	for spe := range p.SPEs {
		first, count := t.share(spe)
		chip.Place(t.partial(first), count*t.partialBytes(), spe)
	}
	return t
}

// source returns the description of the routine for a tile of k terms.
func (t *thesisOffload) source(k int) source {
	return source{
		variant:    t.Variant,
		transposed: t.Transposed,
		k:          k,
		unroll:     cmp.Or(t.chosen.unroll, thesisUnroll[t.Variant]),
		without:    t.chosen.without,
	}
}

// count returns the number of tile products.
func (t *thesisOffload) count() int {
	down, across, deep := t.counts()
	return down * across * deep
}

// partialBytes returns the room for one partial result, which is a whole number of cache lines.
func (t *thesisOffload) partialBytes() int {
	return cellmodel.RoundUp(t.size.inC().bytes(), cellmodel.Line)
}

// partial returns the address of the result of the tile product with the given index.
func (t *thesisOffload) partial(index int) cellmodel.EA {
	return t.partials.Add(index * t.partialBytes())
}

// tileAt returns the tile product with the given index. As the index grows, the columns of C vary fastest, and the
// rows of A, as it is stored, vary slowest.
func (t *thesisOffload) tileAt(index int) tile {
	down, across, deep := t.counts()
	column := index % across
	indexInA := index / across // counts A's tiles, row by row
	row, depth := indexInA/deep, indexInA%deep
	if t.Transposed { // the rows of A are then the terms of the sums
		depth, row = indexInA/down, indexInA%down
	}
	return t.tile(row, column, depth)
}

// share returns the range of tile products that an SPE computes. As in the thesis, the last SPE also takes the
// remainder.
func (t *thesisOffload) share(spe int) (first, count int) {
	each := max(t.count()/t.SPEs, 1)
	first = min(spe*each, t.count())
	if spe == t.SPEs-1 {
		return first, t.count() - first
	}
	return first, min(each, t.count()-first)
}

// chargePPE charges the PPE for what addAndMerge does.
func (t *thesisOffload) chargePPE(ppe *cellmodel.PPE) {
	m := &ppe.Chip().Machine
	elements := float64(t.C.Rows * t.C.Cols)
	_, _, partialsPerElement := t.counts()
	if partialsPerElement > 1 {
		addNs := m.PPE.AddNs * float64(partialsPerElement) * elements
		ppe.Work(addCost, m.Cycles(addNs))
	}
	mergeNs := m.PPE.MergeNs * elements
	ppe.Work(mergeCost, m.Cycles(mergeNs))
}

// control is the code that each SPE runs.
func (t *thesisOffload) control(spe *cellmodel.SPE) {
	if t.buffers == 1 {
		t.inSequence(spe)
	} else {
		t.overlapped(spe)
	}
}

// inSequence is the thesis's control code. It fetches a tile's columns one at a time, multiplies, and puts the
// result. Nothing overlaps, so one tag serves.
func (t *thesisOffload) inSequence(spe *cellmodel.SPE) {
	const tag = 0
	largestA, largestB := t.size.boxes(t.Transposed)
	a := kit.NewBuffer(spe, largestA.bytes(), tag)
	b := kit.NewBuffer(spe, largestB.bytes(), tag)
	c := kit.NewBuffer(spe, t.partialBytes(), tag)
	table := t.newTable(spe)
	waitForEach := t.chosen.without != columnWaits
	fetch := func(into kit.Buffer, from Matrix, part box) {
		columnBytes := part.rows * kit.Double
		for j := range part.cols {
			into.Add(j*columnBytes).Get(from.at(part.row, part.col+j), columnBytes)
			if waitForEach {
				into.Wait()
			}
		}
	}
	first, count := t.share(spe.ID)
	for index := first; index < first+count; index++ {
		part := t.tileAt(index)
		inA, inB := part.boxes(t.Transposed)
		fetch(a, t.A, inA)
		fetch(b, t.B, inB)
		if !waitForEach {
			spe.Wait(tag)
		}
		t.compute(spe, part, c.LS, a.LS, b.LS, table)
		c.Put(t.partial(index), part.inC().bytes())
		c.Wait()
	}
}

// overlapped is the control code for two or more buffers, which fetches the next tiles while it multiplies one. It
// uses DMA lists, since a command for each column would fill the queue of the DMA engine (the MFC) and block the
// SPU.
func (t *thesisOffload) overlapped(spe *cellmodel.SPE) {
	firstOutTag := cellmodel.Tag(t.buffers) // after the operands' tags
	out := kit.NewRing(spe, kit.Buffers{Count: t.buffers, Bytes: t.partialBytes(), FirstTag: firstOutTag})
	table := t.newTable(spe)
	in := newOperands(spe, &t.Product, t.size, t.buffers)

	first, count := t.share(spe.ID)
	fetch := func(step int) { in.fetch(step, t.tileAt(first+step)) }
	for step := range kit.Prefetch(count, t.buffers-1, fetch) {
		part := t.tileAt(first + step)
		a, b := in.await(step, part)
		c := out.At(step)
		c.Wait() // for the put of the buffer's previous result
		t.compute(spe, part, c.LS, a, b, table)
		c.Put(t.partial(first+step), part.inC().bytes())
	}
	out.Wait()
}

// A table holds the local-store addresses of A's columns, for a routine whose source.usesTable is true.
type table struct {
	ls      cellmodel.LS
	columns []int32 // the host's copy, to be stored at ls
}

func (t *thesisOffload) newTable(spe *cellmodel.SPE) table {
	return table{ls: spe.Alloc(t.tableBytes()), columns: make([]int32, even(t.size.k))}
}

// compute multiplies a tile whose operands have arrived at a and b, and leaves the result at c.
func (t *thesisOffload) compute(spe *cellmodel.SPE, part tile, c, a, b cellmodel.LS, table table) {
	code := t.source(part.k)
	inA, _ := part.boxes(t.Transposed) // the routine knows B's pitch from k
	if code.usesTable() {
		columns := table.columns[:inA.cols]
		for j := range columns {
			columns[j] = int32(a + j*inA.rows*kit.Double)
		}
		cellmodel.Store(spe, table.ls, columns)
		a = table.ls
	}
	spe.Call(thesisRoutine(code), c, a, b, part.m, part.n, inA.rows)
}

// addAndMerge sums the partial results into C. It takes no modelled time. For each element, the tile with the
// first terms has the lowest index, so it overwrites C before the other tiles add to it.
func (t *thesisOffload) addAndMerge(chip *cellmodel.Chip) {
	columnBuffer := make([]float64, t.size.m)
	earlierBuffer := make([]float64, t.size.m)
	for index := range t.count() {
		part := t.tileAt(index)
		column := columnBuffer[:part.m]   // of the partial result
		earlier := earlierBuffer[:part.m] // the sums of the earlier terms
		for j := range part.n {
			inC := t.C.at(part.i, part.j+j)
			inPartial := t.partial(index).Add(j * part.m * kit.Double)
			cellmodel.Get(chip, inPartial, column)
			if part.l > 0 { // C holds the sums of earlier terms
				cellmodel.Get(chip, inC, earlier)
				floats.Add(column, earlier)
			}
			cellmodel.Put(chip, inC, column)
		}
	}
}
