package fftcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/fft"
	"github.com/cellbench/cellbench/kernels/kit"
)

// maxChunks is the most chunks in a tile. A chunk is a run of rows that one DMA list reads or writes. The value
// is a choice: with more chunks, the leaf pass overlaps more of the tile's transfer, but each takes a tag and a list.
const maxChunks = 8

// maxRadix is the largest radix of a pass. A butterfly holds two data registers and a pointer for each row, and two
// registers for each twiddle, so one of twice this radix would not fit the SPU's 128 registers.
const maxRadix = 16

// passRadices lists the radices that a pass may have, largest first. They are the sizes up to maxRadix with no prime
// factor but 2, 3 and 5, except 15: the work of [complexOps.oddDFT] grows with the square of the radix.
var passRadices = []int{maxRadix, 12, 10, 9, 8, 6, 5, 4, 3, 2}

// A rowShape is the size of a tile's row.
type rowShape struct {
	width int // points
	pitch int // bytes in the local store
}

// A phase transforms the columns of a matrix, a tile at a time. A tile is all the rows of a few columns. The
// transform of a tile is a sequence of passes. Pass 0, the leaf pass, works on adjacent rows and has no twiddles.
// A plan's first phase runs its passes from 0 up, and its second phase runs them down to 0.
type phase struct {
	rows, columns int
	rowShape
	// radices has the radix of each pass. Their product is rows.
	radices []int
}

// newPhase returns a phase whose tiles are width columns wide. It has no radices yet.
func newPhase(rows, columns, width int) phase {
	ph := phase{rows: rows, columns: columns, rowShape: rowShape{width: width, pitch: width * pointBytes}}
	if ph.unaligned() {
		ph.pitch += quadword
	}
	return ph
}

// unaligned reports whether the matrix's odd rows start half way through a quadword, which holds two points. A tile's
// part of such a row spans one more quadword.
func (ph *phase) unaligned() bool { return ph.columns%2 == 1 }

// chooseRadices returns radices whose product is n, largest first and none above limit, or nil if there are none. It
// prefers the fewest radices, and then the list whose smallest radix is largest. For n = 1 it returns the one radix 1,
// since every phase needs a leaf pass.
func chooseRadices(n, limit int) (best []int) {
	isRadix := n <= limit && slices.Contains(passRadices, n)
	if isRadix || n == 1 {
		return []int{n}
	}
	for _, radix := range passRadices {
		if radix > limit || n%radix != 0 {
			continue
		}
		rest := chooseRadices(n/radix, radix)
		if rest == nil {
			continue
		}
		list := append([]int{radix}, rest...)
		betterBalanced := len(list) == len(best) && slices.Min(list) > slices.Min(best)
		if best == nil || len(list) < len(best) || betterBalanced {
			best = list
		}
	}
	return best
}

// tiles returns the number of tiles that cover the matrix. The last may have fewer columns.
func (ph *phase) tiles() int { return kit.Pieces(ph.columns, ph.width) }

// leaves returns the number of butterflies per column in the leaf pass.
func (ph *phase) leaves() int { return ph.rows / ph.radices[0] }

// chunks returns the number of chunks in which a tile moves to or from main memory.
func (ph *phase) chunks() int { return min(maxChunks, ph.leaves()) }

// chunk returns the rows [first, end) of chunk c. They are whole butterflies of the leaf pass.
func (ph *phase) chunk(c int) (first, end int) {
	return parallel.Split(ph.rows, ph.radices[0], ph.chunks(), c)
}

// longestChunk returns the most rows in a chunk.
func (ph *phase) longestChunk() int { return kit.Pieces(ph.leaves(), ph.chunks()) * ph.radices[0] }

// order returns the matrix's row for each row of a tile. It is the tile's row number with its mixed-radix digits
// reversed.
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

// span returns the length of the sub-transforms that a pass combines (in the first phase) or produces (in the
// second).
func (ph *phase) span(pass int) int {
	span := 1
	for _, radix := range ph.radices[:pass] {
		span *= radix
	}
	return span
}

// twiddles returns the twiddles of a pass other than pass 0, butterfly after butterfly.
func (ph *phase) twiddles(pass int) (table []complex64) {
	radix, span := ph.radices[pass], ph.span(pass)
	// A butterfly's row 0 has no twiddle. An even radix gets one unused twiddle, to fill the last quadword.
	perButterfly := twiddleBytes(radix) / pointBytes
	for butterfly := range span {
		for row := 1; row <= perButterfly; row++ {
			table = append(table, fft.Twiddle(butterfly*row, span*radix))
		}
	}
	return table
}

// routines returns the routine of each pass. leaf is the kind of pass 0, and others is the kind of the rest.
func (ph *phase) routines(leaf, others passKind, inverse bool) []*asm.Routine {
	leafShape := passShape{kind: leaf, radix: ph.radices[0], width: ph.width, swapped: inverse}
	list := []*asm.Routine{passRoutine(leafShape)}
	for _, radix := range ph.radices[1:] {
		list = append(list, passRoutine(passShape{kind: others, radix: radix, width: ph.width}))
	}
	return list
}
