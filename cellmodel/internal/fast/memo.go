package fast

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A Memo remembers the outcomes of calls of SPU routines, so that an equal call need not be executed again.
// It is safe for concurrent use, and its zero value is empty.
type Memo struct {
	outcomes sync.Map // from Call to *Outcome
}

// A Call is the key of a Memo: everything that the outcome of a routine's call depends on.
type Call struct {
	Routine *asm.Routine
	SPU     machine.SPU // the timing parameters of the core
	Shapes  Shapes
	Item    string // names the work item if the outcome depends on the data, and is otherwise empty
}

// Shapes are the arguments of a call that may decide its time, such as a loop's count. The entries for the
// other arguments are zero.
type Shapes [asm.MaxArgs]int32

// An Outcome is the cost and the result of one call of a routine.
type Outcome struct {
	hardware.Cost
	Result uint32
}

// Find returns the outcome of a call, or nil if none is on record.
func (m *Memo) Find(call Call) *Outcome {
	known, ok := m.outcomes.Load(call)
	if !ok {
		return nil
	}
	return known.(*Outcome)
}

// Keep records the outcome of a call unless the call is already on record. It returns the outcome on record.
func (m *Memo) Keep(call Call, outcome Outcome) *Outcome {
	known, _ := m.outcomes.LoadOrStore(call, &outcome)
	return known.(*Outcome)
}
