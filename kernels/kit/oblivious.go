package kit

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
)

// Shapes has, for each of some Go functions, the arguments on which its time depends, such as the lengths of its
// slices. They are positions in the control code's call, from 0.
type Shapes map[string][]int

// CompileOblivious is [compiler.Compile], with the promise that the functions' times depend on their shapes alone. They
// must return nothing, and must not fault whatever their buffers hold.
//
// Fast mode can then time them with no data, as it does built routines. The compiler cannot see that for itself, since
// its code checks addresses and bounds. kerneltest.Check tests the promise, by comparing the two modes.
func CompileOblivious(source fs.FS, options compiler.Options, shapes Shapes) map[string]*asm.Routine {
	names := slices.Sorted(maps.Keys(shapes))
	routines := map[string]*asm.Routine{}
	for i, r := range compiler.Compile(source, options, names...) {
		name := names[i]
		r.DataDependent = false
		r.Shapes = make([]bool, len(r.Shapes))
		for position := range r.Shapes {
			r.Shapes[position] = slices.Contains(shapes[name], position)
		}
		routines[name] = r
	}
	return routines
}
