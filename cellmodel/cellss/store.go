package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

// maxSlots is how many blocks a local store keeps beyond those in use, at most.
const maxSlots = 32

// A store is the helper's picture of one SPE's local store, as it will be once
// the tasks planned so far have run. Its time counts those tasks.
type store struct {
	size  int    // the bytes that blocks may use
	slots []slot // by offset
	now   int    // the tasks planned so far
}

// A slot holds one value of a block.
type slot struct {
	offset, bytes int
	version       int64 // 0 if it is not to be used again
	used          int   // when it was last a parameter
	// made is the move of the task that wrote the value, at the time written.
	made    *move
	written int
}

func (s *store) find(version int64) *slot {
	for i := range s.slots {
		if s.slots[i].version == version {
			return &s.slots[i]
		}
	}
	return nil
}

// holds is the number of bytes of a task's inputs that need no fetching.
func (s *store) holds(n *node) (bytes int) {
	for i := range n.uses {
		u := &n.uses[i]
		if u.reads && s.find(u.version) != nil {
			bytes += u.bytes
		}
	}
	return bytes
}

// alloc returns a new slot, valid until the next call. It evicts the least
// recently used, but none that has been used since a time; if that does not
// make room, it returns nil.
func (s *store) alloc(bytes, since int) *slot {
	bytes = cellmodel.RoundUp(bytes, cellmodel.Line)
	for len(s.slots) >= maxSlots {
		if !s.evict(since) {
			break
		}
	}
	for {
		i, offset := s.firstGap(bytes)
		if offset+bytes <= s.size {
			s.slots = slices.Insert(s.slots, i, slot{offset: offset, bytes: bytes, used: s.now})
			return &s.slots[i]
		}
		if !s.evict(since) {
			return nil
		}
	}
}

// firstGap returns where the first gap of a size is, or else the end of the last slot:
// the index that a slot there would have, and its offset.
func (s *store) firstGap(bytes int) (index, offset int) {
	for i := range s.slots {
		next := &s.slots[i]
		if next.offset-offset >= bytes {
			return i, offset
		}
		offset = next.offset + next.bytes
	}
	return len(s.slots), offset
}

// evict drops the least recently used slot, if there is one not used since a time.
func (s *store) evict(since int) bool {
	oldest := -1
	for i := range s.slots {
		if s.slots[i].used < since {
			oldest = i
			since = s.slots[i].used
		}
	}
	if oldest >= 0 {
		s.slots = slices.Delete(s.slots, oldest, oldest+1)
	}
	return oldest >= 0
}

// A step is a task in a bundle, with a move for each of its uses.
type step struct {
	*node
	moves []move
	// drain says that the task must wait for the puts of the one before.
	drain bool
}

// A move says where a block lies in the local store, and what DMA it needs.
type move struct {
	offset   int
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
	if !w.place(st, overlap) {
		// The blocks that it already had leave no gap large enough.
		s.slots = s.slots[:0]
		w.place(st, false)
	}
	for i := range n.uses {
		u, m := &n.uses[i], &st.moves[i]
		index := slices.IndexFunc(s.slots, func(x slot) bool { return x.offset == m.offset })
		held := &s.slots[index]
		held.version = u.version
		if u.writes {
			age := s.now - held.written
			if held.made != nil && age < len(w.bundle) {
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

// appendStep lengthens the bundle, with the memory of an earlier one's moves.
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
