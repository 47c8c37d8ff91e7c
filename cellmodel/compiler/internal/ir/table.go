package ir

import (
	"math/bits"
	"slices"
)

// A valueTable holds one value for each distinct computation, for common subexpression elimination (value numbering).
// It is a hash table with linear probing, which is much quicker than a map here since the values are their own keys. A
// value's operation and arguments must not change while the table holds it.
type valueTable struct {
	slots []*Value // the length is a power of two; nil marks an empty slot
	used  int      // the number of slots in use, which is at most half of len(slots)
}

// reset empties the table, and makes room for n values. It must be called before the table's first use.
func (t *valueTable) reset(n int) {
	const slotsPerValue = 4 // a power of two, and enough that the table rarely has to grow
	powerAboveN := 1 << bits.Len(uint(n))
	size := slotsPerValue * powerAboveN
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	t.used = 0
}

// slot returns the slot whose value computes the same as v. If the table has no such value, it returns an empty slot,
// which the caller must fill.
func (t *valueTable) slot(v *Value) **Value {
	halfFull := t.used >= len(t.slots)/2
	if halfFull {
		t.grow()
	}
	indexMask := uint64(len(t.slots) - 1)
	i := v.hash() & indexMask
	for t.slots[i] != nil && !t.slots[i].computesSame(v) {
		i = (i + 1) & indexMask
	}
	if t.slots[i] == nil {
		t.used++
	}
	return &t.slots[i]
}

// grow doubles the number of slots.
func (t *valueTable) grow() {
	old := t.slots
	*t = valueTable{slots: make([]*Value, 2*len(old))}
	for _, v := range old {
		if v != nil {
			*t.slot(v) = v
		}
	}
}

// hash returns a hash of v's operation and arguments. Values for which computesSame is true have equal hashes.
func (v *Value) hash() uint64 {
	const multiplier = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	var sum uint64
	mix := func(n int) { sum = (sum + uint64(n)) * multiplier }
	mix(int(v.Op))
	mix(int(v.Inst))
	mix(int(v.Int))
	for _, arg := range v.Args {
		mix(arg.ID)
	}
	return sum >> 32 // the upper bits are the best mixed
}

// computesSame reports whether two values are one operation on the same arguments.
func (v *Value) computesSame(other *Value) bool {
	sameOperation := v.Op == other.Op && v.Inst == other.Inst
	sameImmediate := v.Int == other.Int && v.Object == other.Object
	sameElement := v.Memory.Size == other.Memory.Size && v.Memory.Signed() == other.Memory.Signed()
	sameType := v.Wide == other.Wide && sameElement
	return sameOperation && sameImmediate && sameType && slices.Equal(v.Args, other.Args)
}
