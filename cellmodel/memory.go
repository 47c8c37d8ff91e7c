package cellmodel

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
)

// An EA is an effective address: a place in main memory, or in an SPE's local
// store as the rest of the chip sees it.
// Its method Add returns the address a number of bytes further on.
type EA = hardware.EA

const (
	// Line is the size of a bus transfer. DMA is fastest when both addresses
	// and the size are multiples of it.
	Line = fabric.Line
	// MaxMemory is the most bytes of main memory that a program can allocate.
	MaxMemory = hardware.MaxAllocated
)

// RoundUp returns the first multiple of unit that is at least n. n must not be negative.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// A Placement is a policy for choosing which chip's memory holds a page, on a machine with two chips.
type Placement = hardware.Placement

const (
	Local       = hardware.Local       // the chip named by Chip.Place, and otherwise chip 0
	First       = hardware.First       // chip 0
	Interleaved = hardware.Interleaved // each chip in turn, by 4 KiB pages
)

// Placements names each Placement.
var Placements = []string{"local", "first", "interleaved"}

// Alloc reserves zeroed main memory, aligned to a page. The memory takes almost no room on the host until it is
// written.
func (c *Chip) Alloc(bytes int) EA {
	at, err := c.hardware.Memory.Alloc(bytes)
	c.hardware.Fail(err)
	return at
}

// checkAllocated reports whether a range lies within one allocation, and fails the run if it does not. verb names the
// access in the message.
func (c *Chip) checkAllocated(verb string, at EA, bytes int) bool {
	if bytes == 0 || c.hardware.Memory.InOneBlock(at, bytes) {
		return true
	}
	c.hardware.Fail(fmt.Errorf("cannot %s %d bytes at %#x: no one Alloc gave them all", verb, bytes, at))
	return false
}

// Place declares that a range of memory is used by the given SPE. Under [Local] placement, the range's pages then lie
// on that SPE's chip.
func (c *Chip) Place(at EA, bytes, spe int) {
	c.hardware.Fail(c.hardware.Place(at, bytes, spe))
}

// A Number is a type that memory can hold.
type Number interface {
	uint8 | int16 | uint16 | int32 | uint32 | uint64 | float32 | float64 | complex64
}

// Put writes values to main memory, in the Cell's byte order. It takes no
// modelled time. Values that overrun their allocation make Run fail.
func Put[T Number](c *Chip, at EA, values []T) {
	if !c.checkAllocated("put", at, len(bytesOf(values))) {
		return
	}
	c.checkGuards(at, len(bytesOf(values)), true)
	var buffer [4096]byte // the bytes are swapped in a copy, to leave values as they are; it holds whole numbers
	for rest := bytesOf(values); len(rest) > 0; {
		n := copy(buffer[:], rest)
		swapBytes[T](buffer[:n])
		c.hardware.Memory.Write(at, buffer[:n])
		rest = rest[n:]
		at = at.Add(n)
	}
}

// Get reads values from main memory, as Put writes them. During a fast run it fails with [ErrNeedsData]. After Run,
// memory that was not allocated reads as zero.
func Get[T Number](c *Chip, at EA, values []T) {
	c.needData("it reads main memory")
	c.checkAllocated("get", at, len(bytesOf(values))) // read even if this fails the run, so that values is always set
	c.checkGuards(at, len(bytesOf(values)), false)
	c.hardware.Memory.Read(at, bytesOf(values))
	swapBytes[T](bytesOf(values))
}

// bytesOf returns the memory of values, in the host's byte order.
func bytesOf[T Number](values []T) []byte {
	first := (*byte)(unsafe.Pointer(unsafe.SliceData(values)))
	return unsafe.Slice(first, len(values)*int(unsafe.Sizeof(values[0])))
}

// swapBytes converts the numbers in p between the host's byte order, little-endian, and the Cell's, big-endian.
func swapBytes[T Number](p []byte) {
	var zero T
	// The two parts of a complex64 are swapped separately. On a 64-bit host, Alignof gives the size of one such part,
	// and the whole size of every other Number.
	swapEach(p, int(unsafe.Alignof(zero)))
}

// swapEach reverses the bytes of each size-byte number in p. For speed it handles eight bytes at a time, and then the
// numbers that are left over.
func swapEach(p []byte, size int) {
	const lowBytes = 0x00ff_00ff_00ff_00ff // the low byte of each 2-byte number
	wholeBytes := len(p) / 8 * 8
	whole := p[:wholeBytes]
	switch size {
	case 2:
		for ; len(whole) >= 8; whole = whole[8:] {
			w := binary.LittleEndian.Uint64(whole)
			low := w & lowBytes
			high := (w >> 8) & lowBytes
			binary.LittleEndian.PutUint64(whole, (low<<8)|high)
		}
	case 4:
		for ; len(whole) >= 8; whole = whole[8:] {
			reversed := binary.BigEndian.Uint64(whole) // this also exchanges the two numbers, which the rotate undoes
			binary.LittleEndian.PutUint64(whole, bits.RotateLeft64(reversed, 32))
		}
	case 8:
		for ; len(whole) >= 8; whole = whole[8:] {
			binary.LittleEndian.PutUint64(whole, binary.BigEndian.Uint64(whole))
		}
	}
	for rest := p[wholeBytes:]; len(rest) > 0; rest = rest[size:] {
		slices.Reverse(rest[:size])
	}
}
