package cellmodel

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"sort"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
)

// An EA is an effective address: a place in main memory, or in an SPE's local
// store as the rest of the chip sees it.
type EA uint64

// Add returns the address a number of bytes further on.
func (a EA) Add(bytes int) EA { return a + EA(bytes) }

const (
	// Line is the size of a bus transfer. DMA is fastest when both addresses
	// and the size are multiples of it.
	Line = fabric.Line
	// MaxMemory is the most bytes that a program can allocate.
	MaxMemory = int(speBase - firstEA)

	firstEA   EA = 1 << 16 // so that a null address faults
	speBase   EA = 0xf000_0000
	speStride EA = 0x10_0000
	chunkSize    = 64 << 10
)

// RoundUp returns the first multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// A Placement says which chip's memory holds a page, on a blade.
type Placement uint8

const (
	Local       Placement = iota // the chip named by Chip.Place, and otherwise chip 0
	First                        // chip 0
	Interleaved                  // each chip in turn, by 4 KiB pages
)

// Placements names each Placement.
var Placements = []string{"local", "first", "interleaved"}

// memory is main memory. It reads as zero until it is written.
type memory struct {
	near    []*chunk      // by address, below speBase
	far     map[EA]*chunk // the rest, which only whole programs reach
	written int           // chunks
	blocks  []block       // what Alloc has given, by address
	homes   []uint8       // the chip of each allocated page, counted from firstEA
}

type chunk [chunkSize]byte

type block struct{ start, end EA }

// Alloc reserves zeroed main memory, aligned to a page. It costs the host next
// to nothing until it is written.
func (c *Chip) Alloc(bytes int) EA {
	used := len(c.memory.homes) * mfc.PageSize
	if bytes < 0 {
		c.fail(fmt.Errorf("cannot allocate %d bytes of main memory", bytes))
		return firstEA
	}
	if bytes > MaxMemory-used {
		c.fail(fmt.Errorf("the problem needs more than the model's %d MiB of main memory; use smaller sizes", MaxMemory>>20))
		return firstEA
	}
	c.memory.homes = append(c.memory.homes, make([]uint8, RoundUp(max(bytes, 1), mfc.PageSize)/mfc.PageSize)...)
	c.memory.blocks = append(c.memory.blocks, block{firstEA.Add(used), firstEA.Add(used + bytes)})
	return firstEA.Add(used)
}

// owns fails the run, and returns false, unless a range lies within what one
// Alloc gave. A chip with no allocations is for a whole program, which has all
// of memory.
func (c *Chip) owns(verb string, at EA, bytes int) bool {
	blocks := c.memory.blocks
	i := sort.Search(len(blocks), func(i int) bool { return blocks[i].end > at })
	if len(blocks) == 0 || bytes == 0 || i < len(blocks) && blocks[i].start <= at && at.Add(bytes) <= blocks[i].end {
		return true
	}
	c.fail(fmt.Errorf("cannot %s %d bytes at %#x: no one Alloc gave them all", verb, bytes, at))
	return false
}

// Place says that one SPE uses a range of memory. Under [Local] placement, its
// pages then lie on that SPE's chip.
func (c *Chip) Place(at EA, bytes, spe int) {
	homes := c.memory.homes
	if bytes > 0 && (at < firstEA || at >= speBase || spe < 0) {
		c.fail(fmt.Errorf("cannot place the memory at %#x with SPE %d", at, spe))
		return
	}
	for page := int(at-firstEA) / mfc.PageSize; bytes > 0 && page < len(homes) && firstEA.Add(page*mfc.PageSize) < at.Add(bytes); page++ {
		homes[page] = uint8(min(spe/c.Machine.SPEsPerChip, c.Machine.Chips-1))
	}
}

// port says who answers for an address.
func (c *Chip) port(ea EA) fabric.Port {
	if spe, _, ok := c.mapped(ea); ok {
		return c.fabric.SPE(spe)
	}
	switch page := (ea - firstEA) / mfc.PageSize; {
	case c.Placement == Interleaved:
		return fabric.Memory(uint8(page % EA(c.Machine.Chips)))
	case c.Placement == Local && page < EA(len(c.memory.homes)):
		return fabric.Memory(c.memory.homes[page])
	}
	return fabric.Memory(0)
}

