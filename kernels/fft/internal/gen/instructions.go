package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// emit emits g's instructions, and returns their number. resolve gives the memory operand for an address. An
// allocator emits only one graph.
func (a *allocator) emit(g *graph, resolve func(address) operand.Mem) int {
	a.resolve = resolve
	for i, n := range g.nodes {
		for _, arg := range n.args {
			a.uses[arg] = append(a.uses[arg], i)
		}
	}
	for i, n := range g.nodes {
		a.position = i
		a.current = n
		switch n.op {
		case opStore:
			stored := a.inRegister(n.args[0])
			a.move(stored, resolve(n.at))
			a.release()
		case opMulAdd, opMulSub:
			a.fused(n)
		default:
			a.binary(n)
		}
	}
	return a.emitted
}

// binary emits an operation of two arguments, the second of which may stay in memory.
func (a *allocator) binary(n *node) {
	left, right := n.args[0], n.args[1]
	commutes := n.op == opAdd || n.op == opMul
	if commutes && !a.held(left) && a.held(right) {
		left, right = right, left
	}
	x := a.inRegister(left)
	y := a.anywhere(right)
	freesRegister := func(arg *node) bool { return a.held(arg) && a.lastUse(arg) }
	if !slices.ContainsFunc(n.args, freesRegister) {
		a.makeRoom() // spill before release, or the spill could take the slot that y is in
	}
	a.release()
	dst := a.assign(n)
	a.emitted++
	switch n.op {
	case opAdd:
		build.VADDPS(y, x, dst)
	case opSub:
		build.VSUBPS(y, x, dst)
	case opMul:
		build.VMULPS(y, x, dst)
	case opShuffle:
		build.VSHUFPS(operand.U8(n.imm), y, x, dst)
	case opZipLow:
		build.VUNPCKLPS(y, x, dst)
	case opZipHigh:
		build.VUNPCKHPS(y, x, dst)
	case opUnzip:
		a.unzip(n.imm == oddSegments, x, y, dst)
	}
}

// unzip picks the even or the odd 128-bit segments of x and then of y. VSHUFF32X4's immediate selects segments as
// VSHUFPS's selects lanes, so the two share their constants.
func (a *allocator) unzip(odd bool, x reg.Register, y operand.Op, dst reg.Register) {
	switch {
	case a.lanes == lanesPer256 && odd:
		build.VPERM2F128(operand.U8(avogen.BothHigh), y, x, dst)
	case a.lanes == lanesPer256:
		build.VPERM2F128(operand.U8(avogen.BothLow), y, x, dst)
	case odd:
		build.VSHUFF32X4(operand.U8(avogen.OddLanes), y, x, dst)
	default:
		build.VSHUFF32X4(operand.U8(avogen.EvenLanes), y, x, dst)
	}
}

// fused emits addend + left·right, or for opMulSub addend - left·right. The instruction overwrites one of its operands.
func (a *allocator) fused(n *node) {
	left, right := n.args[0], n.args[1]
	addend := n.args[2]
	// The two forms of the instruction are named here for the operand that they overwrite.
	overAddend, overLeft := build.VFMADD231PS, build.VFMADD132PS
	if n.op == opMulSub {
		overAddend, overLeft = build.VFNMADD231PS, build.VFNMADD132PS
	}
	x := a.inRegister(left)
	c := a.inRegister(addend)
	y := a.anywhere(right)
	a.emitted++
	switch {
	case a.lastUse(addend):
		overAddend(y, x, c)
		a.replace(addend, n)
	case a.lastUse(left):
		overLeft(y, c, x)
		a.replace(left, n)
	default: // both are needed again, so overwrite a copy
		dst := a.assign(n)
		a.move(c, dst)
		overAddend(y, x, dst)
	}
	a.release()
}

// move emits a copy, a load or a store. If a vector is only one complex number (packedLanes), a load of input or a
// store of output moves only those 8 bytes.
func (a *allocator) move(from, to operand.Op) {
	a.emitted++
	betweenRegisters := !operand.IsMem(from) && !operand.IsMem(to)
	oneNumber := a.lanes == packedLanes && !a.isWide(from) && !a.isWide(to)
	switch {
	case betweenRegisters:
		build.VMOVAPS(from, to)
	case oneNumber:
		build.VMOVSD(from, to)
	default:
		build.VMOVUPS(from, to)
	}
}

// isWide reports whether op is a spill slot or a constant in memory. Those are always as wide as a whole register.
func (a *allocator) isWide(op operand.Op) bool {
	m, ok := op.(operand.Mem)
	return ok && (m.Base == a.frame || m.Base == reg.StaticBase)
}
