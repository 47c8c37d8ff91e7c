package mpeg2cell

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// decoderProgram returns the SPEs' program. The first call compiles it from package codec, with all its variants.
var decoderProgram = sync.OnceValue(func() kit.Program {
	return kit.Compile(codec.Source, compiler.Options{},
		"Initialise", "StartRow", "Parse", "ReconstructReference", "ReconstructSIMD", "ReconstructUnrolled")
})

// routines are the entry points of one variant. Only reconstruct differs between the variants.
type routines struct {
	initialise, startRow, parse, reconstruct *asm.Routine
}

// routinesOf returns the routines with which a variant decodes.
func routinesOf(variant string) *routines {
	program := decoderProgram()
	return &routines{
		initialise:  program["Initialise"],
		startRow:    program["StartRow"],
		parse:       program["Parse"],
		reconstruct: program["Reconstruct"+kit.Suffix(variant)],
	}
}
