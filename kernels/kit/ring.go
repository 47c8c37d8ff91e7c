package kit

import (
	"fmt"
	"iter"

	"github.com/cellbench/cellbench/cellmodel"
)

// Buffers describes a [Ring].
type Buffers struct {
	Count int // 2 is double buffering
	Bytes int // the size of each buffer
	// FirstTag is the first buffer's tag, and the others count up from it. Rings that are filled together may
	// share their tags, so that one wait covers them.
	FirstTag cellmodel.Tag
	// ListLength is the capacity of each buffer's DMA list, in elements. A [Rect] needs one element per row. If
	// ListLength is 0, the buffers have no lists.
	ListLength int
	// Packed leaves no gaps between the buffers. Otherwise each buffer starts on a 128-byte line.
	Packed bool
}

// A Ring is a set of equally large buffers that an SPE uses in turn, so that DMA can fill or empty some buffers
// while a routine works on another.
type Ring struct {
	buffers []Buffer
}

// NewRing allocates a ring in the local store: first any DMA lists, and then the buffers in one block.
func NewRing(spe *cellmodel.SPE, want Buffers) Ring {
	if want.Count < 1 {
		spe.Fail(fmt.Errorf("a ring cannot have %d buffers", want.Count))
	}
	pitch := want.Bytes // from the start of one buffer to the start of the next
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
	lastOffset := (want.Count - 1) * pitch
	block := spe.Alloc(lastOffset + want.Bytes)
	for i := range buffers {
		buffers[i].LS = block + i*pitch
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
	const maxTags = 32 // all that an SPE has; a constant capacity keeps the slice off the heap
	tags := make([]cellmodel.Tag, 0, maxTags)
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

// PrefetchEach is like [Prefetch], for items whose number is not known beforehand. It calls fetch as soon as it
// receives an item. It yields the item of a step after it has fetched that of step+ahead, or when the items run out.
// Both fetch and the loop's body get the item's step, counted from 0, and a pointer that is valid until the body
// returns.
func PrefetchEach[T any](items iter.Seq[T], ahead int, fetch func(step int, item *T)) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		pending := make([]T, ahead+1) // the items that have been fetched and not yet yielded, as a ring
		at := func(step int) *T { return &pending[step%len(pending)] }
		fetched := 0
		for item := range items {
			*at(fetched) = item
			fetch(fetched, at(fetched))
			step := fetched - ahead
			fetched++
			if step >= 0 && !yield(step, at(step)) {
				return
			}
		}
		for step := max(fetched-ahead, 0); step < fetched; step++ {
			if !yield(step, at(step)) {
				return
			}
		}
	}
}
