package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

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
	var before guard
	guards, one := c.guardsOf(address, size), unit(fills)
	for i, g := range guards {
		before |= g
		guards[i] = g + one
	}
	return before >= oneGet || fills && before >= onePut
}

// Release undoes one Claim.
func (c *Core) Release(address, size int, fills bool) {
	guards, one := c.guardsOf(address, size), unit(fills)
	for i := range guards {
		guards[i] -= one
	}
}

// Write changes the local store from outside the core. The range must not
// wrap. Code in it is decoded afresh.
func (c *Core) Write(address int, data []byte) {
	copy(c.LS[address:], data)
	c.Changed(address, len(data))
}

// Changed tells the core that a range of LS was written directly.
func (c *Core) Changed(address, size int) {
	var all guard
	for _, g := range c.guardsOf(address, size) {
		all |= g
	}
	if all&holdsCode != 0 {
		c.forgetCode()
	}
}

func (c *Core) forgetCode() {
	c.forgetTranslations()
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
	c.blocks = [isa.LocalStore / 4 / pageWords]*[pageWords]*block{}
}
