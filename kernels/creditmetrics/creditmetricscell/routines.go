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

// compiled has the routines for each timing of the SPU that has been asked for. Like [asm.Cached], it makes runs share
// them, which fast mode needs. That cannot serve here, since several routines come of one compilation.
var compiled sync.Map // from isa.Timing to func() map[string]*asm.Routine

// routinesFor returns the routines by their functions' names.
func routinesFor(timing isa.Timing) map[string]*asm.Routine {
	compileOnce := sync.OnceValue(func() map[string]*asm.Routine { return compile(timing) })
	kept, _ := compiled.LoadOrStore(timing, compileOnce)
	compileOnce = kept.(func() map[string]*asm.Routine)
	return compileOnce()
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
