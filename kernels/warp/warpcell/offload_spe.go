package warpcell

import (
	"fmt"
	"image"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A worker holds the state of one SPE's control code, which issues the DMA and calls the routines.
type worker struct {
	*offload
	spe          *cellmodel.SPE
	boxes, tiles kit.Ring     // the buffers for source boxes, and for output tiles
	tilesSent    int          // the number of tiles written so far, which selects the next tile's buffer
	parameters   cellmodel.LS // the address of the parameters that encode makes for the routine
}

// control is the code that each SPE runs. Given more than one buffer, it fetches each block's box while it
// computes the earlier blocks. It need not wait for its last tiles, because an SPE ends only when its DMA is complete.
func (o *offload) control(spe *cellmodel.SPE) {
	d := &o.design
	w := worker{offload: o, spe: spe, parameters: spe.Alloc(parameterBytes)}
	w.boxes = kit.NewRing(spe, kit.Buffers{Count: d.buffers, Bytes: d.boxBytes + 2*margin, ListLength: longestSide})
	w.tiles = kit.NewRing(spe, kit.Buffers{
		Count:      d.buffers,
		Bytes:      d.tileBytes(),
		FirstTag:   cellmodel.Tag(d.buffers),
		ListLength: d.tile.Y,
	})

	fetch := func(i int, s *step) { w.fetch(s, w.boxes.At(i)) }
	for i, s := range kit.PrefetchEach(o.steps(spe), d.buffers-1, fetch) {
		w.finish(s, w.boxes.At(i))
	}
}

// A placement says where a block's box, the rectangle of source pixels that the block needs, lies in a buffer.
type placement struct {
	inside  image.Rectangle // the part of the box that is in the source
	fetched image.Rectangle // inside, widened to the alignment of the DMA
	buffer  kit.Buffer      // the part of the buffer that starts at the first pixel of fetched
	pitch   int             // bytes from row to row in the buffer
}

// place lays a block's box out in a buffer. It leaves room for any rows that are above the source.
func (w *worker) place(b *block, in kit.Buffer) placement {
	p := placement{inside: b.box.Intersect(image.Rect(0, 0, w.width, w.height))}
	p.fetched, p.pitch = w.design.boxLayout(p.inside)
	rowsAbove := p.fetched.Min.Y - b.box.Min.Y
	p.buffer = in.Add(margin + rowsAbove*p.pitch)
	return p
}

// fetch starts the DMA for a step's box, unless the step's block is empty.
func (w *worker) fetch(s *step, into kit.Buffer) {
	if s.block.Empty() {
		return
	}
	p := w.place(&s.block, into)
	from := w.rect(w.source, s.channel, p.fetched)
	if w.design.usesLists() {
		p.buffer.GetRect(from)
		return
	}
	// A DMA list cannot leave gaps between rows in the local store, so a fixed pitch takes one command per row. The
	// SPU stalls whenever those commands fill the queue of the DMA engine (the MFC).
	for y := range from.Rows {
		p.buffer.Add(y*p.pitch).Get(from.Row(y), from.RowBytes)
	}
}

// finish waits for a step's box to arrive in boxBuffer, and computes the step. After a tile's last step, it starts
// the DMA that writes the tile to main memory.
func (w *worker) finish(s *step, boxBuffer kit.Buffer) {
	tile := w.tiles.At(w.tilesSent)
	if s.first {
		tile.Wait() // until the buffer's previous tile has been written
	}
	if !s.block.Empty() {
		boxBuffer.Wait()
	}
	if !w.transfersOnly {
		w.compute(s, boxBuffer, tile.LS)
	}
	if s.last {
		to := w.rect(w.output, s.channel, w.design.stored(s.tile))
		tile.PutRect(to)
		w.tilesSent++
	}
}

// compute fills a step's part of its tile, from the box in boxBuffer.
func (w *worker) compute(s *step, boxBuffer kit.Buffer, tile cellmodel.LS) {
	// The tile's rows are contiguous in the buffer, as the DMA list that writes them requires.
	tilePitch := w.design.stored(s.tile).Dx() * pixelBytes
	if s.clears {
		lines := kit.Pieces(s.tile.Dy()*tilePitch, cellmodel.Line)
		w.spe.Call(clearLines(), tile, lines)
	}
	if s.block.Empty() {
		return
	}
	b := &s.block
	p := w.place(b, boxBuffer)
	words := encode(b, p)
	cellmodel.Store(w.spe, w.parameters, words[:])

	corner := b.Min.Sub(s.tile.Min)
	out := tile + corner.Y*tilePitch + corner.X*pixelBytes
	overhangs := p.inside != b.box
	partial := overhangs || b.Dx() == 1 // only a partial routine can write a single column
	r := routine(routineKey{variant: w.design.variant, partial: partial, run: w.design.run(b.Dy())})
	// The model's fast mode reuses the time of an earlier call. But some routines, such as reference-gcc's, branch on
	// the pixels' positions, so their time can be reused only for a block with the same parameters and size.
	var item string // identifies the call's data
	if r.DataDependent {
		item = fmt.Sprint(words, b.Size())
	}
	w.spe.CallOn(item, r, w.parameters, p.buffer.LS, p.pitch, out, tilePitch, b.Dx(), b.Dy())
}
