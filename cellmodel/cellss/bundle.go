package cellss

import (
	"slices"
)

// A step is a task in a bundle, with a move for each of its uses.
type step struct {
	*node
	moves []move
	// drain says that the task must wait for the puts of the one before.
	drain bool
}

// A move says where a block lies in the local store, and what DMA it needs.
type move struct {
	offset   int // its slot's
	get, put bool
	early    bool // its get may start before the previous task runs
}

// While one task runs, the puts of the task before it and the early gets of the
// task after it are in flight. So an early get must keep clear of the blocks of
// this many tasks before its own.
const inFlight = 2

// plan appends a task to the worker's bundle, and finds room for its blocks.
func (w *worker) plan(n *node, o *Options) {
	s := &w.store
	s.now++
	st := w.appendStep(n)
	overlap := !o.NoDoubleBuffering && len(w.bundle) > 1
	fits := w.place(st, overlap)
	if !fits {
		// The blocks that it already had leave no gap large enough.
		s.slots = s.slots[:0]
		overlap = false
		w.place(st, overlap)
	}
	for i := range n.uses {
		u, m := &n.uses[i], &st.moves[i]
		index := slices.IndexFunc(s.slots, func(x slot) bool { return x.offset == m.offset })
		held := &s.slots[index]
		held.version = u.version
		if u.writes {
			age := s.now - held.written // in tasks
			writtenInBundle := held.made != nil && age < len(w.bundle)
			if writtenInBundle {
				// A value that its own bundle overwrites in place has no
				// readers elsewhere, and need never reach memory.
				held.made.put = u.from != u.to
				st.drain = st.drain || (held.made.put && age == 1)
			}
			held.version = u.produces
			held.made = m
			held.written = s.now
		}
		if o.NoLocality {
			held.version = 0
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

// place gives each of a step's blocks a slot, and reports whether all fit. With overlap, it tries for early gets.
func (w *worker) place(st *step, overlap bool) bool {
	const unplaced = -1
	s := &w.store
	for i := range st.uses {
		u := &st.uses[i]
		st.moves[i] = move{offset: unplaced, put: u.writes}
		held := s.find(u.version)
		if u.reads && held != nil {
			st.moves[i].offset = held.offset
			held.used = s.now
		}
	}
	st.drain = !overlap
	for i := range st.uses {
		u, m := &st.uses[i], &st.moves[i]
		if m.offset != unplaced {
			continue
		}
		var held *slot
		if overlap {
			stillBusy := min(inFlight, len(w.bundle)-1) // of the tasks before this one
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
// of the bundle's latest task start.
func (w *worker) storing(b *buffer) bool {
	latest := len(w.bundle) - 1
	recent := w.bundle[max(latest-inFlight, 0):latest]
	return b != nil && slices.ContainsFunc(recent, func(st step) bool {
		return slices.ContainsFunc(st.uses, func(u use) bool { return u.to == b })
	})
}
