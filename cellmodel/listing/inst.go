package listing

import (
	"strconv"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// invalidOp stands for no instruction. A word that does not decode has this Op.
const invalidOp isa.Op = 0

// flow returns an instruction's kind, such as a load, a jump or a plain computation.
func flow(in isa.Inst) isa.Flow { return in.Op.Info().Form.Flow }

// isOddPipe reports whether an instruction runs in the SPU's odd pipe, as loads, stores and branches do. The other pipe
// is even.
func isOddPipe(in isa.Inst) bool { return in.Op.Info().Class.Odd() }

// isCall reports whether an instruction is a jump that saves its return address in a register.
func isCall(in isa.Inst) bool { return flow(in) == isa.Jump && in.Op.Info().Form.WritesRT }

func isBranch(in isa.Inst) bool { return in.Op.Info().Form.Branches() }

// isHint reports whether an instruction announces a branch. The form of hint that only prefetches code does not count.
func isHint(in isa.Inst) bool { return flow(in) == isa.Hint && !in.IsHbrp() }

// writes reports whether an instruction writes the register reg.
func writes(in isa.Inst, reg uint8) bool { return in.Op.Info().Form.WritesRT && in.RT == reg }

// neverFallsThrough reports whether an instruction is an unconditional jump other than a call, or a stop that exits the
// program.
func neverFallsThrough(in isa.Inst) bool {
	leaves := flow(in) == isa.Jump && !isCall(in)
	exits := in.Op == isa.Stop && isa.IsExitStop(uint32(in.Imm))
	return leaves || exits
}

// registerName returns the name that assembly gives a register, such as "$7".
func registerName(r uint8) string { return "$" + strconv.Itoa(int(r)) }
