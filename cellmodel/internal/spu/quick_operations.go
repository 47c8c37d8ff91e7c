package spu

import (
	"encoding/binary"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// quickOperations holds faster versions of the operations that programs use most, indexed by a step's Meaning. Its
// other elements are nil. Go does not unroll loops, so each function spells out its lanes, and writes its result in
// doublewords.
var quickOperations = [opTableSize]operation{
	isa.A:  func(t, a, b, _ *Quad) { t.setWords(a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]) },
	isa.Sf: func(t, a, b, _ *Quad) { t.setWords(b[0]-a[0], b[1]-a[1], b[2]-a[2], b[3]-a[3]) },
	isa.Il: func(t, _, b, _ *Quad) { t.setWide(b.wide()) }, // b holds the immediate

	isa.And:  func(t, a, b, _ *Quad) { t.setWide(a.hi()&b.hi(), a.lo()&b.lo()) },
	isa.Andc: func(t, a, b, _ *Quad) { t.setWide(a.hi()&^b.hi(), a.lo()&^b.lo()) },
	isa.Or:   func(t, a, b, _ *Quad) { t.setWide(a.hi()|b.hi(), a.lo()|b.lo()) },
	isa.Nor:  func(t, a, b, _ *Quad) { t.setWide(^(a.hi() | b.hi()), ^(a.lo() | b.lo())) },
	isa.Xor:  func(t, a, b, _ *Quad) { t.setWide(a.hi()^b.hi(), a.lo()^b.lo()) },
	isa.Selb: func(t, a, b, c *Quad) {
		hi := (a.hi() &^ c.hi()) | (b.hi() & c.hi())
		lo := (a.lo() &^ c.lo()) | (b.lo() & c.lo())
		t.setWide(hi, lo)
	},

	isa.Ceq: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return ones[uint32](a[i] == b[i]) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Cgt: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return ones[uint32](int32(a[i]) > int32(b[i])) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Clgt: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return ones[uint32](a[i] > b[i]) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},

	isa.Ceqb:  func(t, a, b, _ *Quad) { t.setWide(byteLanes.equal(a.hi(), b.hi()), byteLanes.equal(a.lo(), b.lo())) },
	isa.Ceqh:  func(t, a, b, _ *Quad) { t.setWide(halfLanes.equal(a.hi(), b.hi()), halfLanes.equal(a.lo(), b.lo())) },
	isa.Clgtb: func(t, a, b, _ *Quad) { t.setWide(byteLanes.above(a.hi(), b.hi()), byteLanes.above(a.lo(), b.lo())) },
	isa.Clgth: func(t, a, b, _ *Quad) { t.setWide(halfLanes.above(a.hi(), b.hi()), halfLanes.above(a.lo(), b.lo())) },
	isa.Cgth: func(t, a, b, _ *Quad) {
		const signs = uint64(halfLanes) // flipping them puts signed numbers in unsigned order
		hi := halfLanes.above(a.hi()^signs, b.hi()^signs)
		lo := halfLanes.above(a.lo()^signs, b.lo()^signs)
		t.setWide(hi, lo)
	},
	isa.Ah:   func(t, a, b, _ *Quad) { t.setWide(halfLanes.sum(a.hi(), b.hi()), halfLanes.sum(a.lo(), b.lo())) },
	isa.Xshw: func(t, a, _, _ *Quad) { t.setWords(low(a[0]), low(a[1]), low(a[2]), low(a[3])) },

	isa.Mpyu: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return (a[i] & lowerHalf) * (b[i] & lowerHalf) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Mpyh: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return (a[i] &^ lowerHalf) * b[i] } // b's upper half cannot affect the result
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Mpya: func(t, a, b, c *Quad) {
		lane := func(i int) uint32 { return low(a[i])*low(b[i]) + c[i] }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},

	// These shifts work in 64 bits, so that Go needs no extra test for a count from 32 to 63. Rotm and Rotma
	// shift right, and the SPU gives them their count negated.
	isa.Shl: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return uint32(uint64(a[i]) << wordShift(b[i])) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Rotm: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return uint32(uint64(a[i]) >> wordShift(-b[i])) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Rotma: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return uint32(int64(int32(a[i])) >> wordShift(-b[i])) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Rot: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return bits.RotateLeft32(a[i], int(b[i])) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},

	isa.Rotqby: quickRotateBytes,
	isa.Shufb:  quickShuffle,
	isa.Cbx:    func(t, a, b, _ *Quad) { t.setWide(byteInsertions[offsetOf(a, b)].wide()) },
	isa.Chx:    func(t, a, b, _ *Quad) { t.setWide(halfInsertions[offsetOf(a, b)].wide()) },
	isa.Cwx:    func(t, a, b, _ *Quad) { t.setWide(wordInsertions[offsetOf(a, b)].wide()) },

	// The signs that quickMultiplyAdd takes are those of the product and of the addend.
	isa.Fa:   func(t, a, b, _ *Quad) { quickAdd(t, a, b, plus) },
	isa.Fs:   func(t, a, b, _ *Quad) { quickAdd(t, a, b, minus) },
	isa.Fm:   quickMultiply,
	isa.Fma:  func(t, a, b, c *Quad) { quickMultiplyAdd(t, a, b, c, plus, plus) },
	isa.Fms:  func(t, a, b, c *Quad) { quickMultiplyAdd(t, a, b, c, plus, minus) },
	isa.Fnms: func(t, a, b, c *Quad) { quickMultiplyAdd(t, a, b, c, minus, plus) },

	// Operand c of a double-precision instruction is the status register, which holds the rounding modes. The signs
	// that quickFused takes are those of the addend and of the result.
	isa.Dfa:   func(t, a, b, c *Quad) { quickFused(t, a, &doubleUnity, b, c, plus, plus) },
	isa.Dfs:   func(t, a, b, c *Quad) { quickFused(t, a, &doubleUnity, b, c, minus, plus) },
	isa.Dfma:  func(t, a, b, c *Quad) { quickFused(t, a, b, t, c, plus, plus) },
	isa.Dfms:  func(t, a, b, c *Quad) { quickFused(t, a, b, t, c, minus, plus) },
	isa.Dfnms: func(t, a, b, c *Quad) { quickFused(t, a, b, t, c, minus, minus) },
	isa.Dfm: func(t, a, b, c *Quad) {
		var signedZero Quad
		signedZero.setWide(neutralAddend(a.hi(), b.hi()), neutralAddend(a.lo(), b.lo()))
		quickFused(t, a, b, &signedZero, c, plus, plus)
	},
}

