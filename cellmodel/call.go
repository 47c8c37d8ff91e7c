package cellmodel

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/cellmodel/internal/profiling"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A loadedRoutine is a routine that has been loaded into an SPE's local store.
type loadedRoutine struct {
	*asm.Routine
	address LS
	shapes  fast.Shapes     // the shape arguments of the latest call
	outcome *fast.Outcome   // the outcome of a call with those shapes; nil until fast mode has found it
	profile *profiling.Code // the samples for those shapes; nil without a Profile
}

// LoadRoutine loads r into the local store. Call does that on first use, so LoadRoutine is needed only to make Free
// take the routine's code into account.
func (s *SPE) LoadRoutine(r *asm.Routine) { s.load(r) }

// load loads r into the local store, unless it is already there, and returns its entry in s.routines. The pointer is
// valid until another routine is loaded.
func (s *SPE) load(r *asm.Routine) *loadedRoutine {
	if l := s.find(r); l != nil {
		return l
	}
	if r.Err() != nil {
		s.Fail(r.Err())
	}
	// In a local store of the standard size, a branch wraps round the end and so can reach every address.
	branchesWrap := len(s.unit.Core.LS) <= isa.LocalStore
	if r.Span() > isa.Reach && !branchesWrap {
		s.Fail(fmt.Errorf("routine %s has %d bytes, and its branches reach only %d; split it",
			r.Name, r.Span(), isa.Reach))
	}
	if r.UsesChannels {
		// Through its channels the routine can read the clock and the MFC's state at any moment, so both must be exact.
		s.unit.Resolve()
		s.unit.MFC.Watch()
	}
	at := s.place(r)
	if !slices.Contains(s.chip.routines, r) {
		s.chip.routines = append(s.chip.routines, r)
	}
	s.routines = append(s.routines, loadedRoutine{Routine: r, address: at})
	return &s.routines[len(s.routines)-1]
}

// place reserves room for r's code, writes the code there and returns its address. Routines that were linked together
// share one copy of the code.
func (s *SPE) place(r *asm.Routine) LS {
	for _, l := range s.routines {
		if r.Linkage != nil && l.Linkage == r.Linkage {
			return l.address
		}
	}
	align := isa.Quadword
	if r.Linkage != nil {
		align = Line // linked code contains variables, and the large ones are aligned to a line
	}
	at := s.reserve(len(r.Code), align, "routine "+r.Name)
	code, err := r.CodeAt(at)
	if err != nil {
		s.Fail(err)
	}
	s.unit.Access(at, len(code), true)
	// An earlier program may have left the same code here. If so, what the core has decoded from it is still good.
	if !bytes.Equal(s.unit.Core.LS[at:at+len(code)], code) {
		s.unit.Core.LoadCode(at, code)
	}
	return at
}

// find returns r's entry in s.routines, or nil if r has not been loaded.
func (s *SPE) find(r *asm.Routine) *loadedRoutine {
	for i := range s.routines {
		if s.routines[i].Routine == r {
			return &s.routines[i]
		}
	}
	return nil
}

// isIntact reports whether the local store still holds r's code at ls. It ignores r's variables, which may change.
func (s *SPE) isIntact(ls LS, r *asm.Routine) bool {
	code, _ := r.CodeAt(ls) // this succeeded when r was loaded
	return bytes.HasPrefix(s.unit.Core.LS[ls:], code[:r.FixedSize()])
}

// Call runs a routine and returns the preferred (leftmost) word of its result, or 0 if it has none.
//
// In fast mode it fails with [ErrNeedsData] if the routine's time or result depends on anything but its shape arguments
// (see [asm.Builder.Shape]). Use [SPE.CallOn] for such routines. A routine that uses channels runs only in exact mode.
func (s *SPE) Call(r *asm.Routine, args ...int) uint32 { return s.CallOn("", r, args...) }

// CallOn is like Call, but also names the work item that the routine processes, such as one block of a generated file.
// Exact mode records the call's cycles and result in the [Memo] under that name. Fast mode reuses them, on any number
// of SPEs and with any memory system.
//
// Among all the runs that share the Memo, the name must therefore identify all the data and arguments that the
// routine's time and result depend on.
func (s *SPE) CallOn(item string, r *asm.Routine, args ...int) uint32 {
	s.chargeCall(args)
	l := s.find(r)
	if l != nil && l.repeats(args) {
		s.unit.Charge(&l.outcome.Cost, r.Name)
		return l.outcome.Result
	}
	l = s.enter(r, args)
	return s.complete(l, s.outcomeOf(item, l, args))
}

// chargeCall charges the control code for making a call: a fixed cost, and a cycle to pass each argument.
func (s *SPE) chargeCall(args []int) { s.control(s.chip.Machine.Control.CallCycles + len(args)) }

// repeats reports whether a call with args can reuse l.outcome: the shapes are those of the latest call, the outcome
// does not depend on data, and no profile needs to see the call.
func (l *loadedRoutine) repeats(args []int) bool {
	if l.outcome == nil || l.DataDependent || l.profile != nil || len(args) != len(l.Shapes) {
		return false
	}
	for i, isShape := range l.Shapes {
		if isShape && l.shapes[i] != int32(args[i]) {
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
	if s.chip.Mode == Fast && !r.BranchesOnData && !r.UsesChannels {
		s.complete(l, s.outcomeOfShapes(l, args))
		return
	}
	got := s.complete(l, s.outcomeOf("", l, args))
	if got != result {
		s.Fail(fmt.Errorf("routine %s returns %d, and %d was expected", r.Name, got, result))
	}
}

// enter prepares a call: it loads r, checks the number of arguments, and records the shape arguments.
func (s *SPE) enter(r *asm.Routine, args []int) *loadedRoutine {
	l := s.load(r)
	if len(args) != len(r.Shapes) {
		s.Fail(fmt.Errorf("routine %s takes %d arguments, not %d", r.Name, len(r.Shapes), len(args)))
	}
	for i, isShape := range r.Shapes {
		if isShape && l.shapes[i] != int32(args[i]) {
			l.shapes[i] = int32(args[i])
			l.outcome = nil
		}
	}
	if p := s.chip.profiler; p != nil {
		l.profile = p.routine(r, l.shapes)
	}
	return l
}

// complete charges a call's cycles to the thread, and returns the call's result. A routine that uses channels has
// already been charged while it ran.
func (s *SPE) complete(l *loadedRoutine, outcome *fast.Outcome) uint32 {
	if !l.UsesChannels {
		s.unit.Charge(&outcome.Cost, l.Name)
	}
	if l.profile != nil {
		l.profile.Charged += outcome.Total
	}
	return outcome.Result
}

// CallFor is like Call, but charges the given cycles instead of those of the call and the routine. It is for
// experiments that vary the duration of a task. It fails if the routine uses channels, since the routine's own time
// then decides when it meets the MFC and other threads.
func (s *SPE) CallFor(cycles int64, r *asm.Routine, args ...int) uint32 {
	if r.UsesChannels {
		s.Fail(fmt.Errorf("CallFor cannot change the time of %s, which uses channels; use Call", r.Name))
	}
	l := s.enter(r, args)
	outcome := s.outcomeOf("", l, args)
	s.clock.Stats.Instructions += outcome.Instructions
	s.chip.hardware.Instructions += outcome.Instructions
	s.Work(r.Name, cycles)
	return outcome.Result
}
