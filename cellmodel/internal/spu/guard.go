package spu

import (
	"slices"
	"unsafe"
)

// A guard says why a quadword of the local store cannot be touched freely. Its
// two counts are of DMA commands that the program has not yet waited for.
type guard uint32

const (
	holdsCode guard = 1 << 0  // a decoded block came from here
	onePut    guard = 1 << 1  // 15 bits: commands that read it
	oneGet    guard = 1 << 16 // 16 bits: commands that fill it
)

// MaxClaims is the most claims that may cover one quadword.
const MaxClaims = 1<<15 - 1

func (c *Core) guardsOf(address, size int) []guard {
	if size == 0 {
		return nil
	}
	return c.guards[address/16 : (address+size+15)/16]
}

func unit(fills bool) guard {
	if fills {
		return oneGet
	}
	return onePut
}

// Claim marks a range that a DMA command fills or reads. Until its Release, a
// store there is a race, and so is a load if the command fills it. Claim
// reports whether an earlier claim conflicts with this one.
func (c *Core) Claim(address, size int, fills bool) (conflict bool) {
	before := addToAll(c.guardsOf(address, size), unit(fills))
	return before >= oneGet || fills && before >= onePut
}

// Release undoes one Claim.
func (c *Core) Release(address, size int, fills bool) {
	guards, one := c.guardsOf(address, size), unit(fills)
	lines, rest := inLines(guards)
	for i, both := 0, twice(one); i < len(lines); i++ {
		l := &lines[i]
		l[0], l[1], l[2], l[3] = l[0]-both, l[1]-both, l[2]-both, l[3]-both
	}
	for i := range rest {
		rest[i] -= one
	}
}

// inLines regroups guards as those of 128 bytes, two to a word, and the rest.
func inLines(guards []guard) (lines [][4]uint64, rest []guard) {
	if len(guards) < 8 {
		return nil, guards
	}
	return unsafe.Slice((*[4]uint64)(unsafe.Pointer(&guards[0])), len(guards)/8), guards[len(guards)&^7:]
}

func twice(g guard) uint64 { return uint64(g)<<32 | uint64(g) }

// addToAll adds to each guard, and returns the union of what they were.
func addToAll(guards []guard, one guard) (before guard) {
	lines, rest := inLines(guards)
	var all uint64
	for i, both := 0, twice(one); i < len(lines); i++ {
		l := &lines[i]
		all |= l[0] | l[1] | l[2] | l[3]
		l[0], l[1], l[2], l[3] = l[0]+both, l[1]+both, l[2]+both, l[3]+both
	}
	for i, g := range rest {
		before, rest[i] = before|g, g+one
	}
	return before | guard(all|all>>32)
}

// Write changes the local store from outside the core. The range must not
// wrap. Code in it is decoded afresh.
func (c *Core) Write(address int, data []byte) {
	copy(c.LS[address:], data)
	c.Changed(address, len(data))
}

// Changed tells the core that a range of LS was written directly.
func (c *Core) Changed(address, size int) {
	first, last := address/4/pageWords, (address+size-1)/4/pageWords
	if size == 0 || !slices.Contains(c.codePages[first:last+1], true) {
		return
	}
	if addToAll(c.guardsOf(address, size), 0)&holdsCode != 0 {
		c.forgetCode()
	}
}

func (c *Core) forgetCode() {
	c.entries.clear()
	for page, blocks := range c.blocks {
		if blocks == nil {
			continue
		}
		for word, b := range blocks {
			if b != nil {
				guards := c.guardsOf(4*(page*pageWords+word), 4*len(b.steps))
				for i := range guards {
					guards[i] &^= holdsCode
				}
			}
		}
	}
	clear(c.codePages)
	clear(c.blocks)
}
