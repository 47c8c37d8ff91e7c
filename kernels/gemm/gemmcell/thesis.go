package gemmcell

import (
	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/cellmodel"
)

// tiles is the thesis's offload. Each SPE takes a run of tile products, and for
// each one fetches the columns of A and B one at a time, multiplies, and puts
// the result in a buffer of its own. Nothing overlaps. The PPE then adds the
// partial results and merges them into C.
type tiles struct {
	Product
	grid
	partials cellmodel.EA
}

func planTiles(chip *cellmodel.Chip, p Product) *tiles {
	t := &tiles{Product: p, grid: grid{p.whole(), tile{m: 50, n: 100, k: 100}}} // the thesis's Table 5
	switch {
	case p.Transposed && p.C.Cols == 1:
		t.size = tile{m: 59, n: 1, k: 250}
	case p.Transposed:
		t.size = tile{m: 100, n: 50, k: 100}
	}
	t.partials = chip.Alloc(t.count() * t.pitch())
	for spe := range p.SPEs {
		first, count := t.share(spe)
		chip.Place(t.partial(first), count*t.pitch(), spe)
	}
	return t
}

func (t *tiles) count() int {
	m, n, k := t.counts()
	return m * n * k
}

// pitch is the bytes from one partial result to the next.
func (t *tiles) pitch() int {
	return cellmodel.RoundUp(min(t.size.m, t.grid.whole.m)*min(t.size.n, t.grid.whole.n)*double, cellmodel.Line)
}

func (t *tiles) partial(index int) cellmodel.EA { return t.partials.Add(index * t.pitch()) }

// at returns a tile product. They go along the long side of A last.
func (t *tiles) at(index int) tile {
	m, n, k := t.counts()
	if t.Transposed {
		return t.tile(index/n%m, index%n, index/(m*n))
	}
	return t.tile(index/(n*k), index%n, index/n%k)
}

func (t *tiles) pattern() pattern {
	const long = 4096 // tiles; fewer are quick to run in full
	m, inner, middle := t.counts()
	if t.Transposed {
		middle = m
	}
	switch {
	case inner >= long:
		return pattern{period: 1, run: inner, runs: middle}
	case middle >= long:
		return pattern{period: inner, run: inner * middle, runs: 1}
	}
	return pattern{period: inner * middle}
}

// share is an SPE's run. As in the thesis, the last takes the remainder too.
func (t *tiles) share(spe int) (first, count int) {
	each := max(t.count()/t.SPEs, 1)
	first = min(spe*each, t.count())
	if spe == t.SPEs-1 {
		return first, t.count() - first
	}
	return first, min(each, t.count()-first)
}

func (t *tiles) finish(ppe *cellmodel.PPE) {
	chip, whole := ppe.Chip(), t.grid.whole
	if _, _, terms := t.counts(); terms > 1 {
		ppe.Work(addCost, chip.Machine.Cycles(chip.Machine.PPE.AddNs*float64(terms*whole.m*whole.n)))
	}
	ppe.Work(mergeCost, chip.Machine.Cycles(chip.Machine.PPE.MergeNs*float64(whole.m*whole.n)))
	if chip.Mode == cellmodel.Exact {
		t.addAndMerge(chip)
	}
}

func (t *tiles) multiply(spe *cellmodel.SPE) {
	const tag = 0
	a, b := spe.Alloc(even(t.size.m)*t.size.k*double), spe.Alloc(t.size.k*t.size.n*double)
	c, table := spe.Alloc(t.pitch()), spe.Alloc(4*t.size.k)
	fetch := func(ls int, m Matrix, part box) {
		for j := range part.cols {
			spe.Get(ls+j*part.rows*double, m.at(part.row, part.col+j), part.rows*double, tag)
			if t.without != columnWaits {
				spe.Wait(tag)
			}
		}
	}
	first, count := t.share(spe.ID)
	for index := range t.pattern().repeat(spe, first, count) {
		part := t.at(index)
		inA, inB := part.boxes(t.Transposed)
		fetch(a, t.A, inA)
		fetch(b, t.B, inB)
		if t.without == columnWaits {
			spe.Wait(tag)
		}
		code, operand := source{t.Variant, t.Transposed, part.k, pairsPerTrip[t.Variant], t.without}, a
		if code.usesTable() {
			columns := make([]int32, inA.cols)
			for j := range columns {
				columns[j] = int32(a + j*inA.rows*double)
			}
			cellmodel.Store(spe, table, columns)
			operand = table
		}
		spe.Call(compiled(code), c, operand, b, part.m, part.n, inA.rows)
		spe.PutAll(c, t.partial(index), part.m*part.n*double, tag)
		spe.Wait(tag)
	}
}

func (t *tiles) addAndMerge(chip *cellmodel.Chip) {
	term, sum := make([]float64, t.size.m), make([]float64, t.size.m)
	for index := range t.count() {
		part := t.at(index)
		term, sum = term[:part.m], sum[:part.m]
		for j := range part.n {
			cellmodel.Get(chip, t.partial(index).Add(j*part.m*double), term)
			if part.l > 0 {
				cellmodel.Get(chip, t.C.at(part.i, part.j+j), sum)
				floats.Add(term, sum)
			}
			cellmodel.Put(chip, t.C.at(part.i, part.j+j), term)
		}
	}
}
