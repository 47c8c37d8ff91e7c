package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/round"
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
func RoundUp(n, unit int) int { return round.Up(n, unit) }

// A Placement is a policy for choosing which chip's memory holds a page, on a machine with two chips.
type Placement = hardware.Placement

const (
	Local       = hardware.Local       // the chip named by Chip.Place, and otherwise chip 0
	First       = hardware.First       // chip 0
	Interleaved = hardware.Interleaved // each chip in turn, by 4 KiB pages
)

// Placements holds the names of the policies, indexed by Placement.
var Placements = []string{"local", "first", "interleaved"}

// Alloc reserves zeroed main memory, aligned to a page. The memory takes almost no room on the host until it is
// written. A request that cannot be met makes Run fail.
func (c *Chip) Alloc(bytes int) EA {
	at, err := c.hardware.Memory.Alloc(bytes)
	if err != nil {
		c.hardware.Fail(err)
	}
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
	err := c.hardware.Place(at, bytes, spe)
	if err != nil {
		c.hardware.Fail(err)
	}
}

// Put writes values to main memory, in the Cell's byte order. It takes no
// modelled time. Values that overrun their allocation make Run fail.
func Put[T Number](c *Chip, at EA, values []T) {
	data := alias.Bytes(values)
	allocated := c.checkAllocated("put", at, len(data))
	if !allocated {
		return
	}
	c.checkGuards(at, len(data), forWriting)
	// Swap the bytes in a copy, a chunk at a time, to leave values as they are.
	const chunkBytes = 4096 // any multiple of the largest Number's size would do, so that no value is split
	var buffer [chunkBytes]byte
	for rest := data; len(rest) > 0; {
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
	data := alias.Bytes(values)
	c.checkAllocated("get", at, len(data)) // read even if this fails the run, so that values is always set
	c.checkGuards(at, len(data), forReading)
	c.hardware.Memory.Read(at, data)
	swapBytes[T](data)
}
