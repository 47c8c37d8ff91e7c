package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

// A block is a range of the program's memory that tasks take as a parameter.
type block struct {
	bytes   int
	home    buffer  // the program's own memory
	current *buffer // where the program's latest value is, or will be
	version int64   // identifies the latest value; versions are unique across all blocks
	written bool    // some call has written the block since the program lent it to the runtime
	history history // kept only for a Graph
}

// end returns the address just past the block's home buffer.
func (b *block) end() cellmodel.EA { return b.home.at.Add(b.bytes) }

// A buffer is a place in main memory for a block's value. Renaming a block gives its next
// value another buffer, so that the writer need not wait for the users of the old value.
type buffer struct {
	at      cellmodel.EA
	writer  *node   // the latest call to write the buffer; it may have finished
	readers []*node // the calls that read the writer's value; some may have finished
	users   int     // reads and writes that have not finished
}

// addReader records that n reads the buffer. It drops finished readers only when the list
// is full, and then makes room for as many again as remain, so it takes amortised constant time.
func (b *buffer) addReader(n *node) {
	if len(b.readers) == cap(b.readers) {
		b.dropFinished()
		b.readers = slices.Grow(b.readers, len(b.readers))
	}
	b.readers = append(b.readers, n)
}

func (b *buffer) dropFinished() {
	b.readers = slices.DeleteFunc(b.readers, func(n *node) bool { return n.finished })
}

// overwrite makes n the buffer's writer, and makes n wait for the previous writer and readers.
func (b *buffer) overwrite(n *node) {
	n.waitFor(b.writer)
	for _, reader := range b.readers {
		n.waitFor(reader)
	}
	b.writer = n
	b.readers = nil
	b.users++
}

// fresh returns an unused buffer for the next value of owner. It prefers owner's home buffer,
// which saves copying the value there later.
func (d *directory) fresh(owner *block) *buffer {
	if owner.home.users == 0 {
		return &owner.home
	}
	spare := d.spare[owner.bytes]
	if len(spare) > 0 {
		last := len(spare) - 1
		d.spare[owner.bytes] = spare[:last]
		return spare[last]
	}
	return &buffer{at: d.chip.Alloc(owner.bytes)}
}

// endUse ends one read or write of b, a buffer of owner. It does nothing if b is nil.
// A buffer whose value is no longer needed becomes a spare, unless it is the home buffer.
func (d *directory) endUse(owner *block, b *buffer) {
	if b == nil {
		return
	}
	b.users--
	if b.users > 0 {
		return
	}
	b.writer = nil
	b.readers = nil
	if b != owner.current && b != &owner.home {
		d.spare[owner.bytes] = append(d.spare[owner.bytes], b)
	}
}
