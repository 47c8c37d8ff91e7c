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
	scalar      bool // a loop's trip takes one sample, not a vector
	fixedPoint  bool // 9/7 works on integers
	interleaved bool // the vertical pass is one sweep
	overlapped  bool // the sweep runs while one band is copied
	cascaded    bool // the lifting steps pass their results in registers, along the rows too
	fused       bool // the two directions are one pass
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
	// checked says whether the vertical pass calls checkTransfer.
	checked bool
	// maxStrip is the most columns of a row that one buffer holds.
	maxStrip int
}

// newTransform returns the problem's transform, without its levels, or says why the
// local store cannot hold it.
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
	t.checked = !t.cascaded && p.Value("without") != transferChecks
	return t, t.fit(&p.Machine)
}

// along returns the code that filters an axis.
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

// liftingBuffers describes the vertical pass's input and output rings. Each has count
// buffers, and a buffer holds rowsIn or rowsOut rows of a group.
func (t *transform) liftingBuffers() (count, rowsIn, rowsOut int) {
	if t.interleaved {
		return t.depth, 2, 2
	}
	return t.buffers, liftOperands, 1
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
	streaming := 2 * t.buffers * t.rowsPerItem() // in the input ring and the output ring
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

	lifting, rowsIn, rowsOut := t.liftingBuffers()
	groupBuffers := lifting*(rowsIn+rowsOut) + t.batch
	if t.cascaded {
		groupBuffers += maxSteps
	}
	bytes := groupBuffers * (t.groupBuffer() + word) // each with its address in a groupRing's table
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

// nthStrip returns the columns of a level's nth strip. The strips are as nearly of one width as can be.
func (t *transform) nthStrip(l *level, n int) span {
	strips, units := t.strips(l)
	firstUnit, endUnit := n*units/strips, (n+1)*units/strips
	return span{firstUnit * stripUnit, min(endUnit*stripUnit, l.columns.hi)}
}

// widestStrip is in columns.
func (t *transform) widestStrip(l *level) int {
	strips, units := t.strips(l)
	return kit.Pieces(units, strips) * stripUnit
}
