package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An allocator turns a graph into instructions. A large radix has more live values than there are registers, and avo
// cannot spill. So the allocator assigns the vector registers itself, and evicts the value whose next use is furthest
// off.
type allocator struct {
	lanes     int // floats of a register that the routine uses
	constants constantPool
	resolve   func(address) operand.Mem // may emit code to find the address

	holds     []*node               // the value in each register; nil if the register is free
	uses      map[*node][]int       // for each value, the positions in the graph that have yet to read it, ascending
	spilled   map[*node]operand.Mem // values that have a copy on the stack
	freeSlots []operand.Mem         // spill slots whose values have had their last use
	frame     reg.GPVirtual         // the address of the byte before the first spill slot
	slots     int                   // the number of spill slots made so far
	current   *node                 // the node being emitted
	position  int                   // the index of current in the graph
	emitted   int                   // the number of vector instructions emitted so far
}

// newAllocator returns an allocator of the given number of vector registers, all free. It emits the prologue that
// aligns the routine's spill slots. [avogen.AlignedLocal] would need their total size, which is not yet known.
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
func (a *allocator) slotSize() int { return elemSize * max(a.lanes, lanesPer128) }

// newSlot adds room for one vector to the frame, and returns its address.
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
	case lanesPer256:
		size = reg.S256
	case lanesPer512:
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(number), size)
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
		return a.constants.at(n.pattern)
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
	narrow := a.lanes == packedLanes && n.op == opLoad // a memory operand would read past the complex number
	// A value that can be loaded again is not worth an eviction.
	deservesRegister := !readOnly(n) || a.hasFreeRegister()
	worthKeeping := !a.lastUse(n) && deservesRegister
	if a.held(n) || narrow || worthKeeping {
		return a.inRegister(n)
	}
	return a.home(n)
}

// assign gives n a register, and returns it. It may evict another value.
func (a *allocator) assign(n *node) reg.Register {
	a.makeRoom()
	r := slices.Index(a.holds, nil)
	a.holds[r] = n
	return a.vector(r)
}

// replace records that an instruction has overwritten old, which is in a register, with result.
func (a *allocator) replace(old, result *node) {
	r := slices.Index(a.holds, old)
	a.holds[r] = result
}

// makeRoom frees a register if none is free.
func (a *allocator) makeRoom() {
	if a.hasFreeRegister() {
		return
	}
	r := a.victim()
	if a.needsSpill(a.holds[r]) {
		a.spill(r)
	}
	a.holds[r] = nil
}

// victim returns the register to evict, when all are in use. It never picks an argument of the current node, whose
// next use is at a distance of 0.
func (a *allocator) victim() int {
	// The weight favours a value that memory already has, since evicting it costs no store. Of 1, 4, 8 and 16, the
	// weight 8 gives the fewest instructions, though all are within 1%.
	const cleanWeight = 8
	victim, furthest := 0, 0
	for r, n := range a.holds {
		nextUse := a.uses[n][0]
		distance := nextUse - a.position
		if !a.needsSpill(n) {
			distance *= cleanWeight
		}
		if distance > furthest {
			victim, furthest = r, distance
		}
	}
	return victim
}

// needsSpill reports whether n would be lost if its register were overwritten.
func (a *allocator) needsSpill(n *node) bool {
	_, spilled := a.spilled[n]
	return !spilled && !readOnly(n)
}

// spill copies register r to a spill slot.
func (a *allocator) spill(r int) {
	if len(a.freeSlots) == 0 {
		a.freeSlots = append(a.freeSlots, a.newSlot())
	}
	slot := a.freeSlots[0]
	a.freeSlots = a.freeSlots[1:]
	a.spilled[a.holds[r]] = slot
	a.move(a.vector(r), slot)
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
