package event

import "math"

// MaxUnits is the most units that a queue can have.
const MaxUnits = 1 << rankBits

// A Unit is a piece of hardware that acts far more often than a timer fires, such as a DMA engine.
type Unit interface {
	// Act performs one action that is due at cycle now. It returns the cycle of the unit's next action, or Never.
	Act(now int64) (next int64)
	// Due returns the cycle in which the unit must next act, or Never.
	Due() int64
}

// An arbiter finds the unit that is due first. It is a priority queue in the form of a tournament tree. Each unit
// has a rank, a small number that identifies it and breaks ties.
//
// Updating the tree takes no branch that depends on the keys. That matters because busy units interleave unpredictably,
// so the host's processor would mispredict the search of a sorted list.
type arbiter struct {
	units [MaxUnits]Unit // by rank; nil for an unused rank
	// keys is a binary tree, whose root is element 1. Element i holds the lower of its children, 2i and 2i+1.
	// Each unit's own key is at firstLeaf plus its rank.
	keys      [2 * MaxUnits]key
	firstLeaf uint // a power of two, above every rank
}

// A key packs the cycle in which a unit is due above the unit's rank, which takes the low rankBits bits. Comparing two
// keys therefore compares their cycles, and then their ranks. The lowest key goes first.
type key int64

const (
	rankBits = 5 // enough for a DMA engine in each of the 32 SPEs of the largest machine
	// horizon is the last cycle that fits in a key. Later cycles, and Never, are clamped to it.
	horizon = math.MaxInt64 >> rankBits
)

func keyOf(at int64, rank uint) key { return key(min(at, horizon)<<rankBits) | key(rank) }

func (k key) at() int64  { return int64(k >> rankBits) }
func (k key) rank() uint { return uint(k) % MaxUnits }

// node returns element i of the tree. i is always in range; the % only spares a bounds check.
func (a *arbiter) node(i uint) *key { return &a.keys[i%(2*MaxUnits)] }

// winner returns the lowest key.
func (a *arbiter) winner() key { return a.keys[1] }

// own returns the current key of the unit with the given rank.
func (a *arbiter) own(rank uint) key { return *a.node(a.firstLeaf + rank) }

// place makes k the key of the unit whose rank it contains, and updates the tree from that leaf to the root.
//
// For speed, place does not return the new winner. If it did, the Go compiler would turn the conditional moves that
// compute min into branches. Callers use the method winner instead.
func (a *arbiter) place(k key) {
	i := a.firstLeaf + k.rank()
	*a.node(i) = k
	for i > 1 {
		sibling := *a.node(i ^ 1)
		k = min(k, sibling)
		i /= 2
		*a.node(i) = k
	}
}

// widen grows the tree until it has a leaf for rank, and keeps the existing keys.
func (a *arbiter) widen(rank uint) {
	old := *a
	a.firstLeaf = max(a.firstLeaf, 1)
	for a.firstLeaf <= rank {
		a.firstLeaf *= 2
	}
	for i := range a.keys {
		a.keys[i] = keyOf(Never, 0)
	}
	for other := range old.firstLeaf {
		due := old.own(other).at()
		a.place(keyOf(due, other)) // made afresh, since a leaf that was never placed does not hold its own rank
	}
}
