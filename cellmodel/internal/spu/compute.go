package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// Compute returns the result of an instruction whose Flow is Compute. It needs no core, and uses the default rounding
// mode. sources holds the registers that the instruction reads, in the order of its operands and in the SPU's byte
// order.
func Compute(op isa.Op, imm int32, sources [3][16]byte) [16]byte {
	var t, a, b, c Quad
	form := op.Info().Form
	registers := [...]*Quad{&t, &a, &b, &c}
	first := 1 // the index in registers of the first source
	if form.ReadsRT {
		first = 0
	}
	for i := range sources {
		registers[first+i].Load(sources[i][:])
	}
	if op.Info().Class == isa.Double {
		c = Quad{} // the status register, with the default rounding
	}
	if op == isa.Iohl {
		a = t // iohl ORs its immediate into its target
	}
	if immediate := immediateForms[op]; immediate.constant != nil {
		op = immediate.meaning
		b = immediate.constant(imm)
	}
	operations[op](&t, &a, &b, &c)
	var result [16]byte
	t.Store(result[:])
	return result
}
