package dwtcell

import (
	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kit"
)

// This file has the arithmetic of coordinates along one axis.

// A span is the range of coordinates [lo, hi) along one axis.
type span struct{ lo, hi int }

func (a span) len() int       { return a.hi - a.lo }
func (a span) has(i int) bool { return a.lo <= i && i < a.hi }

// within returns the part of a that lies in b.
func (a span) within(b span) span { return span{max(a.lo, b.lo), min(a.hi, b.hi)} }

// widened returns a with n more coordinates at each end.
func (a span) widened(n int) span { return span{a.lo - n, a.hi + n} }

// The parities of a coordinate. They also identify the bands: the low band is even, and the high band is odd.
const (
	even = 0
	odd  = 1
)

// parityOf returns the parity of a coordinate, which may be negative.
func parityOf(i int) int { return i & 1 }

// halve returns i/2 rounded down, even if i is negative.
func halve(i int) int { return i >> 1 }

// band returns the span of one band: the coordinates in a that have the given parity, each halved.
func (a span) band(parity int) span {
	// An end i becomes the least k for which 2*k + parity >= i. That is (i - parity)/2, rounded up.
	return span{halve(a.lo - parity + 1), halve(a.hi - parity + 1)}
}

// nthInBand returns the coordinate that has index n among the coordinates in a that have the given parity.
func (a span) nthInBand(parity, n int) int { return 2*(a.band(parity).lo+n) + parity }

// inBand returns the index of coordinate i among the coordinates in a that have the same parity.
func (a span) inBand(i int) int { return halve(i) - a.band(parityOf(i)).lo }

// split returns the index of coordinate i once the even coordinates in a are moved ahead of the odd ones.
func (a span) split(i int) int {
	index := a.inBand(i)
	if parityOf(i) == odd {
		index += a.band(even).len()
	}
	return index
}

// mirror reflects i about the ends of a until i is inside. If i is outside, a must have at least two coordinates.
func (a span) mirror(i int) int { return dwt.Mirror(i, a.lo, a.hi) }

// pairRows is the number of rows in a pair, which has one row of each band.
const pairRows = 2

// pairs covers a span of rows with pairs, each of which starts at the given parity. It returns the coordinate at
// which the first pair starts, and the number of pairs.
func (a span) pairs(parity int) (first, count int) {
	first = a.lo
	if parityOf(a.lo) != parity {
		first--
	}
	return first, kit.Pieces(a.hi-first, pairRows)
}
