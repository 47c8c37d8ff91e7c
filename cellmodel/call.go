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

// loaded is a routine in a local store.
type loaded struct {
	*asm.Routine
	address LS
	shapes  fast.Shapes     // of its latest call
	outcome *fast.Outcome   // of a call with those shapes, if fast mode has found it
	profile *profiling.Code // of its latest call, in a profile
}

// LoadRoutine puts a routine in the local store. Call does that too; loading
// first lets Free say what is left for buffers.
func (s *SPE) LoadRoutine(r *asm.Routine) { s.load(r) }

// load returns a routine's place in the local store, where it puts the routine if need be.
func (s *SPE) load(r *asm.Routine) *loaded {
	if l := s.find(r); l != nil {
		return l
	}
	if r.Err() != nil {
		s.Fail(r.Err())
	}
	branchesWrap := len(s.unit.Core.LS) <= isa.LocalStore // and so reach all of the store
	if r.Span() > isa.Reach && !branchesWrap {
		s.Fail(fmt.Errorf("routine %s has %d bytes, and its branches reach only %d; split it",
			r.Name, r.Span(), isa.Reach))
	}
	if r.UsesChannels {
		// It can look at the clock and the MFC at any moment.
		s.unit.Resolve()
		s.unit.MFC.Watch()
	}
	at := s.place(r)
	if !slices.Contains(s.chip.routines, r) {
		s.chip.routines = append(s.chip.routines, r)
	}
	s.routines = append(s.routines, loaded{Routine: r, address: at})
	return &s.routines[len(s.routines)-1]
}

// place returns the address of a routine's code. Routines that were linked together share theirs.
func (s *SPE) place(r *asm.Routine) LS {
	for _, l := range s.routines {
		if r.Linkage != nil && l.Linkage == r.Linkage {
			return l.address
		}
	}
	align := isa.Quadword
	if r.Linkage != nil {
		align = Line // as its large variables are
	}
	at := s.reserve(len(r.Code), align, "routine "+r.Name)
	code, err := r.CodeAt(at)
	if err != nil {
		s.Fail(err)
	}
	s.unit.Access(at, len(code), true)
	if !bytes.Equal(s.unit.Core.LS[at:at+len(code)], code) {
		s.unit.Core.LoadCode(at, code)
	}
	return at
}

// find returns a routine that is in the local store, or nil.
func (s *SPE) find(r *asm.Routine) *loaded {
	for i := range s.routines {
		if s.routines[i].Routine == r {
			return &s.routines[i]
		}
	}
	return nil
}

// holds reports whether a routine is intact, apart from its variables.
func (s *SPE) holds(ls LS, r *asm.Routine) bool {
	code, _ := r.CodeAt(ls) // it has been loaded there
	return bytes.HasPrefix(s.unit.Core.LS[ls:], code[:r.FixedSize()])
}

// Call runs a routine and returns the preferred word of its result, or 0 if it has none.
//
// In fast mode it fails with [ErrNeedsData] if the routine's time or result depends
// on more than its shapes. [SPE.CallOn] is for such routines.
func (s *SPE) Call(r *asm.Routine, args ...int) uint32 { return s.CallOn("", r, args...) }

// CallOn is like Call, and names the work item that the routine is given, such as
// one block of a generated file. The name must stand for all the data and
// arguments that the routine's time and result depend on, in every run that
// shares the [Memo]. Exact mode then records them there, and fast mode reuses
// them on any number of SPEs and with any memory.
func (s *SPE) CallOn(item string, r *asm.Routine, args ...int) uint32 {
	s.control(s.chip.Machine.Control.CallCycles + len(args))
	l := s.find(r)
	if l != nil && l.repeats(args) {
		s.unit.Charge(&l.outcome.Cost, r.Name)
		return l.outcome.Result
	}
	l = s.enter(r, args)
	return s.complete(l, s.outcomeOf(item, l, args))
}

// repeats reports whether a call is known to have the same outcome as the routine's latest, and needs no profiling.
func (l *loaded) repeats(args []int) bool {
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

// CallExpecting is like Call, for a routine whose result control code has worked
// out by other means, which is all that fast mode then needs. Exact mode fails if
// the routine's result is another.
func (s *SPE) CallExpecting(result uint32, r *asm.Routine, args ...int) {
	s.control(s.chip.Machine.Control.CallCycles + len(args))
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

// enter loads a routine for a call, and notes the call's shapes.
func (s *SPE) enter(r *asm.Routine, args []int) *loaded {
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

// complete charges a call's cost, and returns its result.
func (s *SPE) complete(l *loaded, outcome *fast.Outcome) uint32 {
	if !l.UsesChannels {
		s.unit.Charge(&outcome.Cost, l.Name)
	}
	if l.profile != nil {
		l.profile.Charged += outcome.Total
	}
	return outcome.Result
}

// CallFor is like Call, but the routine is taken to last the given cycles,
// for an experiment whose variable is that duration.
func (s *SPE) CallFor(cycles int64, r *asm.Routine, args ...int) uint32 {
	l := s.enter(r, args)
	outcome := s.outcomeOf("", l, args)
	s.clock.Stats.Instructions += outcome.Instructions
	s.chip.hardware.Instructions += outcome.Instructions
	s.Work(r.Name, cycles)
	return outcome.Result
}
