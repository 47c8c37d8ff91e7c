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

// compiled has the routines, by their functions' names, for each kind of SPU that has been asked for.
var compiled sync.Map // from isa.Timing to func() map[string]*asm.Routine

func routinesFor(timing isa.Timing) map[string]*asm.Routine {
	once, _ := compiled.LoadOrStore(timing, sync.OnceValue(func() map[string]*asm.Routine { return compile(timing) }))
	return once.(func() map[string]*asm.Routine)()
}

func compile(timing isa.Timing) map[string]*asm.Routine {
	options := compiler.Options{Timing: timing}
	// A routine's time depends on these arguments, counted from 0. A slice is two: its address and its length.
	lengths := []int{1, 3, 5}
	routines := kit.CompileOblivious(creditmetrics.Source, options, kit.Shapes{
		"Root":      lengths,
		"Eliminate": {1, 2, 4}, // with the pitch
		"Revalue":   lengths,
	})
	maps.Copy(routines, kit.CompileOblivious(vector.Source, options, kit.Shapes{
		"Normals":         lengths,
		"RevalueSIMD":     lengths,
		"RevalueUnrolled": lengths,
	}))
	return routines
}
