package kit

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
)

// A Buffer is an area of one SPE's local store, with the tag that its DMA commands use. Get, Put and their Rect
// forms only start a transfer: call Wait before reading or reusing the area.
type Buffer struct {
	LS   cellmodel.LS // where the area starts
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
