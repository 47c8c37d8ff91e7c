package warpcell

import (
	"fmt"
	"image"

	"github.com/cellbench/cellbench/cellmodel"
)

// A buffer has its own DMA list and tag.
type buffer struct {
	at   int
	list *cellmodel.List
	tag  cellmodel.Tag
}

// A worker is one SPE's control code.
type worker struct {
	*frame
	spe          *cellmodel.SPE
	boxes, tiles []buffer // two rings
	tilesSent    int      // so far; the next tile takes the next buffer of its ring
	parameters   int
}

// work fetches each block's box while it computes the blocks before.
func (f *frame) work(spe *cellmodel.SPE) {
	d := &f.design
	w := worker{frame: f, spe: spe, parameters: spe.Alloc(parameterBytes)}
	for i := range d.buffers {
		box := buffer{spe.Alloc(d.boxBytes + 2*margin), spe.NewList(longestSide), cellmodel.Tag(i)}
		tile := buffer{spe.Alloc(d.tileBytes()), spe.NewList(d.tile.Y), cellmodel.Tag(d.buffers + i)}
		w.boxes, w.tiles = append(w.boxes, box), append(w.tiles, tile)
	}

	pending := make([]step, d.buffers) // the step whose box is in each buffer
	var fetched, finished int
	finishNext := func() {
		slot := finished % d.buffers
		w.finish(&pending[slot], w.boxes[slot])
		finished++
	}
	for next := range f.steps(spe) {
		slot := fetched % d.buffers
		pending[slot] = next
		w.fetch(&pending[slot], w.boxes[slot])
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
	at      int             // the address of fetched's first pixel
	pitch   int
}

// place leaves room for the rows of the box that are above the source.
func (w *worker) place(b *block, in buffer) placement {
	p := placement{inside: b.box.Intersect(image.Rect(0, 0, w.width, w.height))}
	p.fetched, p.pitch = w.design.rows(p.inside)
	rowsAbove := p.fetched.Min.Y - b.box.Min.Y
	p.at = in.at + margin + rowsAbove*p.pitch
	return p
}

func (w *worker) fetch(s *step, into buffer) {
	if s.block.Empty() {
		return
	}
	p := w.place(&s.block, into)
	if w.design.usesLists() {
		w.listRows(into.list, w.source, s.channel, p.fetched)
		w.spe.GetList(p.at, into.list, into.tag)
		return
	}
	// A list cannot leave gaps between rows, so a fixed pitch takes a command per
	// row. The SPU waits while those overflow the MFC's queue.
	from, pitch := w.source.Add(w.offset(s.channel, p.fetched.Min)), w.pitch()
	for y := range p.fetched.Dy() {
		w.spe.Get(p.at+y*p.pitch, from.Add(y*pitch), p.fetched.Dx()*pixelBytes, into.tag)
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
func (w *worker) finish(s *step, box buffer) {
	tile := w.tiles[w.tilesSent%len(w.tiles)]
	if s.first {
		w.spe.Wait(tile.tag)
	}
	if !s.block.Empty() {
		w.spe.Wait(box.tag)
	}
	if !w.transfersOnly {
		w.compute(s, box, tile.at)
	}
	if s.last {
		w.listRows(tile.list, w.output, s.channel, w.design.stored(s.tile))
		w.spe.PutList(tile.at, tile.list, tile.tag)
		w.tilesSent++
	}
}

func (w *worker) compute(s *step, box buffer, tile int) {
	// A tile's rows follow each other, as its list takes them.
	pitch := w.design.stored(s.tile).Dx() * pixelBytes
	if s.clears {
		w.spe.Call(clearLines(), tile, cellmodel.RoundUp(s.tile.Dy()*pitch, cellmodel.Line)/cellmodel.Line)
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
	k := shape{variant: w.design.variant, partial: p.inside != b.box || b.Dx() == 1, run: w.design.run(b.Dy())}
	// GCC's conversions branch on the pixels' positions, which the parameters fix.
	var item string
	r := routine(k)
	if r.DataDependent {
		item = fmt.Sprint(words, b.Size())
	}
	w.spe.CallOn(item, r, w.parameters, p.at, p.pitch, out, pitch, b.Dx(), b.Dy())
}
