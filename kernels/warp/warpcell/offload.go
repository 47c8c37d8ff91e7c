package warpcell

import (
	"image"
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// These are the names under which the PPE is charged for each frame, and an SPE for each extent box.
const (
	frameCost = "frame overhead"
	boxCost   = "extent box"
)

// A layout describes how an image lies in main memory, with its channels one after another.
type layout struct {
	width, height int // in pixels
	channels      int
}

// pitch returns the bytes from row to row. It is an odd number of cache lines, which spreads the rows over the
// memory banks.
func (l layout) pitch() int { return kit.OddLines(l.width * pixelBytes) }

func (l layout) pixels() int { return l.channels * l.height * l.width }

func (l layout) bytes() int { return l.channels * l.height * l.pitch() }

// rect returns the location in main memory of the pixels r of one channel, in an image that starts at base.
func (l layout) rect(base cellmodel.EA, channel int, r image.Rectangle) kit.Rect {
	row := channel*l.height + r.Min.Y
	return kit.Rect{
		At:       base.Add(row*l.pitch() + r.Min.X*pixelBytes),
		RowBytes: r.Dx() * pixelBytes,
		Rows:     r.Dy(),
		Pitch:    l.pitch(),
	}
}

// allRows returns the location of every row of every channel, in an image that starts at base.
func (l layout) allRows(base cellmodel.EA) kit.Rect {
	return l.rect(base, 0, image.Rect(0, 0, l.width, l.channels*l.height))
}

// An offload is one frame's warp on the chip.
type offload struct {
	*problem
	source, output cellmodel.EA
	// transfersOnly skips all computation, so that the DMA can be timed alone.
	transfersOnly bool
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) { return p.newOffload(chip), nil }

func (p *problem) newOffload(chip *cellmodel.Chip) *offload {
	return &offload{problem: p, source: chip.Alloc(p.bytes()), output: chip.Alloc(p.bytes())}
}

func (o *offload) Put(chip *cellmodel.Chip) { kit.CopyIn(chip, o.allRows(o.source), o.in) }

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	const microsecondsPerSecond = 1e6
	m := &ppe.Chip().Machine
	ppe.Work(frameCost, m.CyclesOfUs(m.PPE.FrameUs))
	region := ppe.Offload(o.SPEs(), o.control)
	region = region.Lasting(ppe.Now()) // with the overhead
	return kernels.Outcome{Region: region, Metrics: []kernels.Metric{
		{Name: "compute-seconds", Value: m.Seconds(mostBusyCycles(region))},
		{Name: "overhead-seconds", Value: m.PPE.FrameUs / microsecondsPerSecond},
	}}
}

// mostBusyCycles returns the most cycles in which any one SPE was neither idle nor waiting for DMA.
func mostBusyCycles(region trace.Region) int64 {
	var most int64
	for _, spe := range region.SPEs {
		busy := spe.Cycles.Total() - spe.Cycles[trace.DMAWait] - spe.Cycles[trace.Idle]
		most = max(most, busy)
	}
	return most
}

func (o *offload) Get(chip *cellmodel.Chip) { kit.CopyOut(chip, o.allRows(o.output), o.out) }

// A step is an SPE's unit of work: one block of a tile. A tile that has no blocks takes one step with an empty
// block.
type step struct {
	block
	tile        image.Rectangle
	channel     int
	first, last bool // the step is its tile's first, or its tile's last
	clears      bool // the step zeroes the whole tile before it fills its block
}

// steps returns the steps of one SPE. Iterating over them charges the SPE for computing their extent boxes.
func (o *offload) steps(spe *cellmodel.SPE) iter.Seq[step] {
	return func(yield func(step) bool) {
		p := plan{design: &o.design, matrix: o.matrix, source: image.Rect(0, 0, o.width, o.height)}
		for channel, tile := range o.deal(spe) {
			p.cut(tile)
			if !o.transfersOnly {
				spe.Work(boxCost, int64(p.boxes*spe.Chip().Machine.Control.BoxCycles))
			}
			count := max(len(p.blocks), 1)
			for k := range count {
				s := step{tile: tile, channel: channel, first: k == 0, last: k == count-1}
				s.clears = s.first && p.gaps
				if k < len(p.blocks) {
					s.block = p.blocks[k]
				}
				if !yield(s) {
					return
				}
			}
		}
	}
}

// deal returns one SPE's share of the tiles, which are dealt round robin, with the channel of each. A tile is a whole
// number of quadwords wide, so it may reach into the padding at the end of the image's rows.
func (o *offload) deal(spe *cellmodel.SPE) iter.Seq2[int, image.Rectangle] {
	size := o.design.tile
	across, down := kit.Pieces(o.width, size.X), kit.Pieces(o.height, size.Y)
	perChannel := across * down
	tiles := o.channels * perChannel
	spes := spe.SPEs
	skew := 0
	if o.design.style == kit.Pipelined {
		spes, skew = evenDeal(tiles, across, spe.SPEs)
	}
	padded := image.Rect(0, 0, cellmodel.RoundUp(o.width, quadPixels), o.height)
	return func(yield func(int, image.Rectangle) bool) {
		if spe.ID >= spes {
			return
		}
		for i := spe.ID; i < tiles; i += spes {
			channel := i / perChannel
			row := (i % perChannel) / across
			column := (i + skew*row) % across
			corner := image.Pt(column*size.X, row*size.Y)
			tile := image.Rectangle{Min: corner, Max: corner.Add(size)}.Intersect(padded)
			if !yield(channel, tile) {
				return
			}
		}
	}
}

// evenDeal returns the tuned variant's adjustments to round robin, for an image that has the given number of tiles
// across.
//
// spes is how many of the available SPEs to use: the fewest that do not lengthen the longest share.
//
// skew is how many columns further right each row of tiles starts than the row above. It is 1 if spes and the tiles
// across have a common factor, and otherwise 0. With a common factor, plain round robin gives an SPE only some of the
// columns. That is uneven, because some columns may map almost wholly outside the source, and take little work.
func evenDeal(tiles, across, available int) (spes, skew int) {
	longestShare := kit.Pieces(tiles, available)
	spes = kit.Pieces(tiles, longestShare)
	for factor := 2; factor <= spes; factor++ {
		if spes%factor == 0 && across%factor == 0 {
			return spes, 1
		}
	}
	return spes, 0
}
