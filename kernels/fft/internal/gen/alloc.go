package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

const (
	wordSize    = 4 // bytes in a float, or in an entry of a table
	lanesPer128 = 4 // floats in the narrowest register
	packedLanes = 2 // the lanes of a routine that holds one complex number per register
)

// An allocator turns a graph into instructions. A large radix has more live values than there are registers, and avo
// cannot spill. So the allocator assigns the vector registers itself, and evicts the value whose next use is furthest
// off.
type allocator struct {
	lanes     int
	constants constantPool
	resolve   func(address) operand.Mem // may emit code to find the address

	holds     []*node               // the value in each register; nil if the register is free
	uses      map[*node][]int       // for each value, the positions in the graph that have yet to read it
	spilled   map[*node]operand.Mem // values that have a copy on the stack
	freeSlots []operand.Mem
	frame     reg.GPVirtual // the address of the byte before the first spill slot
	slots     int           // the number of spill slots made so far
	current   *node         // the node being emitted
	position  int           // the index of current in the graph
	emitted   int           // the number of vector instructions emitted so far
}

// newAllocator emits the prologue that aligns the routine's spill slots.
func newAllocator(lanes, registers int, constants constantPool) *allocator {
	a := &allocator{
		lanes:     lanes,
		constants: constants,
		holds:     make([]*node, registers),
		frame:     build.GP64(),
		uses:      make(map[*node][]int),
		spilled:   make(map[*node]operand.Mem),
	}
	// Setting the low bits of the stack pointer gives the last byte before a multiple of the slot size.
	build.MOVQ(reg.RSP, a.frame)
	build.ORQ(operand.U8(a.slotSize()-1), a.frame)
	return a
}

// slotSize returns the bytes in a spill slot, which holds a whole register and is aligned to its size.
func (a *allocator) slotSize() int { return wordSize * max(a.lanes, lanesPer128) }

// newSlot adds room for one vector to the frame.
func (a *allocator) newSlot() operand.Mem {
	if a.slots == 0 {
		build.AllocLocal(a.slotSize()) // padding for the slots' alignment
	}
	build.AllocLocal(a.slotSize())
	slot := operand.Mem{Base: a.frame, Disp: 1 + a.slots*a.slotSize()}
	a.slots++
	return slot
}

// vector returns a physical register, at the routine's width.
func (a *allocator) vector(number int) reg.Register {
	size := reg.S128
	switch a.lanes {
	case 8:
		size = reg.S256
	case 16:
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(number), size)
}

// emit emits g's instructions, and returns their number. resolve gives the memory operand for an address.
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
			a.move(a.inRegister(n.args[0]), resolve(n.at))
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
		a.unzip(n.imm == oddParts, x, y, dst)
	}
}

// unzip picks the even or the odd 128-bit parts of x and then of y.
func (a *allocator) unzip(odd bool, x reg.Register, y operand.Op, dst reg.Register) {
	switch {
	case a.lanes == 8 && odd:
		build.VPERM2F128(operand.U8(avogen.BothHigh), y, x, dst)
	case a.lanes == 8:
		build.VPERM2F128(operand.U8(avogen.BothLow), y, x, dst)
	case odd:
		build.VSHUFF32X4(operand.U8(avogen.OddLanes), y, x, dst)
	default:
		build.VSHUFF32X4(operand.U8(avogen.EvenLanes), y, x, dst)
	}
}

// fused emits a multiply-add, which overwrites one of its operands.
func (a *allocator) fused(n *node) {
	left, right := n.args[0], n.args[1]
	addend := n.args[2]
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
		a.holds[slices.Index(a.holds, addend)] = n
	case a.lastUse(left):
		overLeft(y, c, x)
		a.holds[slices.Index(a.holds, left)] = n
	default:
		dst := a.assign(n)
		a.move(c, dst)
		overAddend(y, x, dst)
	}
	a.release()
}

// held reports whether n is in a register.
func (a *allocator) held(n *node) bool { return slices.Contains(a.holds, n) }

