package dwtcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

// A variant is one rung of the ladder.
type variant struct {
	name        string
	scalar      bool
	fixedPoint  bool // for 9/7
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

// along returns the code that filters an axis.
func (t *transform) along(a axis) code {
	c := code{filter{t.arithmetic, t.inverse, a.len() == 1}, style{scalar: t.scalar, pipelined: t.fused}}
	if t.cascaded && !t.fused {
		c.unrolled = t.unroll
	}
	return c
}

// A pass is work that the SPEs share, and that the PPE waits for. Its program
// returns with all its DMA complete.
type pass struct {
	vertical bool
	workers  int // the SPEs that take part; the rest are idle
	program  func(*cellmodel.SPE)
}

// passes lists the transform's passes in order.
func (t *transform) passes() []pass {
	if len(t.levels) == 0 { // an SPE is asked, and finds nothing to do
		return []pass{{workers: 1, program: func(*cellmodel.SPE) {}}}
	}
	var all []pass
	for i := range t.levels {
		l := &t.levels[i]
		columns := func(spe *cellmodel.SPE) { t.columnPass(spe, l) }
		rows := func(spe *cellmodel.SPE) { t.rowPass(spe, l) }
		if !t.fused {
			all = append(all, pass{vertical: true, workers: l.workers, program: columns})
		}
		all = append(all, pass{workers: l.workers, program: rows})
	}
	if t.inverse {
		slices.Reverse(all)
	}
	return all
}

// A tally is what a transform took.
type tally struct {
	all, vertical cellmodel.Region
	localStore    int // the most bytes of buffers and routines in one SPE
}

func (t *transform) run(ppe *cellmodel.PPE) (took tally) {
	usable := cellmodel.UsableStore(&ppe.Chip().Machine)
	for _, p := range t.passes() {
		start := ppe.Now()
		job := ppe.Start(t.spes, func(spe *cellmodel.SPE) {
			if spe.ID >= p.workers {
				return
			}
			spe.ReadMailbox()
			p.program(spe)
			spe.WriteMailbox(0)
			took.localStore = max(took.localStore, usable-spe.Free())
		})
		for spe := range p.workers {
			ppe.WriteMailbox(spe, 0)
		}
		for spe := range p.workers {
			ppe.ReadMailbox(spe)
		}
		region := ppe.Join(job).Lasting(ppe.Now() - start)
		took.all = took.all.Then(region)
		if p.vertical {
			took.vertical = took.vertical.Then(region)
		}
	}
	return took
}
