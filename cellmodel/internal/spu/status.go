package spu

import (
	"encoding/binary"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// The floating-point status register holds the double-precision rounding modes, and exception flags. The instruction
// fscrrd reads it and fscrwr writes it, and a flag stays raised until fscrwr clears it. Computing the flags is slow and
// few programs read them, so a core starts to do so only once it has seen an fscrrd in its code. The functions that
// compute them are in flags.go. The positions of the bits are the manual's, with lanes numbered as in a Quad.

// These are the single-precision flags. Each word of the register holds the flags of the corresponding lane.
const (
	singleDiffers   = 1 << 0 // IEEE arithmetic might have given another result
	singleUnderflow = 1 << 1
	singleOverflow  = 1 << 2

	dividedByZero = 1 << 8 // shifted left by the lane; unlike the others, all four are in divisionFlagsWord
)

// These are indices of words in the register. The remaining word, Preferred, holds the rounding modes.
const (
	divisionFlagsWord = 0
	doubleFlagsWord   = 1 // holds the double-precision flags of lane 0; the next word holds those of lane 1
)

// These are the double-precision flags, which start at bit 8 of their word.
const (
	denormalOperand = 1 << (8 + iota)
	nanOperand
	invalidOperation
	inexact
	doubleUnderflow
	doubleOverflow
)

// These masks cover each group of flags.
const (
	singleFlags   = singleDiffers | singleUnderflow | singleOverflow
	divisionFlags = 0b1111 * dividedByZero // of all four lanes
	doubleFlags   = denormalOperand | nanOperand | invalidOperation | inexact | doubleUnderflow | doubleOverflow
)

// statusBits are the bits of the register that exist.
var statusBits = Quad{
	divisionFlagsWord:   singleFlags | divisionFlags,
	doubleFlagsWord:     singleFlags | doubleFlags,
	doubleFlagsWord + 1: singleFlags | doubleFlags,
	Preferred:           singleFlags | roundingModes,
}

// LoadCode is like Write, for a program or a routine. If the code contains an fscrrd, the core computes the
// floating-point flags from then on.
func (c *Core) LoadCode(address int, code []byte) {
	c.Write(address, code)
	if containsFscrrd(code) {
		c.keepFlags()
	}
}

// containsFscrrd reports whether any word of code is an fscrrd.
func containsFscrrd(code []byte) bool {
	const targetBits = isa.NumRegs - 1                             // all set, so that any target register matches
	fscrrd, _ := isa.Inst{Op: isa.Fscrrd, RT: targetBits}.Encode() // the operand is in range
	wholeWords := code[:round.AlignDown(len(code), isa.InstSize)]
	for word := range slices.Chunk(wholeWords, isa.InstSize) {
		withAnyTarget := binary.BigEndian.Uint32(word) | targetBits
		if withAnyTarget == fscrrd {
			return true
		}
	}
	return false
}

// KeepsFlags reports whether floating-point instructions raise their flags.
func (c *Core) KeepsFlags() bool { return c.keepsFlags }

// keepFlags makes floating-point instructions raise their flags from now on.
func (c *Core) keepFlags() {
	if !c.keepsFlags {
		c.keepsFlags = true
		c.dropBlocks() // they were decoded without RaisesFlags
	}
}

// readStatus implements fscrrd. It returns FlagsUnknown if earlier instructions may have failed to raise their flags.
func (c *Core) readStatus(target *Quad) Reason {
	*target = c.status
	c.keepFlags()
	if c.missedFlags {
		return FlagsUnknown
	}
	return Running
}

// writeStatus implements fscrwr.
func (c *Core) writeStatus(source *Quad) {
	for i := range c.status {
		c.status[i] = source[i] & statusBits[i]
	}
	if c.keepsFlags { // otherwise the blocks that are already decoded go on missing flags
		c.missedFlags = false
	}
}
