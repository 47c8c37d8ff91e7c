package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// writePipelined writes a software-pipelined copy of a loop whose body is one block. The copy runs before the ordinary
// loop, and overlaps at most as many trips as the value trips says. It omits the loop's exit test and the checks that
// are marked Foreseen. It keeps each loop variable in its phi's incoming register, so that the ordinary loop can carry
// on with the remaining trips.
func (w *writer) writePipelined(body *ir.Block, trips *ir.Value) {
	loop := body.Loop
	// The passes since countTrips may have removed the loop, or found that it has no trips to overlap.
	isOneBlockLoop := body.IsHeader() && loop.Latch == body
	noTrips := trips.Op == ir.Const && trips.Int <= 0
	if !isOneBlockLoop || noTrips {
		return
	}
	count := asm.TripCount{Reg: w.reg(trips)}
	if trips.Op == ir.Const {
		count.Known = int(trips.Int)
	}
	values := neededValues(body)
	omitted := len(body.Values) - len(values)
	// Registers that are made in a pipelined trip are private to it, so the writer must forget them afterwards.
	outer := w.regs
	w.PipelineUpTo(count, omitted, func() {
		w.regs = slices.Clone(outer)
		clear(w.constants)
		w.writeTrip(loop, values)
	})
	w.regs = outer
	clear(w.constants)
}

// neededValues returns the values that a pipelined trip must compute: the values with effects, except Foreseen checks,
// the next values of the loop's variables, and everything on which those two sets depend.
func neededValues(body *ir.Block) []*ir.Value {
	needed := map[*ir.Value]bool{}
	for _, phi := range body.Phis {
		needed[body.Loop.Next(phi)] = true
	}
	values := withStepsLast(body, branchOmitted)
	for _, v := range slices.Backward(values) {
		if v.HasEffect() && !v.Foreseen {
			needed[v] = true
		}
		if needed[v] {
			for _, arg := range v.Args {
				needed[arg] = true
			}
		}
	}
	return slices.DeleteFunc(values, func(v *ir.Value) bool { return !needed[v] })
}

// writeTrip writes one trip of a pipelined loop. A loop variable is updated in place if nothing reads its old value
// afterwards. The other variables are updated by moves at the end of the trip.
func (w *writer) writeTrip(loop *ir.Loop, values []*ir.Value) {
	for _, v := range values {
		w.regs[v.ID] = noReg // in case the ordinary loop has been written first
	}
	var moved []*ir.Value // the phis that are not updated in place
	for _, phi := range loop.Header.Phis {
		w.regs[phi.ID] = w.incoming[phi]
		next := loop.Next(phi)
		if canUpdateInPlace(loop, phi, values) && w.regs[next.ID] == noReg { // two phis may share a next
			w.regs[next.ID] = w.incoming[phi]
		} else {
			moved = append(moved, phi)
		}
	}
	for _, v := range values {
		w.writeValue(v)
	}
	w.advanceByMoves(loop, moved)
}

// advanceByMoves copies the next value of each of phis to its incoming register, as if all at the same time.
func (w *writer) advanceByMoves(loop *ir.Loop, phis []*ir.Value) {
	sources := make([]asm.Reg, len(phis))
	for i, phi := range phis {
		next := loop.Next(phi)
		sources[i] = w.reg(next)
		if next.Op == ir.Phi { // one of the moves below may overwrite next, so it is copied first
			sources[i] = w.NewReg()
			w.Move(sources[i], w.reg(next))
		}
	}
	for i, phi := range phis {
		w.Move(w.incoming[phi], sources[i])
	}
}

// canUpdateInPlace reports whether the next value of phi can be computed directly into phi's register. The argument
// values lists the values of one trip, in the order in which they are written.
func canUpdateInPlace(loop *ir.Loop, phi *ir.Value, values []*ir.Value) bool {
	next := loop.Next(phi)
	i := slices.Index(values, next)
	if i < 0 { // next is a phi, a constant, or a value from outside the loop
		return false
	}
	// An instruction that reads its target register is preceded by a copy of its first argument to that register. The
	// copy would destroy phi before the instruction read it as a later argument.
	if next.Inst.Info().Form.ReadsRT && slices.Contains(next.Args[1:], phi) {
		return false
	}
	readLater := slices.ContainsFunc(values[i+1:], func(v *ir.Value) bool { return slices.Contains(v.Args, phi) })
	passedOn := slices.ContainsFunc(loop.Header.Phis, func(other *ir.Value) bool { return loop.Next(other) == phi })
	return !readLater && !passedOn
}
