package cellss

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/round"
)

// A Task is an SPU routine that touches nothing but its parameters. It must not
// change while a runtime uses it.
type Task struct {
	// Routine takes the local-store address of each parameter, aligned to 128
	// bytes, and then the values of [Runtime.CallWith].
	Routine *asm.Routine
	Params  []Param
	// Cycles, if set, is charged for each call in place of the routine's own time.
	Cycles int64
}

// NewTask declares a task. It corresponds to "#pragma css task" in a CellSs program in C.
func NewTask(routine *asm.Routine, params ...Param) *Task {
	return &Task{Routine: routine, Params: params}
}

// A Param is the size and direction of a block of main memory that a task takes.
// Sizes are multiples of 16 bytes.
type Param struct {
	bytes         int
	reads, writes bool // at least one is set
}

func (p Param) isIn() bool  { return p.reads && !p.writes }
func (p Param) isOut() bool { return p.writes && !p.reads }

// In is a block that the task only reads.
func In(bytes int) Param { return Param{bytes: bytes, reads: true} }

// Out is a block that the task fills completely, without reading it first.
func Out(bytes int) Param { return Param{bytes: bytes, writes: true} }

// InOut is a block that the task updates.
func InOut(bytes int) Param { return Param{bytes: bytes, reads: true, writes: true} }

// Fits reports whether a machine's local store holds the code of all the tasks together
// with the parameters of the largest task. [Start] fails if it does not.
func Fits(m *machine.Machine, tasks ...*Task) bool {
	free := freeBytes(m, tasks)
	return !slices.ContainsFunc(tasks, func(t *Task) bool { return t.parameterBytes() > free })
}

// freeBytes returns the bytes of a machine's local store that are left for blocks. It is negative if
// the tasks' code does not fit.
func freeBytes(m *machine.Machine, tasks []*Task) int {
	return cellmodel.UsableStore(m) - fixedBytes(tasks)
}

// fixedBytes returns the bytes of local store that are not available for blocks. They hold the tasks' code, and the
// description of a bundle, which is the group of tasks that an SPE gets at once.
//
// The code is laid out as by [cellmodel.SPE.LoadRoutine].
func fixedBytes(tasks []*Task) int {
	bytes := descriptionBytes
	var loaded []*asm.Routine
	for _, t := range tasks {
		r := t.Routine
		if slices.ContainsFunc(loaded, r.SharesCode) {
			continue
		}
		bytes = cellmodel.RoundUp(bytes, r.Alignment()) + len(r.Code)
		loaded = append(loaded, r)
	}
	return bytes
}

// parameterBytes returns the bytes of local store that a task's blocks take, each rounded up to whole lines. A line is
// the 128 bytes that one request on the bus moves.
func (t *Task) parameterBytes() (bytes int) {
	for _, p := range t.Params {
		bytes += cellmodel.RoundUp(p.bytes, cellmodel.Line)
	}
	return bytes
}

// checkRoutines returns an error if a task has no routine, or a routine that failed to build.
func checkRoutines(tasks []*Task) error {
	for _, t := range tasks {
		if t == nil || t.Routine == nil {
			return errors.New("a task has no routine; make it with NewTask")
		}
		if err := t.Routine.Err(); err != nil {
			return err
		}
	}
	return nil
}

// roomForBlocks returns how many bytes of a machine's local store remain once the tasks' code is
// loaded, rounded down to whole lines. It returns an error if some task could never run in them.
func roomForBlocks(m *machine.Machine, tasks []*Task) (int, error) {
	free := freeBytes(m, tasks)
	if free < 0 {
		return 0, fmt.Errorf("the tasks' code is %d bytes too large for the local store; "+
			"register fewer or smaller routines", -free)
	}
	free = round.AlignDown(free, cellmodel.Line)
	for _, t := range tasks {
		if err := t.check(free); err != nil {
			return 0, fmt.Errorf("task %s: %w", t.Routine.Name, err)
		}
	}
	return free, nil
}

// check returns an error if the task's parameters are invalid or need more than free bytes.
func (t *Task) check(free int) error {
	if len(t.Params) > len(t.Routine.Shapes) {
		return fmt.Errorf("it has %d parameters, but its routine takes %d arguments",
			len(t.Params), len(t.Routine.Shapes))
	}
	for i, p := range t.Params {
		// The upper limit only keeps the sum in parameterBytes from overflowing.
		inRange := p.bytes > 0 && p.bytes <= cellmodel.MaxMemory
		if !inRange || p.bytes%isa.Quadword != 0 {
			return fmt.Errorf("parameter %d has %d bytes; use a positive multiple of 16 that fits a local store",
				i+1, p.bytes)
		}
	}
	need := t.parameterBytes()
	if need > free {
		return fmt.Errorf("its parameters need %d bytes, and the local store has %d beside the code; "+
			"use smaller blocks", need, free)
	}
	return nil
}
