package dwtcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file sizes the buffers to the local store.

const (
	// routineRoom is the local store that is kept for the routines of a pass.
	routineRoom = 13 << 10

	// A row that does not fit is cut into strips, at multiples of stripUnit
	// columns so that the low band's pieces are whole lines.
	stripUnit = 2 * line / word

	// A row buffer holds a strip of one row, or of its two bands. The margins
	// take the neighbours, the alignment with memory, and a loop's spare trips.
	rowMargins = 8 * line
	bandMargin = line // before each band
	// The samples start beyond the low band's start, so they can be split in place.
	sampleMargin = bandMargin + 2*line
)

// rowBuffer is the size of a buffer for a strip of some columns.
func rowBuffer(columns int) int { return columns*word + rowMargins }

// groupBuffer is the size of a buffer for one row of a column group. A whole
// line leaves room for the spare trips of an unrolled loop.
func (t *transform) groupBuffer() int { return max(t.group*word, line) }

// liftingRows is the number of group buffers that the vertical pass lifts from and into.
func (t *transform) liftingRows() (inputs, outputs int) {
	if t.interleaved {
		return 2 * t.depth, 2 * t.depth
	}
	return liftOperands * t.buffers, t.buffers
}

// rowsPerItem is how many rows a [rowPass] takes at once.
func (t *transform) rowsPerItem() int {
	if t.fused {
		return 2
	}
	return 1
}

// rowBuffers is the number of buffers that a [rowPass] has room for.
func (t *transform) rowBuffers() int {
	streaming := 2 * t.buffers * t.rowsPerItem()
	switch {
	case t.fused:
		return streaming + maxSteps // the state of the vertical cascade
	case t.cascaded:
		return streaming
	}
	return streaming + 1 // for the odd samples
}

// fit makes the strips as wide as a machine's local store allows, or says what
// it cannot hold.
func (t *transform) fit(m *machine.Machine) error {
	room := cellmodel.UsableStore(m) - routineRoom
	overfull := func(buffers string, bytes int, instead string) error {
		return kit.Overfull(fmt.Sprintf("%s, which take %d bytes, and the routines", buffers, bytes), m, instead)
	}

	inputs, outputs := t.liftingRows()
	groupBuffers := inputs + outputs + t.batch
	if t.cascaded {
		groupBuffers += maxSteps
	}
	bytes := groupBuffers * (t.groupBuffer() + word) // with an entry in a table
	if !t.fused && bytes > room {
		rows := fmt.Sprintf("%d rows of a group of %d columns", groupBuffers, t.group)
		return overfull(rows, bytes, "a smaller group or batch")
	}

	rowBuffers := t.rowBuffers()
	columns := (room/rowBuffers - rowMargins) / word
	if columns < stripUnit {
		strips := fmt.Sprintf("%d strips of %d columns", rowBuffers, stripUnit)
		return overfull(strips, rowBuffers*rowBuffer(stripUnit), "fewer buffers")
	}
	t.maxStrip = columns / stripUnit * stripUnit
	return nil
}

// strips returns the number of strips in a level's rows, and of stripUnits.
func (t *transform) strips(l *level) (strips, units int) {
	return kit.Pieces(l.columns.hi, t.maxStrip), kit.Pieces(l.columns.hi, stripUnit)
}

// nthStrip returns the columns of a level's n'th strip. They are as even as can be.
func (t *transform) nthStrip(l *level, n int) axis {
	strips, units := t.strips(l)
	start, end := n*units/strips*stripUnit, (n+1)*units/strips*stripUnit
	return axis{start, min(end, l.columns.hi)}
}

func (t *transform) widestStrip(l *level) int {
	strips, units := t.strips(l)
	return kit.Pieces(units, strips) * stripUnit
}
