package warpcell

import (
	"fmt"
	"image"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A worker is one SPE's control code.
type worker struct {
	*offload
	spe          *cellmodel.SPE
	boxes, tiles kit.Ring
	tilesSent    int          // so far; the next tile takes the next buffer of its ring
	parameters   cellmodel.LS // the routine's
}

// control fetches each block's box while it computes the blocks before.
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

	pending := make([]step, d.buffers) // the step whose box is in each buffer
	var fetched, finished int
	finishNext := func() {
		w.finish(&pending[finished%d.buffers], w.boxes.At(finished))
		finished++
	}
	for next := range o.steps(spe) {
		s := &pending[fetched%d.buffers]
		*s = next
		w.fetch(s, w.boxes.At(fetched))
		fetched++
		if fetched-finished == d.buffers {
			finishNext()
		}
	}
	for finished < fetched {
		finishNext()
	}
}

// A placement says where a block's box lies in a buffer.
type placement struct {
	inside  image.Rectangle // the part of the box that is in the source
	fetched image.Rectangle // the same, aligned
	buffer  kit.Buffer      // from fetched's first pixel on
	pitch   int             // bytes from row to row in the buffer
}

// place lays a block's box out in a buffer. It leaves room for any rows that are above the source.
func (w *worker) place(b *block, in kit.Buffer) placement {
	p := placement{inside: b.box.Intersect(image.Rect(0, 0, w.width, w.height))}
	p.fetched, p.pitch = w.design.rows(p.inside)
	rowsAbove := p.fetched.Min.Y - b.box.Min.Y
	p.buffer = in.Add(margin + rowsAbove*p.pitch)
	return p
}

// fetch starts to get a step's box, if it has one.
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
	// A list cannot leave gaps between rows, so a fixed pitch takes a command per
	// row. The SPU waits while those overflow the MFC's queue.
	for y := range from.Rows {
		p.buffer.Add(y*p.pitch).Get(from.Row(y), from.RowBytes)
	}
}

// finish computes a step whose box is on its way, and sends off a complete tile.
func (w *worker) finish(s *step, box kit.Buffer) {
	tile := w.tiles.At(w.tilesSent)
	if s.first {
		tile.Wait()
	}
	if !s.block.Empty() {
		box.Wait()
	}
	if !w.transfersOnly {
		w.compute(s, box, tile.LS)
	}
	if s.last {
		tile.PutRect(w.rect(w.output, s.channel, w.design.stored(s.tile)))
		w.tilesSent++
	}
}

// compute fills a step's part of its tile.
func (w *worker) compute(s *step, box kit.Buffer, tile cellmodel.LS) {
	// A tile's rows follow each other, as its list takes them.
	pitch := w.design.stored(s.tile).Dx() * pixelBytes
	if s.clears {
		w.spe.Call(clearLines(), tile, kit.Pieces(s.tile.Dy()*pitch, cellmodel.Line))
	}
	if s.block.Empty() {
		return
	}
	b := &s.block
	p := w.place(b, box)
	words := encode(b, p)
	cellmodel.Store(w.spe, w.parameters, words[:])

	corner := b.Min.Sub(s.tile.Min)
	out := tile + corner.Y*pitch + corner.X*pixelBytes
	partial := p.inside != b.box || b.Dx() == 1
	r := routine(shape{variant: w.design.variant, partial: partial, run: w.design.run(b.Dy())})
	// GCC's conversions branch on the pixels' positions, which the parameters fix.
	var item string // names the call's data, for fast mode
	if r.DataDependent {
		item = fmt.Sprint(words, b.Size())
	}
	w.spe.CallOn(item, r, w.parameters, p.buffer.LS, p.pitch, out, pitch, b.Dx(), b.Dy())
}
