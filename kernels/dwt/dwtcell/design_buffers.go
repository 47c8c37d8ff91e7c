package dwtcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file sizes a transform's buffers, and cuts the rows into strips that fit them.

const (
	// routineRoom is the bytes of local store that are reserved for the routines of a pass. It is enough for
	// those of every variant, as TestRoutinesFitTheirRoom checks.
	routineRoom = 13 * bytesize.KiB

	// A row that does not fit a buffer is cut into strips, at multiples of stripUnit columns. The low band has every
	// other column, so its part of a strip is whole cache lines.
	stripUnit = 2 * line / word

	// A row buffer holds one strip of a row, either as samples or as two bands. rowMargins is its extra bytes, for
	// the strip's neighbours, for matching the alignment in main memory, and for loops that overrun the strip. Each
	// band gets half of them, which leaves more than two lines after the band.
	rowMargins = 8 * line
	// bandMargin is the fewest bytes before each band. Its alignment adds less than a line.
	bandMargin = line
	// sampleMargin is the bytes before the samples. They start more than a line after the low band starts, so that
	// they can be split in place.
	sampleMargin = bandMargin + 2*line
)

// rowBufferBytes returns the size of a buffer for a strip of the given number of columns.
func rowBufferBytes(columns int) int { return columns*word + rowMargins }

// groupBufferBytes returns the size of a buffer for one row of a column group. It is at least a line, which leaves
// room for an unrolled loop to overrun a narrow group.
func (t *transform) groupBufferBytes() int { return max(t.group*word, line) }

// liftingBuffers describes the vertical pass's input and output rings. Each has count buffers, and a buffer holds
// rowsIn or rowsOut rows of a group.
func (t *transform) liftingBuffers() (count, rowsIn, rowsOut int) {
	if t.interleaved {
		return t.depth, pairRows, pairRows
	}
	return t.buffers, liftOperands, 1
}

// rowsPerItem returns how many rows a [rowPass] takes at once.
func (t *transform) rowsPerItem() int {
	if t.fused {
		return pairRows
	}
	return 1
}

// rowBuffers returns the number of row buffers that a [rowPass] needs.
func (t *transform) rowBuffers() int {
	streaming := 2 * t.buffers * t.rowsPerItem() // in the input ring and the output ring
	switch {
	case t.fused:
		return streaming + maxSteps // the state of the vertical cascade
	case t.cascaded:
		return streaming
	}
	return streaming + 1 // for the odd samples of a row that is split in place
}

// bufferRoom returns the bytes of local store that a pass has for its buffers.
func bufferRoom(m *machine.Machine) int { return cellmodel.UsableStore(m) - routineRoom }

// overfull returns the error for buffers that take more than bufferRoom.
func overfull(buffers string, bytes int, m *machine.Machine, instead string) error {
	return kit.Overfull(fmt.Sprintf("%s, which take %d bytes, and the routines", buffers, bytes), m, instead)
}

// checkGroupBuffers returns an error if the vertical pass's buffers do not fit the machine's local store.
func (t *transform) checkGroupBuffers(m *machine.Machine) error {
	if t.fused { // there is no vertical pass
		return nil
	}
	ringLength, rowsIn, rowsOut := t.liftingBuffers()
	rows := ringLength * (rowsIn + rowsOut)
	rows += t.batch // the buffers of the copier
	if t.cascaded {
		rows += maxSteps // the state of the cascade
	}
	const tableEntry = word // a row's address, in a groupRing's table
	bytes := rows * (t.groupBufferBytes() + tableEntry)
	if bytes > bufferRoom(m) {
		what := fmt.Sprintf("%d rows of a group of %d columns", rows, t.group)
		return overfull(what, bytes, m, "a smaller group or batch")
	}
	return nil
}

// chooseMaxStrip sets maxStrip to the widest strip that the machine's local store allows. It fails if even the
// narrowest strips do not fit.
func (t *transform) chooseMaxStrip(m *machine.Machine) error {
	buffers := t.rowBuffers()
	bytesEach := bufferRoom(m) / buffers
	columns := (bytesEach - rowMargins) / word
	if columns < stripUnit {
		what := fmt.Sprintf("%d strips of %d columns", buffers, stripUnit)
		return overfull(what, buffers*rowBufferBytes(stripUnit), m, "fewer buffers")
	}
	t.maxStrip = round.AlignDown(columns, stripUnit)
	return nil
}

// strips returns the number of strips that a level's rows are cut into.
func (t *transform) strips(l *level) int { return kit.Pieces(l.columns.hi, t.maxStrip) }

// nthStrip returns the columns of a level's nth strip. The first strip starts at 0, even if the level's first column
// is 1. Counted in whole stripUnits, the strips' widths differ by at most one.
func (t *transform) nthStrip(l *level, n int) span {
	lo, hi := parallel.Split(l.columns.hi, stripUnit, t.strips(l), n)
	return span{lo, hi}
}

// widestStrip returns the columns in a level's widest strip, rounded up to a multiple of stripUnit.
func (t *transform) widestStrip(l *level) int {
	units := kit.Pieces(l.columns.hi, stripUnit)
	return kit.Pieces(units, t.strips(l)) * stripUnit
}
