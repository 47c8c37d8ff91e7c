package jit

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
)

// An allocator assigns the host's vector registers to values. A block is emitted twice. The first pass is a dry run,
// which lists every use of every value. The second pass can then always evict the value whose next use is furthest away
// (Belady's algorithm). An evicted value is read from its home, which is its place in memory; see [value].
type allocator struct {
	dryRun bool // this is the first pass, which allocates nothing

	uses     []value // the value of each use, in order
	done     int     // the number of uses that the second pass has emitted
	firstUse []int32 // for each value, the index in uses of its first use, or never
	nextUse  []int32 // for each use, the index of the next use of the same value, or never

	holder  [numValueRegs]value // the value in each register, or none
	spilled []value             // the value in each of the frame's spill slots

	// pinned has a bit for each register that holds a source of the host instruction being emitted.
	// Loading that instruction's other sources must not evict these registers.
	pinned uint16
	// lastSource is that instruction's newest source. It may have yet to be read from its spill slot,
	// so the slot must not be reused, even if this is the value's last use.
	lastSource value
}

const (
	// never is the next use of a value that is not used again.
	never = math.MaxInt32
	// reuseWindow is the number of uses over which a value is likely to keep its register. It is a choice: a wider
	// window saves memory operands, but loads more values that are evicted before their next use.
	reuseWindow = 24
)

// chainUses fills firstUse and nextUse from the dry run's list of uses, given the number of values.
func (a *allocator) chainUses(numValues int) {
	a.firstUse = slices.Repeat([]int32{never}, numValues)
	a.nextUse = make([]int32, len(a.uses))
	for i, v := range slices.Backward(a.uses) {
		a.nextUse[i] = a.firstUse[v]
		a.firstUse[v] = int32(i)
	}
}

// unpin releases the source registers of the current host instruction for eviction.
func (a *allocator) unpin() { a.pinned = 0 }

// noteUse records a use of v in the dry run. In the second pass it advances v's nextUse instead.
func (e *emitter) noteUse(v value) {
	if e.dryRun {
		e.uses = append(e.uses, v)
		return
	}
	e.values[v].nextUse = e.nextUse[e.done]
	e.done++
}

// inRegister makes v a source of the next host instruction. It loads v if need be, and returns its pinned register.
func (e *emitter) inRegister(v value) x86.Reg {
	e.noteUse(v)
	if e.dryRun {
		return noReg
	}
	e.lastSource = v
	if !e.values[v].inReg {
		r, _ := e.victim()
		e.reload(r, v)
	}
	return e.pin(v)
}

// asOperand makes v the last source of the next host instruction, which may be a memory operand. A value
// that is in memory is loaded only if it is needed again soon, and sooner than the value that it would evict.
func (e *emitter) asOperand(v value) x86.Operand {
	e.noteUse(v)
	if e.dryRun {
		return x86.Operand{}
	}
	e.lastSource = v
	info := &e.values[v]
	if !info.inReg {
		r, victimNeededAt := e.victim()
		neededSoon := int(info.nextUse) <= e.done+reuseWindow
		neededBeforeVictim := info.nextUse < victimNeededAt
		if !neededSoon || !neededBeforeVictim {
			return info.home
		}
		e.reload(r, v)
	}
	return e.pin(v).Direct()
}

// reload loads v from its home into register r.
func (e *emitter) reload(r x86.Reg, v value) {
	e.assign(r, v)
	e.Vec(x86.MOVUPS, r, noReg, e.values[v].home)
}

// pin protects v's register from eviction until unpin, and returns the register.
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
		return v, noReg
	}
	r, _ := e.victim()
	e.assign(r, v)
	return v, r
}

// resultOver is like result, for an instruction that overwrites one of its sources. The returned register holds the
// source: it is the source's own register, or a copy if the source is needed again sooner than the eviction victim.
// The source must have been pinned by inRegister.
func (e *emitter) resultOver(source value) (value, x86.Reg) {
	v := e.define(valueInfo{})
	if e.dryRun {
		return v, noReg
	}
	own := e.values[source].reg
	sourceNeededAt := e.values[source].nextUse
	other, otherNeededAt := e.victim()
	e.unpin()
	if sourceNeededAt == never || otherNeededAt < sourceNeededAt {
		e.assign(own, v)
		return v, own
	}
	e.assign(other, v)
	e.Vec(x86.MOVUPS, other, noReg, own.Direct())
	return v, other
}

// victim returns the unpinned register whose value's next use is furthest away, and the index of that use.
func (e *emitter) victim() (best x86.Reg, neededAt int32) {
	neededAt = -1 // before every use
	for r, v := range e.holder {
		at := e.values[v].nextUse
		isPinned := e.pinned&(1<<r) != 0
		if isPinned || at <= neededAt {
			continue
		}
		best, neededAt = x86.Reg(r), at
		if at == never {
			break
		}
	}
	return best, neededAt
}

// assign gives register r to v. It first spills the value in r, if that value is still needed and has no home.
func (e *emitter) assign(r x86.Reg, v value) {
	old := &e.values[e.holder[r]]
	old.inReg = false
	if old.nextUse != never && !old.hasHome {
		old.home = e.takeSpillSlot(e.holder[r])
		old.hasHome = true
		e.Vec(x86.MOVUPSStore, r, noReg, old.home)
	}
	e.holder[r] = v
	e.values[v].reg = r
	e.values[v].inReg = true
}

// takeSpillSlot returns a spill slot for v. It reuses the slot of a dead value if there is one.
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
