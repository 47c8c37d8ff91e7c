package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A node is one call of a task in the dependency graph.
type node struct {
	id     int   // rises in the program's order
	task   *Task // nil if the node only copies a renamed block back to its home buffer
	uses   []use
	params [asm.MaxArgs]uint8 // for each parameter, its index in uses
	values []int              // the arguments that follow the addresses

	successors []*node // the calls that must wait for this call
	waiting    int     // predecessors that have not finished
	// covered counts the node's predecessors in the bundle whose serial number is bundle.
	// The count is stale unless that bundle is the one being gathered.
	covered, bundle int
	scheduled       bool // the node has been put in a bundle
	finished        bool // the helper thread has retired the node's bundle
}

// A use is what a call does with one block. Parameters that name the same block
// share a use, and so alias in the local store as they do in memory.
type use struct {
	Param
	block             *block
	from, to          *buffer // the buffer read and the buffer written; either may be nil
	version, produces int64   // the versions of the value read and of the value written
}

// use adds a parameter to the call, and returns the index of its use.
func (n *node) use(b *block, p Param) uint8 {
	i := slices.IndexFunc(n.uses, func(u use) bool { return u.block == b })
	if i < 0 {
		i = len(n.uses)
		n.uses = append(n.uses, use{Param: p, block: b})
	}
	u := &n.uses[i]
	u.reads = u.reads || p.reads
	u.writes = u.writes || p.writes
	return uint8(i)
}

// after makes n wait for an earlier task. It does nothing if earlier is nil or has finished.
func (n *node) after(earlier *node) {
	if earlier == nil || earlier.finished {
		return
	}
	// Calls are linked one at a time, so if n is already a successor it is the last.
	last := len(earlier.successors) - 1
	if last < 0 || earlier.successors[last] != n {
		earlier.successors = append(earlier.successors, n)
		n.waiting++
	}
}

// A block is a range of the program's memory that tasks take as a parameter.
type block struct {
	bytes   int
	home    buffer  // the program's own memory
	current *buffer // where the program's latest value is, or will be
	version int64   // identifies the latest value; versions are unique across all blocks
	written bool    // some call has written the block since the program lent it to the runtime
	history history // kept only for a Graph
}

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

// link adds a call to the dependency graph: it chooses the buffers that the call reads and
// writes, and makes the call wait for earlier users of them. It returns the number of outputs renamed.
func (d *directory) link(n *node, rename bool) (renamed int) {
	d.nodes++
	n.id = d.nodes
	for i := range n.uses {
		u := &n.uses[i]
		b := u.block
		old := b.current
		if u.reads {
			u.from = old
			u.version = b.version
			n.after(old.writer)
		}
		if u.writes {
			wasRenamed := d.linkWrite(n, u, rename)
			if wasRenamed {
				renamed++
			}
		}
		if u.reads {
			old.users++
			if old != u.to { // a call that updates the buffer in place is already its writer
				old.addReader(n)
			}
		}
	}
	return renamed
}

// linkWrite gives a use the buffer and the version that it writes, and reports whether it renamed the block.
func (d *directory) linkWrite(n *node, u *use, rename bool) (renamed bool) {
	b := u.block
	old := b.current
	b.written = true
	old.dropFinished()
	// There is a hazard if a write in place would wait for tasks that give it no data:
	// write after read, or write after write.
	hazard := len(old.readers) > 0 || (!u.reads && old.users > 0)
	switch {
	case n.task == nil: // the node copies the block back to its home buffer
		b.current = &b.home
	case hazard && rename:
		b.current = d.fresh(b)
		renamed = true
	}
	b.version = d.newVersion()
	u.to = b.current
	u.produces = b.version
	u.to.overwrite(n)
	return renamed
}

// overwrite makes n the buffer's writer, and makes n wait for the previous writer and readers.
func (b *buffer) overwrite(n *node) {
	n.after(b.writer)
	for _, reader := range b.readers {
		n.after(reader)
	}
	b.writer = n
	b.readers = nil
	b.users++
}

// fresh returns a buffer for block b that no task uses. It prefers the block's home buffer,
// which saves copying the value there later.
func (d *directory) fresh(b *block) *buffer {
	if b.home.users == 0 {
		return &b.home
	}
	spare := d.spare[b.bytes]
	if len(spare) > 0 {
		d.spare[b.bytes] = spare[:len(spare)-1]
		return spare[len(spare)-1]
	}
	return &buffer{at: d.chip.Alloc(b.bytes)}
}

// endUse ends one read or write of b, a buffer of owner. It does nothing if b is nil.
// A renaming buffer whose value is no longer needed becomes a spare.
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

// release ends a finished task's uses, and frees the buffers of dead values.
func (d *directory) release(n *node) {
	for _, u := range n.uses {
		d.endUse(u.block, u.from)
		d.endUse(u.block, u.to)
	}
	n.finished = true
	n.uses = nil
	n.successors = nil
}
