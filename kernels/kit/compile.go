package kit

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
)

// A Program is the entry points of one compiled SPU program, by the names of their Go functions.
type Program map[string]*asm.Routine

// Compile is like [compiler.Compile], but returns the routines by name.
func Compile(source fs.FS, options compiler.Options, names ...string) Program {
	program := Program{}
	for i, r := range compiler.Compile(source, options, names...) {
		program[names[i]] = r
	}
	return program
}

// suffixes maps a variant's name to its spelling in a Go identifier.
var suffixes = map[string]string{"reference": "Reference", "simd": "SIMD", "unrolled": "Unrolled", "tuned": "Tuned"}

// Suffix returns the ending of the names of a variant's Go functions: "Reference", "SIMD", "Unrolled" or "Tuned". The
// variant must be one of [Variants], or "tuned".
func Suffix(variant string) string { return suffixes[variant] }

// Shapes maps the name of a Go function to its shape arguments: the arguments that determine its running time, such
// as the lengths of its slices. Each is given by its position, from 0, among those that [cellmodel.SPE.Call]
// passes to the routine. There a slice is two arguments: its address and its length.
type Shapes map[string][]int

// CompileOblivious compiles the functions that shapes names, as [Compile] does. The caller promises that the functions
// are data-oblivious: their times depend only on their shape arguments. They must also return nothing, and must not
// fault whatever their buffers contain.
// If a position is out of range, that function's routine carries an error in place of code.
//
// Fast mode can then time the routines without data, as it times routines from [asm.Build]. The compiler cannot
// prove the promise itself, because the code that it emits branches on checks of addresses and bounds.
// kerneltest.Check tests the promise by comparing the two modes.
func CompileOblivious(source fs.FS, options compiler.Options, shapes Shapes) Program {
	names := slices.Sorted(maps.Keys(shapes))
	program := Compile(source, options, names...)
	for name, r := range program {
		if r.Err() != nil {
			continue
		}
		if err := markOblivious(r, shapes[name]); err != nil {
			program[name] = asm.Failed(name, err)
		}
	}
	return program
}

// markOblivious records that r's time depends only on the arguments at the given positions.
func markOblivious(r *asm.Routine, positions []int) error {
	arguments := len(r.Shapes) // Shapes has an entry for every argument
	r.DataDependent = false
	r.BranchesOnData = false
	r.Shapes = make([]bool, arguments)
	for _, position := range positions {
		if position < 0 || position >= arguments {
			return fmt.Errorf("%s has %d arguments, counted from 0, so argument %d cannot be a shape",
				r.Name, arguments, position)
		}
		r.Shapes[position] = true
	}
	return nil
}
