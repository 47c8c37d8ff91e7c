package hardware

import (
	"fmt"
	"sort"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/hostcache"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/round"
)

const (
	// MaxAllocated is the most bytes that all calls of Alloc together can reserve.
	MaxAllocated = int(speBase - firstEA)
	// MaxWritten is the most bytes that DMA may write under Options.OpenMemory, counted in whole chunks.
	MaxWritten = 1024 * bytesize.MiB

	chunkSize = 64 * bytesize.KiB
)

// Memory is main memory. It reads as zero until it is written.
type Memory struct {
	near       []*chunk      // the chunks below speBase, by address divided by chunkSize; each is nil until written
	far        map[EA]*chunk // the chunks from speBase on, keyed likewise; they need Options.OpenMemory
	chunkCount int           // how many chunks near and far hold together
	blocks     []block       // the ranges that Alloc has returned, in order of address
	// homes has, for each allocated page counted from firstEA, its chip under Local placement. Under any placement,
	// its length is the record of how many pages are allocated, so Alloc reserves pages by extending it.
	homes []uint8
}

// A chunk is a piece of main memory. It is allocated on the host when it is first written.
type chunk [chunkSize]byte

// A block is a range of addresses. It excludes end.
type block struct{ start, end EA }

// contains reports whether a range lies within b.
func (b block) contains(at EA, bytes int) bool {
	startsWithin := b.start <= at && at <= b.end // so the sum below cannot wrap round
	return startsWithin && at.Add(bytes) <= b.end
}

// Alloc reserves bytes of main memory, and returns their address, which is aligned to a page. On an error it still
// returns an address in main memory, so the caller can carry on until the run fails.
func (m *Memory) Alloc(bytes int) (EA, error) {
	used := m.allocatedBytes()
	if bytes < 0 {
		return firstEA, fmt.Errorf("cannot allocate %d bytes of main memory", bytes)
	}
	if bytes > MaxAllocated-used {
		return firstEA, fmt.Errorf("the problem needs more than the model's %d MiB of main memory; use smaller sizes",
			MaxAllocated/bytesize.MiB)
	}
	reserved := max(bytes, 1) // so that an empty block also gets an address of its own
	pages := round.Pieces(reserved, mfc.PageSize)
	start := firstEA.Add(used)
	m.homes = append(m.homes, make([]uint8, pages)...)
	m.blocks = append(m.blocks, block{start: start, end: start.Add(bytes)})
	return start, nil
}

// InOneBlock reports whether a range of at least one byte lies within the memory that one Alloc returned.
func (m *Memory) InOneBlock(at EA, bytes int) bool {
	// The blocks are in order, so only the first that ends after at can hold the range.
	i := sort.Search(len(m.blocks), func(i int) bool { return m.blocks[i].end > at })
	return i < len(m.blocks) && m.blocks[i].contains(at, bytes)
}

// allocatedBytes returns the size of all the allocated pages, which are consecutive from firstEA.
func (m *Memory) allocatedBytes() int { return len(m.homes) * mfc.PageSize }

// allocated reports whether a range lies in allocated pages.
func (m *Memory) allocated(at EA, bytes int) bool {
	pages := block{start: firstEA, end: firstEA.Add(m.allocatedBytes())}
	return pages.contains(at, bytes)
}

// find returns the chunk that holds an address, or nil if it was never written.
func (m *Memory) find(at EA) *chunk {
	index := at / chunkSize
	if index < EA(len(m.near)) {
		return m.near[index]
	}
	return m.far[index]
}

// create makes the chunk that holds an address.
func (m *Memory) create(at EA) *chunk {
	c := new(chunk)
	index := at / chunkSize
	m.chunkCount++
	if at < speBase {
		missing := max(int(index)+1-len(m.near), 0)
		m.near = append(m.near, make([]*chunk, missing)...)
		m.near[index] = c
		return c
	}
	if m.far == nil {
		m.far = map[EA]*chunk{}
	}
	m.far[index] = c
	return c
}

// prefetch asks the host to load the first bytes of a transfer into its cache, ready for the copy. Without that, DMA
// with a large stride would miss the host's cache on every command.
func (m *Memory) prefetch(at EA, bytes int) {
	const mostBytes = 4 * fabric.Line // a choice: more would cover longer transfers, and cost more on each command
	c := m.find(at)
	if c != nil {
		hostcache.Prefetch(&c[at%chunkSize], min(bytes, mostBytes))
	}
}

// Read fills p from an address.
func (m *Memory) Read(at EA, p []byte) {
	for len(p) > 0 {
		offset := int(at % chunkSize)
		n := min(len(p), chunkSize-offset)
		c := m.find(at)
		if c != nil {
			copy(p[:n], c[offset:])
		} else {
			clear(p[:n])
		}
		p = p[n:]
		at = at.Add(n)
	}
}

// Write copies p to an address.
func (m *Memory) Write(at EA, p []byte) {
	for len(p) > 0 {
		c := m.find(at)
		if c == nil {
			c = m.create(at)
		}
		n := copy(c[at%chunkSize:], p)
		p = p[n:]
		at = at.Add(n)
	}
}
