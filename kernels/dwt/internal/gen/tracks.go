package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// This file emits the loads and stores of a sweep, the routine that transforms a pair of rows, t and u, from left to
// right. Each trip of its loop takes as many pairs of columns as a vector has lanes. Two kinds of field in dwt's type
// sweep describe a row: a track has its address, and an extent has its range of columns.

// A rowKind is a row of samples, or a row of one of the two bands that a row of samples splits into.
type rowKind struct {
	extent string // the name of the extent
	suffix string // follows "t" or "u", the row of the pair, to make the name of the track
	// perTrip is the number of vectors that a trip loads or stores. It is also the number of columns that this row
	// has for each pair of the image's columns.
	perTrip int
}

var (
	samples = rowKind{extent: "samples", perTrip: 2}
	bandT   = rowKind{extent: "bandT", suffix: "t", perTrip: 1}
	bandU   = rowKind{extent: "bandU", suffix: "u", perTrip: 1}
)

// In this file, the parameter index, from 0 to perTrip-1, selects one of a trip's vectors. onlyVector is the index
// for a band.
const onlyVector = 0

// address returns the address of one of this trip's vectors, given in base the address of the row's first vector.
func (s *sweeper) address(base reg.GPVirtual, kind rowKind, index int) operand.Mem {
	bytesPerPair := uint8(sampleSize * kind.perTrip)
	return avogen.At(base, index*int(s.w)).Idx(s.pair, bytesPerPair)
}

// column returns the column at which one of this trip's vectors starts, given the column of the row's first vector.
func (s *sweeper) column(first operand.Mem, kind rowKind, index int) reg.GPVirtual {
	columnsPerPair := uint8(kind.perTrip)
	offset := index * s.w.Lanes(sampleSize)
	x := avogen.Get(first)
	build.LEAQ(avogen.At(x, offset).Idx(s.pair, columnsPerPair), x)
	return x
}

// counting returns a vector whose lanes are x, x+1, x+2 and so on.
func (s *sweeper) counting(x reg.GPVirtual) vec {
	v := s.w.Splat(x)
	build.VPADDD(avogen.LaneNumbers(), v, v)
	return v
}

// splat returns a field in every lane.
func (s *sweeper) splat(field string) vec {
	v := s.w.Vec()
	build.VPBROADCASTD(s.field(field), v)
	return v
}

// prefetch prefetches the same columns of the row that the next sweep will use for this track, once per cache line.
func (s *sweeper) prefetch(track string, kind rowKind, index int) {
	offset := index * int(s.w)
	if s.mode == alone || offset%cacheLine != 0 {
		return
	}
	next := s.get(track + ".at")
	build.ADDQ(s.field(track+".ahead"), next)
	build.PREFETCHT1(s.address(next, kind, index))
}

// load returns one vector of the given kind from each row of the pair.
func (s *sweeper) load(kind rowKind, index int) (rows []vec) {
	read := func(base reg.GPVirtual) vec { return load(s.w, s.address(base, kind, index)) }
	if s.edge {
		read = s.mirrored(kind, index)
	}
	for _, row := range s.rows() {
		track := row + kind.suffix
		s.prefetch(track, kind, index)
		base := s.get(track + ".at")
		rows = append(rows, read(base))
	}
	return rows
}

// mirrored returns a function that loads a vector whose columns may lie beyond the row's edges. The function loads
// the nearest vector that lies within the row, and permutes it so that each outside column gets its mirror image.
func (s *sweeper) mirrored(kind rowKind, index int) func(base reg.GPVirtual) vec {
	first := s.field(kind.extent + ".first")
	start := s.column(first, kind, index)
	columns := s.counting(start)
	// Of a column and its reflection about an edge, choose takes the one on the row's side of that edge.
	reflect := func(side string, choose func(...operand.Op)) {
		reflected := s.splat(kind.extent + side)
		build.VPSUBD(columns, reflected, reflected)
		choose(reflected, columns, columns)
	}
	reflect(".left", build.VPMAXSD)
	reflect(".right", build.VPMINSD)

	// Move start to the nearest vector within the row, and find each lane's column in that vector.
	last := s.get(kind.extent + ".last")
	lastStart := avogen.Plus(last, 1-s.w.Lanes(sampleSize))
	avogen.AtMost(start, lastStart)
	avogen.AtLeastZero(start)
	order := columns // reuses the register
	build.VPSUBD(s.w.Splat(start), columns, order)
	build.SUBQ(first, start) // a track's address is that of column first, not of column 0
	return func(base reg.GPVirtual) vec {
		v := s.w.Vec()
		build.VPERMD(avogen.At(base, 0).Idx(start, sampleSize), order, v)
		return v
	}
}

