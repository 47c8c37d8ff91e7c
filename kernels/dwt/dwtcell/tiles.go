package dwtcell

import (
	"fmt"
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// This file sizes the buffers to the local store, and shares out the rows.

const (
	// routineRoom is the local store that is kept for the routines of a pass.
	routineRoom = 10 << 10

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

// fit makes the strips as wide as a machine's local store allows, or says what
// it cannot hold.
func (t *transform) fit(m *machine.Machine) error {
	room := cellmodel.UsableStore(m) - routineRoom
	outgrown := func(what string, bytes int, keys string) error {
		return fmt.Errorf("%s take %d bytes, and a local store of %d KiB has %d for buffers; "+
			"lower %s, or raise spu.local_store_kib", what, bytes, m.SPU.LocalStoreKiB, room, keys)
	}

	inputs, outputs := t.liftingRows()
	groupBuffers := inputs + outputs + t.batch
	if t.cascaded {
		groupBuffers += maxSteps
	}
	bytes := groupBuffers * (t.groupBuffer() + word) // with an entry in a table
	if !t.fused && bytes > room {
		return outgrown(fmt.Sprintf("%d rows of a group of %d columns", groupBuffers, t.group), bytes, "group or batch")
	}

	rowBuffers := 2 * t.buffers * t.rowsPerItem()
	switch {
	case t.fused:
		rowBuffers += maxSteps // the state of the vertical cascade
	case !t.cascaded:
		rowBuffers++ // for the odd samples
	}
	columns := (room/rowBuffers - rowMargins) / word
	if columns < stripUnit {
		return outgrown(fmt.Sprintf("%d strips of a row", rowBuffers), rowBuffers*rowBuffer(stripUnit), "buffers")
	}
	t.maxStrip = columns / stripUnit * stripUnit
	return nil
}

// strips returns the number of strips in a level's rows, and of stripUnits.
func (t *transform) strips(l *level) (strips, units int) {
	return sizes.Pieces(l.columns.hi, t.maxStrip), sizes.Pieces(l.columns.hi, stripUnit)
}

// nthStrip returns the columns of a level's n'th strip. They are as even as can be.
func (t *transform) nthStrip(l *level, n int) axis {
	strips, units := t.strips(l)
	start, end := n*units/strips*stripUnit, (n+1)*units/strips*stripUnit
	return axis{start, min(end, l.columns.hi)}
}

func (t *transform) widestStrip(l *level) int {
	strips, units := t.strips(l)
	return sizes.Pieces(units, strips) * stripUnit
}

// A tile is a run of rows in one strip of one plane.
type tile struct {
	plane int
	strip axis // starts at a multiple of stripUnit, and so perhaps before the first column
	top   int  // the coordinate of the first row, which in a fused pass may lie above the plane
	items int  // rows, or in a fused pass pairs of them
}

// tiles yields an SPE's share of a level. The items are numbered down each strip,
// strip after strip and plane after plane, and each SPE has a run of them.
func (t *transform) tiles(l *level, spe int) iter.Seq[tile] {
	top, perStrip := l.rows.lo, l.rows.len()
	if t.fused {
		top, perStrip = l.rows.pairs(t.along(l.rows).parity(0))
	}
	strips, _ := t.strips(l)
	total := t.planes * strips * perStrip
	return func(yield func(tile) bool) {
		next, end := spe*total/t.spes, (spe+1)*total/t.spes
		for next < end {
			strip, item := next/perStrip, next%perStrip
			run := tile{
				plane: strip / strips,
				strip: t.nthStrip(l, strip%strips),
				top:   top + item*t.rowsPerItem(),
				items: min(perStrip-item, end-next),
			}
			if !yield(run) {
				return
			}
			next += run.items
		}
	}
}

// place puts the rows of each SPE's tiles in the memory of that SPE's chip.
func (t *transform) place(chip *cellmodel.Chip, l *level) {
	p := &rowPass{transform: t, level: l}
	for spe := range t.spes {
		for p.tile = range t.tiles(l, spe) {
			own := axis{p.top, p.top + p.items*t.rowsPerItem()}.within(l.rows)
			for y := own.lo; y < own.hi; y++ {
				samples := p.samplePiece(0, y, p.strip).wholeLines()
				chip.Place(samples.ea, samples.size, spe)
				for _, band := range p.bandPieces(0, y, p.strip.within(l.columns)) {
					if band.size > 0 {
						chip.Place(band.ea, band.size, spe)
					}
				}
			}
		}
	}
}
