package creditmetricscell

import (
	"maps"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/creditmetrics/creditmetricscell/internal/vector"
	"github.com/cellbench/cellbench/kernels/kit"
)

// compiled caches the routines for each timing of the SPU, so that runs share them, and with them the times that fast
// mode has measured. [asm.Cached] does the same for a single routine, but here one compilation yields several.
var compiled sync.Map // from isa.Timing to func() map[string]*asm.Routine

// routinesFor returns the routines by their functions' names.
func routinesFor(timing isa.Timing) map[string]*asm.Routine {
	compileOnce := sync.OnceValue(func() map[string]*asm.Routine { return compile(timing) })
	stored, _ := compiled.LoadOrStore(timing, compileOnce) // the first caller's function, whether ours or not
	routines := stored.(func() map[string]*asm.Routine)
	return routines()
}

// compile compiles the kernel's routines, scheduled for one timing of the SPU.
func compile(timing isa.Timing) map[string]*asm.Routine {
	options := compiler.Options{Timing: timing}
	// Each list gives the arguments on which a routine's time depends, counted from 0. A slice counts as two arguments:
	// its address and its length.
	lengths := []int{1, 3, 5} // of a function that takes only slices, and at most three
	routines := kit.CompileOblivious(creditmetrics.Source, options, kit.Shapes{
		"Root":      lengths,
		"Eliminate": {1, 2, 4}, // two lengths, and the pitch
		"Revalue":   lengths,
	})
	maps.Copy(routines, kit.CompileOblivious(vector.Source, options, kit.Shapes{
		"Normals":         lengths,
		"RevalueSIMD":     lengths,
		"RevalueUnrolled": lengths,
	}))
	return routines
}
