package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A node is one call of a task in the dependency graph.
type node struct {
	id     int   // rises in the program's order
	task   *Task // may be nil; see copiesHome
	uses   []use
	params [asm.MaxArgs]uint8 // for each parameter, its index in uses
	values []int              // the arguments that follow the addresses

	successors []*node // the calls that must wait for this call
	waiting    int     // predecessors that have not finished
	scheduled  bool    // the node has been put in a bundle
	finished   bool    // the helper thread has retired the node's bundle

	// bundled counts the node's predecessors in one bundle, whose serial number is bundledIn. The count starts again
	// when a predecessor joins another bundle. Once bundled equals waiting, every unfinished predecessor is in that
	// bundle, and the node may follow them there.
	bundled   int
	bundledIn int
}

// copiesHome reports whether n runs no routine, and only copies a renamed block back to its home buffer.
func (n *node) copiesHome() bool { return n.task == nil }

// A use is what a call does with one block. Parameters that name the same block
// share a use, and so alias in the local store as they do in memory.
type use struct {
	Param
	block                  *block
	from, to               *buffer // the buffer read and the buffer written; either may be nil
	fromVersion, toVersion int64   // the versions of the value read and of the value written
}

// addParam adds a parameter to the call, and returns the index of its use.
func (n *node) addParam(b *block, p Param) uint8 {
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

// waitFor makes n wait for an earlier task. It does nothing if earlier is nil or has finished.
func (n *node) waitFor(earlier *node) {
	if earlier == nil || earlier.finished {
		return
	}
	// Calls are linked one at a time, so if n is already a successor it is the last.
	last := len(earlier.successors) - 1
	alreadyWaits := last >= 0 && earlier.successors[last] == n
	if !alreadyWaits {
		earlier.successors = append(earlier.successors, n)
		n.waiting++
	}
}

// link adds a call to the dependency graph: it chooses the buffers that the call reads and
// writes, and makes the call wait for earlier users of them. It returns the number of outputs renamed.
func (d *directory) link(n *node, rename bool) (renamed int) {
	d.linked++
	n.id = d.linked
	for i := range n.uses {
		u := &n.uses[i]
		b := u.block
		old := b.current
		if u.reads {
			u.from = old
			u.fromVersion = b.version
			n.waitFor(old.writer)
		}
		if u.writes {
			wasRenamed := d.linkWrite(n, u, rename)
			if wasRenamed {
				renamed++
			}
		}
		if u.reads { // counted after linkWrite, which would take the call's own read for a hazard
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
	// There is a hazard if a write in place would wait for tasks that give it no data.
	writeAfterRead := len(old.readers) > 0
	writeAfterWrite := !u.reads && old.users > 0
	hazard := writeAfterRead || writeAfterWrite
	switch {
	case n.copiesHome():
		b.current = &b.home
	case hazard && rename:
		b.current = d.fresh(b)
		renamed = true
	}
	b.version = d.newVersion()
	u.to = b.current
	u.toVersion = b.version
	u.to.overwrite(n)
	return renamed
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