func (a *allocator) hasFreeRegister() bool { return slices.Contains(a.holds, nil) }

// lastUse reports whether the current node is the last to read n.
func (a *allocator) lastUse(n *node) bool { return slices.Max(a.uses[n]) == a.position }

// readOnly reports whether n can be loaded again from its source, and so needs no spill. The input cannot be, since a
// store may have overwritten it.
func readOnly(n *node) bool {
	return n.op == opConstant || (n.op == opLoad && n.at.space != input)
}

// home returns the place in memory of a value that is not in a register.
func (a *allocator) home(n *node) operand.Mem {
	if slot, ok := a.spilled[n]; ok {
		return slot
	}
	if n.op == opConstant {
		return a.constants.at(n.k)
	}
	return a.resolve(n.at)
}

// inRegister returns the register that holds n, and loads one if none does.
func (a *allocator) inRegister(n *node) reg.Register {
	r := slices.Index(a.holds, n)
	if r >= 0 {
		return a.vector(r)
	}
	dst := a.assign(n)
	a.move(a.home(n), dst)
	return dst
}

// anywhere returns an operand for n. It is a register if n is already in one, or is worth loading for later uses, and
// otherwise it is memory.
func (a *allocator) anywhere(n *node) operand.Op {
	narrow := a.lanes == packedLanes && n.op == opLoad // a memory operand would read past the number
	worthKeeping := !a.lastUse(n) && (!readOnly(n) || a.hasFreeRegister())
	if a.held(n) || narrow || worthKeeping {
		return a.inRegister(n)
	}
	return a.home(n)
}

// move emits a copy, a load or a store. A packed routine's input and output move one complex number at a time.
func (a *allocator) move(from, to operand.Op) {
	a.emitted++
	switch {
	case !operand.IsMem(from) && !operand.IsMem(to):
		build.VMOVAPS(from, to)
	case a.lanes == packedLanes && !a.isWide(from) && !a.isWide(to):
		build.VMOVSD(from, to)
	default:
		build.VMOVUPS(from, to)
	}
}

// isWide reports whether op is a spill slot or a constant, which fill a register.
func (a *allocator) isWide(op operand.Op) bool {
	m, ok := op.(operand.Mem)
	return ok && (m.Base == a.frame || m.Base == reg.StaticBase)
}

// assign gives n a register.
func (a *allocator) assign(n *node) reg.Register {
	a.makeRoom()
	r := slices.Index(a.holds, nil)
	a.holds[r] = n
	return a.vector(r)
}

// makeRoom frees a register if none is free. It never evicts the current node's arguments, because their next use is
// at a distance of 0.
func (a *allocator) makeRoom() {
	if a.hasFreeRegister() {
		return
	}
	needsStore := func(n *node) bool {
		_, spilled := a.spilled[n]
		return !spilled && !readOnly(n)
	}
	const cleanWeight = 8 // evicting a value that memory already has costs no store
	register, furthest := 0, 0
	for r, n := range a.holds {
		distance := a.uses[n][0] - a.position
		if !needsStore(n) {
			distance *= cleanWeight
		}
		if distance > furthest {
			register, furthest = r, distance
		}
	}
	victim := a.holds[register]
	if needsStore(victim) {
		if len(a.freeSlots) == 0 {
			a.freeSlots = append(a.freeSlots, a.newSlot())
		}
		a.spilled[victim] = a.freeSlots[0]
		a.freeSlots = a.freeSlots[1:]
		a.move(a.vector(register), a.spilled[victim])
	}
	a.holds[register] = nil
}

// release records that the current node has read its arguments. It frees the register and the spill slot of each
// argument that has no further use.
func (a *allocator) release() {
	for _, n := range a.current.args {
		a.uses[n] = a.uses[n][1:]
		if len(a.uses[n]) > 0 {
			continue
		}
		r := slices.Index(a.holds, n)
		if r >= 0 {
			a.holds[r] = nil
		}
		if slot, ok := a.spilled[n]; ok {
			a.freeSlots = append(a.freeSlots, slot)
		}
	}
}
