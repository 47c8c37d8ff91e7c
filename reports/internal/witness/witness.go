// Package witness compiles the papers' scalar loops from plain Go to SPU code, and times them on the model.
//
// Parts of the kernels' hand-built routines were fitted: they were written to match published times. Nothing in the
// compiled loops was fitted, so their times are independent evidence for or against those routines.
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

// A Trial is one call of a function of package loops, on data that are already in the SPE's local store, so that no
// DMA is timed.
type Trial struct {
	function string // the function's name
	steps    int    // the total number of iterations of the innermost loop
	// arguments fills the local store, and returns the call's arguments.
	arguments func(spe *cellmodel.SPE) []int
	// verify compares the call's output with an independently computed answer. args are the call's arguments.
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

// place allocates space in the local store, copies values there, and returns the address.
func place[T element](spe *cellmodel.SPE, values []T) cellmodel.LS {
	ls := spe.Alloc(len(values) * int(unsafe.Sizeof(values[0])))
	cellmodel.Store(spe, ls, values)
	return ls
}

// placeSlices copies each slice to the local store. It returns the arguments that pass the slices to a compiled
// function: an address and a length for each slice.
func placeSlices[T element](spe *cellmodel.SPE, all ...[]T) (args []int) {
	for _, values := range all {
		args = append(args, place(spe, values), len(values))
	}
	return args
}

// compare checks the elements at the address ls against want. It returns an error for the first element that differs
// by more than tolerance.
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
