package main

import "github.com/cellbench/cellbench/kernels/fft/internal/block"

// A wholeShape describes a routine that computes a whole transform.
type wholeShape struct {
	n         int // points in the transform
	lanes     int // floats in a vector; with 1 or packedLanes, the routine takes one point at a time
	leafRadix int // points in a column of the first pass (the leaf); 0 if the routine takes one point at a time
}

// wholeGraph returns a complete transform, with no loop.
func wholeGraph(s wholeShape, dir direction) *graph {
	g := newGraph()
	invN := g.constant(1 / float64(s.n))
	if s.lanes <= packedLanes { // a vector holds one float, or one complex number
		g.pointByPoint(s, dir, invN)
		return g
	}
	held := g.leafInRegisters(s, dir, invN)
	g.lastFromRegisters(s, dir, held)
	g.prune() // where groups of columns overlap, some results are made twice and used once
	return g
}

// pointByPoint adds a transform in which each value is one point. An inverse transform multiplies its results by
// invN, which is 1/n.
func (g *graph) pointByPoint(s wholeShape, dir direction, invN *node) {
	read := func(j int) value {
		at := address{space: input, offset: parts * j}
		if s.lanes == packedLanes {
			return loadPacked(at)
		}
		return loadBlock(at, s.lanes)
	}
	store := func(at address, part *node) {
		if dir == inverse {
			part = g.do(opMul, part, invN)
		}
		g.store(at, part)
	}
	g.dft(s.n, read, func(k int, v value) {
		point := dir.output(k, s.n)
		at := address{space: output, offset: parts * point}
		store(at, v.re)
		if s.lanes != packedLanes {
			store(at.plus(1), v.im)
		}
	})
}

// leafInRegisters adds the first of a whole transform's two passes, and returns its output instead of storing it. It
// reads the input as a matrix of leafRadix rows, and transforms each column.
func (g *graph) leafInRegisters(s wholeShape, dir direction, invN *node) map[rowPlace]*node {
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
	return held
}

// lastFromRegisters adds the second pass, which merges the columns that leafInRegisters returned.
//
// This is one step of Cooley and Tukey's method. Point p of column j is multiplied by the twiddle ω^(j·p), where ω is
// the nth root of unity. The merge transforms point p of all the columns, and its kth result is point k·leafRadix + p
// of the output.
func (g *graph) lastFromRegisters(s wholeShape, dir direction, held map[rowPlace]*node) {
	columns := s.n / s.leafRadix
	for b, start := range block.Starts(s.lanes, s.leafRadix) {
		twiddled := func(j int) value {
			vector := func(part int) *node { return held[rowPlace{column: j, block: b, part: part}] }
			v := splitValue(vector(realPart), vector(imagPart))
			if j == 0 {
				return v
			}
			re, im := make([]float64, s.lanes), make([]float64, s.lanes)
			for lane := range s.lanes {
				point := start + block.Point(s.lanes, lane)
				re[lane], im[lane] = root(j*point, s.n)
			}
			twiddle := splitValue(g.constant(re...), g.constant(im...))
			return g.multiply(v, twiddle)
		}
		g.dft(columns, twiddled, func(k int, v value) {
			point := k*s.leafRadix + start
			g.storePoints(address{space: output, offset: parts * point}, s.lanes, dir, v)
		})
	}
}
