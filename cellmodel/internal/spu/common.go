package spu

import (
	"encoding/binary"
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// common holds quicker twins of the operations that programs use most. Go does not unroll loops, so each spells out
// its lanes, and writes its result in doublewords.
var common = map[isa.Op]operation{
	isa.A:  func(t, a, b, _ *Quad) { t.setWords(a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]) },
	isa.Sf: func(t, a, b, _ *Quad) { t.setWords(b[0]-a[0], b[1]-a[1], b[2]-a[2], b[3]-a[3]) },
	isa.Il: func(t, _, b, _ *Quad) { t.setWide(b.wide()) },

	isa.And:  func(t, a, b, _ *Quad) { t.setWide(a.hi()&b.hi(), a.lo()&b.lo()) },
	isa.Andc: func(t, a, b, _ *Quad) { t.setWide(a.hi()&^b.hi(), a.lo()&^b.lo()) },
	isa.Or:   func(t, a, b, _ *Quad) { t.setWide(a.hi()|b.hi(), a.lo()|b.lo()) },
	isa.Nor:  func(t, a, b, _ *Quad) { t.setWide(^(a.hi() | b.hi()), ^(a.lo() | b.lo())) },
	isa.Xor:  func(t, a, b, _ *Quad) { t.setWide(a.hi()^b.hi(), a.lo()^b.lo()) },
	isa.Selb: func(t, a, b, c *Quad) { t.setWide(a.hi()&^c.hi()|b.hi()&c.hi(), a.lo()&^c.lo()|b.lo()&c.lo()) },

	isa.Ceq: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return allOnes(a[i] == b[i]) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Cgt: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return allOnes(int32(a[i]) > int32(b[i])) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Clgt: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return allOnes(a[i] > b[i]) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},

	isa.Ceqh: func(t, a, b, _ *Quad) { t.setWide(equalLanes(a.hi(), b.hi(), 16), equalLanes(a.lo(), b.lo(), 16)) },
	isa.Ceqb: func(t, a, b, _ *Quad) { t.setWide(equalLanes(a.hi(), b.hi(), 8), equalLanes(a.lo(), b.lo(), 8)) },

	isa.Mpyu: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return (a[i] & 0xffff) * (b[i] & 0xffff) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Mpyh: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return (a[i] &^ 0xffff) * b[i] }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Mpya: func(t, a, b, c *Quad) {
		lane := func(i int) uint32 { return low(a[i])*low(b[i]) + c[i] }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},

	// A count of up to 63 needs no test in a shift of 64 bits.
	isa.Shl: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return uint32(uint64(a[i]) << (b[i] & 63)) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Rotm: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return uint32(uint64(a[i]) >> (-b[i] & 63)) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Rotma: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return uint32(int64(int32(a[i])) >> (-b[i] & 63)) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},
	isa.Rot: func(t, a, b, _ *Quad) {
		lane := func(i int) uint32 { return bits.RotateLeft32(a[i], int(b[i])) }
		t.setWords(lane(0), lane(1), lane(2), lane(3))
	},

	isa.Rotqby: func(t, a, b, _ *Quad) {
		hi, lo := a.wide()
		swap := (hi ^ lo) & -uint64(b[Preferred]>>3&1) // for 8 bytes or more
		hi, lo = hi^swap, lo^swap
		n := 8 * (b[Preferred] & 7)
		t.setWide(hi<<n|lo>>1>>(63-n), lo<<n|hi>>1>>(63-n))
	},
	isa.Shufb: quickShuffle,
	isa.Cbx:   func(t, a, b, _ *Quad) { t.setWide(insertions[0][(a[Preferred]+b[Preferred])%16].wide()) },
	isa.Chx:   func(t, a, b, _ *Quad) { t.setWide(insertions[1][(a[Preferred]+b[Preferred])%16].wide()) },
	isa.Cwx:   func(t, a, b, _ *Quad) { t.setWide(insertions[2][(a[Preferred]+b[Preferred])%16].wide()) },

	isa.Fa:   func(t, a, b, _ *Quad) { quickAdd(t, a, b, 1) },
	isa.Fs:   func(t, a, b, _ *Quad) { quickAdd(t, a, b, -1) },
	isa.Fm:   quickMultiply,
	isa.Fma:  func(t, a, b, c *Quad) { quickMultiplyAdd(t, a, b, c, 1, 1) },
	isa.Fms:  func(t, a, b, c *Quad) { quickMultiplyAdd(t, a, b, c, 1, -1) },
	isa.Fnms: func(t, a, b, c *Quad) { quickMultiplyAdd(t, a, b, c, -1, 1) },

	isa.Dfa:   func(t, a, b, c *Quad) { quickFused(t, a, &unity, b, c, 1, 1) },
	isa.Dfs:   func(t, a, b, c *Quad) { quickFused(t, a, &unity, b, c, -1, 1) },
	isa.Dfma:  func(t, a, b, c *Quad) { quickFused(t, a, b, t, c, 1, 1) },
	isa.Dfms:  func(t, a, b, c *Quad) { quickFused(t, a, b, t, c, -1, 1) },
	isa.Dfnms: func(t, a, b, c *Quad) { quickFused(t, a, b, t, c, -1, -1) },
}

