package jit

import (
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A runner is one core's [spu.Translator].
type runner struct {
	cache *Cache
	core  *spu.Core

	byBlock []*translation // by the Index of each of the core's blocks; nil until the runner meets the block

	// entries holds, for each word of the local store, the offset of the host code of the block that starts there.
	// One more entry stands for the address past the end. An entry of noCode leads to the stub that returns to Go.
	// The slice is nil until a block is translated.
	entries []uint32
	linked  []uint32 // the addresses whose entry is not noCode
}

// Run implements [spu.Translator]. It interprets the block at the core's PC until that block is hot, and from then on
// runs its translation.
func (r *runner) Run(limit int64) spu.Ending {
	c, core := r.cache, r.core
	if c.arena != nil && !c.arena.transitions.Serves(&core.Pipeline) {
		c.flush(&core.Pipeline) // the table has grown too large, or belongs to another profile
	}
	offset := r.entryAt(core.PC)
	if offset == noCode {
		b := core.BlockAt(core.PC)
		offset = r.prepare(b)
		if offset == noCode {
			return core.Interpret(b, 0)
		}
	}
	return r.enter(c.arena, offset, limit)
}

// entryAt returns the offset of the host code that the core has linked at an address, or noCode.
func (r *runner) entryAt(pc uint32) uint32 {
	if r.entries == nil {
		return noCode
	}
	return r.entries[pc/isa.InstSize]
}

// prepare links a block's translation and returns its offset, or noCode if the block is still to be interpreted.
func (r *runner) prepare(b *spu.Block) uint32 {
	c := r.cache
	t := r.translationOf(b)
	if t.offset == noCode {
		hot := t.warm(len(b.Steps))
		if !hot && !c.Eager {
			return noCode
		}
		err := c.install(t, b, r.core)
		if err != nil {
			c.detach() // the error is not reported, because the interpreter gives the same results
			return noCode
		}
	}
	r.link(t)
	return t.offset
}

// Forget drops the core's links to translated code, because the core has dropped its blocks.
func (r *runner) Forget() {
	r.byBlock = r.byBlock[:0]
	r.unlink()
}

// translationOf returns the translation of one of the core's blocks, which may have no host code yet.
func (r *runner) translationOf(b *spu.Block) *translation {
	for len(r.byBlock) <= b.Index {
		r.byBlock = append(r.byBlock, nil)
	}
	if r.byBlock[b.Index] == nil {
		r.byBlock[b.Index] = r.cache.find(r.core, b)
	}
	return r.byBlock[b.Index]
}

// link lets the core's translated blocks jump straight to t. The core's entry at t's address must be noCode.
func (r *runner) link(t *translation) {
	if r.entries == nil {
		words := len(r.core.LS) / isa.InstSize
		r.entries = make([]uint32, words+1)
	}
	r.entries[t.pc/isa.InstSize] = t.offset
	r.linked = append(r.linked, t.pc)
}

// unlink clears the core's entries, so that every translated block returns to Go at its end.
func (r *runner) unlink() {
	for _, pc := range r.linked {
		r.entries[pc/isa.InstSize] = noCode
	}
	r.linked = r.linked[:0]
}

// enter runs translated code from an offset, serving its helper calls, until it returns with blockEnded or sideExit.
// It then adds the completed blocks' cycles to the pipeline, and has the interpreter finish the last block if needed.
func (r *runner) enter(a *arena, offset uint32, limit int64) spu.Ending {
	core := r.core
	f := a.frame
	p := &core.Pipeline
	budget := p.Budget(limit)

	if a.running != r {
		a.running = r
		f.pointAt(r)
	}
	f.copyFrom(core)
	f.pointAtSlots(&a.transitions)
	f.budget = budget
	f.causes = spu.Tally{}
	f.state = a.transitions.Enter(p)
	f.resume = offset
	for {
		a.memory.Call(a.stubs.enter, unsafe.Pointer(&core.Reg))
		if f.event == blockEnded || f.event == sideExit {
			break
		}
		r.serve(a)
	}

	spent := int64(budget - f.budget)
	a.transitions.Leave(p, spent, &f.causes, f.state)
	p.HintTarget = f.hintTarget
	if f.event == sideExit {
		return r.takeSideExit(f)
	}
	way := spu.Way(f.where)
	core.PC = f.next
	return core.Finish(a.transitions.Block(way), way.Outcome())
}

// serve handles a helperCall or an unknownTransition, and sets the offset at which translated code resumes.
func (r *runner) serve(a *arena) {
	f := a.frame
	switch f.event {
	case helperCall:
		id := stepID(f.where)
		b := r.core.BlockAt(id.block())
		r.core.Compute(&b.Steps[id.step()])
		f.resume = f.next
	case unknownTransition:
		a.transitions.Learn(f.state, spu.Way(f.where))
		f.pointAtSlots(&a.transitions)
		f.resume = uint32(a.stubs.search)
	}
}

// takeSideExit undoes the stores of a transaction that could not commit, and interprets the rest of its block.
func (r *runner) takeSideExit(f *frame) spu.Ending {
	core := r.core
	stores := f.next
	for _, old := range slices.Backward(f.undo[:stores]) {
		copy(core.LS[wordBytes*old.word:], old.bytes[:])
	}
	id := stepID(f.where)
	b := core.BlockAt(id.block())
	core.Pipeline.Replay(b, id.step()) // earlier transactions of the block have committed, but are not yet timed
	return core.Interpret(b, id.step())
}
