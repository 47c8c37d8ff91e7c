package fftcell

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/fft"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

const (
	chunks  = 8 // that a tile is read or written in, at most
	staging = 4 // blocks on their way to the second phase
	// keptTables is the most bytes of turn tables that stay in a local store.
	keptTables = 16 << 10
)

var (
	radices = []int{16, 12, 10, 9, 8, 6, 5, 4, 3, 2}
	widths  = []int{16, 8, 4}
)

// A rowShape is a tile's row: its points, and its bytes in the local store.
type rowShape struct{ width, pitch int }

// A phase transforms the columns of a matrix, a tile at a time.
type phase struct {
	rows, columns int
	rowShape
	radices []int // the first is that of the pass with no twiddles
}

func newPhase(rows, columns, width int) phase {
	// Rows of odd length start half way through a quadword in turn, and need one more.
	return phase{rows: rows, columns: columns, rowShape: rowShape{width, width*pointSize + columns%2*quadword}}
}

// split returns the fewest and most even radices whose product is n, largest
// first and none above limit, or nil if there are none.
func split(n, limit int) (best []int) {
	if n == 1 || n <= limit && slices.Contains(radices, n) {
		return []int{n}
	}
	for _, radix := range radices {
		if radix > limit || n%radix != 0 {
			continue
		}
		if rest := split(n/radix, radix); rest != nil {
			if list := append([]int{radix}, rest...); best == nil || len(list) < len(best) ||
				len(list) == len(best) && slices.Min(list) > slices.Min(best) {
				best = list
			}
		}
	}
	return best
}

func (ph *phase) tiles() int { return sizes.Pieces(ph.columns, ph.width) }

// chunks is the number of parts in which a tile crosses main memory.
func (ph *phase) chunks() int { return min(chunks, ph.rows/ph.radices[0]) }

// chunk returns the rows of one, which are whole butterflies of the first radix.
func (ph *phase) chunk(c int) (first, end int) {
	leaf := ph.radices[0]
	return c * (ph.rows / leaf) / ph.chunks() * leaf, (c + 1) * (ph.rows / leaf) / ph.chunks() * leaf
}

func (ph *phase) longestChunk() int {
	return sizes.Pieces(ph.rows/ph.radices[0], ph.chunks()) * ph.radices[0]
}

// order returns the matrix's row for each row of a tile: its digits reversed.
func (ph *phase) order() []int {
	order := make([]int, ph.rows)
	for row := range order {
		digits := row
		for _, radix := range ph.radices {
			order[row], digits = order[row]*radix+digits%radix, digits/radix
		}
	}
	return order
}

// span is the length of the sub-transforms that a pass joins or leaves.
func (ph *phase) span(pass int) int {
	span := 1
	for _, radix := range ph.radices[:pass] {
		span *= radix
	}
	return span
}

// twiddles returns the table of a pass other than pass 0.
func (ph *phase) twiddles(pass int) (table []complex64) {
	radix, span := ph.radices[pass], ph.span(pass)
	for j := range span {
		for q := range twiddleBytes(radix) / pointSize {
			table = append(table, fft.Twiddle(j*(q+1), span*radix))
		}
	}
	return table
}

// routines returns the routine of each pass.
func (ph *phase) routines(leaf, others passKind, inverse bool) []*asm.Routine {
	list := []*asm.Routine{passRoutine(passShape{leaf, ph.radices[0], ph.width, inverse})}
	for _, radix := range ph.radices[1:] {
		list = append(list, passRoutine(passShape{kind: others, radix: radix, width: ph.width}))
	}
	return list
}

// effort ranks the ways to cut up a transform, in rough cycles: those of the
// busiest SPE, and those of memory, where part of a line counts as a whole one,
// or as two if it is written. No result is taken from it.
func (ph *phase) effort(spes int, writes bool) float64 {
	const perLevel, perPoint, perRow, perLine = 0.8, 2, 10, 17
	tile := float64(ph.rows) * (float64(ph.width)*(perLevel*math.Log2(float64(ph.rows))+perPoint) + perRow)
	lines := 1.0
	if ph.columns%ph.width != 0 {
		lines += float64(ph.pitch) / cellmodel.Line
	}
	if writes && (lines > 1 || ph.pitch != cellmodel.Line) {
		lines = 2 * (lines + float64(ph.columns%2))
	}
	// A column of lines can lie in few banks, and each is busy for several lines' time.
	const banks, bankLines = 16, 8
	if stride := ph.columns * pointSize / cellmodel.Line; ph.columns*pointSize%cellmodel.Line == 0 {
		inUse := max(banks/(stride&-stride), 1) * min(spes, ph.tiles())
		lines *= max(bankLines/float64(inUse), 1)
	}
	return float64(sizes.Pieces(ph.tiles(), spes))*tile + float64(ph.tiles()*ph.rows)*lines*perLine
}

