package cellss

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A node is one call in the graph.
type node struct {
	id     int   // rises in the program's order
	task   *Task // nil in the copy that brings a renamed block home
	uses   []use
	params [asm.MaxArgs]uint8 // the index of each parameter's use
	values []int

	successors []*node
	waiting    int // predecessors that have not finished
	// covered counts those that are in the bundle whose number is bundle. Both are stale
	// unless that bundle is the one being gathered.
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
	home    buffer
	current *buffer // where the program's latest value is, or will be
	version int64   // names that value; no two values of any blocks share one
	written bool    // by any call since the program lent it
	history history
}

// A buffer is a place in main memory for a block's value.
type buffer struct {
	at      cellmodel.EA
	writer  *node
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

// A directory knows the blocks that the program has lent to the runtime.
type directory struct {
	chip     *cellmodel.Chip
	blocks   map[cellmodel.EA]*block
	pages    map[cellmodel.EA][]*block // those that touch each page
	spare    map[int][]*buffer         // for renaming, by size
	versions int64                     // the latest that was given out
	nodes    int                       // the calls that have been linked
}

const page = 4 << 10 // bytes; the unit by which a directory looks for overlaps

func newDirectory(chip *cellmodel.Chip) directory {
	return directory{
		chip:   chip,
		blocks: map[cellmodel.EA]*block{},
		pages:  map[cellmodel.EA][]*block{},
		spare:  map[int][]*buffer{},
	}
}

// find returns the block that a parameter names, making it if it is new.
func (d *directory) find(at cellmodel.EA, bytes int) (*block, error) {
	if b := d.blocks[at]; b != nil && b.bytes == bytes {
		return b, nil
	}
	if at%isa.Quadword != 0 {
		return nil, fmt.Errorf("its address is %#x; use a multiple of 16", at)
	}
	others := d.within(at, bytes)
	if len(others) > 0 {
		return nil, fmt.Errorf("its %d bytes at %#x partly overlap the block of %d at %#x; "+
			"pass the same block, or WaitOn the earlier one first", bytes, at, others[0].bytes, others[0].home.at)
	}
	d.versions++
	b := &block{bytes: bytes, home: buffer{at: at}, version: d.versions}
	b.current = &b.home
	d.blocks[at] = b
	for p := at / page; p*page < at.Add(bytes); p++ {
		d.pages[p] = append(d.pages[p], b)
	}
	return b, nil
}

// within lists the blocks that overlap a range.
func (d *directory) within(at cellmodel.EA, bytes int) (blocks []*block) {
	if bytes == 0 {
		return nil
	}
	end := at.Add(min(bytes, cellmodel.MaxMemory))
	overlaps := func(b *block) bool { return b.home.at < end && at < b.home.at.Add(b.bytes) }
	pages := bytes / page
	if pages > max(len(d.blocks), cellmodel.LocalStore/page) { // the blocks are the shorter search
		return slices.DeleteFunc(d.all(), func(b *block) bool { return !overlaps(b) })
	}
	for p := at / page; p*page < end; p++ {
		for _, b := range d.pages[p] {
			// One that spans pages counts in the first that it shares with the range.
			if overlaps(b) && max(at, b.home.at)/page == p {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

// guard refuses the program a block that it has not taken back with WaitOn, whether
// or not the tasks happen to have finished. It may read one that they only read.
func (d *directory) guard(at cellmodel.EA, bytes int, writes bool) error {
	for _, b := range d.within(at, bytes) {
		switch {
		case writes:
			return fmt.Errorf("it writes to the block of %d bytes at %#x, which a task takes; WaitOn it first",
				b.bytes, b.home.at)
		case b.written:
			return fmt.Errorf("it reads the block of %d bytes at %#x, which a task writes; WaitOn it first",
				b.bytes, b.home.at)
		}
	}
	return nil
}

func (d *directory) all() []*block {
	return slices.SortedFunc(maps.Values(d.blocks), func(a, b *block) int { return cmp.Compare(a.home.at, b.home.at) })
}

// forget drops a block. If it comes back it has a new version, so no copy that
// is left in a local store can stand for it.
func (d *directory) forget(b *block) {
	delete(d.blocks, b.home.at)
	for p := b.home.at / page; p*page < b.home.at.Add(b.bytes); p++ {
		d.pages[p] = slices.DeleteFunc(d.pages[p], func(other *block) bool { return other == b })
		if len(d.pages[p]) == 0 {
			delete(d.pages, p)
		}
	}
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
			b.written = true
			old.dropFinished()
			hazard := len(old.readers) > 0 || (!u.reads && old.users > 0)
			if n.task == nil {
				b.current = &b.home
			} else if hazard && rename {
				b.current = d.fresh(b)
				renamed++
			}
			d.versions++
			b.version = d.versions
			u.to = b.current
			u.produces = b.version
			u.to.overwrite(n)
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
	if spare := d.spare[b.bytes]; len(spare) > 0 {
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