// lowerHalf is the mask of a word's lower halfword.
const lowerHalf = 0xffff

// A laneMask describes a division of a doubleword into equal lanes, and has the top bit of each lane set. Its methods
// work on all the lanes at once.
type laneMask uint64

const (
	byteLanes laneMask = 0x8080808080808080
	halfLanes laneMask = 0x8000800080008000
)

// spread returns x with each lane filled with copies of its top bit.
func (l laneMask) spread(x uint64) uint64 {
	tops := x & uint64(l)
	bottoms := tops >> bits.TrailingZeros64(uint64(l))
	return tops | (tops - bottoms)
}

// sum returns x + y in each lane. Like equal and above, it keeps each lane's top bit out of the addition, so that no
// carry crosses into the next lane.
func (l laneMask) sum(x, y uint64) uint64 {
	tops := uint64(l)
	rest := (x &^ tops) + (y &^ tops)
	return rest ^ ((x ^ y) & tops)
}

// equal returns all ones in each lane where x equals y, and zero in the others.
func (l laneMask) equal(x, y uint64) uint64 {
	rest := ^uint64(l)
	differences := x ^ y
	carries := (differences & rest) + rest // sets a lane's top bit if its lower bits differ
	return ^l.spread(carries | differences)
}

// above returns all ones in each lane where x is greater than y as an unsigned number, and zero in the others.
func (l laneMask) above(x, y uint64) uint64 {
	rest := ^uint64(l)
	carries := (x & rest) + (^y & rest) // sets a lane's top bit if x's lower bits are greater than y's
	byTopBit := x &^ y
	byLowerBits := carries &^ (x ^ y) // they decide only if the top bits are equal
	return l.spread(byTopBit | byLowerBits)
}

