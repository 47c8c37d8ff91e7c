// Package compiler compiles a subset of Go to SPU code. docs/compiler.md describes the subset. An SPU is the processor
// of an SPE, one of the Cell's vector cores, and its only memory is the SPE's local store.
//
// [Program] makes a whole program of a package main, which a chip can execute. [Compile] makes routines of a package's
// functions, which control code (the host Go that drives a modelled SPE) calls like any other routine:
//
//	//go:embed scale.go
//	var source embed.FS
//
//	var scale = sync.OnceValue(func() *asm.Routine {
//		return compiler.Compile(source, compiler.Options{}, "Scale")[0]
//	})
//
//	spe.Call(scale(), buffer, n) // func Scale(x []float32)
//
// The stages are the packages under internal. Package load type-checks the source and builds its go/ssa form, escape
// finds the variables that would need a heap, lower translates go/ssa into the intermediate representation of package
// ir, opt optimises that representation, and emit selects instructions. Package asm then schedules the instructions,
// allocates registers and adds branch hints, as it does for a routine that is written by hand.
package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/emit"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/lower"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// A File is Go source, with the name that messages, listings and profiles give it.
type File = load.File

// MaxSource is the most bytes that a package's files may have together. The limit is a choice, which bounds the time
// and the memory that compiling takes.
const MaxSource = 2 * bytesize.MiB

// DefaultStack is the size in bytes of the stack that recursive routines get if Options.Stack is zero.
const DefaultStack = 16 * bytesize.KiB

// Options are choices that the source does not make. The zero value has the defaults.
type Options struct {
	// Timing is the chip for which code is scheduled: the first Cell by default.
	Timing isa.Timing
	// Stack is the size in bytes of the stack for routines that recurse; zero means DefaultStack. Routines that do not
	// recurse get exactly the stack that they need, and a whole program has all that is left of the local store.
	Stack int
}

// Program compiles the files of a package main into an executable image that runs the function main.
func Program(files []File, options Options) (*object.Image, error) {
	module := &asm.Module{Timing: options.Timing}
	routines, err := compile(files, module, lower.Main)
	if err != nil {
		return nil, err
	}
	image := object.FromRoutine(routines[0])
	image.Name = module.Name
	return image, nil
}

// Compile compiles the package whose files are in the root directory of source, and returns one routine for each of the
// named functions. The routines share the package's variables, and each SPE has its own copy of those variables. If the
// package cannot be compiled, every routine that is returned carries the error.
//
// Control code passes a pointer as its address in the local store, a slice as its address and its length, a number of
// 64 bits as its upper and lower words, and a float as its bits.
func Compile(source fs.FS, options Options, functions ...string) []*asm.Routine {
	stack := cmp.Or(options.Stack, DefaultStack)
	stack = max(stack, 1) // a module whose StackSize is not positive would have no stack of its own
	module := &asm.Module{Timing: options.Timing, StackSize: stack}
	files, err := load.ReadFiles(source, ".")
	if err != nil {
		return allFailed(functions, err)
	}
	routines, err := compile(files, module, func(p *load.Program) *lower.Program {
		return lower.Routines(p, functions)
	})
	if err != nil {
		return allFailed(functions, err)
	}
	return routines
}

// allFailed returns a routine for each of functions that carries err in place of code.
func allFailed(functions []string, err error) []*asm.Routine {
	failed := make([]*asm.Routine, len(functions))
	for i, name := range functions {
		failed[i] = asm.Failed(name, err)
	}
	return failed
}

// compile takes files through every stage and adds their code to module. The callback lowerEntries chooses and lowers
// the entry points: the functions that can be called from outside. The result has one routine for each entry point.
func compile(
	files []File, module *asm.Module, lowerEntries func(*load.Program) *lower.Program,
) (_ []*asm.Routine, err error) {
	if err := checkSize(files); err != nil {
		return nil, err
	}
	module.Name = files[0].Name
	module.Timing = cmp.Or(module.Timing, isa.CellBE)
	source, err := load.Load(files)
	if err != nil {
		return nil, err
	}
	defer recoverRefusal(&err)
	program := lowerEntries(source)
	roots := slices.Concat(program.Entries, program.Stored) // every other function is reached from these
	functions := opt.Optimise(roots)
	if err := emit.Define(module, functions); err != nil {
		return nil, err
	}
	var symbols []*asm.Symbol
	for _, f := range program.Entries {
		symbols = append(symbols, &f.Symbol)
	}
	return module.Link(symbols...)
}

// checkSize returns an error if there are no files, or if together they have more than MaxSource bytes.
func checkSize(files []File) error {
	if len(files) == 0 {
		return errors.New("there is no Go file to compile")
	}
	size := 0
	for _, f := range files {
		size += len(f.Source)
		if size > MaxSource {
			return fmt.Errorf("%s: the package has more than the limit of %d MiB of source",
				f.Name, MaxSource/bytesize.MiB)
		}
	}
	return nil
}

// recoverRefusal must be deferred. It turns a panic raised by ir.Refuse into *err, and lets other panics continue.
func recoverRefusal(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *ir.Refusal:
		*err = cause
	default:
		panic(cause)
	}
}
