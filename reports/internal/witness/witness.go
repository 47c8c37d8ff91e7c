// Package witness compiles the papers' scalar loops from plain Go to SPU code, and times them on the model.
//
// Parts of the kernels' hand-built routines were fitted: they were written to match published times. Nothing in the
// compiled loops was fitted, so their times are independent evidence for or against those routines.
//
// An SPE is one of the Cell processor's vector cores, and SPU code is its machine code. An SPE computes only on its
// own small memory, the local store, which DMA transfers fill. The PPE is the general-purpose core that starts the
// SPEs. docs/glossary.md identifies the papers.
package witness

import (
	"context"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/reports/internal/witness/loops"
)

// A Trial is one call of a function of package loops, on data that are already in the SPE's local store, so that no
// DMA is timed.
type Trial struct {
	function   string // the function's name
	iterations int    // the total number of iterations of the innermost loop
	// arguments fills the local store, and returns the call's arguments.
	arguments func(spe *cellmodel.SPE) []int
	// verify compares the call's output with an independently computed answer. args are the call's arguments.
	verify func(spe *cellmodel.SPE, args []int) error
}

// Cycles compiles the function, runs every instruction of it on one SPE, and checks its output. It returns the cycles
// per iteration of the innermost loop, which handles one multiply-add, filter tap or pixel.
func (t Trial) Cycles(ctx context.Context, m machine.Machine) (float64, error) {
	options := compiler.Options{Timing: m.SPU.Timing()}
	routine := compiler.Compile(loops.Source, options, t.function)[0] // there is a routine for each function named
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
	return float64(cycles) / float64(t.iterations), err
}

// An element is a type of number that the loops read or write.
type element interface{ uint16 | float32 | float64 }

// place allocates space in the local store, copies values there, and returns the address.
func place[T element](spe *cellmodel.SPE, values []T) cellmodel.LS {
	ls := spe.Alloc(len(alias.Bytes(values)))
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

// sliceAddress returns the address of slice number i, in arguments that start with those from [placeSlices].
func sliceAddress(args []int, i int) cellmodel.LS {
	const argsPerSlice = 2
	return args[i*argsPerSlice]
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
