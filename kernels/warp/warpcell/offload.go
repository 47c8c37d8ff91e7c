package warpcell

import (
	"image"
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/warp"
)

// The names under which the two software costs are charged.
const (
	frameCost = "frame overhead"
	boxCost   = "extent box"
)

// A layout is how an image lies in main memory: its channels one after another.
type layout struct{ width, height, channels int }

// pitch is the bytes from row to row. It is an odd number of lines, so that the
// rows of a tile spread over the banks.
func (l layout) pitch() int { return (kit.Pieces(l.width, linePixels) | 1) * cellmodel.Line }

func (l layout) pixels() int { return l.channels * l.height * l.width }

func (l layout) bytes() int { return l.channels * l.height * l.pitch() }

func (l layout) offset(channel int, p image.Point) int {
	return (channel*l.height+p.Y)*l.pitch() + p.X*pixelBytes
}

// A frame is one warp on the chip.
type frame struct {
	layout
	matrix         warp.Matrix
	design         design
	spes           int
	source, output cellmodel.EA
	// transfersOnly leaves out all but the DMA, to time that alone.
	transfersOnly bool
}

func (f *frame) layOut(chip *cellmodel.Chip) {
	f.source, f.output = chip.Alloc(f.bytes()), chip.Alloc(f.bytes())
}

func (f *frame) Run(ppe *cellmodel.PPE) kernels.Outcome {
	m := &ppe.Chip().Machine
	ppe.Work(frameCost, m.Cycles(m.PPE.FrameUs*1e3))
	region := ppe.Offload(f.spes, f.work).Lasting(ppe.Now())
	var busiest int64
	for _, spe := range region.SPEs {
		busiest = max(busiest, spe.Cycles.Total()-spe.Cycles[trace.DMAWait]-spe.Cycles[trace.Idle])
	}
	return kernels.Outcome{Region: region, Metrics: []kernels.Metric{
		{Name: "compute-seconds", Value: m.Seconds(busiest)},
		{Name: "overhead-seconds", Value: m.PPE.FrameUs / 1e6},
	}}
}

// A mover copies pixels to or from main memory.
type mover func(*cellmodel.Chip, cellmodel.EA, []uint16)

func (f *frame) copyRows(move mover, chip *cellmodel.Chip, at cellmodel.EA, planes [][]uint16) {
	for channel, plane := range planes {
		for y := range f.height {
			move(chip, at.Add(f.offset(channel, image.Pt(0, y))), plane[y*f.width:][:f.width])
		}
	}
}

// A step is one block, or a whole tile that has none.
type step struct {
	block
	tile        image.Rectangle
	channel     int
	first, last bool // of its tile
	clears      bool // the tile, before its own work
}

// steps deals the tiles round robin, and lists this SPE's.
func (f *frame) steps(spe *cellmodel.SPE) iter.Seq[step] {
	size := f.design.tile
	across, down := kit.Pieces(f.width, size.X), kit.Pieces(f.height, size.Y)
	tiles := f.channels * across * down
	spes, skew := spe.SPEs, 0
	if f.design.style == pipelined {
		spes, skew = evenDeal(tiles, across, spe.SPEs)
	}
	padded := image.Rect(0, 0, cellmodel.RoundUp(f.width, quadPixels), f.height)
	return func(yield func(step) bool) {
		p := plan{design: &f.design, matrix: f.matrix, source: image.Rect(0, 0, f.width, f.height)}
		for i := spe.ID; i < tiles && spe.ID < spes; i += spes {
			row := i / across % down
			column := (i + skew*row) % across
			corner := image.Pt(column*size.X, row*size.Y)
			tile := image.Rectangle{Min: corner, Max: corner.Add(size)}.Intersect(padded)
			p.cut(tile)
			if !f.transfersOnly {
				spe.Work(boxCost, int64(p.boxes*spe.Chip().Machine.Control.BoxCycles))
			}
			count := max(len(p.blocks), 1)
			for k := range count {
				s := step{tile: tile, channel: i / (across * down), first: k == 0, last: k == count-1}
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

// evenDeal is tuned's change to round robin. It leaves out any SPEs that would not
// shorten the longest share. And if an SPE would meet the same columns in every
// row, some of which may be all but empty, it starts each row a skew further on.
func evenDeal(tiles, across, most int) (spes, skew int) {
	longestShare := kit.Pieces(tiles, most)
	spes = kit.Pieces(tiles, longestShare)
	for factor := 2; factor <= spes; factor++ {
		if spes%factor == 0 && across%factor == 0 {
			return spes, 1
		}
	}
	return spes, 0
}
