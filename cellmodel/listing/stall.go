package listing

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file gives the advice on a loop's stalls for operands and for double precision.

// notableWaitShare is the fraction of a trip's cycles above which waits for operands get advice, even if they are not
// the bottleneck. It is a choice: a lower one would give more advice, about smaller gains.
const notableWaitShare = 0.2

// adviseStalls explains a trip's stalls for double precision or for operands, if they cost a large share of the trip.
// A trip is one iteration of l, and steady[j] is how trip[j] issues once the loop has reached its steady state.
func (a *analysis) adviseStalls(r *Routine, l *Loop, trip []step, steady []Issue) {
	if l.Partial { // calls or inner loops may fill the stalls
		return
	}
	worst := 0 // the step that waits longest for an operand
	for j := range trip {
		if steady[j].Dependency > steady[worst].Dependency {
			worst = j
		}
	}
	waitsMuch := l.Dependency > notableWaitShare*l.Cycles
	// chainBound is true if the chain between trips explains most of the cycles that are not lost to branches.
	chainBound := l.Recurrence >= bottleneckShare*(l.Cycles-l.Branch)
	switch {
	case l.Bottleneck == DoublePrecision:
		a.advise(r, trip[0].index, "each double-precision instruction holds both pipes for %d more cycles: "+
			"use both lanes of the registers, so that fewer instructions are needed", a.timing.DPStall)
	case l.Bottleneck == Recurrence || (waitsMuch && chainBound):
		a.adviseRecurrence(r, l, trip)
	case waitsMuch && !r.covered(trip[worst].index): // unless another loop's advice has dealt with that instruction
		a.advise(r, trip[worst].index, "this waits %d cycles for %s, the longest of the trip's stalls: %s",
			steady[worst].Dependency, steady[worst].Awaited, r.overlapAdvice(l, trip))
	}
}

// overlapAdvice returns the advice on how to fill a trip's stalls. Overlapping the trips moves loads above earlier
// stores, so the advice depends on the loop's memory accesses.
func (r *Routine) overlapAdvice(l *Loop, trip []step) string {
	const unroll = "unroll the loop, and interleave the trips"
	switch {
	case l.chain.reloads:
		return "move independent work here, but keep the loads and stores in order: " +
			"a trip loads what an earlier one stored"
	case r.has(trip, isa.Store) && r.has(trip, isa.System):
		return unroll + ", keeping the loads, stores and channel instructions in order"
	case r.has(trip, isa.Store) && r.has(trip, isa.Load):
		return "if no trip loads what an earlier one stored, " + unroll
	}
	return unroll
}

// adviseRecurrence names the register or the load that carries l's longest dependency chain from one trip to the next,
// and suggests how to shorten the chain.
func (a *analysis) adviseRecurrence(r *Routine, l *Loop, trip []step) {
	if l.chain.inMemory {
		remedy := "if nothing else writes there, pass the value on in a register too"
		if l.chain.partialOverlap {
			remedy = "let each trip work on a whole quadword"
		}
		a.advise(r, l.chain.load, "this loads what an earlier trip stored, "+
			"a dependency through the local store of %.4g cycles per trip: %s", l.Recurrence, remedy)
		return
	}
	remedy := "only work that does not depend on it can fill that time"
	op := r.accumulator(trip, l.chain.register)
	switch {
	case slices.Contains(associative, op):
		remedy = "use several accumulators, and combine them after the loop"
	case slices.Contains(floatingSums, op):
		remedy += ", since splitting the sum would change its rounding"
	}
	a.advise(r, trip[0].index, "each trip waits %.4g cycles for the %s of the one before: %s",
		l.Recurrence, registerName(l.chain.register), remedy)
}

// associative lists the operations whose operands can be regrouped with exactly the same result.
var associative = []isa.Op{isa.A, isa.Ah, isa.And, isa.Or, isa.Xor, isa.Eqv}

// floatingSums lists the floating-point additions, whose rounding changes if their operands are regrouped.
var floatingSums = []isa.Op{isa.Fa, isa.Fma, isa.Dfa, isa.Dfma}

// accumulator returns the operation with which trip accumulates a value in reg. It returns invalidOp if trip uses reg
// in any other way.
func (r *Routine) accumulator(trip []step, reg uint8) isa.Op {
	op := invalidOp
	for _, s := range trip {
		in := r.insts[s.index]
		reads := 0
		for _, source := range in.Sources(nil) {
			if source == reg {
				reads++
			}
		}
		if reads == 0 && !writes(in, reg) {
			continue
		}
		isMultiplyAdd := in.Op == isa.Fma || in.Op == isa.Dfma
		isFactor := isMultiplyAdd && (in.RA == reg || in.RB == reg)
		accumulates := reads == 1 && writes(in, reg) && !isFactor
		mixesOps := op != invalidOp && op != in.Op
		if !accumulates || mixesOps {
			return invalidOp
		}
		op = in.Op
	}
	return op
}