// An output is a row that a sweep writes.
type output struct {
	*sweeper
	track     string // the name of the row's track
	kind      rowKind
	at, first operand.Mem // the address and the column of the first vector that is stored

	// bypass is set if the row is written with non-temporal stores. These must be aligned, so each store joins the
	// end of one vector of results to the start of the next.
	bypass bool
	order  variable // the permutation for that: each lane's number less the row's misalignment in lanes
	// previous is the previous vector of results, which supplies the lanes where order is negative. Under AVX2 it has
	// already been permuted by order.
	previous variable
}

// newOutput sets up the stores of the given kind for row "t" or "u" of the pair.
func (s *sweeper) newOutput(row string, kind rowKind) *output {
	track := row + kind.suffix
	o := &output{sweeper: s, track: track, kind: kind}
	o.at = s.field(track + ".at")
	o.first = s.field(kind.extent + ".first")
	const lowLowBand = "uu" // a forward sweep's LL band, which should stay cached for the next level to read
	o.bypass = s.mode == streaming && track != lowLowBand
	if o.bypass {
		o.alignStores()
	}
	return o
}

// alignStores moves the first store back to the aligned vector that holds the row's start. It also sets order and
// previous, for [output.align].
func (o *output) alignStores() {
	aligned := avogen.Get(o.at)
	shift := avogen.Get(o.at)
	build.ANDQ(operand.I8(-o.w), aligned)
	build.ANDQ(operand.U8(o.w-1), shift)
	const bytesToLanes = 2 // log₂ sampleSize
	build.SHRQ(operand.U8(bytesToLanes), shift)
	build.NEGQ(shift) // the lanes by which the first store moves: zero or negative
	o.order = o.newVariable(o.counting(shift))
	o.previous = o.newVariable(o.w.Zero())

	firstColumn := shift // reuses the register
	build.ADDQ(o.first, firstColumn)
	o.at = build.AllocLocal(avogen.WordSize)
	o.first = build.AllocLocal(avogen.WordSize)
	build.MOVQ(aligned, o.at)
	build.MOVQ(firstColumn, o.first)
}

// store writes the next vector of results.
func (o *output) store(index int, v vec) {
	if o.bypass {
		v = o.align(v)
	} else {
		o.prefetch(o.track, o.kind, index)
	}
	to := o.address(avogen.Get(o.at), o.kind, index)
	switch {
	case o.edge:
		start := o.column(o.first, o.kind, index)
		columns := o.counting(start)
		last := o.splat(o.kind.extent + ".last")
		inRow := o.w.Within(columns, last)
		inRow.Store(v, to)
	case o.bypass:
		build.VMOVNTPS(v, to)
	default:
		build.VMOVUPS(v, to)
	}
}

// align returns the next aligned vector to store: the last lanes of the previous result, followed by the first
// lanes of v. It saves v for the next call.
func (o *output) align(v vec) vec {
	order := o.order.get()
	out := order // reuses the register
	if o.w == avogen.AVX512 {
		// VPERMI2D reads the indices from its destination, modulo 32. A negative index thus selects from previous.
		build.VPERMI2D(o.previous.get(), v, out)
		o.previous.set(v)
		return out
	}
	// VPERMD takes the indices modulo 8, and VBLENDVPS selects by their signs.
	rotated := o.w.Vec()
	build.VPERMD(v, order, rotated)
	build.VBLENDVPS(order, o.previous.get(), rotated, out)
	o.previous.set(rotated)
	return out
}
