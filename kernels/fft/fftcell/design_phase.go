package fftcell

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/fft"
	"github.com/cellbench/cellbench/kernels/kit"
)

// maxChunks is the most parts that a tile is read or written in.
const maxChunks = 8

// radices are those that a pass may have, largest first.
var radices = []int{16, 12, 10, 9, 8, 6, 5, 4, 3, 2}

// A rowShape is the size of a tile's row.
type rowShape struct {
	width int // points
	pitch int // bytes in the local store
}

// A phase transforms the columns of a matrix, a tile at a time. A tile is all
// the rows of a few columns.
type phase struct {
	rows, columns int
	rowShape
	// radices has one for each pass, and their product is rows. The first pass has no twiddles.
	radices []int
}

func newPhase(rows, columns, width int) phase {
	pitch := width * pointBytes
	if columns%2 == 1 {
		pitch += quadword // every other row starts half way through one
	}
	return phase{rows: rows, columns: columns, rowShape: rowShape{width: width, pitch: pitch}}
}

// split returns radices whose product is n, largest first and none above limit,
// or nil if there are none. It prefers few radices, and then ones of like size.
func split(n, limit int) (best []int) {
	if n == 1 || (n <= limit && slices.Contains(radices, n)) {
		return []int{n}
	}
	for _, radix := range radices {
		if radix > limit || n%radix != 0 {
			continue
		}
		rest := split(n/radix, radix)
		if rest == nil {
			continue
		}
		list := append([]int{radix}, rest...)
		moreAlike := len(list) == len(best) && slices.Min(list) > slices.Min(best)
		if best == nil || len(list) < len(best) || moreAlike {
			best = list
		}
	}
	return best
}

func (ph *phase) tiles() int { return kit.Pieces(ph.columns, ph.width) }

// leaves is the number of butterflies per column in the leaf pass, which is that of the first radix.
func (ph *phase) leaves() int { return ph.rows / ph.radices[0] }

// chunks is the number of parts in which a tile crosses main memory.
func (ph *phase) chunks() int { return min(maxChunks, ph.leaves()) }

// chunk returns the rows of chunk c, which are whole butterflies of the first radix.
func (ph *phase) chunk(c int) (first, end int) {
	firstLeaf := c * ph.leaves() / ph.chunks()
	endLeaf := (c + 1) * ph.leaves() / ph.chunks()
	return firstLeaf * ph.radices[0], endLeaf * ph.radices[0]
}

// longestChunk is in rows.
func (ph *phase) longestChunk() int { return kit.Pieces(ph.leaves(), ph.chunks()) * ph.radices[0] }

// order returns the matrix's row for each row of a tile: its digits reversed.
func (ph *phase) order() []int {
	order := make([]int, ph.rows)
	for row := range order {
		digits := row
		for _, radix := range ph.radices {
			order[row] = order[row]*radix + digits%radix
			digits /= radix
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
		// A butterfly's row 0 has no twiddle. An even radix gets a spare one, which fills a quadword.
		for row := 1; row <= twiddleBytes(radix)/pointBytes; row++ {
			table = append(table, fft.Twiddle(j*row, span*radix))
		}
	}
	return table
}

// routines returns the routine of each pass.
func (ph *phase) routines(leaf, others passKind, inverse bool) []*asm.Routine {
	leafShape := passShape{kind: leaf, radix: ph.radices[0], width: ph.width, swapped: inverse}
	list := []*asm.Routine{passRoutine(leafShape)}
	for _, radix := range ph.radices[1:] {
		list = append(list, passRoutine(passShape{kind: others, radix: radix, width: ph.width}))
	}
	return list
}

// An access is what a phase does with its matrix in main memory.
type access uint8

const (
	reading access = iota
	writing
)

// estimate is a rough count of cycles: those of the busiest SPE, and those of
// main memory. It only ranks the ways to cut up a transform; no result is taken
// from it.
func (ph *phase) estimate(spes int, a access) float64 {
	const ( // in cycles
		perLevel = 0.8 // for a point, in each halving of the rows
		perPoint = 2
		perRow   = 10
		perLine  = 17 // of main memory
	)
	pointCycles := perLevel*math.Log2(float64(ph.rows)) + perPoint
	rowCycles := float64(ph.width)*pointCycles + perRow
	tileCycles := float64(ph.rows) * rowCycles
	computing := float64(kit.Pieces(ph.tiles(), spes)) * tileCycles
	moving := float64(ph.tiles()*ph.rows) * ph.linesPerRow(spes, a) * perLine
	return computing + moving
}

// linesPerRow is the time that main memory spends on a tile's row, in lines. Part
// of a line counts as a whole one, or as two if it is written.
func (ph *phase) linesPerRow(spes int, a access) float64 {
	lines := 1.0
	if ph.columns%ph.width != 0 { // some rows straddle two lines
		lines += float64(ph.pitch) / cellmodel.Line
	}
	hasPartLines := lines > 1 || ph.pitch != cellmodel.Line
	if a == writing && hasPartLines {
		extraPieces := float64(ph.columns % 2) // a row may start or end inside a quadword
		lines = 2 * (lines + extraPieces)
	}
	rowBytes := ph.columns * pointBytes
	if rowBytes%cellmodel.Line != 0 {
		return lines
	}
	// A column of lines can lie in few banks, and each is busy for several lines' time.
	const (
		banks     = 16
		bankLines = 8 // how long a bank is busy, in lines
	)
	stride := rowBytes / cellmodel.Line
	evenPart := 1 << bits.TrailingZeros(uint(stride)) // the largest power of two that divides it
	banksPerTile := max(banks/evenPart, 1)
	banksInUse := banksPerTile * min(spes, ph.tiles())
	return lines * max(bankLines/float64(banksInUse), 1)
}
