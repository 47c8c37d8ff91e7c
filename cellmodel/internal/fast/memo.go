package fast

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A Memo remembers the outcomes of calls. It is safe for concurrent use, and its zero value is empty.
type Memo struct {
	outcomes sync.Map // from Call to *Outcome
}

// A Call is all that an outcome depends on.
type Call struct {
	Routine *asm.Routine
	SPU     machine.SPU
	Shapes  Shapes
	Item    string // empty unless the routine depends on its data
}

// Shapes are the arguments of a call that may decide its time, such as a loop's count. The others are zero here.
type Shapes [asm.MaxArgs]int32

// An Outcome is the cost and the result of one call of a routine.
type Outcome struct {
	hardware.Cost
	Result uint32
}

// Find returns the outcome of a call, or nil.
func (m *Memo) Find(call Call) *Outcome {
	known, ok := m.outcomes.Load(call)
	if !ok {
		return nil
	}
	return known.(*Outcome)
}

// Keep records the outcome of a call unless there is one already, and returns the one on record.
func (m *Memo) Keep(call Call, outcome Outcome) *Outcome {
	known, _ := m.outcomes.LoadOrStore(call, &outcome)
	return known.(*Outcome)
}
