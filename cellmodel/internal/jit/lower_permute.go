package jit

import (
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// permuteLowerings covers the shifts, rotations, shuffles and masks. The last argument of shiftHalves and
// shiftWords masks the bits of the count that the SPU uses.
var permuteLowerings = map[isa.Op]lowering{
	isa.Shlh:   shiftHalves(x86.PSLLW, left, 31),
	isa.Rothm:  shiftHalves(x86.PSRLW, right, 31),
	isa.Rotmah: shiftHalves(x86.PSRAW, right, 31),
	isa.Roth:   rotation(shiftHalves(x86.PSLLW, left, 15), shiftHalves(x86.PSRLW, right, 15)),

	isa.Shl:   shiftWords(x86.PSLLD, x86.PSLLVD, left, 63),
	isa.Rotm:  shiftWords(x86.PSRLD, x86.PSRLVD, right, 63),
	isa.Rotma: shiftWords(x86.PSRAD, x86.PSRAVD, right, 63),
	isa.Rot:   rotation(shiftWords(x86.PSLLD, x86.PSLLVD, left, 31), shiftWords(x86.PSRLD, x86.PSRLVD, right, 31)),

	isa.Shlqbi:  shlqbi,
	isa.Rotqbi:  rotqbi,
	isa.Rotqmbi: rotqmbi,

	isa.Shlqby:    moveBytes(isa.Shlqby, countsBytes),
	isa.Shlqbybi:  moveBytes(isa.Shlqby, countsBits),
	isa.Rotqby:    moveBytes(isa.Rotqby, countsBytes),
	isa.Rotqbybi:  moveBytes(isa.Rotqby, countsBits),
	isa.Rotqmby:   moveBytes(isa.Rotqmby, countsBytes),
	isa.Rotqmbybi: moveBytes(isa.Rotqmby, countsBits),

	isa.Shufb: shufb,
	isa.Cbx:   insertionPattern(isa.Cbx),
	isa.Chx:   insertionPattern(isa.Chx),
	isa.Cwx:   insertionPattern(isa.Cwx),
	isa.Cdx:   insertionPattern(isa.Cdx),

	isa.Fsmb: formMask(x86.PCMPEQB, 1),
	isa.Fsmh: formMask(x86.PCMPEQW, halfwordBytes),
	isa.Fsm:  formMask(x86.PCMPEQD, wordBytes),
	isa.Gbb:  gatherBits(1),
	isa.Gbh:  gatherBits(halfwordBytes),
	isa.Gb:   gatherBits(wordBytes),
}

// givesZero is the bit of a PSHUFB control's byte that makes the result's byte zero.
const givesZero = 0x80

// A direction is left or right. SPU instructions give the count of a right shift as a negative number.
type direction int32

const (
	left  direction = 1
	right direction = -1
)

// count returns the number of bits to shift by, given the instruction's count operand and the mask of its used bits.
func (d direction) count(operand, mask uint32) uint32 { return (uint32(d) * operand) & mask }

// shiftHalves lowers a shift of each halfword. The host cannot shift halfwords by separate counts, so the step
// is left to the interpreter unless the counts are one constant.
func shiftHalves(op x86.VecOp, d direction, mask uint32) lowering {
	return func(t *translator, in operands) value {
		counts, known := t.known(in.b)
		first := counts[0] & lowerHalf
		allEqual := counts == spu.Splat((first<<halfwordBits)|first)
		if !known || !allEqual {
			return none
		}
		return t.imm(op, in.a, d.count(first, mask))
	}
}

// shiftWords lowers a shift of each word, given the host's forms for one count and for a count in each lane.
func shiftWords(byImmediate, byLane x86.VecOp, d direction, mask uint32) lowering {
	return func(t *translator, in operands) value {
		constant, known := t.known(in.b)
		if known && constant == spu.Splat(constant[0]) {
			return t.imm(byImmediate, in.a, d.count(constant[0], mask))
		}
		counts := in.b
		if d == right {
			counts = t.negate(counts)
		}
		return t.op(byLane, in.a, t.opSplat(x86.PAND, counts, mask))
	}
}

// rotation lowers a rotation to the OR of two shifts. shiftRight must succeed whenever shiftLeft does.
func rotation(shiftLeft, shiftRight lowering) lowering {
	return func(t *translator, in operands) value {
		high := shiftLeft(t, in)
		if high == none {
			return none
		}
		return t.op(x86.POR, high, shiftRight(t, in))
	}
}

// shlqbi shifts the whole quadword left by up to 7 bits.
func shlqbi(t *translator, in operands) value {
	lower := t.imm(x86.PSLLDQ, in.a, doublewordBytes)
	return t.funnelShift(x86.PSLLQ, x86.PSRLQ, in.a, lower, in.b)
}

// rotqbi rotates the whole quadword left by up to 7 bits.
func rotqbi(t *translator, in operands) value {
	exchanged := t.pickWords(in.a, [...]uint32{2, 3, 0, 1})
	return t.funnelShift(x86.PSLLQ, x86.PSRLQ, in.a, exchanged, in.b)
}

// rotqmbi shifts the whole quadword right by up to 7 bits.
func rotqmbi(t *translator, in operands) value {
	upper := t.imm(x86.PSRLDQ, in.a, doublewordBytes)
	return t.funnelShift(x86.PSRLQ, x86.PSLLQ, in.a, upper, t.negate(in.b))
}

// funnelShift shifts each doubleword of a by the low three bits of count's preferred slot, and fills the vacated bits
// from the same doubleword of neighbour. The op shift moves in the wanted direction, and opposite in the other.
func (t *translator) funnelShift(shift, opposite x86.VecOp, a, neighbour, count value) value {
	const countMask = 0b111
	lowWord := t.imm(x86.PSRLDQ, count, wordBytes*spu.Preferred) // the host reads a count from the low end
	n := t.opSplat(x86.PAND, lowWord, countMask)
	shifted := t.op(shift, a, n)
	rest := t.op(x86.PSUBD, t.constant(spu.Quad{doublewordBits}), n)
	return t.op(x86.POR, shifted, t.op(opposite, neighbour, rest))
}

// tableRow returns the memory operand of the row of an instruction's table that the low five bits of AX select.
// It changes AX. The function row gives the table's contents.
func (t *translator) tableRow(op isa.Op, row func(uint32) spu.Quad) x86.Operand {
	const (
		rows       = 32
		timesEight = 3 // as a shift
	)
	t.Imm(x86.And, ax, rows-1)
	t.Int(x86.Add, x86.AX, ax) // doubled, because a row has 16 bytes and the host scales an index by 8 at most
	return t.arena.table(op, rows, row).Indexed(x86.AX, timesEight)
}

// These are the right shifts that turn an operand into a count of bytes.
const (
	countsBytes = 0
	countsBits  = 3
)

// moveBytes lowers op, a shift or rotation of the quadword by whole bytes, to a shuffle.
// countShift is countsBytes or countsBits, according to the unit of operand b.
func moveBytes(op isa.Op, countShift uint8) lowering {
	// To make the shuffle's control, the interpreter moves a quadword whose bytes are their own indexes, with the top
	// bit set. That bit is then flipped. Each zero that was shifted in thus becomes givesZero.
	indexes := quadOfBytes(func(i int) int { return givesZero | i })
	topBits := quadOfBytes(func(int) int { return givesZero })
	control := func(count uint32) spu.Quad {
		moved := evaluate(op, indexes, spu.Scalar(count))
		return evaluate(isa.Xor, moved, topBits)
	}
	return func(t *translator, in operands) value {
		count, known := t.known(in.b)
		if known {
			bytes := count[spu.Preferred] >> countShift
			return t.op(x86.PSHUFB, in.a, t.constant(control(bytes)))
		}
		t.loadSum(x86.AX, t.sumOf(in.b))
		if countShift != countsBytes {
			t.ShiftRight(x86.AX, countShift)
		}
		row := t.tableRow(op, control)
		return t.opAt(x86.PSHUFB, in.a, row)
	}
}

// insertionPattern lowers op, which makes the shuffle pattern for inserting a scalar, to a look-up by its address.
func insertionPattern(op isa.Op) lowering {
	patternAt := func(address uint32) spu.Quad { return evaluate(op, spu.Scalar(address), spu.Quad{}) }
	return func(t *translator, in operands) value {
		t.loadSum(x86.AX, t.sumOf(in.a, in.b))
		v := t.load(t.tableRow(op, patternAt))
		t.values[v].picksOnly = true
		return v
	}
}

// A pattern is shufb's control operand, c, converted for the host. Each part is none until a shuffle needs it,
// and is then shared by the transaction's other shuffles with the same control.
type pattern struct {
	index     value // the PSHUFB control for either source; the top bit is set where the byte is a constant
	fromB     value // the top bit of each byte is set if the byte comes from b
	constants value // the constant bytes, and zero where a byte comes from a source
}

// shufb shuffles bytes: each byte of c selects one of the 32 bytes of a and b, or the constant 0, 0xff or 0x80.
// In binary, 0xxsiiii selects byte i of source s. 10xxxxxx gives 0, 110xxxxx gives 0xff, and 111xxxxx gives 0x80.
func shufb(t *translator, in operands) value {
	const (
		indexBits    = 0x0f0f0f0f // the bits iiii of each byte of a word
		sourceBit    = 4          // the position of s
		topConstants = 0x8080ffff // the constants for a high nibble of 0xf, 0xe, 0xd and 0xc, in that order
	)
	p := t.patterns[in.c]
	if p.index == none {
		p.index = t.opSplat(x86.PXOR, in.c, indexBits) // the host counts bytes from the other end
	}
	v := t.op(x86.PSHUFB, in.a, p.index)
	if in.a != in.b {
		if p.fromB == none {
			p.fromB = t.imm(x86.PSLLW, in.c, byteBits-1-sourceBit) // moves s to the top of its byte
		}
		v = t.blend(v, t.op(x86.PSHUFB, in.b, p.index), p.fromB)
	}
	if !t.values[in.c].picksOnly {
		if p.constants == none {
			constantOfNibble := t.constant(spu.Quad{wordsPerQuad - 1: topConstants}) // other nibbles give 0
			p.constants = t.op(x86.PSHUFB, constantOfNibble, t.highNibbles(in.c))
		}
		v = t.op(x86.POR, v, p.constants)
	}
	t.patterns[in.c] = p
	return v
}

// formMask lowers fsm, fsmh or fsmb, which fill lane n with copies of bit n of a's preferred slot.
// The lanes have laneBytes bytes, and equal is the comparison of lanes of that size.
func formMask(equal x86.VecOp, laneBytes int) lowering {
	// The PSHUFB control source fills each lane with the byte that has the lane's bit.
	source := quadOfBytes(func(i int) int {
		lane := i / laneBytes
		return wordBytes*spu.Preferred + lane/byteBits
	})
	// The mask laneBit selects that bit in the lane's lowest byte.
	laneBit := quadOfBytes(func(i int) int {
		if i%laneBytes != 0 {
			return 0
		}
		lane := i / laneBytes
		return 1 << (lane % byteBits)
	})
	return func(t *translator, in operands) value {
		picked := t.op(x86.PSHUFB, in.a, t.constant(source))
		tested := t.op(x86.PAND, picked, t.constant(laneBit))
		return t.op(equal, tested, t.constant(laneBit))
	}
}

// gatherBits lowers gb, gbh or gbb, which collect the lowest bit of each lane of a in the preferred slot.
// The lanes have laneBytes bytes.
func gatherBits(laneBytes int) lowering {
	// The PSHUFB control source puts the lowest byte of lane n in byte n.
	lanes := isa.Quadword / laneBytes
	source := quadOfBytes(func(n int) int {
		if n >= lanes {
			return givesZero
		}
		return n * laneBytes
	})
	return func(t *translator, in operands) value {
		picked := t.op(x86.PSHUFB, in.a, t.constant(source))
		raised := t.imm(x86.PSLLW, picked, byteBits-1) // moves each byte's lowest bit to its top
		t.extractSigns(x86.PMOVMSKB, raised)
		return t.asScalar(t.opAt(x86.MOVD, none, ax))
	}
}
