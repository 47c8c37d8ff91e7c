package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

// A worker is the helper thread's record of one SPE.
type worker struct {
	id    int
	store store
	// bundle is the work assigned to the SPE, whose program reads this field directly.
	bundle []step
	// description is where a real runtime would write the bundle in main memory. The SPE
	// fetches from this address only so that the model times the transfer.
	description cellmodel.EA
}

// A step is one task of a bundle, together with the DMA that its blocks need.
type step struct {
	*node
	moves []move // by index in the node's uses
	// drain is set if the previous task's puts must finish before this task starts its late gets and runs.
	drain bool
}

// A move says where a block lies in the local store, and what DMA it needs. A get copies
// the block from main memory before the task runs, and a put copies it back afterwards.
type move struct {
	offset int // of the block's slot in bytes, or unplaced
	get    getKind
	put    bool
}

// unplaced is the offset of a block that has no slot yet.
const unplaced = -1

// A getKind says whether and when a task fetches a block.
type getKind uint8

const (
	noGet    getKind = iota // the task does not read the block, or the local store already holds it
	earlyGet                // starts before the previous task runs
	lateGet                 // starts after the previous task has run
)

// maxInFlight is the number of preceding tasks whose slots an early get must not overwrite.
// An early get for task n overlaps the execution of task n-1 and the puts of task n-2.
const maxInFlight = 2

// plan appends a task to the worker's bundle, gives each of the task's blocks a slot in the
// local store, and records which values the slots will hold once the task has run.
func (w *worker) plan(n *node, o *Options) {
	s := &w.store
	s.now++
	st := w.appendStep(n)
	overlap := !o.NoDoubleBuffering && len(w.bundle) > 1
	fits := w.place(st, overlap)
	if !fits {
		// The slots that the task has already taken leave no gap large enough. Empty the
		// store and fetch everything: Start has checked that any one task fits an empty store.
		s.slots = s.slots[:0]
		overlap = false
		w.place(st, overlap)
	}
	w.recordValues(st, o.NoLocality)
}

// recordValues notes which value each of a step's slots will hold once its task has run.
// If noLocality is set, no later task may reuse the values.
func (w *worker) recordValues(st *step, noLocality bool) {
	s := &w.store
	for i := range st.uses {
		u := &st.uses[i]
		m := &st.moves[i]
		held := s.slotAt(m.offset)
		if u.writes {
			w.settleEarlierPut(st, u, held)
			held.version = u.toVersion
			held.writer = m
			held.written = s.now
		} else {
			held.version = u.fromVersion
		}
		if noLocality {
			held.version = noVersion
		}
	}
}

// settleEarlierPut is called when step st, through use u, is to overwrite the slot held. If an earlier task of
// the bundle wrote that slot, then either that task's put is cancelled, or st runs only after the put has ended.
func (w *worker) settleEarlierPut(st *step, u *use, held *slot) {
	age := w.store.now - held.written // in tasks
	writtenInBundle := held.writer != nil && age < len(w.bundle)
	if !writtenInBundle {
		return
	}
	switch {
	case u.from == u.to:
		// This task overwrites the value in the same buffer, so no task outside
		// the bundle reads it, and the writer need not put it.
		held.writer.put = false
	case age == 1: // only the previous task's put can still be in flight
		st.drain = true
	}
}

// appendStep adds a step to the bundle. It reuses the memory of an earlier bundle's moves.
func (w *worker) appendStep(n *node) *step {
	last := len(w.bundle)
	w.bundle = slices.Grow(w.bundle, 1)[:last+1]
	st := &w.bundle[last]
	st.node = n
	st.moves = slices.Grow(st.moves[:0], len(n.uses))[:len(n.uses)]
	return st
}

// place gives each of a step's blocks a slot, and reports whether all fit. Inputs that the
// store already holds keep their slots. If overlap is set, the other blocks get slots that
// no task in flight uses, for as long as there is room, so that their gets can start early.
func (w *worker) place(st *step, overlap bool) bool {
	s := &w.store
	w.keepHeldInputs(st)
	st.drain = !overlap
	for i := range st.uses {
		u := &st.uses[i]
		m := &st.moves[i]
		if m.offset != unplaced {
			continue
		}
		var fresh *slot
		if overlap {
			oldestInFlight := s.now - len(w.inFlight())
			fresh = s.alloc(u.bytes, oldestInFlight)
		}
		if fresh == nil {
			overlap = false
			fresh = s.alloc(u.bytes, s.now) // may evict the slots of the tasks in flight
		}
		if fresh == nil {
			return false
		}
		m.offset = fresh.offset
		get := earlyGet
		if !overlap || w.writesInFlight(u.from) {
			// A task in flight may still use the slot, or has yet to put the value in main memory.
			get = lateGet
			st.drain = true
		}
		if u.reads {
			m.get = get
		}
	}
	return true
}

// keepHeldInputs starts a step's moves afresh. An input that the store already holds keeps
// its slot, and every other block is left unplaced.
func (w *worker) keepHeldInputs(st *step) {
	for i := range st.uses {
		u := &st.uses[i]
		st.moves[i] = move{offset: unplaced, get: noGet, put: u.writes}
		if !u.reads {
			continue
		}
		held := w.store.find(u.fromVersion)
		if held != nil {
			st.moves[i].offset = held.offset
			held.used = w.store.now
		}
	}
}

// inFlight returns the earlier steps that may be unfinished when the early gets of the bundle's latest step start.
func (w *worker) inFlight() []step {
	latest := len(w.bundle) - 1
	return w.bundle[max(latest-maxInFlight, 0):latest]
}

// writesInFlight reports whether a step in flight writes buffer b. It reports false if b is nil.
func (w *worker) writesInFlight(b *buffer) bool {
	if b == nil {
		return false
	}
	for _, st := range w.inFlight() {
		if slices.ContainsFunc(st.uses, func(u use) bool { return u.to == b }) {
			return true
		}
	}
	return false
}
