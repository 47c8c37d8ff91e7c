package main

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/avogen"
	"github.com/cellbench/cellbench/kernels/fft/internal/block"
)

// A direction is forward or inverse, spelled as in a routine's name.
//
// An inverse leaf is a forward leaf with its outputs in reverse order. It also exchanges real and imaginary parts, so
// that the forward merges and their twiddles compute an inverse transform. The last pass exchanges the parts back.
type direction string

const (
	forward direction = "Forward"
	inverse direction = "Inverse"
)

// output returns which output of the forward transform is output k in direction d.
func (d direction) output(k, n int) int {
	if d == inverse {
		return (n - k) % n
	}
	return k
}

// These are the parameters of the routines. routines.go in package fft documents them.
const (
	wholeSignature = "(dst, src *float32)"
	leafSignature  = "(work, src *float32, stride int, table *uint32, groups int, scale float32)"
	mergeSignature = "(work, twiddles *float32, stride, blocks, count int)"
	lastSignature  = "(dst, work, twiddles *float32, dstStride, stride int, table *uint32, blocks int)"
)

// A leafShape says what a leaf routine does in one trip of its loop.
type leafShape struct {
	lanes, radix int

	// split says that the leaf separates real and imaginary parts as it loads. It then takes twice as many columns
	// and registers as a packed leaf, but needs fewer shuffles for a large radix.
	split bool
}

func (s leafShape) name(dir direction) string {
	if s.split {
		return fmt.Sprint("splitLeaf", dir, s.radix)
	}
	return fmt.Sprint("leaf", dir, s.radix)
}

// columns returns how many columns the leaf transforms at once.
func (s leafShape) columns() int {
	if s.split {
		return s.lanes
	}
	return s.lanes / 2
}

// A rowPlace is one vector of a leaf's output. A leaf writes the results of each column of its input as a row of
// blocks, and each block is a vector of real parts and a vector of imaginary parts.
type rowPlace struct{ column, block, part int }

// These are the parts of a block, in their order in memory.
const (
	realPart = iota
	imagPart
	parts // their number: the vectors in a block, and the floats in a complex number
)

// leaf transforms a group of neighbouring columns of the input. in(j) is the address of their jth points. leaf
// transposes the results, so that each column becomes a row of blocks, and passes each vector to out. For a packed
// leaf, the transposition also separates the real and imaginary parts. An inverse leaf multiplies its results by
// invN, which is 1/n.
func (g *graph) leaf(s leafShape, dir direction, invN *node, in func(j int) address, out func(rowPlace, *node)) {
	read := func(j int) value {
		if !s.split {
			return loadPacked(in(j))
		}
		v := loadPair(in(j), s.lanes)
		if s.lanes > 1 {
			re := g.permute(opShuffle, avogen.EvenLanes, v.re, v.im)
			im := g.permute(opShuffle, avogen.OddLanes, v.re, v.im)
			v.re, v.im = re, im
		}
		return v
	}
	results := make([]value, s.radix)
	g.dft(s.radix, read, func(k int, v value) { results[dir.output(k, s.radix)] = v })

	for b, start := range block.Starts(s.lanes, s.radix) {
		emit := func(column, part int, v *node) {
			if dir == inverse {
				v = g.do(opMul, v, invN)
				part = imagPart - part // exchange the parts; see direction
			}
			out(rowPlace{column: column, block: b, part: part}, v)
		}
		re, im := make([]*node, s.lanes), make([]*node, s.lanes)
		for lane := range s.lanes {
			v := results[start+block.Point(s.lanes, lane)]
			re[lane], im[lane] = v.re, v.im
		}
		if !s.split {
			// A packed vector has a column's real and imaginary parts in neighbouring lanes.
			g.transpose(re, func(lane int, v *node) { emit(lane/2, lane%2, v) })
			continue
		}
		for part, square := range [][]*node{re, im} {
			g.transpose(square, func(lane int, v *node) { emit(block.Point(s.lanes, lane), part, v) })
		}
	}
}

// loadPacked reads one vector of complex numbers.
func loadPacked(at address) value { return value{re: load(at), factor: 1} }

// loadPair reads two consecutive vectors, as the real and the imaginary parts.
func loadPair(at address, lanes int) value { return split(load(at), load(at.plus(lanes))) }

// storePoints writes a block as complex numbers.
func (g *graph) storePoints(at address, lanes int, dir direction, v value) {
	if dir == inverse {
		v.re, v.im = v.im, v.re
	}
	first, second := v.re, v.im
	if lanes > 1 {
		first = g.do(opZipLow, v.re, v.im)
		second = g.do(opZipHigh, v.re, v.im)
	}
	g.store(at, first)
	g.store(at.plus(lanes), second)
}

