package jit

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
)

// An allocator is the emitter's record of the host's vector registers. It knows all of a block's uses of values from
// the dry run, so it can always give up the register that is needed last.
type allocator struct {
	dryRun bool // this is the first pass, which allocates nothing

	uses     []value // the value of each use, in order
	done     int     // how many of them the second pass has made
	firstUse []int32 // for each value, an index in uses, or never
	nextUse  []int32 // for each use, the next of the same value, or never

	holder  [vCauses]value // of each register
	spilled []value        // the holder of each of the frame's spill slots

	// pinned has a bit for each register that the instruction in hand reads. Its other sources must not take those.
	pinned uint16
	// lastSource is the value that the instruction may read from its home. A spill must not overwrite that.
	lastSource value
}

const (
	never = math.MaxInt32 // the next use of a value that has none
	soon  = 24            // uses, over which a value is likely to keep its register
)

// chainUses links each of the dry run's uses to the next of the same value.
func (a *allocator) chainUses(values int) {
	a.firstUse = slices.Repeat([]int32{never}, values)
	a.nextUse = make([]int32, len(a.uses))
	for i, v := range slices.Backward(a.uses) {
		a.nextUse[i] = a.firstUse[v]
		a.firstUse[v] = int32(i)
	}
}

// unpin ends the instruction in hand.
func (a *allocator) unpin() { a.pinned = 0 }

// noteUse lists a use of v in the dry run, and in the second pass moves on to its next.
func (e *emitter) noteUse(v value) {
	if e.dryRun {
		e.uses = append(e.uses, v)
		return
	}
	e.values[v].nextUse = e.nextUse[e.done]
	e.done++
}

// inRegister readies v as a source of the next instruction, in a register.
func (e *emitter) inRegister(v value) x86.Reg {
	e.noteUse(v)
	if e.dryRun {
		return 0
	}
	e.lastSource = v
	if !e.values[v].inReg {
		r, _ := e.victim()
		e.reload(r, v)
	}
	return e.pin(v)
}

// anywhere readies v as the last source of the next instruction. If v is in memory it stays there, unless it is needed
// again soon, and before the holder of the register that it would take.
func (e *emitter) anywhere(v value) x86.Operand {
	e.noteUse(v)
	if e.dryRun {
		return x86.Operand{}
	}
	e.lastSource = v
	info := &e.values[v]
	if !info.inReg {
		r, victimNeededAt := e.victim()
		neededSoon := int(info.nextUse) <= e.done+soon
		if victimNeededAt <= info.nextUse || !neededSoon {
			return info.home
		}
		e.reload(r, v)
	}
	return e.pin(v).Direct()
}

func (e *emitter) reload(r x86.Reg, v value) {
	e.assign(r, v)
	e.Vec(x86.MOVUPS, r, 0, e.values[v].home)
}

func (e *emitter) pin(v value) x86.Reg {
	r := e.values[v].reg
	e.pinned |= 1 << r
	return r
}

// result returns a new value and the register in which to compute it, which may be that of a source.
func (e *emitter) result() (value, x86.Reg) {
	v := e.define(valueInfo{})
	e.unpin()
	if e.dryRun {
		return v, 0
	}
	r, _ := e.victim()
	e.assign(r, v)
	return v, r
}

// resultOver is like result, for an instruction that overwrites one of its sources. The register holds that source, or
// a copy of it if it is worth keeping.
func (e *emitter) resultOver(source value) (value, x86.Reg) {
	v := e.define(valueInfo{})
	if e.dryRun {
		return v, 0
	}
	own, sourceNeededAt := e.values[source].reg, e.values[source].nextUse
	other, otherNeededAt := e.victim()
	e.unpin()
	if sourceNeededAt == never || otherNeededAt < sourceNeededAt {
		e.assign(own, v)
		return v, own
	}
	e.assign(other, v)
	e.Vec(x86.MOVUPS, other, 0, own.Direct())
	return v, other
}

// victim returns the unpinned register whose holder is needed last.
func (e *emitter) victim() (best x86.Reg, neededAt int32) {
	neededAt = -1
	for r, v := range e.holder {
		at := e.values[v].nextUse
		if e.pinned&(1<<r) != 0 || at <= neededAt {
			continue
		}
		best, neededAt = x86.Reg(r), at
		if at == never {
			break
		}
	}
	return best, neededAt
}

// assign gives a register to v, first spilling its holder if that is still needed and has no home.
func (e *emitter) assign(r x86.Reg, v value) {
	old := &e.values[e.holder[r]]
	old.inReg = false
	if old.nextUse != never && !old.hasHome {
		old.home = e.takeSpillSlot(e.holder[r])
		old.hasHome = true
		e.Vec(x86.MOVUPSStore, r, 0, old.home)
	}
	e.holder[r] = v
	e.values[v].reg = r
	e.values[v].inReg = true
}

// takeSpillSlot returns a home for v, which is that of a dead value if there is one.
func (e *emitter) takeSpillSlot(v value) x86.Operand {
	dead := func(held value) bool { return e.values[held].nextUse == never && held != e.lastSource }
	slot := slices.IndexFunc(e.spilled, dead)
	if slot < 0 {
		slot = len(e.spilled)
		e.spilled = append(e.spilled, none)
	}
	e.spilled[slot] = v
	return spillSlot(slot)
}
