package dwtcell

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

// A variant is one rung of the ladder.
type variant struct {
	name string
	style
	fixedPoint  bool // for 9/7
	interleaved bool // all the lifting steps are in one loop
	merged      bool // so is the vertical split, and its copy is overlapped
	fused       bool // so are the two directions
}

var variants = []variant{
	{name: "reference", style: scalar},
	{name: "fixed", style: vector, fixedPoint: true},
	{name: "simd", style: vector},
	{name: "interleaved", style: vector, interleaved: true},
	{name: "unrolled", style: unrolled, interleaved: true, merged: true},
	{name: "tuned", style: pipelined, interleaved: true, fused: true},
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
}

// along returns the code that filters an axis.
func (t *transform) along(a axis) code {
	return code{filter{t.arithmetic, t.inverse, a.len() == 1}, t.style}
}

// A pass is work that the SPEs share, and that the PPE waits for.
type pass struct {
	vertical bool
	program  func(*cellmodel.SPE)
}

// passes lists the transform's passes in order.
func (t *transform) passes() (all []pass) {
	for i := range t.levels {
		l := &t.levels[i]
		var columns []pass
		if !t.fused {
			for _, s := range t.sweeps(l) {
				columns = append(columns, pass{true, func(spe *cellmodel.SPE) { s.run(spe, l, t.planes) }})
			}
		}
		rows := []pass{{false, func(spe *cellmodel.SPE) { t.rowPass(spe, l) }}}
		if t.inverse {
			all = slices.Concat(rows, columns, all)
		} else {
			all = slices.Concat(all, columns, rows)
		}
	}
	if all == nil { // the SPEs are asked, and find nothing to do
		return []pass{{program: func(*cellmodel.SPE) {}}}
	}
	return all
}

// A tally is what a transform took.
type tally struct {
	all, vertical cellmodel.Region
	localStore    int // the most bytes of buffers and routines in one SPE
}

func (t *transform) run(ppe *cellmodel.PPE) (took tally) {
	for _, p := range t.passes() {
		start := ppe.Now()
		job := ppe.Start(t.spes, func(spe *cellmodel.SPE) {
			spe.ReadMailbox()
			p.program(spe)
			spe.Wait(allTags[:]...)
			spe.WriteMailbox(0)
			took.localStore = max(took.localStore, cellmodel.LocalStore-spe.Free())
		})
		for spe := range t.spes {
			ppe.WriteMailbox(spe, 0)
		}
		for spe := range t.spes {
			ppe.ReadMailbox(spe)
		}
		region := ppe.Join(job).Lasting(ppe.Now() - start)
		if took.all = took.all.Then(region); p.vertical {
			took.vertical = took.vertical.Then(region)
		}
	}
	return took
}

var allTags = func() (tags [slots]cellmodel.Tag) {
	for i := range tags {
		tags[i] = cellmodel.Tag(i)
	}
	return tags
}()

// memories is the number of chips whose memory holds the image.
func (t *transform) memories(chip *cellmodel.Chip) int {
	switch {
	case chip.Placement == cellmodel.Interleaved:
		return chip.Machine.Chips
	case chip.Placement == cellmodel.Local && t.fused:
		return (t.spes-1)/chip.Machine.SPEsPerChip + 1
	}
	return 1 // every SPE uses every row, so the image is shared
}
