package ir

import (
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// foldMachine evaluates an instruction whose arguments are all constants, by running it on the model of the SPU. It
// returns the result as a constant, or nil if the instruction cannot be evaluated at compile time.
func (b *Builder) foldMachine(v *Value) *Value {
	if v.LateImmediate || !v.IsPure() {
		return nil
	}
	var sources [isa.MaxSources][isa.Quadword]byte
	for i, arg := range v.Args {
		bytes, known := arg.Contents()
		if !known {
			return nil
		}
		sources[i] = bytes
	}
	in := isa.Inst{Op: v.Inst, Imm: v.Int}
	if _, err := in.Encode(); err != nil {
		return nil // the immediate does not fit, which the assembler will report
	}
	result := spu.Compute(v.Inst, v.Int, sources)
	if !v.Wide { // a scalar is the first word of its register
		return b.Decode(result[:], Memory{Size: Word})
	}
	return b.Quad(result)
}
