package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/cellbench/cellbench/internal/avogen"
)

// This file emits the sweep routines, which lift a pair of rows from left to right. See sweep.go in package dwt.
// Each trip (iteration) of a routine's loop takes one vector of pairs of columns. The loop's body is emitted twice:
// a fast version for the inner trips, and a version that mirrors and masks for the trips near the edges.

// sweepType must match dwt's sweep, which the compiler checks.
const sweepType = `struct {
	t, u, tt, tu, ut, uu  struct{ at, ahead uintptr }
	samples, bandT, bandU struct{ first, last, left, right int }
	state                 uintptr
	pairs, firstInner, inner int
}`

// sweepSpare must equal dwt's constant of that name. It is the number of vectors at the start of the sweep's state
// that hold the values that do not fit AVX2's registers.
const sweepSpare = 16

// A mode is one of the three forms of the sweep routine, which dwt's type sweeps documents.
type mode string

const (
	cached    mode = "Cached"
	streaming mode = "Streaming"
	alone     mode = "Alone"
)

// A sweeper emits a sweep routine, and names the registers and memory that the routine uses.
type sweeper struct {
	w      avogen.Width
	mode   mode
	field  func(string) operand.Mem // addresses a field of the routine's sweep
	steps  []step
	scaled bool
	pair   reg.GPVirtual // the index of the first pair of columns that this trip lifts
	state  reg.GPVirtual // the address of the state of this trip's column cascades
	spare  operand.Mem   // the first of the sweepSpare vectors that is still unused
	edge   bool          // the trip being emitted must mirror its loads and mask its stores
}

// sweep emits a sweep routine. prepare emits the setup, and returns a function that emits one trip of the loop.
// The routine's parameters w and second are the weights for rows t and u.
func sweep(w avogen.Width, name string, f filter, mode mode, prepare func(*sweeper) (trip func())) {
	w.Func(name+string(mode), "func(s *"+sweepType+", w, second "+weightsType+")", "is a sweepFunc.")
	s := sweeper{w: w, mode: mode, field: avogen.Fields("s"), steps: f.steps(w), scaled: f.scaled}
	s.pair = avogen.Get(operand.U32(0))
	spare := s.get("state")
	s.spare = avogen.At(spare, 0)
	s.state = avogen.Plus(spare, sweepSpare*int(w))
	trip := prepare(&s)

	build.Label("trip")
	inner := avogen.Get(s.pair)
	build.SUBQ(s.field("firstInner"), inner)
	build.CMPQ(inner, s.field("inner"))
	build.JCC(operand.LabelRef("edge")) // an unsigned comparison, so it also jumps if pair < firstInner
	trip()
	s.advance()
	build.JMP(operand.LabelRef("trip")) // the last trip is never an inner one

	build.Label("edge")
	s.edge = true
	trip()
	s.advance()
	build.CMPQ(s.pair, s.field("pairs"))
	build.JLT(operand.LabelRef("trip"))
	avogen.Return()
}

func (s *sweeper) get(field string) reg.GPVirtual { return avogen.Get(s.field(field)) }

// advance moves on to the next trip.
func (s *sweeper) advance() {
	build.ADDQ(operand.U8(s.w.Lanes(sampleSize)), s.pair)
	build.ADDQ(operand.U32(sampleVectors*len(s.steps)*int(s.w)), s.state)
}

// rows names the rows that the routine lifts.
func (s *sweeper) rows() []string {
	if s.mode == alone {
		return []string{"t"}
	}
	return []string{"t", "u"}
}

