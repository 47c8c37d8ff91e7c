package jit

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
)

// stubs holds the offsets of the code that all translated blocks share.
//
// A block ends by looking up its cached timing, a [spu.Transition], in a hash table. The key is the pipeline's state
// (in rState) and the block's [spu.Way] (in rWhere).
type stubs struct {
	leave  [numEvents]int // returns to Go with each event; the stub for blockEnded is at offset noCode
	enter  int            // is called from Go, and jumps to frame.resume
	search int            // ends a block whose transition is not in the first slot tried
	end    int            // the first byte after the stubs

	counting bool // probe counts the uses of each transition, for a profile
}

// savedRegisters lists the general registers that are saved in the frame while Go runs.
var savedRegisters = []struct {
	reg  x86.Reg
	home x86.Operand
}{
	{rBudget, frameBudget},
	{rState, frameState},
	{rWhere, frameWhere},
	{rNext, frameNext},
}

// The fields of the transition that AX points to.
var (
	slotFrom   = x86.AX.At(int32(unsafe.Offsetof(spu.Transition{}.From)))
	slotWay    = x86.AX.At(int32(unsafe.Offsetof(spu.Transition{}.Way)))
	slotTo     = x86.AX.At(int32(unsafe.Offsetof(spu.Transition{}.To)))
	slotCycles = x86.AX.At(int32(unsafe.Offsetof(spu.Transition{}.Cycles)))
	slotCauses = x86.AX.At(int32(unsafe.Offsetof(spu.Transition{}.Causes)))
)

// assemble writes all the stubs, and records their offsets.
func (s *stubs) assemble(a *x86.Assembler) {
	for e := range numEvents { // blockEnded comes first, which puts its stub at noCode
		s.assembleLeave(a, e)
	}
	s.assembleEnter(a)
	s.assembleSearch(a)
	s.end = a.Here()
}

// assembleLeave writes the stub for an event. It saves the registers, restores Go's floating-point mode, and returns.
func (s *stubs) assembleLeave(a *x86.Assembler, e event) {
	s.leave[e] = a.Here()
	a.Set(frameEvent, uint32(e))
	for _, saved := range savedRegisters {
		a.Int(x86.Store, saved.reg, saved.home)
	}
	a.Vec(x86.MOVUPSStore, vCauses, noReg, frameCauses)

	a.Imm(x86.Cmp, frameMode, int32(noMode))
	unchanged := a.Skip(x86.Equal)
	a.Vec(x86.LDMXCSR, noReg, noReg, frameHostMode)
	a.Land(unchanged)
	a.Return()
}

// assembleEnter writes the stub that loads the registers and jumps to frame.resume. On entry, Memory.Call has put
// the address of the core's registers in rRegisters, and that of the frame in rFrame.
func (s *stubs) assembleEnter(a *x86.Assembler) {
	s.enter = a.Here()
	a.Imm(x86.Add|x86.Wide, rRegisters.Direct(), registerBias)
	a.Int(x86.Load|x86.Wide, rStore, frameStore)
	a.Int(x86.Load|x86.Wide, rGuards, frameGuards)
	for _, saved := range savedRegisters {
		a.Int(x86.Load, saved.reg, saved.home)
	}
	a.Vec(x86.MOVUPS, vCauses, noReg, frameCauses)
	a.Set(frameMode, uint32(noMode))
	jumpThrough(a, frameResume)
}

// assembleSearch writes the stub that probes the transition table until it finds the transition or a vacant slot.
func (s *stubs) assembleSearch(a *x86.Assembler) {
	// After a mismatch, the search ends if the slot was vacant, and otherwise goes on to the next slot.
	mismatch := a.Here()
	a.Imm(x86.Cmp, slotFrom, int32(spu.Vacant))
	a.Jump(x86.Equal, s.leave[unknownTransition])
	a.Int(x86.Sub|x86.Wide, x86.AX, frameSlots) // from the slot's address back to its offset
	a.Imm(x86.Add, ax, spu.SlotSize)
	nextSlot := a.Skip(x86.Always)

	s.search = a.Here()
	hashTransition(a)
	a.Land(nextSlot)
	s.probe(a, mismatch)
}

// hashTransition puts in AX the hash of the transition from rState through rWhere, which is their sum (see
// [spu.SlotSize]). Once probe has masked it, it is the offset of the first slot to try.
func hashTransition(a *x86.Assembler) { a.Int(x86.Lea, x86.AX, atSum(rState, rWhere)) }

// probe emits code that tests whether the slot at offset AX has the transition from rState through rWhere. If not, the
// code jumps to mismatch with the slot's address in AX. If so, it charges the cost and jumps to the block at rNext, or
// returns to Go if the budget is spent or rNext is the core's return address.
func (s *stubs) probe(a *x86.Assembler, mismatch int) {
	a.Int(x86.And, x86.AX, frameSlotMask)
	a.Int(x86.Add|x86.Wide, x86.AX, frameSlots)
	a.Int(x86.Cmp, rState, slotFrom)
	a.Jump(x86.NotEqual, mismatch)
	a.Int(x86.Cmp, rWhere, slotWay)
	a.Jump(x86.NotEqual, mismatch)

	if s.counting {
		countTransition(a)
	}
	a.Int(x86.Load, rState, slotTo)
	a.Vec(x86.PADDD, vCauses, vCauses, slotCauses)
	a.Int(x86.Sub, rBudget, slotCycles)
	a.Jump(x86.LessEqual, s.leave[blockEnded])

	a.Int(x86.Cmp, rNext, frameReturnAddress)
	a.Jump(x86.Equal, s.leave[blockEnded])
	a.Int(x86.Load|x86.Wide, x86.AX, frameEntries)
	jumpThrough(a, atSum(x86.AX, rNext)) // an entry has four bytes, like an instruction
}

// countTransition emits code that adds one to the count of the transition that AX points to.
func countTransition(a *x86.Assembler) {
	const slotsToCounts = 2 // a shift from the offset of a 32-byte slot to that of its 8-byte count
	a.Int(x86.Load|x86.Wide, rScratch, ax)
	a.Int(x86.Sub|x86.Wide, rScratch, frameSlots)
	a.ShiftRight(rScratch, slotsToCounts)
	a.Int(x86.Add|x86.Wide, rScratch, frameCounts)
	a.Imm(x86.Add|x86.Wide, rScratch.At(0), 1)
}

// jumpThrough emits a jump to the host code whose offset from frameCode is in a word of memory. It overwrites AX.
func jumpThrough(a *x86.Assembler, offset x86.Operand) {
	a.Int(x86.Load, x86.AX, offset)
	a.Int(x86.Add|x86.Wide, x86.AX, frameCode)
	a.JumpTo(x86.AX)
}
