// Package block defines the layout of the FFT's intermediate data, on which the
// planner and the generated routines must agree.
//
// A block is as many consecutive points as a vector has lanes: a vector of real
// parts, and then a vector of imaginary parts.
package block

import "github.com/cellbench/cellbench/internal/round"

// Point returns which of a block's points is in the given lane. With more than four lanes, the points are not in their
// natural order, because this order lets shuffles within 128 bits convert between complex numbers and blocks. Eight
// lanes, for example, hold points 0, 1, 4, 5, 2, 3, 6 and 7.
func Point(lanes, lane int) int {
	// Each 128-bit segment takes a pair of points from the block's first half, then a pair from its second.
	const (
		segmentLanes = 4 // float32s in 128 bits
		pair         = 2
	)
	segment, inSegment := lane/segmentLanes, lane%segmentLanes
	half, inPair := inSegment/pair, inSegment%pair
	halfStart := half * (lanes / 2)
	return halfStart + segment*pair + inPair
}

// Starts returns the first point of each block that covers n ≥ lanes points. If n is not a multiple of lanes, the
// last block overlaps the block before it. The FFT's first pass, the leaf, also uses Starts and Count, to cut its
// columns into groups in the same way.
func Starts(lanes, n int) []int {
	starts := make([]int, Count(lanes, n))
	for i := range starts {
		starts[i] = min(i*lanes, n-lanes)
	}
	return starts
}

// Count returns the number of blocks that cover n points.
func Count(lanes, n int) int { return round.Pieces(n, lanes) }
