package spu

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/round"
)

// permute holds the instructions that move bits: shifts, rotates, shuffles and masks. A "rotate and mask", whose
// mnemonic has an m, is a right shift by the negated count. Operand b holds the counts: one in each lane, or one in the
// preferred slot for a whole quadword.
var permute = map[isa.Op]operation{
	isa.Shlh: func(t, a, b, _ *Quad) { eachHalf(t, a, b, func(x, y uint16) uint16 { return x << halfShift(y) }) },
	isa.Shl:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return x << wordShift(y) }) },
	isa.Roth: func(t, a, b, _ *Quad) {
		eachHalf(t, a, b, func(x, y uint16) uint16 { return bits.RotateLeft16(x, int(y)) })
	},
	isa.Rot: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return bits.RotateLeft32(x, int(y)) })
	},
	isa.Rothm: func(t, a, b, _ *Quad) { eachHalf(t, a, b, func(x, y uint16) uint16 { return x >> halfShift(-y) }) },
	isa.Rotm:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return x >> wordShift(-y) }) },
	isa.Rotmah: func(t, a, b, _ *Quad) {
		eachHalf(t, a, b, func(x, y uint16) uint16 { return uint16(int16(x) >> halfShift(-y)) })
	},
	isa.Rotma: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return uint32(int32(x) >> wordShift(-y)) })
	},

	// A quadword moves by less than a byte (bi), by whole bytes (by), or by the whole bytes in a count of bits (bybi).
	isa.Shlqbi:    func(t, a, b, _ *Quad) { shiftLeft(t, a, bitShift(b[Preferred])) },
	isa.Shlqby:    func(t, a, b, _ *Quad) { shiftLeft(t, a, byteShift(b[Preferred])) },
	isa.Shlqbybi:  func(t, a, b, _ *Quad) { shiftLeft(t, a, byteShift(b[Preferred]/8)) },
	isa.Rotqbi:    func(t, a, b, _ *Quad) { rotateLeft(t, a, bitShift(b[Preferred])) },
	isa.Rotqby:    func(t, a, b, _ *Quad) { rotateLeft(t, a, byteRotation(b[Preferred])) },
	isa.Rotqbybi:  func(t, a, b, _ *Quad) { rotateLeft(t, a, byteRotation(b[Preferred]/8)) },
	isa.Rotqmbi:   func(t, a, b, _ *Quad) { shiftRight(t, a, bitShift(-b[Preferred])) },
	isa.Rotqmby:   func(t, a, b, _ *Quad) { shiftRight(t, a, byteShift(-b[Preferred])) },
	isa.Rotqmbybi: func(t, a, b, _ *Quad) { shiftRight(t, a, byteShift(-(b[Preferred] / 8))) },

	isa.Shufb: shuffle,

	// These make the shufb pattern that inserts a byte, a halfword, a word or a doubleword at the address a + b.
	isa.Cbx: func(t, a, b, _ *Quad) { *t = insertion(a[Preferred]+b[Preferred], 1) },
	isa.Chx: func(t, a, b, _ *Quad) { *t = insertion(a[Preferred]+b[Preferred], 2) },
	isa.Cwx: func(t, a, b, _ *Quad) { *t = insertion(a[Preferred]+b[Preferred], 4) },
	isa.Cdx: func(t, a, b, _ *Quad) { *t = insertion(a[Preferred]+b[Preferred], 8) },

	// "Form select mask" (fsm) spreads each bit of a mask over a lane. "Gather bits" (gb) takes one bit from each lane.
	isa.Fsmb: func(t, a, _, _ *Quad) { expand(t.bytes()[:], a[Preferred]) },
	isa.Fsmh: func(t, a, _, _ *Quad) { expand(t.halves()[:], a[Preferred]) },
	isa.Fsm:  func(t, a, _, _ *Quad) { expand(t[:], a[Preferred]) },
	isa.Gbb:  func(t, a, _, _ *Quad) { *t = Scalar(gather(a.bytes()[:])) },
	isa.Gbh:  func(t, a, _, _ *Quad) { *t = Scalar(gather(a.halves()[:])) },
	isa.Gb:   func(t, a, _, _ *Quad) { *t = Scalar(gather(a[:])) },
}

// These functions turn an instruction's count into a distance in bits. The first three take the count modulo twice the
// width of what is shifted, so their distance may be enough to shift everything out.

