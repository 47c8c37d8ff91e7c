package cellmodel

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
)

// ErrNeedsData is the cause of a Fault in fast mode when the program's behaviour depends on its data.
var ErrNeedsData = errors.New("fast mode has no data; use exact mode")

// needData fails the running thread with ErrNeedsData in fast mode, and then does not return. In exact mode, or outside
// Run, it does nothing. why starts the message by saying what needs the data.
func (c *Chip) needData(why string) {
	running := c.hardware.Running()
	if c.Mode == Fast && running != nil {
		running.Fail(fmt.Errorf("%s, but %w", why, ErrNeedsData))
	}
}

// outcomeOf returns the cycles and result of a call. Exact mode executes the call. Fast mode reuses the outcome of an
// equivalent call where it can.
func (s *SPE) outcomeOf(item string, l *loadedRoutine, args []int) *fast.Outcome {
	switch {
	case l.UsesChannels:
		s.chip.needData("routine " + l.Name + " uses channels") // exact mode goes on to execute it
	case l.DataDependent:
		return s.outcomeOfItem(item, l, args)
	case s.chip.Mode == Fast:
		return s.outcomeOfShapes(l, args)
	}
	return s.execute(l, args)
}

// outcomeOfShapes is outcomeOf in fast mode, for a routine whose time depends only on its shape arguments. It looks in
// l, then in the chip's cache, then in the Memo. If none has the outcome, it executes the routine on whatever the local
// store holds, which cannot affect the time.
func (s *SPE) outcomeOfShapes(l *loadedRoutine, args []int) *fast.Outcome {
	if l.outcome != nil {
		return l.outcome
	}
	key := shapedCall{routine: l.Routine, shapes: l.shapes}
	l.outcome = s.chip.outcomes[key]
	if l.outcome != nil {
		return l.outcome
	}
	memo := &s.chip.Memo.calls
	call := fast.Call{Routine: l.Routine, SPU: s.chip.Machine.SPU, Shapes: l.shapes}
	l.outcome = memo.Find(call)
	if l.outcome == nil {
		l.outcome = memo.Keep(call, *s.execute(l, args))
	}
	s.chip.outcomes[key] = l.outcome
	return l.outcome
}

// A shapedCall is a key of Chip.outcomes. Within one chip it determines the outcome of a call that does not depend on
// data.
type shapedCall struct {
	routine *asm.Routine
	shapes  fast.Shapes
}

// outcomeOfItem is outcomeOf for a routine that depends on its data. Exact mode executes the call, and records the
// outcome unless item is "". Fast mode fails unless the outcome has been recorded.
func (s *SPE) outcomeOfItem(item string, l *loadedRoutine, args []int) *fast.Outcome {
	memo := &s.chip.Memo.calls
	call := fast.Call{Routine: l.Routine, SPU: s.chip.Machine.SPU, Shapes: l.shapes, Item: item}
	if s.chip.Mode == Fast {
		known := memo.Find(call)
		if known == nil || item == "" {
			s.chip.needData("the time or result of routine " + l.Name + " depends on its data")
		}
		return known
	}
	measured := s.execute(l, args)
	if item == "" {
		return measured
	}
	known := memo.Keep(call, *measured)
	if *known != *measured {
		s.Fail(fmt.Errorf("routine %s differs between two calls on the item %q; name all that it depends on",
			l.Name, item))
	}
	return measured
}
