package main

import (
	"slices"

	"github.com/cellbench/cellbench/internal/avogen"
)

// An op is what a node does to its arguments a, b and c, lane by lane.
type op int

const (
	opLoad op = iota
	opConstant
	opStore   // a
	opAdd     // a + b
	opSub     // a - b
	opMul     // a·b
	opMulAdd  // c + a·b
	opMulSub  // c - a·b
	opShuffle // in each 128 bits, two lanes of a and then two of b, picked by imm
	opUnzip   // the even or odd 128-bit parts of a and then of b, picked by imm
	opZipLow  // in each 128 bits, a₀ b₀ a₁ b₁
	opZipHigh // in each 128 bits, a₂ b₂ a₃ b₃
)

// These are the values of imm for opUnzip.
const (
	evenParts uint8 = iota
	oddParts
)

// A space is one of the arrays that a routine touches.
type space int

const (
	input space = iota
	output
	rows // the leaf's output, where leg is a column and its row comes from a table
	twiddles
	scale // the inverse transform's 1/n, in every lane
)

// An address is offset floats into one leg of a butterfly.
type address struct {
	space       space
	leg, offset int
}

func (a address) plus(offset int) address {
	a.offset += offset
	return a
}

// A pattern is the lanes of a constant, as many as the widest vector has.
type pattern [16]float32

// A node is one vector operation.
type node struct {
	op   op
	args []*node
	at   address // of a load or store
	k    pattern // of a constant
	imm  uint8   // of a shuffle or unzip
}

// A graph is a loop's body, in the order of execution. Loads and constants have
// no place in that order: they happen at their first use.
type graph struct {
	nodes     []*node
	constants map[pattern]*node
	swapped   map[*node]*node // the cached results of swap
}

func newGraph() *graph {
	return &graph{constants: make(map[pattern]*node), swapped: make(map[*node]*node)}
}

func load(at address) *node { return &node{op: opLoad, at: at} }

// constant returns a vector that repeats the given lanes.
func (g *graph) constant(lanes ...float64) *node {
	var k pattern
	for i := range k {
		k[i] = float32(lanes[i%len(lanes)])
	}
	if g.constants[k] == nil {
		g.constants[k] = &node{op: opConstant, k: k}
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

// transpose transposes the square matrix whose rows are the vectors v, and passes each column to emit. There must be
// 1, 4, 8 or 16 vectors.
func (g *graph) transpose(v []*node, emit func(lane int, column *node)) {
	if len(v) == 1 {
		emit(0, v[0])
		return
	}
	// Transpose each 4×4 block within its 128 bits, then move the blocks.
	var blocks [lanesPer128][]*node // by lane within 128 bits
	for i := 0; i < len(v); i += lanesPer128 {
		for half, zip := range []op{opZipLow, opZipHigh} {
			a := g.do(zip, v[i], v[i+1])
			b := g.do(zip, v[i+2], v[i+3])
			low, high := 2*half, 2*half+1
			blocks[low] = append(blocks[low], g.permute(opShuffle, avogen.LowHalves, a, b))
			blocks[high] = append(blocks[high], g.permute(opShuffle, avogen.HighHalves, a, b))
		}
	}
	for lane := 0; lane < lanesPer128; lane += 2 {
		even, odd := g.unzip(blocks[lane]), g.unzip(blocks[lane+1])
		for i := range even {
			emit(lanesPer128*i+lane, even[i])
			emit(lanesPer128*i+lane+1, odd[i])
		}
	}
}

// unzip transposes a square matrix of 1, 2 or 4 vectors, whose elements are the vectors' 128-bit parts.
func (g *graph) unzip(v []*node) []*node {
	rounds := len(v) / 2 // equals log₂ len(v) for 1, 2 and 4
	for range rounds {
		var next []*node
		for _, parity := range []uint8{evenParts, oddParts} {
			for i := 0; i < len(v); i += 2 {
				next = append(next, g.permute(opUnzip, parity, v[i], v[i+1]))
			}
		}
		v = next
	}
	return v
}
