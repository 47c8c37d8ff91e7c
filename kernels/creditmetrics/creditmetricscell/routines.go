package creditmetricscell

import (
	"maps"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/kernels/creditmetrics"
	"github.com/cellbench/cellbench/kernels/creditmetrics/creditmetricscell/internal/vector"
	"github.com/cellbench/cellbench/kernels/kit"
)

// routinesFor returns the kernel's routines, scheduled for one timing of the SPU.
var routinesFor = asm.Cached(func(timing isa.Timing) kit.Program {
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
})
