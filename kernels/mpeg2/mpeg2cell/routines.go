package mpeg2cell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// routines are the entry points of the SPEs' program, compiled from package codec.
type routines struct {
	initialise, startRow, parse *asm.Routine   // the same in every variant
	reconstruct                 []*asm.Routine // indexed by the variant's [kit.Style]
}

// program returns the routines. The first call compiles those of all the variants together.
var program = sync.OnceValue(func() *routines {
	r := kit.Compile(codec.Source, compiler.Options{},
		"Initialise", "StartRow", "Parse", "ReconstructReference", "ReconstructSIMD", "ReconstructUnrolled")
	return &routines{
		initialise: r["Initialise"],
		startRow:   r["StartRow"],
		parse:      r["Parse"],
		reconstruct: []*asm.Routine{
			kit.Scalar:    r["ReconstructReference"],
			kit.Vector:    r["ReconstructSIMD"],
			kit.Pipelined: r["ReconstructUnrolled"],
		},
	}
})
