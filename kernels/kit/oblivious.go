package kit

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
)

// Shapes maps the name of a Go function to its shape arguments: the arguments that determine its running time, such
// as the lengths of its slices. Each is given by its position, from 0, among those that [cellmodel.SPE.Call]
// passes to the routine. There a slice is two arguments: its address and its length.
type Shapes map[string][]int

// CompileOblivious compiles the functions that shapes names, as [compiler.Compile] does, and returns their routines
// by name. The caller promises that the functions are data-oblivious: their times depend only on their shape
// arguments. They must also return nothing, and must not fault whatever their buffers contain.
//
// Fast mode can then time the routines without data, as it times routines from [asm.Build]. The compiler cannot
// prove the promise itself, because the code that it emits branches on checks of addresses and bounds.
// kerneltest.Check tests the promise by comparing the two modes.
func CompileOblivious(source fs.FS, options compiler.Options, shapes Shapes) map[string]*asm.Routine {
	names := slices.Sorted(maps.Keys(shapes))
	routines := map[string]*asm.Routine{}
	for i, r := range compiler.Compile(source, options, names...) {
		name := names[i]
		r.DataDependent = false
		r.Shapes = make([]bool, len(r.Shapes)) // one for each argument
		for position := range r.Shapes {
			r.Shapes[position] = slices.Contains(shapes[name], position)
		}
		routines[name] = r
	}
	return routines
}