// mapped finds the SPE that an address belongs to, if it is not main memory.
func (c *Chip) mapped(ea EA) (spe, offset int, ok bool) {
	ea -= speBase
	window := ea & EA(c.registerWindow())
	index := (ea - window) / speStride
	return int(index), int(window + ea%speStride), index < EA(len(c.spes))
}

func (m *memory) allocated(at EA, bytes int) bool {
	end := firstEA.Add(len(m.homes) * mfc.PageSize)
	return at >= firstEA && at <= end && at.Add(bytes) <= end
}

// find returns the chunk that holds an address, or nil if it was never written.
func (m *memory) find(at EA) *chunk {
	if at/chunkSize < EA(len(m.near)) {
		return m.near[at/chunkSize]
	}
	return m.far[at/chunkSize]
}

func (m *memory) create(at EA) *chunk {
	c, i := new(chunk), at/chunkSize
	if m.written++; at < speBase {
		m.near = append(m.near, make([]*chunk, max(int(i)+1-len(m.near), 0))...)
		m.near[i] = c
		return c
	}
	if m.far == nil {
		m.far = map[EA]*chunk{}
	}
	m.far[i] = c
	return c
}

// prefetch starts the host on the first bytes of a transfer. Strided DMA misses
// its caches just as it would the Cell's.
func (m *memory) prefetch(at EA, bytes int) {
	if c := m.find(at); c != nil {
		x86.Prefetch(&c[at%chunkSize], min(bytes, 4*Line))
	}
}

func (m *memory) read(at EA, p []byte) {
	for len(p) > 0 {
		part := p[:min(len(p), int(chunkSize-at%chunkSize))]
		if c := m.find(at); c != nil {
			copy(part, c[at%chunkSize:])
		} else {
			clear(part)
		}
		p, at = p[len(part):], at.Add(len(part))
	}
}

func (m *memory) write(at EA, p []byte) {
	for len(p) > 0 {
		c := m.find(at)
		if c == nil {
			c = m.create(at)
		}
		n := copy(c[at%chunkSize:], p)
		p, at = p[n:], at.Add(n)
	}
}

// A Number is a type that memory can hold.
type Number interface {
	uint8 | int16 | uint16 | int32 | uint32 | uint64 | float32 | float64 | complex64
}

// Put writes values to main memory, in the Cell's byte order. It takes no
// modelled time. Values that overrun their allocation make Run fail.
func Put[T Number](c *Chip, at EA, values []T) {
	if !c.owns("put", at, len(bytesOf(values))) {
		return
	}
	c.askGuards(at, len(bytesOf(values)), true)
	var buffer [4096]byte
	for rest := bytesOf(values); len(rest) > 0; {
		n := copy(buffer[:], rest)
		swap[T](buffer[:n])
		c.memory.write(at, buffer[:n])
		rest, at = rest[n:], at.Add(n)
	}
}

// Get is the inverse of Put. After Run, memory that was not allocated reads as zero.
func Get[T Number](c *Chip, at EA, values []T) {
	if c.running != nil {
		c.running.needData("it reads main memory")
	}
	c.owns("get", at, len(bytesOf(values)))
	c.askGuards(at, len(bytesOf(values)), false)
	c.memory.read(at, bytesOf(values))
	swap[T](bytesOf(values))
}

func bytesOf[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// swap turns numbers between the host's byte order, little-endian, and the Cell's.
func swap[T Number](p []byte) {
	var zero T
	swapEach(p, int(unsafe.Alignof(zero))) // the size of each part of a complex number
}

func swapEach(p []byte, size int) {
	const lowBytes = 0x00ff_00ff_00ff_00ff
	whole := p[:len(p)&^7]
	switch size {
	case 2:
		for ; len(whole) >= 8; whole = whole[8:] {
			w := binary.LittleEndian.Uint64(whole)
			binary.LittleEndian.PutUint64(whole, w&lowBytes<<8|w>>8&lowBytes)
		}
	case 4:
		for ; len(whole) >= 8; whole = whole[8:] {
			binary.LittleEndian.PutUint64(whole, bits.RotateLeft64(binary.BigEndian.Uint64(whole), 32))
		}
	case 8:
		for ; len(whole) >= 8; whole = whole[8:] {
			binary.LittleEndian.PutUint64(whole, binary.BigEndian.Uint64(whole))
		}
	}
	for rest := p[len(p)&^7:]; len(rest) > 0; rest = rest[size:] {
		slices.Reverse(rest[:size])
	}
}
