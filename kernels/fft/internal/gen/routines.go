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

// output returns which output of a forward transform of n points is output k in direction d.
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
	lanes int // floats in a vector
	radix int // points in a column

	// split says that the leaf separates real and imaginary parts as it loads. Otherwise the leaf is packed, and
	// keeps the parts in neighbouring lanes. A split leaf takes twice as many columns and registers, but needs fewer
	// shuffles for a large radix.
	split bool
}

// name returns the name of the leaf's routine, without its vector width.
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
	return s.lanes / parts
}

// A rowPlace is one vector of a leaf's output. A leaf writes the results of each column of its input as a row of
// blocks, and each block is a vector of real parts and a vector of imaginary parts.
type rowPlace struct {
	column int // of the input, which picks the row
	block  int // within the row
	part   int // realPart or imagPart
}

// These are the parts of a block, in their order in memory.
const (
	realPart = iota
	imagPart
	parts // their number: the vectors in a block, and the floats in a complex number
)

// blockFloats returns the number of floats in a block.
func blockFloats(lanes int) int { return parts * lanes }

// leaf transforms a group of neighbouring columns of the input. in(j) is the address of their jth points. leaf
// transposes the results, so that each column becomes a row of blocks, and passes each vector to out. For a packed
// leaf, the transposition also separates the real and imaginary parts. An inverse leaf multiplies its results by
// invN, the reciprocal of the length of the whole transform.
func (g *graph) leaf(s leafShape, dir direction, invN *node, in func(j int) address, out func(rowPlace, *node)) {
	read := func(j int) value {
		if s.split {
			return g.loadPoints(in(j), s.lanes)
		}
		return loadPacked(in(j))
	}
	results := make([]value, s.radix)
	keep := func(k int, v value) { results[dir.output(k, s.radix)] = v }
	g.dft(s.radix, read, keep)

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
			point := start + block.Point(s.lanes, lane)
			re[lane], im[lane] = results[point].re, results[point].im
		}
		if !s.split {
			// Packed values use only re, which has each column's real and imaginary parts in neighbouring lanes.
			g.transpose(re, func(lane int, v *node) { emit(lane/parts, lane%parts, v) })
			continue
		}
		for part, square := range [][]*node{re, im} {
			g.transpose(square, func(lane int, v *node) {
				column := block.Point(s.lanes, lane) // loadPoints left the columns in a block's order
				emit(column, part, v)
			})
		}
	}
}

// loadPacked reads one vector of complex numbers.
func loadPacked(at address) value { return value{re: load(at), factor: 1} }

// loadBlock reads two consecutive vectors, as the real and the imaginary parts.
func loadBlock(at address, lanes int) value {
	re := load(at)
	im := load(at.plus(lanes))
	return splitValue(re, im)
}

// loadPoints reads two consecutive vectors of complex numbers, and separates their parts to make a block.
func (g *graph) loadPoints(at address, lanes int) value {
	if lanes == 1 { // one complex number is already a block
		return loadBlock(at, lanes)
	}
	first := load(at)
	second := load(at.plus(lanes))
	re := g.permute(opShuffle, avogen.EvenLanes, first, second)
	im := g.permute(opShuffle, avogen.OddLanes, first, second)
	return splitValue(re, im)
}

// storePoints writes a block as complex numbers. For an inverse transform, it exchanges the parts; see direction.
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

// merge loads one block from each leg, multiplies it by its twiddles, and transforms across the legs. It passes
// the block for each leg k to out.
func (g *graph) merge(lanes, radix int, out func(k int, v value)) {
	twiddled := func(j int) value {
		v := loadBlock(address{space: input, leg: j}, lanes)
		if j == 0 {
			return v
		}
		at := address{space: twiddles, offset: (j - 1) * blockFloats(lanes)} // leg 0 has no twiddles
		return g.multiply(v, loadBlock(at, lanes))
	}
	g.dft(radix, twiddled, out)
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
	invN := load(address{space: scale})
	g.leaf(s, dir, invN, in, out)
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
	g.merge(lanes, radix, func(k int, v value) {
		g.storePoints(address{space: output, leg: k}, lanes, dir, v)
	})
	return g
}
