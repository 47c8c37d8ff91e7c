package cellss

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
)

// maxSlots is the number of slots at which a store starts to evict even though it has room.
// alloc spares the slots that its caller asks it to keep, so a store may hold more. The number is a choice:
// more slots would keep more small blocks for reuse, but every search of a store visits them all.
const maxSlots = 32

// A store is the helper thread's record of one SPE's local store, as it will be once the
// tasks planned so far have run. Times in a store are counted in planned tasks.
type store struct {
	size  int    // the bytes that blocks may use
	slots []slot // sorted by offset
	now   int    // the number of tasks planned so far
}

// A slot holds one value of a block.
type slot struct {
	offset, bytes int   // the offset is from the start of the blocks' part of the local store
	version       int64 // of the value held, or noVersion
	used          int   // the time of the latest task that took the slot as a parameter

	// writer is the move of the task that wrote the value, or nil if the value was fetched. It is valid only while that
	// task is in the worker's current bundle, because later bundles reuse the memory of the moves.
	writer  *move
	written int // the time of the task that wrote the value, if writer is set
}

// noVersion marks a slot whose value must not be reused. The versions of values start at 1.
const noVersion = 0

// find returns the slot that holds a version, or nil.
func (s *store) find(version int64) *slot {
	for i := range s.slots {
		if s.slots[i].version == version {
			return &s.slots[i]
		}
	}
	return nil
}

// slotAt returns the slot at an offset. There must be one.
func (s *store) slotAt(offset int) *slot {
	i := slices.IndexFunc(s.slots, func(x slot) bool { return x.offset == offset })
	return &s.slots[i]
}

// inputBytes returns the number of bytes of a task's inputs that are already in the store.
func (s *store) inputBytes(n *node) (bytes int) {
	for i := range n.uses {
		u := &n.uses[i]
		if u.reads && s.find(u.fromVersion) != nil {
			bytes += u.bytes
		}
	}
	return bytes
}

// alloc returns a new slot; the pointer is valid until the store next changes. To make room, alloc
// evicts the least recently used slots, but no slot used at or after the time keepFrom. It
// returns nil if there is still no room.
func (s *store) alloc(bytes, keepFrom int) *slot {
	bytes = cellmodel.RoundUp(bytes, cellmodel.Line)
	for len(s.slots) >= maxSlots {
		evicted := s.evict(keepFrom)
		if !evicted {
			break
		}
	}
	for {
		i, offset := s.firstGap(bytes)
		if offset+bytes <= s.size {
			s.slots = slices.Insert(s.slots, i, slot{offset: offset, bytes: bytes, version: noVersion, used: s.now})
			return &s.slots[i]
		}
		evicted := s.evict(keepFrom)
		if !evicted {
			return nil
		}
	}
}

// firstGap finds the first gap between slots that has at least the given size, or else the end
// of the last slot. It returns the index and the offset that a new slot there would have.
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

// evict drops the least recently used of the slots last used before the time keepFrom,
// and reports whether there was such a slot.
func (s *store) evict(keepFrom int) bool {
	const none = -1
	victim := none
	earliest := keepFrom
	for i := range s.slots {
		if s.slots[i].used < earliest {
			victim = i
			earliest = s.slots[i].used
		}
	}
	if victim == none {
		return false
	}
	s.slots = slices.Delete(s.slots, victim, victim+1)
	return true
}