// quickRotateBytes implements rotqby without a branch: it rotates a left by the count of bytes in b's preferred slot.
func quickRotateBytes(t, a, b, _ *Quad) {
	const doubleword = 8 // bytes
	count := b[Preferred]
	hi, lo := a.wide()

	// Rotating by an odd number of doublewords exchanges the two.
	ifOdd := -uint64((count / doubleword) % 2) // all ones, or zero
	swap := (hi ^ lo) & ifOdd
	hi, lo = hi^swap, lo^swap

	n := 8 * (count % doubleword) // the bits that are left to rotate by
	// The shift by 64-n is made in two, so that neither count reaches 64, for which Go would add a test.
	fromLo := (lo >> 1) >> (63 - n)
	fromHi := (hi >> 1) >> (63 - n)
	t.setWide((hi<<n)|fromLo, (lo<<n)|fromHi)
}

// These tables hold the results of cbx, chx and cwx: the shufb patterns that insert a scalar into a quadword.
var (
	byteInsertions = insertions(1)
	halfInsertions = insertions(2)
	wordInsertions = insertions(4)
)

// insertions returns the pattern that inserts a scalar of size bytes, for each offset in a quadword.
func insertions(size uint32) (table [isa.Quadword]Quad) {
	for offset := range table {
		table[offset] = insertion(uint32(offset), size)
	}
	return table
}

// offsetOf returns the offset within a quadword of the address a + b.
func offsetOf(a, b *Quad) uint32 { return (a[Preferred] + b[Preferred]) % isa.Quadword }

// quickShuffle implements shufb. It handles the usual case, in which the pattern c picks whole words, and leaves other
// patterns to shuffleBytes.
func quickShuffle(t, a, b, c *Quad) {
	const (
		firstWord = 0x00010203 // the control bytes that pick a's first word
		everyByte = 0x01010101
		wordStart = 0x1c // masks a control byte down to the first byte of its word, among the 32 of a and b
		wordSize  = 4    // bytes
	)
	// stray is zero if word i of the pattern picks a whole word.
	stray := func(i int) uint32 {
		wholeWord := firstWord + (c[i]&wordStart)*everyByte
		return c[i] ^ wholeWord
	}
	if (stray(0) | stray(1) | stray(2) | stray(3)) != 0 {
		shuffleBytes(t, a, b, c)
		return
	}
	sources := [2]*Quad{a, b}
	// The four control bytes of word i all pick from one word, so the lowest of them is enough to find it.
	word := func(i int) uint32 {
		source := (c[i] / isa.Quadword) % 2
		lane := (^c[i] / wordSize) % 4 // the complement counts from the other end, as a Quad's index does
		return sources[source][lane]
	}
	t.setWords(word(0), word(1), word(2), word(3))
}

// shuffleIndices maps a control byte of shufb to the index of the byte that it picks, in an array that holds the bytes
// of b and then of a, each with its least significant first, and then shuffleConstants.
var shuffleIndices = func() (table [256]uint8) {
	for control := range table {
		if control < firstConstant {
			table[control] = ^uint8(control) % sourceBytes // a control byte counts from a's most significant byte
		} else {
			table[control] = sourceBytes + constantIndex(uint8(control))
		}
	}
	return table
}()

// shuffleBytes implements shufb for any pattern, without a branch.
func shuffleBytes(t, a, b, c *Quad) {
	const room = 64 // the smallest power of two that holds sourceBytes and the constants
	var choices [room]uint8
	binary.LittleEndian.PutUint64(choices[0:], b.lo())
	binary.LittleEndian.PutUint64(choices[8:], b.hi())
	binary.LittleEndian.PutUint64(choices[16:], a.lo())
	binary.LittleEndian.PutUint64(choices[24:], a.hi())
	*(*[4]uint8)(choices[sourceBytes:]) = shuffleConstants

	// pick returns byte i of the result, at its place in its doubleword.
	pick := func(i int) uint64 {
		index := shuffleIndices[c.bytes()[i]] % room // the % avoids a bounds check
		return uint64(choices[index]) << (8 * (i % 8))
	}
	hi := pick(8) | pick(9) | pick(10) | pick(11) | pick(12) | pick(13) | pick(14) | pick(15)
	lo := pick(0) | pick(1) | pick(2) | pick(3) | pick(4) | pick(5) | pick(6) | pick(7)
	t.setWide(hi, lo)
}
