package cellss

import "slices"

// A step is one task of a bundle, together with the DMA that its blocks need.
type step struct {
	*node
	moves []move // by index in the node's uses
	// drain is set if the previous task's puts must finish before this task fetches its remaining blocks and runs.
	drain bool
}

// A move says where a block lies in the local store, and what DMA it needs. A get copies
// the block from main memory before the task runs, and a put copies it back afterwards.
type move struct {
	offset   int // of the block's slot
	get, put bool
	early    bool // the get may start before the previous task runs
}

// inFlight is the number of preceding tasks whose slots an early get must not overwrite.
// An early get for task n overlaps the execution of task n-1 and the puts of task n-2.
const inFlight = 2

// plan appends a task to the worker's bundle, gives each of the task's blocks a slot in the
// local store, and records which values the slots will hold once the task has run.
func (w *worker) plan(n *node, o *Options) {
	s := &w.store
	s.now++
	st := w.appendStep(n)
	overlap := !o.NoDoubleBuffering && len(w.bundle) > 1
	fits := w.place(st, overlap)
	if !fits {
		// The slots of inputs that were already present leave no gap large enough.
		// Empty the store, in which any one task is known to fit, and fetch everything.
		s.slots = s.slots[:0]
		overlap = false
		w.place(st, overlap) // cannot fail
	}
	w.recordValues(st, o.NoLocality)
}

// recordValues notes which value each of a step's slots will hold once its task has run, and cancels
// the puts of values that the task makes dead. If noLocality is set, no later task may reuse the values.
func (w *worker) recordValues(st *step, noLocality bool) {
	s := &w.store
	for i := range st.uses {
		u := &st.uses[i]
		m := &st.moves[i]
		index := slices.IndexFunc(s.slots, func(x slot) bool { return x.offset == m.offset })
		held := &s.slots[index]
		held.version = u.version
		if u.writes {
			age := s.now - held.written // in tasks
			writtenInBundle := held.writer != nil && age < len(w.bundle)
			if writtenInBundle {
				switch {
				case u.from == u.to:
					// This task overwrites the value in the same buffer, so no task outside
					// the bundle reads it, and the writer need not put it.
					held.writer.put = false
				case age == 1:
					// The writer's put must end before this task changes the slot. Only the
					// previous task's put can still be in flight.
					st.drain = true
				}
			}
			held.version = u.produces
			held.writer = m
			held.written = s.now
		}
		if noLocality {
			held.version = noVersion
		}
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
	const unplaced = -1
	s := &w.store
	for i := range st.uses {
		u := &st.uses[i]
		st.moves[i] = move{offset: unplaced, put: u.writes}
		if !u.reads {
			continue
		}
		held := s.find(u.version)
		if held != nil {
			st.moves[i].offset = held.offset
			held.used = s.now
		}
	}
	st.drain = !overlap
	for i := range st.uses {
		u := &st.uses[i]
		m := &st.moves[i]
		if m.offset != unplaced {
			continue
		}
		var held *slot
		if overlap {
			stillBusy := min(inFlight, len(w.bundle)-1) // the number of earlier tasks in flight
			held = s.alloc(u.bytes, s.now-stillBusy)
		}
		if held == nil {
			overlap = false
			held = s.alloc(u.bytes, s.now)
		}
		if held == nil {
			return false
		}
		m.offset = held.offset
		m.get = u.reads
		m.early = overlap && !w.storing(u.from)
		st.drain = st.drain || !m.early
	}
	return true
}

// storing reports whether a put to a buffer may be unfinished when the early gets
// of the bundle's latest task start. It reports false if b is nil.
func (w *worker) storing(b *buffer) bool {
	latest := len(w.bundle) - 1
	recent := w.bundle[max(latest-inFlight, 0):latest]
	return b != nil && slices.ContainsFunc(recent, func(st step) bool {
		return slices.ContainsFunc(st.uses, func(u use) bool { return u.to == b })
	})
}
