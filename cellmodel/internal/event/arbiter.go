package event

import "math"

// MaxUnits is the most units that a queue can have.
const MaxUnits = 1 << rankBits

// A Unit is a part of the chip that acts far more often than a thread, as an MFC does.
type Unit interface {
	// Act does something that is due now, and returns the cycle in which the unit must next act, or Never.
	Act(now int64) (next int64)
	// Due returns the cycle in which the unit must next act, or Never.
	Due() int64
}

// An arbiter finds the unit that is due first. It keeps their bids in a tournament tree, whose updates have no branch
// that depends on the bids. Busy units interleave at random, so the host would mispredict the search of a sorted list.
type arbiter struct {
	units [MaxUnits]Unit
	// bids is a binary tree, whose root is element 1. Element i holds the lower of its children, 2i and 2i+1.
	// Each unit's own bid is at firstLeaf plus its rank.
	bids      [2 * MaxUnits]bid
	firstLeaf uint // a power of two, above every rank
}

// A bid has the cycle in which a unit is due in its high bits, and the unit's rank in the rest. The lower goes first.
type bid int64

const (
	rankBits = 5
	// horizon is the last cycle that a bid can hold. It stands for all later ones too, and for Never.
	horizon = math.MaxInt64 >> rankBits
)

func bidOf(at int64, rank uint) bid { return bid(min(at, horizon)<<rankBits) | bid(rank) }

func (b bid) at() int64  { return int64(b >> rankBits) }
func (b bid) rank() uint { return uint(b) % MaxUnits }

func (a *arbiter) node(i uint) *bid { return &a.bids[i%(2*MaxUnits)] } // the remainder spares a bounds check

// winner returns the lowest bid.
func (a *arbiter) winner() bid { return a.bids[1] }

// own returns a unit's own bid.
func (a *arbiter) own(rank uint) bid { return *a.node(a.firstLeaf + rank) }

// place replaces a unit's bid.
func (a *arbiter) place(b bid) {
	i := a.firstLeaf + b.rank()
	*a.node(i) = b
	for i > 1 {
		sibling := *a.node(i ^ 1)
		b = min(b, sibling)
		i /= 2
		*a.node(i) = b
	}
}

// widen makes a leaf for a rank, and keeps the other units' bids.
func (a *arbiter) widen(rank uint) {
	narrow := *a
	a.firstLeaf = max(a.firstLeaf, 1)
	for a.firstLeaf <= rank {
		a.firstLeaf *= 2
	}
	for i := range a.bids {
		a.bids[i] = bidOf(Never, 0)
	}
	for other := range narrow.firstLeaf {
		a.place(bidOf(narrow.own(other).at(), other))
	}
}
