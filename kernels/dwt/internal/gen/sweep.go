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
//
// The names t and u stand for the two members of a pair, whether of columns or of rows. In the fields t to uu of
// sweepType, the first letter names the row, and a second letter names the column of each pair.

// sweepType must match dwt's sweep, which the compiler checks.
const sweepType = `struct {
	t, u, tt, tu, ut, uu  struct{ at, ahead uintptr }
	samples, bandT, bandU struct{ first, last, left, right int }
	state                 uintptr
	pairs, firstInner, inner int
}`

// sweepSpare must equal dwt's constant of that name. It is the number of vectors at the start of the sweep's state
// that hold the values that do not fit AVX2's registers. Each variable takes one. The streaming analysis of 9/7 has the
// most, 14: one for each of four steps along two rows, and two for each of the three outputs that bypass the cache.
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
	routine
	mode  mode
	pair  reg.GPVirtual // the index of the first pair of columns that this trip lifts
	state reg.GPVirtual // the address of the state of this trip's column cascades
	spare operand.Mem   // the first of the sweepSpare vectors that is still unused
	edge  bool          // the trip being emitted must mirror its loads and mask its stores
}

// sweep emits a sweep routine. prepare emits the setup, and returns a function that emits one trip of the loop.
// The emitted routine takes a pointer to a sweepType, and then a pointer to each row's weights; see rowWeights.
func sweep(w avogen.Width, name string, f filter, mode mode, prepare func(*sweeper) (trip func())) {
	w.Func(name+string(mode), "func(s *"+sweepType+", w, second "+weightsType+")", "is a sweepFunc.")
	s := sweeper{routine: newRoutine(w, "s", f), mode: mode}
	s.pair = avogen.Get(operand.U32(0))
	scratch := s.get("state")
	s.spare = avogen.At(scratch, 0)
	s.state = avogen.Plus(scratch, sweepSpare*int(w))
	trip := prepare(&s)

	build.Label("trip")
	innerIndex := avogen.Get(s.pair)
	build.SUBQ(s.field("firstInner"), innerIndex)
	build.CMPQ(innerIndex, s.field("inner"))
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

// advance moves on to the next trip.
func (s *sweeper) advance() {
	pairs := s.w.Lanes(sampleSize)
	stateBytes := samples.perTrip * len(s.steps) * int(s.w)
	build.ADDQ(operand.U8(pairs), s.pair)
	build.ADDQ(operand.U32(stateBytes), s.state)
}

// rows names the rows that the routine lifts.
func (s *sweeper) rows() []string {
	if s.mode == alone {
		return []string{"t"}
	}
	return []string{"t", "u"}
}

// rowWeights names the routine's parameters that point to the weights for rows t and u.
var rowWeights = [2]string{weightsParam, "second"}

// analyse is sweep's prepare for the forward transform, which lifts down the columns and then along the rows.
func (s *sweeper) analyse() (trip func()) {
	var lifts []func(t, u vec) (vec, vec)
	var outT, outU []*output
	for _, row := range s.rows() {
		lifts = append(lifts, s.alongRow())
		outT = append(outT, s.newOutput(row, bandT))
		outU = append(outU, s.newOutput(row, bandU))
	}
	return func() {
		var halves [2][]vec // the trip's two vectors of samples, each indexed by row
		for half := range halves {
			rows := s.load(samples, half)
			halves[half] = s.downColumns(half, rows)
		}
		for i, lift := range lifts {
			t, u := deinterleave(s.w, halves[0][i], halves[1][i])
			t, u = lift(t, u)
			s.scale(rowWeights[i], t, u)
			outT[i].store(onlyVector, t)
			outU[i].store(onlyVector, u)
		}
	}
}

// synthesise is sweep's prepare for the inverse transform, which lifts along the rows and then down the columns.
func (s *sweeper) synthesise() (trip func()) {
	var lifts []func(t, u vec) (vec, vec)
	var outputs []*output
	for _, row := range s.rows() {
		lifts = append(lifts, s.alongRow())
		outputs = append(outputs, s.newOutput(row, samples))
	}
	return func() {
		inT := s.load(bandT, onlyVector)
		inU := s.load(bandU, onlyVector)
		var halves [2][]vec // the trip's two vectors of samples, each indexed by row
		for i, lift := range lifts {
			s.scale(rowWeights[i], inT[i], inU[i])
			t, u := lift(inT[i], inU[i])
			for half, v := range interleave(s.w, t, u, len(halves)) {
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
	var last []variable // for each step, its u in the previous trip
	for range s.steps {
		last = append(last, s.newVariable(s.w.Zero()))
	}
	previous := func(i int, u vec) vec {
		before := shiftIn(s.w, last[i].get(), u)
		last[i].set(u)
		return before
	}
	return func(t, u vec) (vec, vec) { return s.cascade(horizontal, t, u, previous) }
}

// downColumns takes one vector of each row through the column cascades, and returns the finished vectors. half is 0
// for the trip's first vector of samples, and 1 for its second. A lone row is returned as it is.
func (s *sweeper) downColumns(half int, rows []vec) []vec {
	if s.mode == alone {
		return rows
	}
	t, u := s.columnCascade(avogen.At(s.state, 0), half, rows[0], rows[1])
	return []vec{t, u}
}

// A variable is a vector that keeps its value from one trip to the next. It lives in a register under AVX-512, and in
// memory under AVX2, which has too few registers.
type variable struct {
	w    avogen.Width
	home operand.Op // the register or the memory
}

// newVariable returns a variable whose first value is v.
func (s *sweeper) newVariable(v vec) variable {
	x := variable{w: s.w, home: s.w.Vec()}
	if s.w == avogen.AVX2 {
		x.home = s.spare
		s.spare = s.spare.Offset(int(s.w))
	}
	x.set(v)
	return x
}

func (x variable) set(v vec) { build.VMOVAPS(v, x.home) }

// get returns a copy of the vector in a new register.
func (x variable) get() vec {
	v := x.w.Vec()
	build.VMOVAPS(x.home, v)
	return v
}
