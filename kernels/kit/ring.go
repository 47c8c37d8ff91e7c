package kit

import (
	"fmt"
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
)

// A Buffer is an area of one SPE's local store, with the tag that its DMA commands use. Get, Put and their Rect
// forms only start a transfer: call Wait before reading or reusing the area.
type Buffer struct {
	LS   cellmodel.LS
	Tag  cellmodel.Tag
	List *cellmodel.List // the DMA list for GetRect and PutRect; nil if the buffer has none

	spe *cellmodel.SPE
}

// NewBuffer allocates one buffer. It has no DMA list, unless the caller then sets List.
func NewBuffer(spe *cellmodel.SPE, bytes int, tag cellmodel.Tag) Buffer {
	return Buffer{LS: spe.Alloc(bytes), Tag: tag, spe: spe}
}

// Add returns the part of the buffer that starts at an offset of bytes. The part shares the buffer's tag and list.
func (b Buffer) Add(bytes int) Buffer {
	b.LS += bytes
	return b
}

// Get starts a DMA from main memory into the buffer, in as few commands as the size allows.
func (b Buffer) Get(from cellmodel.EA, bytes int) { b.spe.GetAll(b.LS, from, bytes, b.Tag) }

// Put is like Get, in the other direction.
func (b Buffer) Put(to cellmodel.EA, bytes int) { b.spe.PutAll(b.LS, to, bytes, b.Tag) }

// GetRect starts one DMA list command that gathers a rectangle's rows into the buffer, with no gaps between them.
func (b Buffer) GetRect(from Rect) {
	b.ListRows(from)
	b.spe.GetList(b.LS, b.List, b.Tag)
}

// PutRect is like GetRect, in the other direction.
func (b Buffer) PutRect(to Rect) {
	b.ListRows(to)
	b.spe.PutList(b.LS, b.List, b.Tag)
}

// ListRows fills the buffer's DMA list with one element for each row of r. It starts no transfer.
func (b Buffer) ListRows(r Rect) {
	if b.List == nil {
		b.spe.Fail(fmt.Errorf("the buffer has no DMA list; give its ring a ListLength of at least %d", r.Rows))
	}
	b.List.Reset()
	for row := range r.Rows {
		b.List.Add(r.Row(row), r.RowBytes)
	}
}

// Wait blocks until every command with the buffer's tag is complete.
func (b Buffer) Wait() { b.spe.Wait(b.Tag) }

// Buffers describes a [Ring].
type Buffers struct {
	Count int // 2 is double buffering
	Bytes int // the size of each buffer
	// FirstTag is the first buffer's tag, and the others count up from it. Rings
	// that are filled together may share their tags, so that one wait covers them.
	FirstTag cellmodel.Tag
	// ListLength is the capacity of each buffer's DMA list, in elements. A Rect needs one element per row. If it is
	// 0, the buffers have no lists.
	ListLength int
	// Packed leaves no gaps between the buffers. Otherwise each buffer starts on a 128-byte line.
	Packed bool
}

// A Ring is a set of equally large buffers that an SPE uses in turn, so that DMA can fill or empty some buffers
// while a routine works on another.
type Ring struct {
	buffers []Buffer
}

// NewRing allocates a ring.
func NewRing(spe *cellmodel.SPE, want Buffers) Ring {
	if want.Count < 1 {
		spe.Fail(fmt.Errorf("a ring cannot have %d buffers", want.Count))
	}
	pitch := want.Bytes
	if !want.Packed {
		pitch = cellmodel.RoundUp(pitch, cellmodel.Line)
	}
	buffers := make([]Buffer, want.Count)
	for i := range buffers {
		buffers[i] = Buffer{Tag: want.FirstTag + cellmodel.Tag(i), spe: spe}
		if want.ListLength > 0 {
			buffers[i].List = spe.NewList(want.ListLength)
		}
	}
	lastStart := (want.Count - 1) * pitch
	first := spe.Alloc(lastStart + want.Bytes)
	for i := range buffers {
		buffers[i].LS = first + i*pitch
	}
	return Ring{buffers: buffers}
}

// Len is the number of buffers.
func (r Ring) Len() int { return len(r.buffers) }

// At returns the buffer for a step of a loop: buffer number step modulo Len. A negative step wraps round, so step
// -1 has the last buffer.
func (r Ring) At(step int) Buffer {
	i := step % len(r.buffers)
	if i < 0 {
		i += len(r.buffers)
	}
	return r.buffers[i]
}

// Wait waits for all the buffers' tags at once.
func (r Ring) Wait() {
	const mfcTags = 32 // all that an SPE has; a constant capacity keeps the slice off the heap
	tags := make([]cellmodel.Tag, 0, mfcTags)
	for _, b := range r.buffers {
		tags = append(tags, b.Tag)
	}
	r.buffers[0].spe.Wait(tags...)
}

// Prefetch yields the steps from 0 to n-1. Before it yields a step, it has called fetch for every step up to
// step+ahead or n-1, whichever is less, once each and in order. So the caller needs a ring of ahead+1 buffers:
//
//	for step := range kit.Prefetch(n, in.Len()-1, fetch) {
//		in.At(step).Wait()
//		...
//	}
func Prefetch(n, ahead int, fetch func(step int)) iter.Seq[int] {
	return func(yield func(int) bool) {
		for step := range min(ahead, n) {
			fetch(step)
		}
		for step := range n {
			if step+ahead < n {
				fetch(step + ahead)
			}
			if !yield(step) {
				return
			}
		}
	}
}
