package cellmodel

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/fast"
)

// ErrNeedsData is the cause of the Fault of a program whose course depends on
// its data, in fast mode.
var ErrNeedsData = errors.New("fast mode has no data; use exact mode")

// needData fails the running thread in fast mode, saying why it needs the data.
func (c *Chip) needData(why string) {
	running := c.hardware.Running()
	if c.Mode == Fast && running != nil {
		running.Fail(fmt.Errorf("%s, but %w", why, ErrNeedsData))
	}
}

// outcomeOf executes a call, or in fast mode finds one that was the same.
func (s *SPE) outcomeOf(item string, l *loaded, args []int) *fast.Outcome {
	switch {
	case l.UsesChannels:
		s.chip.needData("routine " + l.Name + " uses channels")
	case l.DataDependent:
		return s.outcomeOfItem(item, l, args)
	case s.chip.Mode == Fast:
		return s.outcomeOfShapes(l, args)
	}
	return s.execute(l, args)
}

// outcomeOfShapes executes a routine only if the memo lacks its present shapes. It
// then runs on whatever the local store holds, which cannot change its time.
func (s *SPE) outcomeOfShapes(l *loaded, args []int) *fast.Outcome {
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

// A shapedCall is all that a call's outcome depends on within one chip, if not on data.
type shapedCall struct {
	routine *asm.Routine
	shapes  fast.Shapes
}

// outcomeOfItem is outcomeOf for a routine that depends on its data. Only named items are kept.
func (s *SPE) outcomeOfItem(item string, l *loaded, args []int) *fast.Outcome {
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
