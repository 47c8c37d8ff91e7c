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
	// its address and its length. Unless a list says otherwise, it has just the length of each slice.
	routines := kit.CompileOblivious(creditmetrics.Source, options, kit.Shapes{
		"Root":      {1},
		"Eliminate": {1, 2, 4}, // argument 2 is the pitch, the distance between columns
		"Revalue":   {1, 3, 5},
	})
	maps.Copy(routines, kit.CompileOblivious(vector.Source, options, kit.Shapes{
		"Normals":         {1, 3},
		"RevalueSIMD":     {1, 3, 5},
		"RevalueUnrolled": {1, 3, 5},
	}))
	return routines
})
