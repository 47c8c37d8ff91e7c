package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/cellbench/cellbench/internal/avogen"
)

// This file emits the arithmetic that the sweep routines and the narrow routines share.

// steps97 is the number of lifting steps of 9/7, the longer filter.
const steps97 = 4

// weightsType must match a pointer to dwt's weights: those of the lifting steps of 9/7, and then two scale factors.
const weightsType = "*[6]float32"

// weightsParam names the first of a routine's two parameters that point to weights, one for each row of a pair. The
// lifting steps read only this one, and scale reads the one for its row.
const weightsParam = "w"

// A step emits a lifting step, which updates t in place from its two neighbours, early and late. late is the
// neighbour that is computed last, so a step that can use the neighbours separately uses it last.
type step func(t, early, late vec)

// A filter is a wavelet in one direction.
type filter struct {
	steps  func(avogen.Width) []step // emits the loads of the filter's constants, and returns its lifting steps
	scaled bool                      // whether the bands are scaled; the scale factors follow the steps' weights
}

// An integerStep is a lifting step of 5/3. It changes a sample by the sum of the neighbours, shifted right.
type integerStep struct {
	shift   uint64 // in bits
	rounded bool   // whether 2 is added to the sum before the shift
}

// The two lifting steps of 5/3.
var (
	predict = integerStep{shift: 1}
	update  = integerStep{shift: 2, rounded: true}
)

// lossless returns filter.steps for 5/3. first and second are predict and update for the forward transform, and the
// reverse for the inverse. In both directions the first step subtracts and the second adds.
func lossless(first, second integerStep) func(avogen.Width) []step {
	return func(w avogen.Width) []step {
		two := w.SplatConstant(2)
		lift := func(s integerStep, apply func(...operand.Op)) step {
			return func(t, early, late vec) {
				sum := w.Vec()
				build.VPADDD(early, late, sum)
				if s.rounded {
					build.VPADDD(two, sum, sum)
				}
				build.VPSRAD(operand.Imm(s.shift), sum, sum)
				apply(sum, t, t)
			}
		}
		return []step{lift(first, build.VPSUBD), lift(second, build.VPADDD)}
	}
}

// lossy is filter.steps for 9/7. It reads the steps' weights through weightsParam.
func lossy(w avogen.Width) (steps []step) {
	for i := range steps97 {
		k := weight(w, weightsParam, i)
		steps = append(steps, func(t, early, late vec) {
			build.VFMADD231PS(k, early, t)
			build.VFMADD231PS(k, late, t)
		})
	}
	return steps
}

// weight returns a vector with weight i in every lane. param names the routine's parameter that points to the
// weights.
func weight(w avogen.Width, param string, i int) vec {
	v := w.Vec()
	build.VBROADCASTSS(avogen.At(avogen.Arg(param), sampleSize*i), v)
	return v
}

// scale multiplies t and u in place by their scale factors, if the filter has any. param names the routine's
// parameter that points to the weights for their row.
func (r *routine) scale(param string, t, u vec) {
	if !r.scaled {
		return
	}
	for i, v := range []vec{t, u} {
		factor := weight(r.w, param, len(r.steps)+i)
		build.VMULPS(factor, v, v)
	}
}

// An axis is the direction in which a cascade runs.
type axis int

const (
	vertical axis = iota
	horizontal
)

// cascade takes a pair of neighbouring samples through all the lifting steps, and returns a finished pair. Each step
// updates t from the samples on either side of it: u, and the u that the same step had for the preceding pair.
// previous is given step i's u, and returns that earlier u in a new register.
func (r *routine) cascade(along axis, t, u vec, previous func(i int, u vec) vec) (vec, vec) {
	for i, lift := range r.steps {
		before := previous(i, u)
		if along == horizontal { // before is shuffled out of u, and so is ready later
			lift(t, u, before)
		} else {
			lift(t, before, u)
		}
		t, u = before, t
	}
	return t, u
}

// columnCascade is cascade down the columns, for one of the two vectors that a routine takes from each row at a
// time. half is 0 for the first vector, and 1 for the second. state addresses each step's previous u: those of the
// first vector, and then those of the second.
func (r *routine) columnCascade(state operand.Mem, half int, t, u vec) (vec, vec) {
	previous := func(i int, u vec) vec {
		index := half*len(r.steps) + i
		saved := state.Offset(index * int(r.w))
		before := load(r.w, saved)
		build.VMOVUPS(u, saved)
		return before
	}
	return r.cascade(vertical, t, u, previous)
}