// merge loads one block from each leg, multiplies it by its twiddles, and transforms across the legs.
func (g *graph) merge(lanes, radix int, out func(k int, v value)) {
	g.dft(radix, func(j int) value {
		v := loadPair(address{space: input, leg: j}, lanes)
		if j == 0 {
			return v
		}
		blockFloats := parts * lanes
		twiddle := loadPair(address{space: twiddles, offset: (j - 1) * blockFloats}, lanes) // leg 0 has no twiddles
		return g.multiply(v, twiddle)
	}, out)
}

// leafGraph returns one iteration of a leaf's loop.
func leafGraph(s leafShape, dir direction) *graph {
	g := newGraph()
	in := func(j int) address { return address{space: input, leg: j} }
	out := func(at rowPlace, v *node) {
		vector := parts*at.block + at.part // its index in the row
		offset := vector * s.lanes
		g.store(address{space: rows, leg: at.column, offset: offset}, v)
	}
	g.leaf(s, dir, load(address{space: scale}), in, out)
	return g
}

// mergeGraph returns one iteration of a merge's loop, which works in place. That is safe because every output needs
// every input, so all the loads come before the first store.
func mergeGraph(lanes, radix int) *graph {
	g := newGraph()
	g.merge(lanes, radix, func(k int, v value) {
		g.store(address{space: input, leg: k}, v.re)
		g.store(address{space: input, leg: k, offset: lanes}, v.im)
	})
	return g
}

// lastGraph returns one iteration of the last merge's loop, which writes complex numbers to the output.
func lastGraph(lanes, radix int, dir direction) *graph {
	g := newGraph()
	g.merge(lanes, radix, func(k int, v value) { g.storePoints(address{space: output, leg: k}, lanes, dir, v) })
	return g
}

// A wholeShape describes a routine that transforms n points whole. With fewer than four lanes, the routine takes one
// point at a time, and leafRadix is unused.
type wholeShape struct{ n, lanes, leafRadix int }

// wholeGraph returns a complete transform, with no loop.
func wholeGraph(s wholeShape, dir direction) *graph {
	g := newGraph()
	invN := g.constant(1 / float64(s.n))
	if s.lanes >= lanesPer128 {
		g.leafAndLast(s, dir, invN)
		g.prune() // where groups of columns overlap, some results are made twice and used once
		return g
	}
	read := func(j int) value {
		at := address{space: input, offset: parts * j}
		if s.lanes == packedLanes {
			return loadPacked(at)
		}
		return loadPair(at, 1)
	}
	store := func(at address, part *node) {
		if dir == inverse {
			part = g.do(opMul, part, invN)
		}
		g.store(at, part)
	}
	g.dft(s.n, read, func(k int, v value) {
		at := address{space: output, offset: parts * dir.output(k, s.n)}
		store(at, v.re)
		if s.lanes != packedLanes {
			store(at.plus(1), v.im)
		}
	})
	return g
}

// leafAndLast adds a transform of two passes, a leaf and a last merge, with the leaf's rows kept in registers.
//
// This is one step of Cooley and Tukey's method. The input is read as a matrix of leafRadix rows. The leaf transforms
// each column. Point p of column j is then multiplied by the twiddle ω^(j·p), where ω is the nth root of unity. The
// merge transforms point p of all the columns, and its kth result is point k·leafRadix + p of the output.
func (g *graph) leafAndLast(s wholeShape, dir direction, invN *node) {
	shape := leafShape{lanes: s.lanes, radix: s.leafRadix}
	columns := s.n / s.leafRadix
	held := make(map[rowPlace]*node)
	for _, first := range block.Starts(shape.columns(), columns) {
		in := func(row int) address {
			point := row*columns + first
			return address{space: input, offset: parts * point}
		}
		hold := func(at rowPlace, v *node) {
			at.column += first
			held[at] = v
		}
		g.leaf(shape, dir, invN, in, hold)
	}
	for b, start := range block.Starts(s.lanes, s.leafRadix) {
		twiddled := func(j int) value {
			vector := func(part int) *node { return held[rowPlace{column: j, block: b, part: part}] }
			v := split(vector(realPart), vector(imagPart))
			if j == 0 {
				return v
			}
			re, im := make([]float64, s.lanes), make([]float64, s.lanes)
			for lane := range s.lanes {
				point := start + block.Point(s.lanes, lane)
				re[lane], im[lane] = root(j*point, s.n)
			}
			return g.multiply(v, split(g.constant(re...), g.constant(im...)))
		}
		g.dft(columns, twiddled, func(k int, v value) {
			point := k*s.leafRadix + start
			g.storePoints(address{space: output, offset: parts * point}, s.lanes, dir, v)
		})
	}
}
