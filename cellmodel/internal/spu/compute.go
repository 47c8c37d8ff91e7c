package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// Compute returns the result of one instruction, in the default rounding mode. The instruction must only compute a
// register: its Flow must be Compute. sources holds the registers that it reads, in the order of its operands. They and
// the result are in the SPU's byte order, which is big-endian.
func Compute(op isa.Op, imm int32, sources [isa.MaxSources][isa.Quadword]byte) (result [isa.Quadword]byte) {
	in := isa.Inst{Op: op, Imm: imm, RT: 0, RA: 1, RB: 2, RC: 3} // any distinct registers will do
	step := Step{Inst: in, Meaning: op}
	step.chooseOperands()

	scratch := Core{Plain: true}
	for i, reg := range in.Sources(nil) {
		scratch.Reg[reg].Load(sources[i][:])
	}
	scratch.Compute(&step)
	scratch.Reg[in.RT].Store(result[:])
	return result
}
