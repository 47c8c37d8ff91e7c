package spu

import (
	"math/bits"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// integer holds the integer, logical and compare instructions. In each lane, x comes from a, y from b, and z from the
// third source, which is c or the old value of t.
//
// A subtraction computes b - a, which equals ^a + b + 1. The carry out of that sum is 1 if there is no borrow. For
// arithmetic on several words, the instructions addx, cgx, sfx and bgx take their carry in from the lowest bit of t.
var integer = map[isa.Op]operation{
	isa.Ah:   func(t, a, b, _ *Quad) { eachHalf(t, a, b, func(x, y uint16) uint16 { return x + y }) },
	isa.A:    func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return x + y }) },
	isa.Sfh:  func(t, a, b, _ *Quad) { eachHalf(t, a, b, func(x, y uint16) uint16 { return y - x }) },
	isa.Sf:   func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return y - x }) },
	isa.Addx: func(t, a, b, _ *Quad) { eachWord3(t, a, b, t, func(x, y, z uint32) uint32 { return x + y + (z & 1) }) },
	isa.Cg:   func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return carry(x, y, 0) }) },
	isa.Cgx:  func(t, a, b, _ *Quad) { eachWord3(t, a, b, t, func(x, y, z uint32) uint32 { return carry(x, y, z&1) }) },
	isa.Sfx:  func(t, a, b, _ *Quad) { eachWord3(t, a, b, t, func(x, y, z uint32) uint32 { return ^x + y + (z & 1) }) },
	isa.Bg:   func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return carry(^x, y, 1) }) },
	isa.Bgx: func(t, a, b, _ *Quad) {
		eachWord3(t, a, b, t, func(x, y, z uint32) uint32 { return carry(^x, y, z&1) })
	},

	// The SPU multiplies only halfwords. Mpyh uses the lower half of y, since the shift discards the rest.
	isa.Mpy: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return low(x) * low(y) }) },
	isa.Mpyu: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return (x & 0xffff) * (y & 0xffff) })
	},
	isa.Mpya: func(t, a, b, c *Quad) {
		eachWord3(t, a, b, c, func(x, y, z uint32) uint32 { return low(x)*low(y) + z })
	},
	isa.Mpyh:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return (high(x) * y) << 16 }) },
	isa.Mpys:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return high(low(x) * low(y)) }) },
	isa.Mpyhh: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return high(x) * high(y) }) },
	isa.Mpyhha: func(t, a, b, _ *Quad) {
		eachWord3(t, a, b, t, func(x, y, z uint32) uint32 { return high(x)*high(y) + z })
	},
	isa.Mpyhhu: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return (x >> 16) * (y >> 16) }) },
	isa.Mpyhhau: func(t, a, b, _ *Quad) {
		eachWord3(t, a, b, t, func(x, y, z uint32) uint32 { return (x>>16)*(y>>16) + z })
	},

	isa.Clz: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, _ uint32) uint32 { return uint32(bits.LeadingZeros32(x)) })
	},
	isa.Cntb: func(t, a, b, _ *Quad) { eachByte(t, a, b, func(x, _ uint8) uint8 { return uint8(bits.OnesCount8(x)) }) },
	isa.Avgb: func(t, a, b, _ *Quad) {
		eachByte(t, a, b, func(x, y uint8) uint8 { return uint8((int(x) + int(y) + 1) >> 1) })
	},
	isa.Absdb: func(t, a, b, _ *Quad) { eachByte(t, a, b, func(x, y uint8) uint8 { return max(x, y) - min(x, y) }) },
	isa.Sumb: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return (sumBytes(y) << 16) | sumBytes(x) })
	},
	isa.Xsbh: func(t, a, b, _ *Quad) { eachHalf(t, a, b, func(x, _ uint16) uint16 { return uint16(int8(x)) }) },
	isa.Xshw: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, _ uint32) uint32 { return low(x) }) },
	isa.Xswd: func(t, a, _, _ *Quad) { t.setWide(uint64(int32(a.hi())), uint64(int32(a.lo()))) },

	isa.And:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return x & y }) },
	isa.Andc: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return x &^ y }) },
	isa.Or:   func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return x | y }) },
	isa.Orc:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return x | ^y }) },
	isa.Xor:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return x ^ y }) },
	isa.Nand: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return ^(x & y) }) },
	isa.Nor:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return ^(x | y) }) },
	isa.Eqv:  func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return ^(x ^ y) }) },
	isa.Selb: func(t, a, b, c *Quad) {
		eachWord3(t, a, b, c, func(x, y, z uint32) uint32 { return (x &^ z) | (y & z) })
	},
	isa.Orx: func(t, a, _, _ *Quad) { *t = Scalar(a[0] | a[1] | a[2] | a[3]) },
	isa.Il:  func(t, _, b, _ *Quad) { *t = *b }, // b holds the immediate; see immediateForm

	// A comparison sets a lane to all ones if it holds, and to zero otherwise.
	isa.Ceqb: func(t, a, b, _ *Quad) { eachByte(t, a, b, func(x, y uint8) uint8 { return ones[uint8](x == y) }) },
	isa.Cgtb: func(t, a, b, _ *Quad) {
		eachByte(t, a, b, func(x, y uint8) uint8 { return ones[uint8](int8(x) > int8(y)) })
	},
	isa.Clgtb: func(t, a, b, _ *Quad) { eachByte(t, a, b, func(x, y uint8) uint8 { return ones[uint8](x > y) }) },
	isa.Ceqh:  func(t, a, b, _ *Quad) { eachHalf(t, a, b, func(x, y uint16) uint16 { return ones[uint16](x == y) }) },
	isa.Cgth: func(t, a, b, _ *Quad) {
		eachHalf(t, a, b, func(x, y uint16) uint16 { return ones[uint16](int16(x) > int16(y)) })
	},
	isa.Clgth: func(t, a, b, _ *Quad) { eachHalf(t, a, b, func(x, y uint16) uint16 { return ones[uint16](x > y) }) },
	isa.Ceq:   func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](x == y) }) },
	isa.Cgt: func(t, a, b, _ *Quad) {
		eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](int32(x) > int32(y)) })
	},
	isa.Clgt: func(t, a, b, _ *Quad) { eachWord(t, a, b, func(x, y uint32) uint32 { return ones[uint32](x > y) }) },
}

// low and high return the lower and the upper halfword of x, sign-extended.
func low(x uint32) uint32  { return uint32(int16(x)) }
func high(x uint32) uint32 { return uint32(int32(x) >> 16) }

// carry returns the carry out of the sum of x, y and a carry in of 0 or 1.
func carry(x, y, in uint32) uint32 {
	_, out := bits.Add32(x, y, in)
	return out
}

// sumBytes returns the sum of the four bytes of x.
func sumBytes(x uint32) uint32 {
	return (x & 0xff) + ((x >> 8) & 0xff) + ((x >> 16) & 0xff) + (x >> 24)
}
