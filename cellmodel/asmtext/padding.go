package asmtext

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// maxAlign is the largest alignment allowed: 128 KiB, half of a real SPU's local store. With a larger one, zero would
// be the only aligned address.
const (
	maxAlignExponent = 17
	maxAlign         = 1 << maxAlignExponent
)

// gapTo returns the bytes from position up to the first multiple of unit, a power of two, that is not below it. Unlike
// round.Up, it accepts a negative position, which .struct can give.
func gapTo(position, unit int64) int64 { return -position & (unit - 1) }

// position returns the offset of the next byte from the start of the current section.
func (a *assembler) position() int64 {
	c := a.chunk
	start := int64(c.offset) // until the sections are placed this is zero, except under .struct
	if c.number != defaultSubsection {
		// Earlier subsections may still grow, so this chunk's offset is not known yet.
		start = a.guess(func() int64 { return int64(c.offset) })
	}
	return start + int64(len(c.data))
}

// align pads the current chunk up to a multiple of unit bytes. args are the directive's operands. Without a fill
// pattern, code is padded with no-ops and data with zeros.
func (a *assembler) align(unit, patternSize int64, args []string) {
	const (
		patternOperand = 1 // optional: the fill pattern, of patternSize bytes
		limitOperand   = 2 // optional: the most bytes to pad; if more are needed, none are added
		noLimit        = 0 // a negative limit is ignored too
	)
	isPowerOfTwo := bits.OnesCount64(uint64(unit)) == 1
	if !isPowerOfTwo || unit > maxAlign {
		a.fail("cannot align to %d bytes: .align takes an exponent up to %d, and .balign a power of two up to %d",
			unit, maxAlignExponent, maxAlign)
		return
	}
	c := a.chunk
	c.section.align = max(c.section.align, int(unit))
	position := a.position()
	gap := gapTo(position, unit)
	limit := a.optional(args, limitOperand, noLimit)
	hasPattern := len(args) > patternOperand && args[patternOperand] != ""
	switch {
	case limit > noLimit && gap > limit: // too far to pad
	case hasPattern:
		a.reserve(gap % patternSize) // zeros, until a whole number of patterns fits
		pattern := a.number(args[patternOperand])
		a.fill(gap/patternSize, patternSize, pattern)
	case c.section.class == executable:
		start := len(c.data)
		padding := a.reserve(gap)
		fillWithNops(padding, int(position))
		a.continueCode(start)
	default:
		a.reserve(gap)
	}
}

// alignTo pads the current chunk up to a multiple of unit bytes, as .balign does with one operand. A unit below 1
// means no alignment.
func (a *assembler) alignTo(unit int64) {
	const patternSize = 1 // unused, since there is no pattern
	a.align(max(unit, 1), patternSize, nil)
}

// continueCode marks the padding from offset to the end of the current chunk as instructions, if the word just before
// offset is an instruction, from which execution could fall through.
func (a *assembler) continueCode(offset int) {
	c := a.chunk
	if len(c.code) == 0 {
		return
	}
	last := c.code[len(c.code)-1]
	if last.offset+isa.InstSize != offset {
		return
	}
	for ; offset+isa.InstSize <= len(c.data); offset += isa.InstSize {
		c.code = append(c.code, codeWord{offset: offset, place: a.statement.place})
	}
}

// fillWithNops writes a no-op to each aligned word of gap, which starts position bytes into its section. The SPU has
// two pipelines, each with its own no-op, and can issue an aligned pair of instructions at once if the first is for the
// even pipeline and the second for the odd. So the first word of a pair gets nop (even), and the second lnop (odd).
func fillWithNops(gap []byte, position int) {
	firstWord := int(gapTo(int64(position), isa.InstSize))
	for i := firstWord; i+isa.InstSize <= len(gap); i += isa.InstSize {
		nop := isa.Inst{Op: isa.Nop}
		if (position+i)%isa.PairSize != 0 {
			nop.Op = isa.Lnop
		}
		word, _ := nop.Encode() // cannot fail, since every operand is zero
		putBigEndian(gap[i:i+isa.InstSize], int64(word))
	}
}

// org carries out .org: it pads the current chunk up to a label's address, or up to an offset in the section. An
// optional second operand is the byte to pad with.
func (a *assembler) org(args []string) {
	e := a.parse(args[0])
	target := e.n
	if !e.isConstant() {
		target = a.offsetOf(e)
	}
	position := a.position()
	if target < position {
		a.fail("cannot move back from %#x to %#x", position, target)
		return
	}
	const (
		fillerOperand = 1
		fillerSize    = 1 // in bytes
		defaultFiller = 0
	)
	filler := a.optional(args, fillerOperand, defaultFiller)
	a.fill(target-position, fillerSize, filler)
}

// offsetOf returns the address e as an offset in the current section, guessing if necessary. If e is a plain number, it
// returns that number.
func (a *assembler) offsetOf(e expr) int64 {
	c := a.chunk
	v := a.evaluate(e)
	if v.chunk == c && c.number == defaultSubsection { // c starts the section, so an offset in c is one in the section
		return v.n
	}
	return a.guess(func() int64 {
		v := a.require(e)
		if v.isNumber() {
			return v.n
		}
		return v.absolute() - int64(c.section.address)
	})
}