// allOnes is ones for a word, in a form that Go compiles without a branch.
func allOnes(condition bool) uint32 {
	var bit uint32
	if condition {
		bit = 1
	}
	return -bit
}

// equalLanes compares all the lanes of two doublewords at once. A lane has a number of bits.
func equalLanes(x, y uint64, bits uint) uint64 {
	laneMask := uint64(1)<<bits - 1
	tops := ^uint64(0) / laneMask << (bits - 1)
	differences := x ^ y
	unequal := (differences&^tops + ^tops) | differences // in each lane's top bit
	return (^unequal & tops) >> (bits - 1) * laneMask
}

// insertions has the patterns for a scalar of 1, 2 and 4 bytes at each offset.
var insertions = func() (table [3][16]Quad) {
	for log2 := range table {
		for offset := range table[log2] {
			table[log2][offset] = insertion(uint32(offset), 1<<log2)
		}
	}
	return table
}()

// quickShuffle first tries the usual case, in which the pattern picks whole words.
func quickShuffle(t, a, b, c *Quad) {
	const firstWord, everyByte = 0x00010203, 0x01010101
	stray := func(i int) uint32 { return c[i] ^ (firstWord + c[i]&0x1c*everyByte) }
	if stray(0)|stray(1)|stray(2)|stray(3) != 0 {
		shuffleBytes(t, a, b, c)
		return
	}
	sources := [2]*Quad{a, b}
	word := func(i int) uint32 { return sources[c[i]>>4&1][^c[i]>>2&3] }
	t.setWords(word(0), word(1), word(2), word(3))
}

// shuffleIndices has, for each control byte, the place of what it picks among the bytes of b, a and shuffleConstants.
var shuffleIndices = func() (table [256]uint8) {
	for control := range table {
		table[control] = ^uint8(control) & 31
		if control >= 0x80 {
			table[control] = 32 + uint8(control)>>5&3
		}
	}
	return table
}()

func shuffleBytes(t, a, b, c *Quad) {
	var choices [64]uint8
	binary.LittleEndian.PutUint64(choices[0:], b.lo())
	binary.LittleEndian.PutUint64(choices[8:], b.hi())
	binary.LittleEndian.PutUint64(choices[16:], a.lo())
	binary.LittleEndian.PutUint64(choices[24:], a.hi())
	*(*[4]uint8)(choices[32:]) = shuffleConstants

	pick := func(i int) uint64 { return uint64(choices[shuffleIndices[c.bytes()[i]]&63]) << (i % 8 * 8) }
	t.setWide(
		pick(8)|pick(9)|pick(10)|pick(11)|pick(12)|pick(13)|pick(14)|pick(15),
		pick(0)|pick(1)|pick(2)|pick(3)|pick(4)|pick(5)|pick(6)|pick(7))
}