// A plan is the tuned variant's way through one size. The input is the matrix
// of the first phase and the output that of the second, which has a row for
// each column of the first. SPE i has tiles i, i+p, i+2p and so on of each.
type plan struct {
	spes          int
	first, second phase
	// resident is set if the second phase's tiles all fit the local stores.
	// Otherwise they wait in main memory.
	resident bool
	buffers  int // for tiles that come from main memory

	firstPasses, secondPasses []*asm.Routine
	turn                      *asm.Routine
}

// newPlan chooses the least effort that fits a local store.
func newPlan(n, spes int, inverse bool) (*plan, error) {
	type candidate struct {
		plan
		effort float64
	}
	var candidates []candidate
	for rows := 1; rows <= min(n, cellmodel.LocalStore/vectorSize); rows++ {
		for i := 0; n%rows == 0 && i < len(widths)*len(widths); i++ {
			p := plan{spes: spes, first: newPhase(rows, n/rows, widths[i/len(widths)]), second: newPhase(n/rows, rows, widths[i%len(widths)])}
			if max(p.firstTile(), p.secondTile()) < cellmodel.LocalStore {
				candidates = append(candidates, candidate{p, p.first.effort(spes, false) + p.second.effort(spes, true)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.effort, b.effort) })
	for _, c := range candidates {
		p := &c.plan
		p.first.radices, p.second.radices = split(p.first.rows, radices[0]), split(p.second.rows, radices[0])
		if !p.fit() { // even without its code, which takes time to build
			continue
		}
		p.firstPasses, p.secondPasses = p.first.routines(firstPass, inTime, inverse), p.second.routines(lastPass, inFrequency, inverse)
		if p.turn = turnRoutine(turnShape{p.first.rowShape, p.second.rowShape}); p.fit() {
			return p, nil
		}
	}
	return nil, fmt.Errorf("no tiling of %d points fits a local store; use machine=host", n)
}

// fit chooses the best use of the local store that there is room for.
func (p *plan) fit() bool {
	for _, p.resident = range []bool{true, false} {
		for p.buffers = 2; p.buffers > 0; p.buffers-- {
			bytes := 0
			p.layOut(func(size int) int { bytes += cellmodel.RoundUp(size, cellmodel.Line); return 0 })
			if bytes+p.otherBytes() <= cellmodel.LocalStore {
				return true
			}
		}
	}
	return false
}

// otherBytes bounds what the routines and the DMA lists take.
func (p *plan) otherBytes() int {
	const slides, listElement = 1 << 10, 8
	bytes := slides + chunks*cellmodel.RoundUp(p.listLength()*listElement, quadword)
	for _, r := range slices.Compact(slices.Concat(p.firstPasses, p.secondPasses, []*asm.Routine{p.turn})) {
		if r != nil {
			bytes += len(r.Code)
		}
	}
	return bytes
}

// listLength is the most pieces in a chunk. A row of output that starts or ends
// inside a quadword takes up to three.
func (p *plan) listLength() int {
	return max(p.first.longestChunk(), p.second.longestChunk()*(1+2*(p.second.columns%2)))
}

// firstTile is the size of a tile of the first phase, which is cut into whole blocks.
func (p *plan) firstTile() int { return p.second.tiles() * p.second.width * p.first.pitch }

func (p *plan) secondTile() int {
	return cellmodel.RoundUp(p.second.rows*p.second.pitch, cellmodel.Line)
}

// tableBytes is the size of one tile's twiddles for the turn: a row for each
// row of a block, then one for each block.
func (p *plan) tableBytes() int {
	return cellmodel.RoundUp((p.second.width+p.second.tiles())*p.first.width*pointSize, cellmodel.Line)
}

func (p *plan) keepsTables() bool {
	rounds := sizes.Pieces(p.first.tiles(), p.spes)
	return rounds == 1 || rounds*p.tableBytes() <= keptTables
}

// A layout is the addresses of the buffers, which are the same on every SPE.
type layout struct {
	firstTiles, secondTiles       []int
	blocks, tables                []int
	firstTwiddles, secondTwiddles []int // by pass
}

func (p *plan) layOut(alloc func(bytes int) int) (l layout) {
	several := func(count, bytes int) []int {
		list := make([]int, count)
		for i := range list {
			list[i] = alloc(bytes)
		}
		return list
	}
	twiddles := func(ph *phase) []int {
		list := make([]int, len(ph.radices))
		for pass := 1; pass < len(list); pass++ {
			list[pass] = alloc(ph.span(pass) * twiddleBytes(ph.radices[pass]))
		}
		return list
	}
	rounds := sizes.Pieces(p.first.tiles(), p.spes)
	if p.resident {
		l.firstTiles = several(min(p.buffers, rounds), p.firstTile())
		l.secondTiles = several(sizes.Pieces(p.second.tiles(), p.spes), p.secondTile())
	} else {
		l.firstTiles = several(p.buffers, max(p.firstTile(), p.secondTile()))
		l.secondTiles = l.firstTiles
	}
	if !p.keepsTables() {
		rounds = 1
	}
	l.blocks, l.tables = several(staging, p.first.width*p.second.pitch), several(rounds, p.tableBytes())
	l.firstTwiddles, l.secondTwiddles = twiddles(&p.first), twiddles(&p.second)
	return l
}
