package cellmodel

import (
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
)

// outcomeOf returns the cycles and result of a call. Exact mode executes the call. Fast mode reuses the outcome of an
// equivalent call where it can. item names the data that the call works on, as in [SPE.CallOn], or is noItem.
func (s *SPE) outcomeOf(item string, l *loadedRoutine, args []int) *fast.Outcome {
	switch {
	case l.UsesChannels:
		s.chip.needData("routine " + l.Name + " uses channels")
		return s.execute(l, args)
	case l.DataDependent:
		return s.outcomeOfItem(item, l, args)
	case s.chip.Mode == Fast:
		return s.outcomeOfShapes(l, args)
	default:
		return s.execute(l, args)
	}
}

// outcomeOfShapes is outcomeOf in fast mode, for a routine whose time depends only on its shape arguments (see
// [asm.Builder.Shape]). It looks in l, then in the chip's cache, then in the Memo. If none has the outcome, it executes
// the routine on whatever the local store holds, which cannot affect the time.
func (s *SPE) outcomeOfShapes(l *loadedRoutine, args []int) *fast.Outcome {
	if l.outcome != nil {
		return l.outcome
	}
	key := shapedCall{routine: l.Routine, shapes: l.shapeArgs}
	l.outcome = s.chip.outcomes[key]
	if l.outcome != nil {
		return l.outcome
	}
	memo := &s.chip.Memo.calls
	call := fast.Call{Routine: l.Routine, SPU: s.chip.Machine.SPU, Shapes: l.shapeArgs}
	l.outcome = memo.Find(call)
	if l.outcome == nil {
		measured := s.execute(l, args)
		l.outcome = memo.Keep(call, *measured)
	}
	s.chip.outcomes[key] = l.outcome
	return l.outcome
}

// A shapedCall is a routine and its shape arguments. Within one chip it determines the outcome of a call that does not
// depend on data.
type shapedCall struct {
	routine *asm.Routine
	shapes  fast.Shapes
}

// outcomeOfItem is outcomeOf for a routine that depends on its data. Exact mode executes the call, and records the
// outcome unless item is noItem. Fast mode fails unless the outcome has been recorded.
func (s *SPE) outcomeOfItem(item string, l *loadedRoutine, args []int) *fast.Outcome {
	memo := &s.chip.Memo.calls
	call := fast.Call{Routine: l.Routine, SPU: s.chip.Machine.SPU, Shapes: l.shapeArgs, Item: item}
	if s.chip.Mode == Fast {
		// An outcome found under noItem is one that CallExpecting got without data. Its result may be wrong, so it
		// does not count as recorded.
		known := memo.Find(call)
		if known == nil || item == noItem {
			s.chip.needData("the time or result of routine " + l.Name + " depends on its data")
		}
		return known
	}
	measured := s.execute(l, args)
	if item == noItem {
		return measured
	}
	known := memo.Keep(call, *measured)
	if *known != *measured {
		s.Fail(fmt.Errorf("routine %s differs between two calls on the item %q; name all that it depends on",
			l.Name, item))
	}
	return measured
}
