package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
)

// Call runs a routine and returns the preferred (leftmost) word of its result, or 0 if it has none.
//
// In fast mode it fails with [ErrNeedsData] if the routine's time or result depends on anything but its shape
// arguments, such as loop counts (see [asm.Builder.Shape]). Use [SPE.CallOn] for such routines. A routine that uses
// channels runs only in exact mode.
func (s *SPE) Call(r *asm.Routine, args ...int) uint32 { return s.CallOn(noItem, r, args...) }

// CallOn is like Call, but also names the work item that the routine processes, such as one block of a generated file.
// Exact mode records the call's cycles and result in the [Memo] under that name. Fast mode reuses them, on any number
// of SPEs and with any memory system.
//
// Among all the runs that share the Memo, the name must therefore identify all the data and arguments that the
// routine's time and result depend on.
func (s *SPE) CallOn(item string, r *asm.Routine, args ...int) uint32 {
	s.chargeCall(args)
	l := s.find(r)
	if l != nil && l.canReuse(args) { // a shortcut for fast mode's commonest call; the steps below give the same
		s.unit.Charge(&l.outcome.Cost, r.Name)
		return l.outcome.Result
	}
	l = s.enter(r, args)
	outcome := s.outcomeOf(item, l, args)
	s.chargeOutcome(l, outcome)
	return outcome.Result
}

// chargeCall charges the control code for making a call: a fixed cost, and a cycle to pass each argument.
func (s *SPE) chargeCall(args []int) { s.control(s.chip.Machine.Control.CallCycles + len(args)) }

// canReuse reports whether l.outcome holds for a call with args: the shape arguments are those of the latest call, the
// outcome does not depend on data, and no profile needs to see the call.
func (l *loadedRoutine) canReuse(args []int) bool {
	reusable := l.outcome != nil && !l.DataDependent && l.profile == nil
	if !reusable || len(args) != len(l.Shapes) {
		return false
	}
	for i, isShape := range l.Shapes {
		if isShape && l.shapeArgs[i] != int32(args[i]) {
			return false
		}
	}
	return true
}

// CallExpecting is like Call, for when the control code has already computed the routine's result by other means. Fast
// mode can then time a routine whose result depends on data, provided that its branches do not. Exact mode fails if the
// routine returns a different result.
func (s *SPE) CallExpecting(result uint32, r *asm.Routine, args ...int) {
	s.chargeCall(args)
	l := s.enter(r, args)
	shapesDecideTime := !r.BranchesOnData && !r.UsesChannels
	if s.chip.Mode == Fast && shapesDecideTime {
		outcome := s.outcomeOfShapes(l, args) // its result may be wrong, as there is no data
		s.chargeOutcome(l, outcome)
		return
	}
	outcome := s.outcomeOf(noItem, l, args)
	s.chargeOutcome(l, outcome)
	if outcome.Result != result {
		s.Fail(fmt.Errorf("routine %s returns %d, and %d was expected", r.Name, outcome.Result, result))
	}
}

// enter prepares a call: it loads r, checks the number of arguments, and records the shape arguments. If they
// have changed, it drops the outcome of the earlier ones.
func (s *SPE) enter(r *asm.Routine, args []int) *loadedRoutine {
	l := s.load(r)
	if len(args) != len(r.Shapes) {
		s.Fail(fmt.Errorf("routine %s takes %d arguments, not %d", r.Name, len(r.Shapes), len(args)))
	}
	for i, isShape := range r.Shapes {
		if isShape && l.shapeArgs[i] != int32(args[i]) {
			l.shapeArgs[i] = int32(args[i])
			l.outcome = nil
		}
	}
	if s.chip.profiler != nil {
		l.profile = s.chip.profiler.samplesOf(r, l.shapeArgs)
	}
	return l
}

// chargeOutcome charges a call's cycles to the thread and to any profile. If the routine uses channels, the thread has
// already been charged while it ran.
func (s *SPE) chargeOutcome(l *loadedRoutine, outcome *fast.Outcome) {
	if !l.UsesChannels {
		s.unit.Charge(&outcome.Cost, l.Name)
	}
	if l.profile != nil {
		l.profile.Charged += outcome.Total
	}
}

// CallFor is like Call, but charges the given cycles instead of those of the call and the routine. It is for
// experiments that vary the duration of a task. It fails if the routine uses channels, since the routine's own time
// then decides when it meets the MFC and other threads.
func (s *SPE) CallFor(cycles int64, r *asm.Routine, args ...int) uint32 {
	if r.UsesChannels {
		s.Fail(fmt.Errorf("CallFor cannot change the time of %s, which uses channels; use Call", r.Name))
	}
	l := s.enter(r, args)
	outcome := s.outcomeOf(noItem, l, args)
	// Work counts only cycles, so count the routine's instructions here.
	s.clock.Stats.Instructions += outcome.Instructions
	s.chip.hardware.Instructions += outcome.Instructions
	s.Work(r.Name, cycles)
	return outcome.Result
}
