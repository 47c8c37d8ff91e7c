package spu

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// A Guard records why an access to a quadword of the local store needs special handling. One bit says that the quadword
// holds decoded code. Two counts give the DMA commands that claim the quadword, because the program has not yet waited
// for them: puts, which read it, and gets, which fill it. A store needs no handling if the guard is zero, and a load
// needs none if the guard is below OneGet.
type Guard uint32

const (
	unguarded Guard = 0       // no code and no claim
	holdsCode Guard = 1 << 0  // bit 0: a block was decoded from the quadword
	onePut    Guard = 1 << 1  // bits 1 to 15 count the puts
	OneGet    Guard = 1 << 16 // bits 16 to 31 count the gets
)

// hasGet reports whether a get claims the quadword, and hasClaim whether a put or a get does.
func (g Guard) hasGet() bool   { return g >= OneGet }
func (g Guard) hasClaim() bool { return g >= onePut }

// Guards returns the guard of each quadword of the local store. Callers must not change them.
func (c *Core) Guards() []Guard { return c.guards }

// guardsOf returns the guards of the quadwords that a range touches.
func (c *Core) guardsOf(address, size int) []Guard {
	if size == 0 {
		return nil
	}
	first := address / isa.Quadword
	end := round.Pieces(address+size, isa.Quadword)
	return c.guards[first:end]
}

// oneClaim returns what a claim adds to each guard in its range.
func oneClaim(fills bool) Guard {
	if fills {
		return OneGet
	}
	return onePut
}

// Claim marks a range that a DMA command writes (if fills is true) or reads. Until the matching Release, a store to the
// range is a race, and so is a load if the command writes the range. Claim reports whether an earlier claim conflicts
// with this one. The caller must keep the number of claims on a quadword below 1<<15, so that no count overflows.
func (c *Core) Claim(address, size int, fills bool) (conflict bool) {
	before := addToAll(c.guardsOf(address, size), oneClaim(fills))
	return before.hasGet() || (fills && before.hasClaim())
}

// Release undoes one Claim.
func (c *Core) Release(address, size int, fills bool) {
	// addToAll cannot subtract: adding a negated amount would carry from one guard into its neighbour.
	one := oneClaim(fills)
	both := inBothHalves(one)
	lines, rest := inLines(c.guardsOf(address, size))
	for i := range lines {
		l := &lines[i]
		l[0] -= both
		l[1] -= both
		l[2] -= both
		l[3] -= both
	}
	for i := range rest {
		rest[i] -= one
	}
}

// unionOf returns the bitwise OR of the guards, and leaves their values unchanged.
func unionOf(guards []Guard) Guard { return addToAll(guards, 0) }

// addToAll adds amount to each guard, and returns the bitwise OR of the guards' previous values.
func addToAll(guards []Guard, amount Guard) Guard {
	both := inBothHalves(amount)
	lines, rest := inLines(guards)
	var union uint64
	for i := range lines {
		l := &lines[i]
		union |= l[0] | l[1] | l[2] | l[3]
		l[0] += both
		l[1] += both
		l[2] += both
		l[3] += both
	}
	for i := range rest {
		union |= uint64(rest[i])
		rest[i] += amount
	}
	return Guard(union | (union >> 32)) // ORs the two halves
}

// A guardLine holds the eight guards of 128 bytes, two in each element. Every DMA command updates its guards in Claim
// and again in Release, so updating two at once saves much time. No count overflows into its neighbour.
type guardLine [4]uint64

// inLines views guards as whole guardLines followed by the remaining guards, without copying.
func inLines(guards []Guard) (lines []guardLine, rest []Guard) {
	const perLine = 8
	n := len(guards) / perLine
	if n == 0 {
		return nil, guards
	}
	first := (*guardLine)(unsafe.Pointer(&guards[0]))
	return unsafe.Slice(first, n), guards[n*perLine:]
}

// inBothHalves returns an element of a guardLine that holds two copies of g.
func inBothHalves(g Guard) uint64 { return (uint64(g) << 32) | uint64(g) }