func halfShift(count uint16) uint16    { return count % (2 * 16) }
func wordShift(count uint32) uint32    { return count % (2 * 32) }
func byteShift(count uint32) uint32    { return 8 * (count % (2 * isa.Quadword)) }
func byteRotation(count uint32) uint32 { return 8 * (count % isa.Quadword) }
func bitShift(count uint32) uint32     { return count % 8 }

// These three functions shift or rotate a whole quadword by n bits. The shifts need no branch for n above or below 64:
// whichever of the counts 64-n and n-64 is negative wraps to a huge unsigned count, for which Go's shift gives zero.

func shiftLeft(t, a *Quad, n uint32) {
	hi, lo := a.wide()
	fromLo := (lo >> (64 - n)) | (lo << (n - 64))
	t.setWide((hi<<n)|fromLo, lo<<n)
}

func shiftRight(t, a *Quad, n uint32) {
	hi, lo := a.wide()
	fromHi := (hi << (64 - n)) | (hi >> (n - 64))
	t.setWide(hi>>n, (lo>>n)|fromHi)
}

func rotateLeft(t, a *Quad, n uint32) {
	hi, lo := a.wide()
	if n >= 64 {
		hi, lo = lo, hi
		n -= 64
	}
	newHi := (hi << n) | (lo >> (64 - n))
	newLo := (lo << n) | (hi >> (64 - n))
	t.setWide(newHi, newLo)
}

// shuffleConstants are the bytes that shufb produces for a control byte whose top bit is set. The next two bits of the
// control byte are the index.
var shuffleConstants = [4]uint8{0x00, 0x00, 0xff, 0x80}

const (
	sourceBytes   = 2 * isa.Quadword // the bytes in shufb's two sources
	firstConstant = 0x80             // the lowest control byte that asks for a constant
)

// constantIndex returns which of shuffleConstants a control byte asks for: ii, if the byte's bits are 1iixxxxx.
func constantIndex(control uint8) uint8 { return (control >> 5) & 0b11 }

// shuffle implements shufb: each byte of c picks one of the 32 bytes of a and b, or a constant.
func shuffle(t, a, b, c *Quad) {
	both := [2]Quad{*b, *a} // one little-endian number, whose top byte is the manual's byte 0
	for i, control := range c.bytes() {
		if control < firstConstant {
			index := ^control % sourceBytes // the complement counts from the other end
			t.bytes()[i] = both[index/isa.Quadword].bytes()[index%isa.Quadword]
		} else {
			t.bytes()[i] = shuffleConstants[constantIndex(control)]
		}
	}
}

// insertion returns the shufb pattern that inserts a scalar of size bytes (1, 2, 4 or 8) into a quadword, at the offset
// that address has within its quadword. The SPU stores only whole quadwords, so this is how it stores a scalar.
func insertion(address, size uint32) (q Quad) {
	// Every byte but the scalar's comes from the same place in the shuffle's second source.
	q.setWide(0x1011121314151617, 0x18191a1b1c1d1e1f)

	// The scalar's bytes come from the first source's preferred slot. A byte or a halfword lies at the low end of it,
	// and a doubleword extends it to 8 bytes.
	const preferredWord, preferredDoubleword = 0x00010203, 0x0001020304050607
	mask := (uint64(1) << (8 * size)) - 1
	scalar := preferredWord & mask
	if size == 8 {
		scalar = preferredDoubleword
	}

	offset := round.AlignDown(address%isa.Quadword, size) // aligned, and counted from the most significant byte
	bytesBelow := isa.Quadword - size - offset            // those less significant than the scalar
	doubleword := &q.doublewords()[bytesBelow/8]
	shift := 8 * (bytesBelow % 8)
	*doubleword = (*doubleword &^ (mask << shift)) | (scalar << shift)
	return q
}

// expand fills element i with copies of bit i of mask.
func expand[T uint8 | uint16 | uint32](elements []T, mask uint32) {
	for i := range elements {
		elements[i] = -T((mask >> i) & 1)
	}
}

// gather returns a mask whose bit i is the lowest bit of element i.
func gather[T uint8 | uint16 | uint32](elements []T) (mask uint32) {
	for i, x := range elements {
		mask |= uint32(x&1) << i
	}
	return mask
}
