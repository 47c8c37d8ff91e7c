package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// A Block is a basic block. It ends with the first branch, or the first system instruction that is not a write to a
// latch (see latch.go). It also ends after MaxBlock instructions, or at the end of the local store. Callers must not
// change it.
type Block struct {
	PC    uint32
	Steps []Step // at least one; other cores may share them
	// Index is the number of blocks that the core decoded before this one, counted from the last dropBlocks.
	Index int

	last   *Step  // the last of Steps
	lastPC uint32 // the address of the last step

	// The quick interpreter sets these fields when it first runs the block.
	actions      []action
	lastOperands operandPointers     // the operands of the last step
	indexInTable uint32              // as given by Transitions.Add
	successors   [numOutcomes]*Block // for each outcome, the block that followed last time
}

// MaxBlock is the most steps that a block has. The value is a choice: a translator sizes its buffers by it, and
// longer straight-line code only takes more blocks.
const MaxBlock = 1024

// Address returns the address of the step with the given index. It does not wrap at the end of the local store.
func (b *Block) Address(step int) uint32 { return b.PC + isa.InstSize*uint32(step) }

// Last returns the step that ends the block.
func (b *Block) Last() *Step { return b.last }

// A page holds what was decoded from pageSize bytes of the local store.
type page struct {
	blocks  *[pageWords]*Block // indexed by starting word; nil until the page has a block
	hasCode bool               // whether any of the page's guards has holdsCode
}

// pageSize is in bytes, and is not a property of the SPU. It is a choice: with smaller pages, less of the table of
// blocks is allocated, but a write to the local store has more pages to check for code.
const pageSize = 1024

const pageWords = pageSize / isa.InstSize

// BlockAt returns the block that starts at pc, and decodes it if necessary. pc must be a multiple of 4 within the local
// store.
func (c *Core) BlockAt(pc uint32) *Block {
	p := &c.pages[pc/pageSize]
	if p.blocks == nil {
		p.blocks = new([pageWords]*Block)
	}
	word := (pc % pageSize) / isa.InstSize
	entry := &p.blocks[word]
	if *entry == nil {
		*entry = c.newBlock(pc)
	}
	return *entry
}

// newBlock makes the block at pc. It marks the [Guard] of each of its quadwords, so that a write to them is noticed.
func (c *Core) newBlock(pc uint32) *Block {
	code := c.Shared.find(c, pc)
	if code.hasFlags && !c.keepsFlags {
		c.missedFlags = true // the block will not raise its floating-point flags
	}
	lastStep := len(code.steps) - 1
	b := &Block{PC: pc, Steps: code.steps, Index: c.blockCount, last: &code.steps[lastStep]}
	b.lastPC = b.Address(lastStep)
	c.blockCount++

	guards := c.guardsOf(int(pc), len(code.bytes))
	for i := range guards {
		guards[i] |= holdsCode
	}
	for i := pc / pageSize; i <= b.lastPC/pageSize; i++ {
		c.pages[i].hasCode = true
	}
	return b
}

// Write copies data into the local store, and discards any decoded code that it overwrites. The range must not wrap.
func (c *Core) Write(address int, data []byte) {
	copy(c.LS[address:], data)
	c.Changed(address, len(data))
}

// Changed tells the core that the caller has written a range of LS directly. If the range holds decoded code, the core
// drops all its blocks.
func (c *Core) Changed(address, size int) {
	if size <= 0 || !c.mayHoldCode(address, size) {
		return
	}
	if unionOf(c.guardsOf(address, size))&holdsCode != 0 {
		c.dropBlocks()
	}
}

// mayHoldCode reports whether any page that a range touches has decoded code. The range must not be empty.
func (c *Core) mayHoldCode(address, size int) bool {
	first := address / pageSize
	last := (address + size - 1) / pageSize
	for _, p := range c.pages[first : last+1] {
		if p.hasCode {
			return true
		}
	}
	return false
}

// dropBlocks discards all the decoded blocks, with their transitions and translations.
func (c *Core) dropBlocks() {
	for i, p := range c.pages {
		if !p.hasCode {
			continue
		}
		guards := c.guardsOf(i*pageSize, pageSize)
		for j := range guards {
			guards[j] &^= holdsCode
		}
	}
	clear(c.pages)
	c.blockCount = 0
	c.transitions.usable = false
	if c.Translator != nil {
		c.Translator.Forget()
	}
}
