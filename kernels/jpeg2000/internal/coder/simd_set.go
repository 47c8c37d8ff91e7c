package coder

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/spu"
)

// A set has a bit for each of a tile's 16 coefficients. Bit 15 is the first in the scan, and bit 0 the last.
type set uint32

const (
	tileArea      = stripeRows * tileColumns
	wholeTile set = (1 << tileArea) - 1
)

// setOf returns the set of a mask's coefficients.
func setOf(m mask) set { return set(spu.Gather(m)[0]) }

// mask is the inverse of [setOf].
func (s set) mask() mask { return spu.Maskb(int(s)) }

// first returns the place in the scan of a set's first coefficient.
func (s set) first() int {
	const unusedBits = 32 - tileArea // at the top of the word
	return bits.LeadingZeros32(uint32(s)) - unusedBits
}

// nowhere is the result of [set.first] for an empty set.
const nowhere = tileArea

// A place in a tile's scan is from 0 to 15, so place&placeMask equals place. The mask shows the compiler that a shift
// by that count needs no check.
const placeMask = tileArea - 1

// setAt returns the set that has only the given place in the scan.
func setAt(place int) set {
	const first set = 1 << (tileArea - 1)
	return first >> (place & placeMask)
}

// setAfter returns the set of all places after the given one.
func setAfter(place int) set {
	const allButFirst = wholeTile >> 1
	return allButFirst >> (place & placeMask)
}

// symbolAt returns a word whose lowest byte is the symbol at a place in the scan.
func symbolAt(symbols vector, place int) uint32 {
	const lowestByte = 3                               // the index of the first word's lowest byte
	rotated := spu.Rlqwbyte(symbols, place-lowestByte) // left, by whole bytes
	return spu.Cast[spu.Uint4](rotated)[0]
}
