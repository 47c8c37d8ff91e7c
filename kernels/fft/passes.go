package fft

import (
	"slices"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/scratch"
	"github.com/cellbench/cellbench/kernels/fft/internal/block"
)

const (
	// pointFloats is the size of a point: its real part and its imaginary part.
	pointFloats = 2

	// batchFloats is how much data goes through all the early merges at a time.
	// It leaves half of a 32 KiB level 1 cache to the twiddles.
	batchFloats = 4096

	// threadGrain is the fewest points that a thread is given. One core transforms that many in about 7 µs (see
	// docs/host.md). The value is a choice: with fewer, more of the time goes to handing out each pass.
	threadGrain = 1 << 14
)

// passes is a factorisation with its tables: all that a transform of several passes needs. The package comment
// defines leaf, merge, leg, block and group.
type passes struct {
	lanes   int     // points in a block
	threads int     // at least 1
	scale   float32 // 1/n, for the inverse transform

	leaf      leafRoutine
	srcStride int      // floats between the legs of the leaf
	groups    int      // the number of groups of columns; each is one iteration of the leaf's loop
	rowBlocks int      // blocks in each row that the leaf writes
	leafTable []uint32 // see leafFunc

	merges []merge // all but the last

	last      merge
	dstStride int      // floats between the last merge's outputs
	lastTable []uint32 // see lastFunc

	scratchFloats int                   // the size of a work array; 0 if the intermediate data fit in the output
	spareMemory   scratch.Pool[float32] // lends the work arrays
}

// A merge is one pass after the leaf.
type merge struct {
	mergeRoutine
	stride   int       // floats in a leg, and so from one leg to the next
	blocks   int       // blocks in a leg
	count    int       // transforms that the pass makes
	batch    int       // how many of those transforms to make at a time
	twiddles []float32 // for each block of a leg, a block of twiddles for every leg but the first
}

// transformFloats returns the size in the work array of each transform that the pass makes.
func (m *merge) transformFloats() int { return m.radix * m.stride }

// newPasses builds the tables with which the factorisation f transforms n points.
func newPasses(n, threads int, f factorisation) *passes {
	merges := newMerges(n, f)
	columns := n / f.leaf.radix
	last := merges[len(merges)-1]
	lastLegPoints := n / last.radix
	p := &passes{
		lanes:   f.lanes,
		threads: parallel.Threads(threads, n, threadGrain),
		scale:   1 / float32(n),

		leaf:      f.leaf,
		srcStride: pointFloats * columns,
		groups:    block.Count(f.leaf.columns, columns),
		rowBlocks: f.rowBlocks(),
		leafTable: leafTable(f.leaf.columns, merges),

		merges: merges[:len(merges)-1],

		last:      last,
		dstStride: pointFloats * lastLegPoints,
		lastTable: lastTable(f, lastLegPoints),
	}
	if f.overlaps() {
		p.scratchFloats = last.transformFloats()
	}
	return p
}

// newMerges returns the merges of a transform of n points, in the order that they run.
func newMerges(n int, f factorisation) []merge {
	var merges []merge
	roots := newRoots(n)
	legPoints := f.leaf.radix
	for _, routine := range f.merges {
		starts := blockStarts(f.lanes, f.leaf.radix, legPoints)
		transformPoints := legPoints * routine.radix
		m := merge{
			mergeRoutine: routine,
			stride:       pointFloats * f.lanes * len(starts),
			blocks:       len(starts),
			count:        n / transformPoints,
		}
		m.batch = max(batchFloats/m.transformFloats(), 1)
		m.fillTwiddles(f.lanes, starts, roots)
		merges = append(merges, m)
		legPoints = transformPoints
	}
	return merges
}

// lastTable returns the table that a [lastFunc] reads: where each block of a leg starts in the output, in floats.
func lastTable(f factorisation, legPoints int) []uint32 {
	table := blockStarts(f.lanes, f.leaf.radix, legPoints)
	for i := range table {
		table[i] *= pointFloats
	}
	return table
}

// blockStarts returns the first point of each block of a leg. A leg is a whole number of the leaf's rows, and no
// block spans two rows.
func blockStarts(lanes, rowPoints, legPoints int) []uint32 {
	row := block.Starts(lanes, rowPoints)
	starts := make([]uint32, 0, legPoints/rowPoints*len(row))
	for first := 0; first < legPoints; first += rowPoints {
		for _, start := range row {
			starts = append(starts, uint32(first+start))
		}
	}
	return starts
}

// fillTwiddles lays the twiddles out in the order that the pass reads them. starts comes from blockStarts, and
// roots is for the whole transform, of n points.
func (m *merge) fillTwiddles(lanes int, starts []uint32, roots roots) {
	m.twiddles = make([]float32, m.stride*(m.radix-1))
	blockFloats := pointFloats * lanes
	rest := m.twiddles
	for _, start := range starts {
		for lane := range lanes {
			point := int(start) + block.Point(lanes, lane)
			// A leg needs Twiddle(leg*point, n/m.count), which equals Twiddle(leg*step, n).
			step := point * m.count
			for leg := 1; leg < m.radix; leg++ {
				w := roots.at(leg * step)
				i := blockFloats*(leg-1) + lane
				rest[i] = real(w)
				rest[i+lanes] = imag(w)
			}
		}
		rest = rest[blockFloats*(m.radix-1):]
	}
}

// leafTable returns the table that a [leafFunc] reads, for groups of width columns. Each column goes to the row whose
// number is the column's number with its mixed-radix digits reversed. There is a digit for each merge. The last
// merge has the column's least significant digit, and so the row's most significant.
func leafTable(width int, merges []merge) []uint32 {
	rowOf := []uint32{0} // where each column's row starts, in floats
	for _, m := range slices.Backward(merges) {
		lower := rowOf // the columns whose digit for this merge is 0
		rowOf = slices.Grow(rowOf, (m.radix-1)*len(lower))
		for digit := 1; digit < m.radix; digit++ {
			for _, row := range lower {
				rowOf = append(rowOf, row+uint32(digit*m.stride))
			}
		}
	}
	groups := block.Starts(width, len(rowOf))
	table := make([]uint32, 0, len(groups)*(1+width))
	for _, first := range groups {
		table = append(table, uint32(pointFloats*first))
		table = append(table, rowOf[first:first+width]...)
	}
	return table
}
