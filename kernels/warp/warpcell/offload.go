package warpcell

import (
	"context"
	"image"
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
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
func (l layout) pitch() int { return (sizes.Pieces(l.width, linePixels) | 1) * cellmodel.Line }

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

// run warps the source planes into the output planes; fast mode passes none.
func (f *frame) run(ctx context.Context, chip *cellmodel.Chip, output, source [][]uint16) (region cellmodel.Region, err error) {
	f.layOut(chip)
	f.copyRows(cellmodel.Put, chip, f.source, source)
	err = chip.Run(ctx, func(ppe *cellmodel.PPE) {
		ppe.Work(frameCost, chip.Machine.Cycles(chip.Machine.PPE.FrameUs*1e3))
		region = ppe.Offload(f.spes, f.work).Lasting(ppe.Now())
	})
	if err == nil {
		f.copyRows(cellmodel.Get, chip, f.output, output)
	}
	return region, err
}

func (f *frame) copyRows(move func(*cellmodel.Chip, cellmodel.EA, []uint16), chip *cellmodel.Chip, at cellmodel.EA, planes [][]uint16) {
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

// steps deals the tiles round robin, and lists this SPE's. The tiles' boxes all
// differ, so fast mode runs every one's DMA too.
func (f *frame) steps(spe *cellmodel.SPE) iter.Seq[step] {
	size := image.Pt(f.design.tileWidth, tileHeight)
	across, down := sizes.Pieces(f.width, size.X), sizes.Pieces(f.height, size.Y)
	padded := image.Rect(0, 0, cellmodel.RoundUp(f.width, quadPixels), f.height)
	return func(yield func(step) bool) {
		p := plan{design: f.design, matrix: f.matrix, source: image.Rect(0, 0, f.width, f.height)}
		for i := spe.ID; i < f.channels*across*down; i += spe.SPEs {
			at := image.Pt(i%across*size.X, i/across%down*size.Y)
			s := step{tile: image.Rectangle{Min: at, Max: at.Add(size)}.Intersect(padded), channel: i / (across * down)}
			p.cut(s.tile)
			if !f.transfersOnly {
				spe.Work(boxCost, int64(p.boxes*spe.Chip().Machine.Control.BoxCycles))
			}
			for k := range max(len(p.blocks), 1) {
				if k < len(p.blocks) {
					s.block = p.blocks[k]
				}
				s.first, s.last, s.clears = k == 0, k >= len(p.blocks)-1, k == 0 && p.gaps
				if !yield(s) {
					return
				}
			}
		}
	}
}

// A buffer is one half of a double buffer.
type buffer struct {
	at   int
	list *cellmodel.List
	tag  cellmodel.Tag
}

// A worker is one SPE's control code.
type worker struct {
	*frame
	spe *cellmodel.SPE
	// The first of each pair is the one in use, and the second is in transit.
	boxes, tiles [2]buffer
	parameters   int
}

// work fetches each block's box while it computes the block before.
func (f *frame) work(spe *cellmodel.SPE) {
	w := worker{frame: f, spe: spe, parameters: spe.Alloc(parameterBytes)}
	for i := range 2 {
		w.boxes[i] = buffer{spe.Alloc(boxBytes + 2*margin), spe.NewList(reach), cellmodel.Tag(i)}
		w.tiles[i] = buffer{spe.Alloc(tileHeight * f.design.tilePitch()), spe.NewList(tileHeight), cellmodel.Tag(2 + i)}
	}
	var waiting step
	for next := range f.steps(spe) {
		w.fetch(&next, w.boxes[1])
		w.finish(&waiting)
		waiting, w.boxes[0], w.boxes[1] = next, w.boxes[1], w.boxes[0]
	}
	w.finish(&waiting)
}

// A landing says where a block's box lies in a buffer.
type landing struct {
	inside  image.Rectangle // the part of the box that is in the source
	fetched image.Rectangle // the same, aligned
	at      int             // the address of fetched's first pixel
	pitch   int
}

// land leaves room for the rows of the box that are above the source.
func (w *worker) land(b *block, in buffer) landing {
	l := landing{inside: b.box.Intersect(image.Rect(0, 0, w.width, w.height))}
	l.fetched, l.pitch = w.design.rows(l.inside)
	l.at = in.at + margin + (l.fetched.Min.Y-b.box.Min.Y)*l.pitch
	return l
}

func (w *worker) fetch(s *step, into buffer) {
	if s.block.Empty() {
		return
	}
	l := w.land(&s.block, into)
	if w.design.style == pipelined || w.design.without == rowCommands {
		w.listRows(into.list, w.source, s.channel, l.fetched)
		w.spe.GetList(l.at, into.list, into.tag)
		return
	}
	// A list cannot leave gaps between rows, so a fixed pitch takes a command a
	// row. The SPU waits while those overflow the MFC's queue.
	from, pitch := w.source.Add(w.offset(s.channel, l.fetched.Min)), w.pitch()
	for y := range l.fetched.Dy() {
		w.spe.Get(l.at+y*l.pitch, from.Add(y*pitch), l.fetched.Dx()*pixelBytes, into.tag)
	}
}

func (w *worker) listRows(list *cellmodel.List, base cellmodel.EA, channel int, r image.Rectangle) {
	list.Reset()
	at, pitch := base.Add(w.offset(channel, r.Min)), w.pitch()
	for y := range r.Dy() {
		list.Add(at.Add(y*pitch), r.Dx()*pixelBytes)
	}
}

// finish computes a step whose box is on its way, and sends off a complete tile.
func (w *worker) finish(s *step) {
	tile := w.tiles[0]
	if s.first {
		w.spe.Wait(tile.tag)
	}
	if !s.block.Empty() {
		w.spe.Wait(w.boxes[0].tag)
	}
	if !w.transfersOnly {
		w.compute(s, tile.at)
	}
	if s.last {
		w.listRows(tile.list, w.output, s.channel, widen(s.tile, linePixels))
		w.spe.PutList(tile.at, tile.list, tile.tag)
		w.tiles[0], w.tiles[1] = w.tiles[1], tile
	}
}

func (w *worker) compute(s *step, tile int) {
	// A tile's rows follow each other, as its list takes them.
	pitch := widen(s.tile, linePixels).Dx() * pixelBytes
	if s.clears {
		w.spe.Call(clearLines(), tile, s.tile.Dy()*pitch/cellmodel.Line)
	}
	if s.block.Empty() {
		return
	}
	b, l := &s.block, w.land(&s.block, w.boxes[0])
	at := b.Min.Sub(s.tile.Min)
	words := encode(b, l)
	cellmodel.Store(w.spe, w.parameters, words[:])
	k := shape{design: w.design, partial: l.inside != b.box || b.Dx() == 1, run: w.design.run(b.Dy())}
	w.spe.Call(routine(k), w.parameters, l.at, l.pitch, tile+at.Y*pitch+at.X*pixelBytes, pitch, b.Dx(), b.Dy())
}
