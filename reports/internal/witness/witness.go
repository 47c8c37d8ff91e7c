// Package witness compiles the papers' scalar loops from plain Go, and times them. Nothing in those loops was fitted,
// so they are independent evidence for or against the hand-built routines, some of whose code was.
package witness

import (
	"context"
	"fmt"
	"math"
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/reports/internal/witness/loops"
)

// A Trial is one call of a function of package loops, on data that are already in the local store.
type Trial struct {
	function string // its name
	steps    int    // trips of the innermost loop
	// arguments fills the local store, and returns the call's arguments.
	arguments func(spe *cellmodel.SPE) []int
	// verify compares the output, given those arguments, with an answer found another way.
	verify func(spe *cellmodel.SPE, args []int) error
}

// Cycles compiles the loop, runs it on one SPE in exact mode and checks its output. It returns the cycles per
// multiply-add, tap or pixel.
func (t Trial) Cycles(ctx context.Context, m machine.Machine) (float64, error) {
	routine := compiler.Compile(loops.Source, compiler.Options{Timing: m.SPU.Timing()}, t.function)[0]
	var cycles int64
	control := func(spe *cellmodel.SPE) {
		spe.LoadRoutine(routine)
		args := t.arguments(spe)
		start := spe.Now()
		spe.Call(routine, args...)
		cycles = spe.Now() - start
		if err := t.verify(spe, args); err != nil {
			spe.Fail(fmt.Errorf("the compiled %s: %w", t.function, err))
		}
	}
	chip := cellmodel.New(m, cellmodel.Options{Mode: cellmodel.Exact})
	err := chip.Run(ctx, func(ppe *cellmodel.PPE) { ppe.Offload(1, control) })
	return float64(cycles) / float64(t.steps), err
}

type element interface{ uint16 | float32 | float64 }

// place copies values to new room in the local store, and returns their address.
func place[T element](spe *cellmodel.SPE, values []T) cellmodel.LS {
	ls := spe.Alloc(len(values) * int(unsafe.Sizeof(values[0])))
	cellmodel.Store(spe, ls, values)
	return ls
}

// placeSlices places each slice, and returns them as arguments: an address and a length for each.
func placeSlices[T element](spe *cellmodel.SPE, all ...[]T) (args []int) {
	for _, values := range all {
		args = append(args, place(spe, values), len(values))
	}
	return args
}

// compare finds the first element at an address that is further than a tolerance from the one wanted.
func compare[T element](spe *cellmodel.SPE, ls cellmodel.LS, want []T, tolerance float64) error {
	got := make([]T, len(want))
	cellmodel.Load(spe, ls, got)
	for i := range want {
		near := math.Abs(float64(got[i])-float64(want[i])) <= tolerance // false for a NaN
		if !near {
			return fmt.Errorf("element %d is %v, and should be %v", i, got[i], want[i])
		}
	}
	return nil
}