// analyse is sweep's prepare for the forward transform, which lifts down the columns and then along the rows.
func (s *sweeper) analyse() (trip func()) {
	var lifts []func(t, u vec) (vec, vec)
	var outputs [][2]*output
	for _, row := range s.rows() {
		lifts = append(lifts, s.alongRow())
		t := s.newOutput(row+"t", "bandT", bandVectors)
		u := s.newOutput(row+"u", "bandU", bandVectors)
		outputs = append(outputs, [2]*output{t, u})
	}
	return func() {
		var halves [2][]vec // the trip's two vectors of samples, each indexed by row
		for half := range halves {
			rows := s.load("samples", sampleVectors, half, "")
			halves[half] = s.downColumns(half, rows)
		}
		for i, lift := range lifts {
			t, u := deinterleave(s.w, halves[0][i], halves[1][i])
			t, u = lift(t, u)
			s.scale(i, t, u)
			outputs[i][0].store(0, t)
			outputs[i][1].store(0, u)
		}
	}
}

// synthesise is sweep's prepare for the inverse transform, which lifts along the rows and then down the columns.
func (s *sweeper) synthesise() (trip func()) {
	var lifts []func(t, u vec) (vec, vec)
	var outputs []*output
	for _, row := range s.rows() {
		lifts = append(lifts, s.alongRow())
		outputs = append(outputs, s.newOutput(row, "samples", sampleVectors))
	}
	return func() {
		bandT := s.load("bandT", bandVectors, 0, "t")
		bandU := s.load("bandU", bandVectors, 0, "u")
		var halves [2][]vec // the trip's two vectors of samples, each indexed by row
		for i, lift := range lifts {
			s.scale(i, bandT[i], bandU[i])
			t, u := lift(bandT[i], bandU[i])
			for half, v := range interleave(s.w, t, u, sampleVectors) {
				halves[half] = append(halves[half], v)
			}
		}
		for half, rows := range halves {
			for i, v := range s.downColumns(half, rows) {
				outputs[i].store(half, v)
			}
		}
	}
}

// alongRow sets up a cascade along one row. It returns a function that takes the next vector of pairs through it.
func (s *sweeper) alongRow() func(t, u vec) (vec, vec) {
	var last []kept // for each step, its u in the previous trip
	for range s.steps {
		last = append(last, s.keep(s.w.Zero()))
	}
	previous := func(i int, u vec) vec {
		before := shiftIn(s.w, last[i].get(), u)
		last[i].set(u)
		return before
	}
	return func(t, u vec) (vec, vec) { return cascade(s.steps, t, u, true, previous) }
}

// downColumns takes one vector of each row through the column cascades, and returns the finished vectors. half is 0
// for the trip's first vector of samples, and 1 for its second.
func (s *sweeper) downColumns(half int, rows []vec) []vec {
	if s.mode == alone {
		return rows
	}
	state := avogen.At(s.state, half*len(s.steps)*int(s.w))
	t, u := cascade(s.steps, rows[0], rows[1], false, savedAt(s.w, state))
	return []vec{t, u}
}

// scale multiplies t and u in place by the two scale factors for the pair's row 0 or 1, if the filter has any.
func (s *sweeper) scale(row int, t, u vec) {
	if !s.scaled {
		return
	}
	weights := []string{"w", "second"}[row]
	build.VMULPS(weight(s.w, weights, len(s.steps)), t, t)
	build.VMULPS(weight(s.w, weights, len(s.steps)+1), u, u)
}

// A kept is a vector that is carried from one trip to the next. It lives in a register under AVX-512, and in memory
// under AVX2, which has too few registers.
type kept struct {
	w    avogen.Width
	home operand.Op
}

// keep starts a kept vector with the value v.
func (s *sweeper) keep(v vec) kept {
	k := kept{w: s.w, home: s.w.Vec()}
	if s.w == avogen.AVX2 {
		k.home = s.spare
		s.spare = s.spare.Offset(int(s.w))
	}
	k.set(v)
	return k
}

func (k kept) set(v vec) { build.VMOVAPS(v, k.home) }

// get returns a copy of the vector in a new register.
func (k kept) get() vec {
	v := k.w.Vec()
	build.VMOVAPS(k.home, v)
	return v
}
