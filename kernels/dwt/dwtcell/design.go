package dwtcell

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A variant is a set of optimisations.
type variant struct {
	name        string
	scalar      bool // each loop iteration takes one sample, not a vector
	fixedPoint  bool // 9/7 works on integers
	interleaved bool // the vertical pass does all its lifting steps in one sweep down the columns
	overlapped  bool // the sweep runs while a copier moves one band
	cascaded    bool // the lifting steps pass their results in registers, in both directions
	fused       bool // one pass does both the vertical and the horizontal lifting
}

var variants = []variant{
	{name: "reference", scalar: true},
	{name: "fixed", fixedPoint: true},
	{name: "simd"},
	{name: "interleaved", interleaved: true},
	{name: "overlapped", interleaved: true, overlapped: true},
	{name: "unrolled", interleaved: true, overlapped: true, cascaded: true},
	{name: "tuned", cascaded: true, fused: true},
}

func variantNames() (names []string) {
	for _, v := range variants {
		names = append(names, v.name)
	}
	return names
}

// A transform is one run of a variant over the levels of an image.
type transform struct {
	variant
	arithmetic
	inverse      bool
	planes, spes int
	levels       []level

	// These are the kernel's keys of the same names.
	group, buffers, depth, batch, unroll int
	// checked says whether the vertical pass calls checkTransfer before each DMA command.
	checked bool
	// maxStrip is the most columns of a row that one buffer holds.
	maxStrip int
}

// newTransform returns the problem's transform, without its levels. It fails if the transform's buffers do not fit
// the local store.
func (p *problem[T]) newTransform() (*transform, error) {
	t := &transform{
		variant:    p.variant(),
		arithmetic: p.arithmetic,
		inverse:    p.inverse,
		planes:     p.planes,
		spes:       p.SPEs(),
		group:      p.Int("group"),
		buffers:    p.Int("buffers"),
		depth:      p.Int("depth"),
		batch:      p.Int("batch"),
		unroll:     p.Int("unroll"),
	}
	// The cascaded variants are not the authors' code, and never check their transfers.
	t.checked = !t.cascaded && p.Value("without") != transferChecks
	return t, t.fit(&p.Machine)
}

// along returns the filter and the style of loop for an axis that covers the coordinates a.
func (t *transform) along(a span) code {
	c := code{
		filter: filter{arithmetic: t.arithmetic, inverse: t.inverse, lone: a.len() == 1},
		Style:  kit.Vector,
	}
	switch {
	case t.scalar:
		c.Style = kit.Scalar
	case t.fused:
		c.Style = kit.Pipelined
	case t.cascaded:
		c.unroll = t.unroll
	}
	return c
}

const (
	// routineRoom is the bytes of local store that are reserved for the routines of a pass.
	routineRoom = 13 << 10

	// A row that does not fit is cut into strips, at multiples of stripUnit
	// columns so that the low band's pieces are whole lines.
	stripUnit = 2 * line / word

	// A row buffer holds one strip of a row, either as samples or as two bands. rowMargins is its extra bytes, for
	// the strip's neighbours, for matching the alignment in main memory, and for loops that overrun the strip.
	rowMargins = 8 * line
	bandMargin = line // bytes before each band
	// sampleMargin is the bytes before the samples. They start after the place where the low band starts, so that
	// they can be split in place.
	sampleMargin = bandMargin + 2*line
)

// rowBuffer returns the size in bytes of a buffer for a strip of the given number of columns.
func rowBuffer(columns int) int { return columns*word + rowMargins }

// groupBuffer returns the size in bytes of a buffer for one row of a column group. It is at least a line, which
// leaves room for an unrolled loop to overrun a narrow group.
func (t *transform) groupBuffer() int { return max(t.group*word, line) }

// liftingBuffers describes the vertical pass's input and output rings. Each has count
// buffers, and a buffer holds rowsIn or rowsOut rows of a group.
func (t *transform) liftingBuffers() (count, rowsIn, rowsOut int) {
	if t.interleaved {
		return t.depth, 2, 2
	}
	return t.buffers, liftOperands, 1
}

// rowsPerItem returns how many rows a [rowPass] takes at once.
func (t *transform) rowsPerItem() int {
	if t.fused {
		return 2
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
	return streaming + 1 // for the odd samples
}

// fit sets maxStrip to the widest strip that the machine's local store allows. It fails if the vertical pass's
// buffers, or even the narrowest strips, do not fit.
func (t *transform) fit(m *machine.Machine) error {
	room := cellmodel.UsableStore(m) - routineRoom
	overfull := func(buffers string, bytes int, instead string) error {
		return kit.Overfull(fmt.Sprintf("%s, which take %d bytes, and the routines", buffers, bytes), m, instead)
	}

	ringLength, rowsIn, rowsOut := t.liftingBuffers()
	groupBuffers := ringLength*(rowsIn+rowsOut) + t.batch
	if t.cascaded {
		groupBuffers += maxSteps // the state of the cascade
	}
	bytes := groupBuffers * (t.groupBuffer() + word) // each with its address in a groupRing's table
	if !t.fused && bytes > room {                    // the fused variant has no vertical pass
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

// strips returns the number of strips that a level's rows are cut into, and the rows' width in stripUnits.
func (t *transform) strips(l *level) (strips, units int) {
	return kit.Pieces(l.columns.hi, t.maxStrip), kit.Pieces(l.columns.hi, stripUnit)
}

// nthStrip returns the columns of a level's nth strip. The strips' widths are as nearly equal as possible.
func (t *transform) nthStrip(l *level, n int) span {
	strips, units := t.strips(l)
	firstUnit, endUnit := n*units/strips, (n+1)*units/strips
	return span{firstUnit * stripUnit, min(endUnit*stripUnit, l.columns.hi)}
}

// widestStrip returns the width of a level's widest strip, in columns.
func (t *transform) widestStrip(l *level) int {
	strips, units := t.strips(l)
	return kit.Pieces(units, strips) * stripUnit
}
