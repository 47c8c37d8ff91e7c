package cellss

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// A directory tracks the blocks that the program has lent to the runtime. A block is lent
// from the first call that takes it until WaitOn or WaitAll returns it.
type directory struct {
	chip        *cellmodel.Chip
	blocks      map[cellmodel.EA]*block // by home address
	pages       map[page][]*block       // the blocks that overlap each page
	spare       map[int][]*buffer       // unused renaming buffers, by size in bytes
	lastVersion int64                   // the latest version number given out
	linked      int                     // the number of calls that link has added to the dependency graph
}

// A page is the number of a range of pageBytes addresses. A directory indexes blocks by page, to find overlaps.
type page uint64

// pageBytes is a choice: a smaller page has fewer blocks to search, but a block is then listed under more pages.
const pageBytes = 4 * bytesize.KiB

func pageOf(at cellmodel.EA) page { return page(at / pageBytes) }

func (p page) start() cellmodel.EA { return cellmodel.EA(p) * pageBytes }

// pagesOf yields the pages that overlap the addresses from start up to, but not including, end.
func pagesOf(start, end cellmodel.EA) iter.Seq[page] {
	return func(yield func(page) bool) {
		for p := pageOf(start); p.start() < end; p++ {
			if !yield(p) {
				return
			}
		}
	}
}

func newDirectory(chip *cellmodel.Chip) directory {
	return directory{
		chip:   chip,
		blocks: map[cellmodel.EA]*block{},
		pages:  map[page][]*block{},
		spare:  map[int][]*buffer{},
	}
}

// newVersion returns a version that no value has had.
func (d *directory) newVersion() int64 {
	d.lastVersion++
	return d.lastVersion
}

// find returns the block with the given address and size, creating it if it is new.
// It fails if the range is misaligned or overlaps a different block.
func (d *directory) find(at cellmodel.EA, bytes int) (*block, error) {
	known := d.blocks[at]
	if known != nil && known.bytes == bytes {
		return known, nil
	}
	if at%isa.Quadword != 0 {
		return nil, fmt.Errorf("its address is %#x; use a multiple of 16", at)
	}
	others := d.within(at, bytes)
	if len(others) > 0 {
		return nil, fmt.Errorf("its %d bytes at %#x partly overlap the block of %d at %#x; "+
			"pass the same block, or WaitOn the earlier one first", bytes, at, others[0].bytes, others[0].home.at)
	}
	b := &block{bytes: bytes, home: buffer{at: at}, version: d.newVersion()}
	b.current = &b.home
	d.blocks[at] = b
	for p := range pagesOf(at, b.end()) {
		d.pages[p] = append(d.pages[p], b)
	}
	return b, nil
}

// within lists the blocks that overlap a range.
func (d *directory) within(at cellmodel.EA, bytes int) (blocks []*block) {
	if bytes == 0 {
		return nil
	}
	end := at.Add(min(bytes, cellmodel.MaxMemory)) // the limit keeps the sum from overflowing
	overlaps := func(b *block) bool { return b.home.at < end && at < b.end() }
	// If the range has more pages than there are blocks, it is quicker to look at every block. But listing them
	// allocates and sorts, so that is not done for a range that is small enough to be a task's parameter.
	const parameterPages = cellmodel.LocalStore / pageBytes // the most that fit a standard local store
	pages := bytes / pageBytes
	if pages > len(d.blocks) && pages > parameterPages {
		return slices.DeleteFunc(d.all(), func(b *block) bool { return !overlaps(b) })
	}
	for p := range pagesOf(at, end) {
		for _, b := range d.pages[p] {
			firstShared := pageOf(max(at, b.home.at))
			if overlaps(b) && p == firstShared { // so that a block that spans pages is listed once
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

// guard returns an error if the program accesses a block that it has not taken back with WaitOn,
// whether or not the tasks happen to have finished. Reading a block that no task writes is allowed.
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

// all lists the blocks by address.
func (d *directory) all() []*block {
	return slices.SortedFunc(maps.Values(d.blocks), func(a, b *block) int { return cmp.Compare(a.home.at, b.home.at) })
}

// forget removes a block from the directory. If the program lends the same range again, the
// block gets a new version, so stale copies in the local stores are never used.
func (d *directory) forget(b *block) {
	delete(d.blocks, b.home.at)
	for p := range pagesOf(b.home.at, b.end()) {
		d.pages[p] = slices.DeleteFunc(d.pages[p], func(other *block) bool { return other == b })
		if len(d.pages[p]) == 0 {
			delete(d.pages, p)
		}
	}
}
