package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
)

// A host implements [spumath.Arithmetic] by emitting AVX2 or AVX-512 instructions. Each exported method emulates
// the SPU instruction of the same name, except that the host rounds to nearest where the SPU truncates, and that
// results differ when they are out of range.
//
// The code is unrolled. An asm.Reg denotes a value that consists of several vectors, called its ways, and each
// operation emits one instruction per way. Neighbouring instructions are therefore independent, and the processor
// can overlap them.
type host struct {
	width     avogen.Width
	constants constantPool
	ways      int            // vectors in a value
	values    [][]operand.Op // the register or address of each vector, indexed by asm.Reg and then by way
}

// An instruction is one of avo's functions that emit an instruction. The destination is the last operand.
type instruction = func(...operand.Op)

// define returns a new value. It calls operandOf for each way in turn.
func (h *host) define(operandOf func(way int) operand.Op) asm.Reg {
	value := make([]operand.Op, h.ways)
	for way := range value {
		value[way] = operandOf(way)
	}
	h.values = append(h.values, value)
	return asm.Reg(len(h.values) - 1)
}

// shared returns a value that has the operand op in all its ways.
func (h *host) shared(op operand.Op) asm.Reg { return h.define(func(int) operand.Op { return op }) }

// inRegister returns one way of a value, loading it if it is in memory.
func (h *host) inRegister(x asm.Reg, way int) operand.Op {
	r, ok := h.values[x][way].(reg.Register)
	if ok {
		return r
	}
	return h.copy(x, way)
}

// copy returns one way of a value in a new register.
func (h *host) copy(x asm.Reg, way int) operand.Op {
	r := h.width.Vec()
	build.VMOVUPS(h.values[x][way], r)
	return r
}

// do emits op for each way, with the source operands x and, if given, y. It returns the result. Go's assembly lists
// the sources in reverse, so y comes first.
func (h *host) do(op instruction, x asm.Reg, y ...asm.Reg) asm.Reg {
	return h.define(func(way int) operand.Op {
		var operands []operand.Op
		for _, v := range y {
			operands = append(operands, h.values[v][way])
		}
		result := h.width.Vec()
		op(append(operands, h.inRegister(x, way), result)...)
		return result
	})
}

// with returns op with its immediate operand bound.
func with(immediate uint8, op instruction) instruction {
	return func(operands ...operand.Op) { op(append([]operand.Op{operand.U8(immediate)}, operands...)...) }
}

// fused emits a three-source instruction, such as a fused multiply-add, for each way. The instruction overwrites
// its source x with the result, so x is copied first.
func (h *host) fused(op instruction, x, y, z asm.Reg) asm.Reg {
	return h.define(func(way int) operand.Op {
		result := h.copy(x, way)
		op(h.values[z][way], h.inRegister(y, way), result)
		return result
	})
}

// A constantPool maps each 32-bit constant that the routines use to the address of a vector filled with it.
type constantPool map[uint32]operand.Mem

func (h *host) Word(w uint32) asm.Reg {
	const pairBytes = 8 // the data are written two words at a time
	if _, ok := h.constants[w]; !ok {
		h.constants[w] = build.GLOBL(fmt.Sprintf("x%08x", w), attr.RODATA|attr.NOPTR)
		pair := (uint64(w) << 32) | uint64(w)
		for i := range avogen.AVX512.Lanes(pairBytes) {
			build.DATA(pairBytes*i, operand.U64(pair))
		}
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
	return h.fused(with(secondIfThird, build.VPTERNLOGD), x, y, mask)
}

func (h *host) Fs(x, y asm.Reg) asm.Reg      { return h.do(build.VSUBPS, x, y) }
func (h *host) Fm(x, y asm.Reg) asm.Reg      { return h.do(build.VMULPS, x, y) }
func (h *host) Fma(x, y, z asm.Reg) asm.Reg  { return h.fused(build.VFMADD213PS, x, y, z) }
func (h *host) Fnms(x, y, z asm.Reg) asm.Reg { return h.fused(build.VFNMADD213PS, x, y, z) }
func (h *host) Fcmgt(x, y asm.Reg) asm.Reg   { return h.Fcgt(h.abs(x), h.abs(y)) }
func (h *host) abs(x asm.Reg) asm.Reg        { return h.And(x, h.Word(spumath.SignBit-1)) }

func (h *host) Fcgt(x, y asm.Reg) asm.Reg {
	const less = 1 // VCMPPS's predicate
	if h.width == avogen.AVX2 {
		return h.do(with(less, build.VCMPPS), y, x)
	}
	// AVX-512 compares into a mask register, whose bits are then widened to lanes.
	compare := func(operands ...operand.Op) {
		mask := build.K()
		build.VCMPPS(operand.U8(less), operands[0], operands[1], mask)
		build.VPMOVM2D(mask, operands[2])
	}
	return h.do(compare, y, x)
}

// Fi emits nothing. On the SPU it refines an estimate to 12 bits, but the host's estimates already have that
// precision.
func (h *host) Fi(_, estimate asm.Reg) asm.Reg { return estimate }

func (h *host) Frest(x asm.Reg) asm.Reg {
	if h.width == avogen.AVX512 {
		return h.do(build.VRCP14PS, x)
	}
	return h.do(func(ops ...operand.Op) { build.VRCPPS(ops[0], ops[1]) }, x)
}

// Frsqest, like the SPU's, ignores the sign and is finite at zero.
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
	high := h.do(build.VCVTDQ2PS, h.do(with(halfBits, build.VPSRLD), x))
	weight := h.power(halfBits - scale)
	low := h.Csflt(h.And(x, h.Word(math.MaxUint16)), scale)
	return h.Fma(high, weight, low)
}

func (h *host) Cflts(x asm.Reg, scale int) asm.Reg {
	return h.do(build.VCVTTPS2DQ, h.Fm(x, h.power(scale)))
}
