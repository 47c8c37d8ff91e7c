package cellmodel

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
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
	chunks map[EA]*[chunkSize]byte
	homes  []uint8 // the chip of each allocated page, counted from firstEA
}

// Alloc reserves zeroed main memory, aligned to a page. It costs the host next
// to nothing until it is written.
func (c *Chip) Alloc(bytes int) EA {
	used := len(c.memory.homes) * mfc.PageSize
	if bytes < 0 || bytes > MaxMemory-used {
		c.fail(fmt.Errorf("the problem needs more than the model's %d MiB of main memory; use smaller sizes", MaxMemory>>20))
		return firstEA
	}
	c.memory.homes = append(c.memory.homes, make([]uint8, RoundUp(max(bytes, 1), mfc.PageSize)/mfc.PageSize)...)
	return firstEA.Add(used)
}

// Place says that one SPE uses a range of memory. Under [Local] placement, its
// pages then lie on that SPE's chip.
func (c *Chip) Place(at EA, bytes, spe int) {
	homes := c.memory.homes
	for page := int(at-firstEA) / mfc.PageSize; page < len(homes) && firstEA.Add(page*mfc.PageSize) < at.Add(bytes); page++ {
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
	return int(ea / speStride), int(ea % speStride), ea/speStride < EA(len(c.spes))
}

func (m *memory) allocated(at EA, bytes int) bool {
	end := firstEA.Add(len(m.homes) * mfc.PageSize)
	return at >= firstEA && at <= end && at.Add(bytes) <= end
}

func (m *memory) read(at EA, p []byte) {
	for len(p) > 0 {
		part := p[:min(len(p), int(chunkSize-at%chunkSize))]
		if chunk := m.chunks[at/chunkSize]; chunk != nil {
			copy(part, chunk[at%chunkSize:])
		} else {
			clear(part)
		}
		p, at = p[len(part):], at.Add(len(part))
	}
}

func (m *memory) write(at EA, p []byte) {
	if m.chunks == nil {
		m.chunks = map[EA]*[chunkSize]byte{}
	}
	for len(p) > 0 {
		chunk := m.chunks[at/chunkSize]
		if chunk == nil {
			chunk = new([chunkSize]byte)
			m.chunks[at/chunkSize] = chunk
		}
		n := copy(chunk[at%chunkSize:], p)
		p, at = p[n:], at.Add(n)
	}
}

// A Number is a type that memory can hold.
type Number interface {
	uint8 | int16 | uint16 | int32 | uint32 | uint64 | float32 | float64 | complex64
}

// Put writes values to main memory, in the Cell's byte order. It takes no
// modelled time.
func Put[T Number](c *Chip, at EA, values []T) {
	var buffer [4096]byte
	for rest := bytesOf(values); len(rest) > 0; {
		n := copy(buffer[:], rest)
		swap[T](buffer[:n])
		c.memory.write(at, buffer[:n])
		rest, at = rest[n:], at.Add(n)
	}
}

// Get is the inverse of Put.
func Get[T Number](c *Chip, at EA, values []T) {
	c.memory.read(at, bytesOf(values))
	swap[T](bytesOf(values))
}

func bytesOf[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// swap turns numbers between the host's byte order and the Cell's.
func swap[T Number](p []byte) {
	var zero T
	switch unsafe.Alignof(zero) { // the size of each part of a complex number
	case 2:
		for ; len(p) >= 2; p = p[2:] {
			binary.BigEndian.PutUint16(p, binary.NativeEndian.Uint16(p))
		}
	case 4:
		for ; len(p) >= 4; p = p[4:] {
			binary.BigEndian.PutUint32(p, binary.NativeEndian.Uint32(p))
		}
	case 8:
		for ; len(p) >= 8; p = p[8:] {
			binary.BigEndian.PutUint64(p, binary.NativeEndian.Uint64(p))
		}
	}
}
