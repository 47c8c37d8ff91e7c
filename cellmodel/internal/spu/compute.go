package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// Compute returns the result of an instruction whose Flow is Compute. It needs no core, and uses the default rounding
// mode. sources holds the registers that the instruction reads, in the order of its operands and in the SPU's byte
// order.
func Compute(op isa.Op, imm int32, sources [3][16]byte) [16]byte {
	var t, a, b, c Quad
	operands := [...]*Quad{&a, &b, &c} // those that sources fill
	if op.Info().Form.ReadsRT {
		operands = [...]*Quad{&t, &a, &b}
	}
	for i, operand := range operands {
		operand.Load(sources[i][:])
	}
	if op.Info().Class == isa.Double {
		c = Quad{} // the status register, with the default rounding
	}
	if op == isa.Iohl {
		a = t // iohl ORs its immediate into its target
	}
	immediate := immediateForms[op]
	if immediate.constant != nil {
		op = immediate.meaning
		b = immediate.constant(imm)
	}
	operations[op](&t, &a, &b, &c)
	var result [16]byte
	t.Store(result[:])
	return result
}
