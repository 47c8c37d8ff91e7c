package cellmodel

import (
	"errors"
	"fmt"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// ErrNeedsData is the cause of the Fault of a program whose course depends on
// its data, in fast mode.
var ErrNeedsData = errors.New("fast mode has no data; use exact mode")

// needData fails a thread in fast mode, saying why it needs the data.
func (t *thread) needData(why string) {
	if t.chip.Mode == Fast {
		t.Fail(fmt.Errorf("%s, but %w", why, ErrNeedsData))
	}
}

// A Memo remembers the cost of routines for fast mode. Chips that run at the
// same time may share one. The zero value is empty.
type Memo struct {
	costs sync.Map // from callKey to *cost
}

// A cost is what one call of a routine takes, and gives.
type cost struct {
	cycles       trace.Breakdown
	instructions int64
	result       uint32
}

// A callKey is all that a cost depends on.
type callKey struct {
	routine *asm.Routine
	spu     machine.SPU
	args    callArgs
	item    string // empty unless the routine depends on its data
}

// callArgs are a call's shapes, with zero for its other arguments.
type callArgs [asm.MaxArgs]int32

// costOf executes a call, or in fast mode finds one that was the same.
func (s *SPE) costOf(item string, l *loaded, args []int) *cost {
	switch {
	case l.UsesChannels:
		s.needData("routine " + l.Name + " uses channels")
	case l.DataDependent:
		return s.costOfItem(item, l, args)
	case s.chip.Mode == Fast:
		return s.costOfShape(l, args)
	}
	return s.execute(l, args)
}

// costOfShape executes a routine only if the memo lacks its present shapes. It
// then runs on whatever the local store holds, which cannot change its time.
func (s *SPE) costOfShape(l *loaded, args []int) *cost {
	if l.cost != nil {
		return l.cost
	}
	key := callKey{routine: l.Routine, spu: s.chip.Machine.SPU, args: l.shapes}
	known, ok := s.chip.Memo.costs.Load(key)
	if !ok {
		measured := *s.execute(l, args)
		known, _ = s.chip.Memo.costs.LoadOrStore(key, &measured)
	}
	l.cost = known.(*cost)
	return l.cost
}

// costOfItem is costOf for a routine that depends on its data.
func (s *SPE) costOfItem(item string, l *loaded, args []int) *cost {
	key := callKey{routine: l.Routine, spu: s.chip.Machine.SPU, args: l.shapes, item: item}
	memo := &s.chip.Memo.costs
	if s.chip.Mode == Fast {
		known, ok := memo.Load(key)
		if !ok || item == "" {
			s.needData("the time or result of routine " + l.Name + " depends on its data")
		}
		return known.(*cost)
	}
	measured := s.execute(l, args)
	if item != "" {
		kept := *measured
		if known, _ := memo.LoadOrStore(key, &kept); *known.(*cost) != kept {
			s.Fail(fmt.Errorf("routine %s differs between two calls on the item %q; name all that it depends on", l.Name, item))
		}
	}
	return measured
}
