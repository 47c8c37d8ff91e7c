package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
)

// This file has the methods of [spumath.Arithmetic], which says what each computes. Most are named
// after SPU instructions, and emit the x86 instructions that do the same work.

// allButSign masks the bits of a float32 that hold its magnitude.
const allButSign = spumath.SignBit - 1

// A constantPool maps each 32-bit constant that the routines use to the address of a vector filled with it.
type constantPool map[uint32]operand.Mem

func (h *host) Word(w uint32) asm.Reg {
	const wordBytes = 4
	_, defined := h.constants[w]
	if !defined {
		words := slices.Repeat([]uint32{w}, avogen.AVX512.Lanes(wordBytes)) // enough for either width
		h.constants[w] = avogen.Constant(fmt.Sprintf("x%08x", w), words...)
	}
	return h.shared(h.constants[w])
}

func (h *host) Float(f float32) asm.Reg { return h.Word(math.Float32bits(f)) }

func (h *host) A(x, y asm.Reg) asm.Reg          { return h.do(build.VPADDD, x, y) }
func (h *host) Sf(x, y asm.Reg) asm.Reg         { return h.do(build.VPSUBD, y, x) }
func (h *host) And(x, y asm.Reg) asm.Reg        { return h.do(build.VANDPS, x, y) }
func (h *host) Andc(x, y asm.Reg) asm.Reg       { return h.do(build.VANDNPS, y, x) }
func (h *host) Xor(x, y asm.Reg) asm.Reg        { return h.do(build.VXORPS, x, y) }
func (h *host) Ori(x asm.Reg, bits int) asm.Reg { return h.do(build.VORPS, x, h.Word(uint32(bits))) }

func (h *host) Selb(x, y, mask asm.Reg) asm.Reg {
	if h.width == avogen.AVX2 {
		changes := h.And(h.Xor(y, x), mask)
		return h.Xor(changes, x)
	}
	const secondIfThird = 0b1101_1000 // VPTERNLOGD's truth table for: y where mask is 1, and otherwise x
	return h.fused(withImmediate(secondIfThird, build.VPTERNLOGD), x, y, mask)
}

func (h *host) Fs(x, y asm.Reg) asm.Reg      { return h.do(build.VSUBPS, x, y) }
func (h *host) Fm(x, y asm.Reg) asm.Reg      { return h.do(build.VMULPS, x, y) }
func (h *host) Fma(x, y, z asm.Reg) asm.Reg  { return h.fused(build.VFMADD213PS, x, y, z) }
func (h *host) Fnms(x, y, z asm.Reg) asm.Reg { return h.fused(build.VFNMADD213PS, x, y, z) }
func (h *host) Fcmgt(x, y asm.Reg) asm.Reg   { return h.Fcgt(h.abs(x), h.abs(y)) }
func (h *host) abs(x asm.Reg) asm.Reg        { return h.And(x, h.Word(allButSign)) }

func (h *host) Fcgt(x, y asm.Reg) asm.Reg {
	const less = 1 // VCMPPS's predicate
	if h.width == avogen.AVX2 {
		return h.do(withImmediate(less, build.VCMPPS), y, x)
	}
	// AVX-512 compares into a mask register, whose bits are then widened to lanes.
	compare := func(operands ...operand.Op) {
		mask := build.K()
		build.VCMPPS(operand.U8(less), operands[0], operands[1], mask)
		build.VPMOVM2D(mask, operands[2])
	}
	return h.do(compare, y, x)
}

// Fi emits nothing. On the SPU it refines an estimate to 12 bits, but the host's estimates already have about that
// precision.
func (h *host) Fi(_, estimate asm.Reg) asm.Reg { return estimate }

func (h *host) Frest(x asm.Reg) asm.Reg {
	if h.width == avogen.AVX512 {
		return h.do(build.VRCP14PS, x)
	}
	// avo's VRCPPS is not variadic, so it needs a wrapper to be an instruction. So does VRSQRTPS below.
	return h.do(func(ops ...operand.Op) { build.VRCPPS(ops[0], ops[1]) }, x)
}

// Frsqest estimates 1/√|x|. Like the SPU's estimate, it is finite at zero.
func (h *host) Frsqest(x asm.Reg) asm.Reg {
	const leastNormal = 0x1p-126
	normal := h.do(build.VMAXPS, h.abs(x), h.Float(leastNormal))
	if h.width == avogen.AVX512 {
		return h.do(build.VRSQRT14PS, normal)
	}
	return h.do(func(ops ...operand.Op) { build.VRSQRTPS(ops[0], ops[1]) }, normal)
}

// power returns the constant 2ⁿ.
func (h *host) power(n int) asm.Reg { return h.Float(float32(math.Ldexp(1, n))) }

func (h *host) Csflt(x asm.Reg, scale int) asm.Reg {
	return h.Fm(h.do(build.VCVTDQ2PS, x), h.power(-scale))
}

func (h *host) Cuflt(x asm.Reg, scale int) asm.Reg {
	if h.width == avogen.AVX512 {
		return h.Fm(h.do(build.VCVTUDQ2PS, x), h.power(-scale))
	}
	// AVX2 has no unsigned conversion, so convert the two 16-bit halves separately and add them.
	const halfBits = 16
	highBits := h.do(withImmediate(halfBits, build.VPSRLD), x)
	high := h.do(build.VCVTDQ2PS, highBits)
	weight := h.power(halfBits - scale)
	lowBits := h.And(x, h.Word(math.MaxUint16))
	low := h.Csflt(lowBits, scale)
	return h.Fma(high, weight, low)
}

func (h *host) Cflts(x asm.Reg, scale int) asm.Reg {
	return h.do(build.VCVTTPS2DQ, h.Fm(x, h.power(scale)))
}
