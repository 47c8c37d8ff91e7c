package jit

import (
	"slices"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
)

const (
	// slice is the most cycles between returns to Go, which may then preempt the goroutine.
	slice = 1 << 18

	// Going in and out of translated code takes longer than interpreting this many instructions.
	minDetour = 12
)

// A runner is one core's [spu.Translator].
type runner struct {
	cache *Cache
	core  *spu.Core

	byBlock []*translation // by the Index of each of the core's blocks; nil for one that has not come here
	state   *state         // the one in which translated code last left the pipeline

	// entries has the offset of the host code for each word of the local store, and one more for the address past its
	// end. The code at offset zero returns to Go. It is nil until a block is translated.
	entries []uint32
	linked  []uint32 // the addresses whose entry is not zero
}

// Run interprets a block until it is hot, and from then on runs its translation.
func (r *runner) Run(b *spu.Block, limit int64) spu.Ending {
	c := r.cache
	if c.arena != nil && c.arena.transitions.full() {
		c.flush()
	}
	t := r.translationOf(b)
	if t.offset == 0 {
		hot := t.warm(len(b.Steps))
		if !hot && !c.Eager {
			return r.core.Interpret(b, 0)
		}
		if err := c.install(t, b, len(r.core.LS)); err != nil {
			c.detach()
			return r.core.Interpret(b, 0)
		}
	}
	r.link(t)
	if len(b.Steps) < minDetour && needsInterpreter(b.Last()) && !c.Eager {
		return r.core.Interpret(b, 0)
	}
	r.enter(t, limit)
	return r.finish()
}

// Forget drops the core's ways into translated code.
func (r *runner) Forget() {
	r.byBlock = r.byBlock[:0]
	r.unlink()
}

func (r *runner) translationOf(b *spu.Block) *translation {
	for len(r.byBlock) <= b.Index {
		r.byBlock = append(r.byBlock, nil)
	}
	if r.byBlock[b.Index] == nil {
		code := r.core.LS[b.PC:b.Address(len(b.Steps))]
		r.byBlock[b.Index] = r.cache.find(b.PC, code)
	}
	return r.byBlock[b.Index]
}

// link lets the core's translated blocks jump straight to t.
func (r *runner) link(t *translation) {
	if r.entries == nil {
		r.entries = make([]uint32, len(r.core.LS)/4+1)
	}
	if r.entries[t.pc/4] == 0 {
		r.entries[t.pc/4] = t.offset
		r.linked = append(r.linked, t.pc)
	}
}

func (r *runner) unlink() {
	for _, pc := range r.linked {
		r.entries[pc/4] = 0
	}
	r.linked = r.linked[:0]
}

// enter runs translated code from t until a block ends or takes a side exit, and brings the pipeline up to the last
// block that ended.
func (r *runner) enter(t *translation, limit int64) {
	a, p := r.cache.arena, &r.core.Pipeline
	budget := int32(min(max(limit, p.Cycle)-p.Cycle, slice))

	f := a.frame
	if a.running != r {
		a.running = r
		f.pointAt(r)
	}
	f.copyFrom(r.core)
	f.pointAtSlots(&a.transitions)
	f.budget = budget
	f.causes = tally{}
	f.state = r.pipelineState().tag
	f.resume = t.offset
	for {
		a.memory.Call(a.stubs.enter, unsafe.Pointer(&r.core.Reg))
		if f.event == blockEnded || f.event == sideExit {
			break
		}
		r.serve()
	}

	f.causes.charge(p, int64(budget-f.budget))
	p.HintTarget = f.hintTarget
	r.state = a.transitions.state(f.state)
	p.Restore(&r.state.State)
}

// pipelineState returns the state that the core's pipeline is in.
func (r *runner) pipelineState() *state {
	switch p := &r.core.Pipeline; {
	case p.StillIn(&r.state.State):
		return r.state
	case p.StillIn(spu.Empty):
		return emptyState
	default:
		return r.cache.arena.transitions.intern(p)
	}
}

// serve does what translated code has returned to ask for, and says where it goes on.
func (r *runner) serve() {
	a := r.cache.arena
	switch f := a.frame; f.event {
	case helperCall:
		at := place(f.where)
		r.core.BlockAt(at.block()).Steps[at.step()].Compute()
		f.resume = f.next
	case unknownTransition:
		exit := blockExit(f.where)
		a.transitions.learn(f.state, exit, r.blockOf(exit), &r.core.Pipeline.Timing)
		f.pointAtSlots(&a.transitions)
		f.resume = uint32(a.stubs.search)
	}
}

// finish has the interpreter do whatever translated code left of its last block.
func (r *runner) finish() spu.Ending {
	f, core := r.cache.arena.frame, r.core
	if f.event == sideExit {
		for _, old := range slices.Backward(f.undo[:f.next]) {
			copy(core.LS[4*old.word:], old.bytes[:])
		}
		at := place(f.where)
		b := core.BlockAt(at.block())
		core.Pipeline.Replay(b, at.step()) // earlier transactions of the block have committed, but are not yet timed
		return core.Interpret(b, at.step())
	}

	exit := blockExit(f.where)
	b := r.blockOf(exit)
	last := len(b.Steps) - 1
	core.PC = f.next
	switch exit.outcome() {
	case stoppedShort:
		return core.Interpret(b, last)
	case taken, takenToHint:
		if core.PC == core.Return {
			return spu.Ending{Reason: spu.Returned, Step: b.Last(), PC: b.Address(last)}
		}
	}
	return spu.Ending{}
}

func (r *runner) blockOf(exit blockExit) *spu.Block {
	return r.core.BlockAt(r.cache.arena.installed[exit.translation()].pc)
}
