package dwtcell

import (
	"github.com/cellbench/cellbench/kernels/kit"
)

// A variant is a set of optimisations.
type variant struct {
	name        string
	scalar      bool // each loop iteration takes one sample, not a vector
	fixedPoint  bool // the 9/7 wavelet is computed in fixed point, not in float32
	interleaved bool // the vertical pass does all its lifting steps in one [sweep] down the columns
	overlapped  bool // the sweep runs while a [copier] moves one band
	cascaded    bool // the lifting steps pass their results in registers, along both axes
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

	// plan sets these.
	levels       []level // finest first
	memoriesUsed int     // the most chips whose memory a level uses

	// These are the kernel's keys of the same names.
	group   int // columns that the vertical pass takes together
	buffers int // buffers in each ring of a [rowPass] or a [stepwise]
	depth   int // buffers in each ring of a [sweep]
	batch   int // rows that a [copier] buffers
	unroll  int // trips that the unrolled variant's loops take together

	// checked says whether the vertical pass calls checkTransfer before each DMA command.
	checked bool
	// maxStrip is the most columns of a row that one buffer holds. chooseMaxStrip sets it.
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
	if err := t.checkGroupBuffers(&p.Machine); err != nil {
		return nil, err
	}
	if err := t.chooseMaxStrip(&p.Machine); err != nil {
		return nil, err
	}
	return t, nil
}

// along returns the filter and the style of loop for an axis, given the coordinates that it covers.
func (t *transform) along(axis span) code {
	c := code{
		filter: filter{arithmetic: t.arithmetic, inverse: t.inverse, lone: axis.len() == 1},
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
