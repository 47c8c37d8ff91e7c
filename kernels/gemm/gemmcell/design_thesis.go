package gemmcell

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// The sizes of the thesis's tiles, from its Table 5. A tile's terms are the products that it adds to each of its
// elements of C.
const (
	thesisTerms       = 100 // of AᵀB and AB
	thesisVectorTerms = 250 // of Aᵀx
	thesisVectorRows  = 59  // of C in Aᵀx
)

// timesVector reports whether the product is Aᵀx.
func (t *thesisOffload) timesVector() bool { return t.Transposed && t.C.Cols == 1 }

// resize sets the size of a tile that has the given even number of terms. The tile has the proportions of the
// thesis's Table 5, but is no larger than the product.
func (t *thesisOffload) resize(terms int) {
	half := even(terms / 2)
	switch {
	case t.timesVector():
		t.size = tile{m: thesisVectorRows, n: 1, k: terms}
	case t.Transposed:
		t.size = tile{m: terms, n: half, k: terms}
	default:
		t.size = tile{m: half, n: terms, k: terms}
	}
	t.size.m = min(t.size.m, t.whole.m)
	t.size.n = min(t.size.n, t.whole.n)
	t.size.k = min(t.size.k, t.whole.k)
}

// sizeForStore chooses a tile that takes about the same fraction of the local store as the thesis's tile took of
// 256 KiB. If extra buffers or longer routines leave no room for such a tile, it halves the tile's longer side in C
// until the tile fits.
func (t *thesisOffload) sizeForStore(m *machine.Machine) {
	scale := float64(cellmodel.UsableStore(m)) / cellmodel.LocalStore
	terms := thesisTerms * math.Sqrt(scale) // every side of the tile grows with its terms
	if t.timesVector() {
		terms = thesisVectorTerms * scale // the other sides are fixed
	}
	const tripTerms = 50 // in one iteration (a trip) of the thesis's most unrolled loop, which takes 25 pairs
	trips := int(math.Round(terms / tripTerms))
	t.resize(trips * tripTerms)
	const leastSide = 2 // the doubles in a quadword
	for !t.fits(m) && max(t.size.m, t.size.n) > leastSide {
		if t.size.m >= t.size.n {
			t.size.m = even(t.size.m / 2)
		} else {
			t.size.n = even(t.size.n / 2)
		}
	}
}

// fits reports whether the local store holds the buffers and the routines.
func (t *thesisOffload) fits(m *machine.Machine) bool {
	inA, inB := t.size.boxes(t.Transposed)
	perTile := boxBufferBytes(inA) + boxBufferBytes(inB) + t.partialBytes()
	bytes := t.buffers*perTile + t.tableBytes() + t.routineBytes(t.size.k)
	last := t.whole.k % t.size.k // the terms of a shorter tile at the far edge
	if last > 0 {
		bytes += t.routineBytes(last)
	}
	return bytes <= cellmodel.UsableStore(m)
}

// routineBytes returns the size of the routine for a tile of k terms.
func (t *thesisOffload) routineBytes(k int) int { return len(thesisRoutine(t.source(k)).Code) }

// tableBytes returns the size of the table of A's column addresses.
func (t *thesisOffload) tableBytes() int {
	return cellmodel.RoundUp(even(t.size.k)*addressBytes, cellmodel.Line)
}
