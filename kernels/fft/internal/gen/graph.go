package main

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/internal/avogen"
)

// These are widths of vectors, in lanes. A segment is an aligned 128 bits of a vector. x86's fast shuffles work
// within each segment.
const (
	packedLanes = 2 // one complex number, in the low half of the narrowest register
	lanesPer128 = 4
	lanesPer256 = 8
	lanesPer512 = 16
)

// An op is what a node does to its arguments a, b and c, lane by lane.
type op int

const (
	opLoad     op = iota // reads the node's address
	opConstant           // is the node's pattern
	opStore              // writes a to the node's address
	opAdd                // a + b
	opSub                // a - b
	opMul                // a·b
	opMulAdd             // c + a·b
	opMulSub             // c - a·b
	opShuffle            // in each segment, two lanes of a and then two of b, picked by imm
	opUnzip              // the even or odd segments of a and then of b, picked by imm
	opZipLow             // in each segment, a₀ b₀ a₁ b₁
	opZipHigh            // in each segment, a₂ b₂ a₃ b₃
)

// These are the values of imm for opUnzip.
const (
	evenSegments uint8 = iota
	oddSegments
)

// A space is one of the arrays that a routine touches.
type space int

const (
	input    space = iota // the argument src; for a merge, the argument work, which it may also write
	output                // the argument dst
	rows                  // the leaf's output: a row for each column of its input, at a place that a table gives
	twiddles              // the roots of unity by which a merge multiplies its legs
	scale                 // the inverse transform's 1/n, in every lane
)

// An address is the place of a vector in memory.
type address struct {
	space  space
	leg    int // which leg of the butterfly, or in the space rows which row; 0 in a space that has neither
	offset int // floats from the start of the leg
}

// plus returns the address that is offset floats after a.
func (a address) plus(offset int) address {
	a.offset += offset
	return a
}

// A pattern is the lanes of a constant, as many as the widest vector has.
type pattern [lanesPer512]float32

// A node is one vector operation.
type node struct {
	op      op
	args    []*node
	at      address // of a load or store
	pattern pattern // of a constant
	imm     uint8   // of a shuffle or unzip
}

// A graph is a loop's body, in the order of execution. Loads and constants have
// no place in that order: they happen at their first use.
type graph struct {
	nodes     []*node
	constants map[pattern]*node // one node for each pattern, so that its uses share a register
	swapped   map[*node]*node   // the cached results of swap
}

func newGraph() *graph {
	return &graph{constants: make(map[pattern]*node), swapped: make(map[*node]*node)}
}

// load returns the vector at an address.
func load(at address) *node { return &node{op: opLoad, at: at} }

// constant returns a vector that repeats the given lanes.
func (g *graph) constant(lanes ...float64) *node {
	var k pattern
	for i := range k {
		k[i] = float32(lanes[i%len(lanes)])
	}
	if g.constants[k] == nil {
		g.constants[k] = &node{op: opConstant, pattern: k}
	}
	return g.constants[k]
}

// do appends an operation, and returns its result.
func (g *graph) do(op op, args ...*node) *node {
	n := &node{op: op, args: args}
	g.nodes = append(g.nodes, n)
	return n
}

// store appends a store of a.
func (g *graph) store(at address, a *node) {
	n := g.do(opStore, a)
	n.at = at
}

// permute appends a shuffle or an unzip of a and b, and returns its result.
func (g *graph) permute(op op, imm uint8, a, b *node) *node {
	n := g.do(op, a, b)
	n.imm = imm
	return n
}

// prune drops the nodes that lead to no store.
func (g *graph) prune() {
	needed := make(map[*node]bool)
	for _, n := range slices.Backward(g.nodes) {
		if n.op == opStore {
			needed[n] = true
		}
		if needed[n] {
			for _, a := range n.args {
				needed[a] = true
			}
		}
	}
	g.nodes = slices.DeleteFunc(g.nodes, func(n *node) bool { return !needed[n] })
}

// swap returns a with each pair of lanes exchanged.
func (g *graph) swap(a *node) *node {
	if g.swapped[a] == nil {
		g.swapped[a] = g.permute(opShuffle, avogen.SwapPairs, a, a)
	}
	return g.swapped[a]
}

// addScaled returns a + k·b in one operation.
func (g *graph) addScaled(a *node, k float64, b *node) *node {
	switch {
	case float32(k) == 1:
		return g.do(opAdd, a, b)
	case float32(k) == -1:
		return g.do(opSub, a, b)
	case k < 0:
		return g.do(opMulSub, b, g.constant(-k), a)
	}
	return g.do(opMulAdd, b, g.constant(k), a)
}

// transpose transposes the square matrix whose rows are the vectors v, and passes each column and its index to
// emit. There must be 1, 4, 8 or 16 vectors.
func (g *graph) transpose(v []*node, emit func(index int, column *node)) {
	if len(v) == 1 {
		emit(0, v[0])
		return
	}
	// Transpose each 4×4 square of lanes, and then move the segments.
	var byLane [lanesPer128][]*node // each column of the squares, from the top square down
	for four := range slices.Chunk(v, lanesPer128) {
		for lane, column := range g.transposeSquares(four) {
			byLane[lane] = append(byLane[lane], column)
		}
	}
	// Emit the columns in neighbouring pairs. A packed leaf stores a pair to one row, and so looks the row up once.
	for lane := 0; lane < lanesPer128; lane += 2 {
		even := g.transposeSegments(byLane[lane])
		odd := g.transposeSegments(byLane[lane+1])
		for segment := range even {
			index := lanesPer128*segment + lane
			emit(index, even[segment])
			emit(index+1, odd[segment])
		}
	}
}

// transposeSquares takes four vectors, and transposes the 4×4 square that they form in each segment.
func (g *graph) transposeSquares(v []*node) []*node {
	var columns []*node
	for _, zip := range []op{opZipLow, opZipHigh} {
		top := g.do(zip, v[0], v[1])
		bottom := g.do(zip, v[2], v[3])
		left := g.permute(opShuffle, avogen.LowHalves, top, bottom)
		right := g.permute(opShuffle, avogen.HighHalves, top, bottom)
		columns = append(columns, left, right)
	}
	return columns
}

// transposeSegments transposes a square matrix of 1, 2 or 4 vectors, whose elements are the vectors' segments.
func (g *graph) transposeSegments(v []*node) []*node {
	rounds := bits.TrailingZeros(uint(len(v))) // log₂ len(v)
	for range rounds {
		var next []*node
		for _, parity := range []uint8{evenSegments, oddSegments} {
			for i := 0; i < len(v); i += 2 {
				next = append(next, g.permute(opUnzip, parity, v[i], v[i+1]))
			}
		}
		v = next
	}
	return v
}
