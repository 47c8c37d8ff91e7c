package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A node is one call in the graph.
type node struct {
	id     int   // rises in the program's order
	task   *Task // nil in the copy that brings a renamed block home
	uses   []use
	params [asm.MaxArgs]uint8 // the index of each parameter's use
	values []int              // the arguments that follow the addresses

	successors []*node
	waiting    int // predecessors that have not finished
	// covered counts the predecessors that are in the bundle being gathered. It is stale
	// unless bundle is the number of that one.
	covered, bundle int
	scheduled       bool // it is in a bundle
	finished        bool // and the helper has heard that the bundle has ended
}

// A use is what a call does with one block. Parameters that name the same block
// share a use, and so alias in the local store as they do in memory.
type use struct {
	Param
	block             *block
	from, to          *buffer // nil if it does not read, or write
	version, produces int64   // the versions of the values that it reads and writes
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

// after makes n wait for another task, unless that is nil or has finished.
func (n *node) after(earlier *node) {
	if earlier == nil || earlier.finished {
		return
	}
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
	version int64   // names that value; no two values of any blocks share one
	written bool    // by any call since the program lent it
	history history // kept only for a Graph
}

// A buffer is a place in main memory for a block's value.
type buffer struct {
	at      cellmodel.EA
	writer  *node   // the latest; it may have finished
	readers []*node // since the writer; some may have finished
	users   int     // reads and writes that have not finished
}

// addReader drops the finished readers only when the list is full, and leaves room for as many again as remain.
// So it takes constant time on average.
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

// link gives a call its buffers and its edges, and returns how many of its
// outputs it renamed.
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
			if old != u.to {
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
	// In place, the write would wait for tasks that give it no data.
	hazard := len(old.readers) > 0 || (!u.reads && old.users > 0)
	switch {
	case n.task == nil: // the copy home
		b.current = &b.home
	case hazard && rename:
		b.current = d.fresh(b)
		renamed = true
	}
	d.versions++
	b.version = d.versions
	u.to = b.current
	u.produces = b.version
	u.to.overwrite(n)
	return renamed
}

// overwrite makes n the buffer's writer, once all its present users are done.
func (b *buffer) overwrite(n *node) {
	n.after(b.writer)
	for _, reader := range b.readers {
		n.after(reader)
	}
	b.writer = n
	b.readers = nil
	b.users++
}

// fresh returns a buffer that no task uses: if it can, the block's home, which
// saves copying it there later.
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

// endUse ends one read or write of a block's buffer, unless that is nil.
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
