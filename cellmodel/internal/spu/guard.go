package spu

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Guard says why a quadword of the local store cannot be touched freely. It has a bit for code, and two counts of DMA
// commands that the program has not yet waited for. A store is free only if the guard is zero. A load is free only if
// the guard is below OneGet.
type Guard uint32

const (
	holdsCode Guard = 1 << 0  // a decoded block came from here
	onePut    Guard = 1 << 1  // the unit of 15 bits that count the commands that read it
	OneGet    Guard = 1 << 16 // the unit of 16 bits that count the commands that fill it
)

// MaxClaims is the most claims that may cover one quadword.
const MaxClaims = (1 << 15) - 1

// Guards returns the guard of each quadword of the local store. Callers must not change them.
func (c *Core) Guards() []Guard { return c.guards }

// guardsOf returns the guards of the quadwords that a range touches.
func (c *Core) guardsOf(address, size int) []Guard {
	if size == 0 {
		return nil
	}
	first := address / isa.Quadword
	end := (address + size + isa.Quadword - 1) / isa.Quadword
	return c.guards[first:end]
}

// oneClaim is what a claim adds to each of its guards.
func oneClaim(fills bool) Guard {
	if fills {
		return OneGet
	}
	return onePut
}

// Claim marks a range that a DMA command fills or reads. Until its Release, a store there is a race, and so is a load
// if the command fills it. Claim reports whether an earlier claim conflicts with this one.
func (c *Core) Claim(address, size int, fills bool) (conflict bool) {
	before := addToAll(c.guardsOf(address, size), oneClaim(fills))
	return before >= OneGet || (fills && before >= onePut)
}

// Release undoes one Claim.
func (c *Core) Release(address, size int, fills bool) {
	one := oneClaim(fills)
	both := twice(one)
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

// addToAll adds to each guard, and returns the union of the bits that they had.
func addToAll(guards []Guard, one Guard) Guard {
	both := twice(one)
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
		rest[i] += one
	}
	return Guard(union | (union >> 32))
}

// A guardLine is the eight guards of 128 bytes, two to an element. Every DMA command passes over its guards twice, so
// it pays to update two at once. No count overflows into its neighbour.
type guardLine [4]uint64

// inLines regroups guards as whole lines and the rest, in the same memory.
func inLines(guards []Guard) (lines []guardLine, rest []Guard) {
	const perLine = 8
	n := len(guards) / perLine
	if n == 0 {
		return nil, guards
	}
	return unsafe.Slice((*guardLine)(unsafe.Pointer(&guards[0])), n), guards[n*perLine:]
}

// twice repeats a guard in both halves of an element of a guardLine.
func twice(g Guard) uint64 { return (uint64(g) << 32) | uint64(g) }
