package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/avogen"
)

// A host implements [spumath.Arithmetic] by emitting AVX2 or AVX-512 instructions. Most of that interface's methods
// emulate the SPU instruction of the same name, except that the host rounds to nearest where the SPU truncates, and
// that results differ when they are out of range.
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
		operands = append(operands, h.inRegister(x, way), result)
		op(operands...)
		return result
	})
}

// withImmediate returns op with its immediate operand bound.
func withImmediate(immediate uint8, op instruction) instruction {
	return func(operands ...operand.Op) {
		all := append([]operand.Op{operand.U8(immediate)}, operands...)
		op(all...)
	}
}

// fused emits a three-source instruction, such as a fused multiply-add, for each way. The instruction overwrites
// its source x with the result, so x is copied first. Go's assembly lists the sources as z, y, x.
func (h *host) fused(op instruction, x, y, z asm.Reg) asm.Reg {
	return h.define(func(way int) operand.Op {
		result := h.copy(x, way)
		op(h.values[z][way], h.inRegister(y, way), result)
		return result
	})
}

// at returns the value in memory whose ways are the consecutive vectors at the address p.
func (h *host) at(p reg.GPVirtual) asm.Reg {
	return h.define(func(way int) operand.Op { return h.vectorAt(p, way) })
}

// pairAt returns the two values in memory whose ways alternate from the address p.
func (h *host) pairAt(p reg.GPVirtual) (first, second asm.Reg) {
	first = h.define(func(way int) operand.Op { return h.vectorAt(p, 2*way) })
	second = h.define(func(way int) operand.Op { return h.vectorAt(p, 2*way+1) })
	return first, second
}

// vectorAt returns the address that lies i vectors past p.
func (h *host) vectorAt(p reg.GPVirtual, i int) operand.Mem { return avogen.At(p, i*int(h.width)) }

// store copies x, which is in registers, to a value in memory.
func (h *host) store(x, to asm.Reg) {
	for way := range h.ways {
		build.VMOVUPS(h.values[x][way], h.values[to][way])
	}
}

// splat returns a value that has the named float32 parameter in every lane.
func (h *host) splat(name string) asm.Reg {
	r := h.width.Vec()
	build.Load(build.Param(name), r.AsX())
	build.VBROADCASTSS(r.AsX(), r)
	return h.shared(r)
}
