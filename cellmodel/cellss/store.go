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
	offset, bytes int   // the offset is from the start of the blocks' part of the local store
	version       int64 // 0 if it is not to be used again
	used          int   // when it was last a parameter
	made          *move // that of the task that wrote the value, if one did
	written       int   // when that task ran
}

// find returns the slot that holds a version, or nil.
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
		evicted := s.evict(since)
		if !evicted {
			break
		}
	}
	for {
		i, offset := s.firstGap(bytes)
		if offset+bytes <= s.size {
			s.slots = slices.Insert(s.slots, i, slot{offset: offset, bytes: bytes, used: s.now})
			return &s.slots[i]
		}
		evicted := s.evict(since)
		if !evicted {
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
