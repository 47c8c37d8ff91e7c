package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// This file emits a sweep's loads and stores. The parameters track and extent name fields of dwt's type sweep: a
// track has the address of a row, and an extent has its range of columns.

// The number of vectors that one trip of a sweep's loop covers, in a row of samples and in a row of a band. In this
// file, the parameter perTrip is one of these constants, and index, from 0 to perTrip-1, selects one of the
// vectors.
const (
	sampleVectors = 2
	bandVectors   = 1
)

// address returns the address of one of this trip's vectors, given in base the address of the row's first vector.
func (s *sweeper) address(base reg.GPVirtual, perTrip, index int) operand.Mem {
	return avogen.At(base, index*int(s.w)).Idx(s.pair, uint8(sampleSize*perTrip))
}

// column returns the column at which one of this trip's vectors starts, given the column of the row's first vector.
func (s *sweeper) column(first operand.Mem, perTrip, index int) reg.GPVirtual {
	x := avogen.Get(first)
	build.LEAQ(avogen.At(x, index*s.w.Lanes(sampleSize)).Idx(s.pair, uint8(perTrip)), x)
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
func (s *sweeper) prefetch(track string, perTrip, index int) {
	offset := index * int(s.w)
	if s.mode == alone || offset%cacheLine != 0 {
		return
	}
	next := s.get(track + ".at")
	build.ADDQ(s.field(track+".ahead"), next)
	build.PREFETCHT1(s.address(next, perTrip, index))
}

// load returns one vector from each row of the pair. band is "" to read the tracks of samples, and "t" or "u" to
// read the tracks of coefficients whose names end in that letter.
func (s *sweeper) load(extent string, perTrip, index int, band string) (rows []vec) {
	read := func(base reg.GPVirtual) vec { return load(s.w, s.address(base, perTrip, index)) }
	if s.edge {
		read = s.mirrored(extent, perTrip, index)
	}
	for _, row := range s.rows() {
		s.prefetch(row+band, perTrip, index)
		rows = append(rows, read(s.get(row+band+".at")))
	}
	return rows
}

// mirrored returns a function that loads a vector whose columns may lie beyond the row's edges. The function loads
// the nearest vector that lies within the row, and permutes it so that each outside column gets its mirror image.
func (s *sweeper) mirrored(extent string, perTrip, index int) func(base reg.GPVirtual) vec {
	x := s.column(s.field(extent+".first"), perTrip, index)
	order := s.counting(x)
	reflect := func(side string, choose func(...operand.Op)) {
		reflected := s.splat(extent + side)
		build.VPSUBD(order, reflected, reflected)
		choose(reflected, order, order)
	}
	reflect(".left", build.VPMAXSD)
	reflect(".right", build.VPMINSD)
	lastStart := avogen.Plus(s.get(extent+".last"), 1-s.w.Lanes(sampleSize))
	avogen.AtMost(x, lastStart)
	avogen.AtLeastZero(x)
	build.VPSUBD(s.w.Splat(x), order, order)
	build.SUBQ(s.field(extent+".first"), x) // a track's address is that of column first, not of column 0
	return func(base reg.GPVirtual) vec {
		v := s.w.Vec()
		build.VPERMD(avogen.At(base, 0).Idx(x, sampleSize), order, v)
		return v
	}
}

// An output is a row that a sweep writes.
type output struct {
	*sweeper
	track, extent string      // the names of the sweep's fields that hold the row's address, and its columns
	perTrip       int         // vectors per trip
	at, first     operand.Mem // the address and the column of the first vector that is stored

	// bypass is set if the row is written with non-temporal stores. These must be aligned, so each store joins the
	// end of one vector of results to the start of the next.
	bypass bool
	order  kept // the permutation for that: each lane's number less the row's misalignment in lanes
	last   kept // the previous vector of results, which supplies the lanes where order is negative
}

func (s *sweeper) newOutput(track, extent string, perTrip int) *output {
	o := &output{sweeper: s, track: track, extent: extent, perTrip: perTrip}
	o.at = s.field(track + ".at")
	o.first = s.field(extent + ".first")
	const lowLowBand = "uu" // the next level reads LL, so it should stay cached
	o.bypass = s.mode == streaming && track != lowLowBand
	if o.bypass {
		o.alignStores()
	}
	return o
}

// alignStores moves the first store back to the aligned vector that holds the row's start.
func (o *output) alignStores() {
	aligned := avogen.Get(o.at)
	shift := avogen.Get(o.at)
	build.ANDQ(operand.I8(-o.w), aligned)
	build.ANDQ(operand.U8(o.w-1), shift)
	build.SHRQ(operand.U8(2), shift) // from bytes to lanes
	build.NEGQ(shift)
	o.order = o.keep(o.counting(shift))
	o.last = o.keep(o.w.Zero())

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
		o.prefetch(o.track, o.perTrip, index)
	}
	to := o.address(avogen.Get(o.at), o.perTrip, index)
	switch {
	case o.edge:
		columns := o.counting(o.column(o.first, o.perTrip, index))
		inRow := o.w.Within(columns, o.splat(o.extent+".last"))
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
	out := o.order.get()
	if o.w == avogen.AVX512 {
		build.VPERMI2D(o.last.get(), v, out)
		o.last.set(v)
		return out
	}
	rotated := o.w.Vec()
	build.VPERMD(v, out, rotated)
	build.VBLENDVPS(out, o.last.get(), rotated, out)
	o.last.set(rotated)
	return out
}
