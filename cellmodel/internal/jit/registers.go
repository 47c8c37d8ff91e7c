package jit

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/internal/x86"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The general registers of translated code. AX is scratch.
const (
	rNext      = x86.CX  // frame.next, as the code leaves a block
	rWhere     = x86.DX  // frame.where, as the code leaves a block
	rSideExit  = x86.DX  // within a transaction: not zero if the side exit has been requested
	rRegisters = x86.BX  // the address of the core's registers, plus registerBias
	rFrame     = x86.SI  // the address of the frame
	rStore     = x86.DI  // the address of the local store
	rGuards    = x86.R12 // the address of the guards
	rState     = x86.R8  // frame.state
	rBudget    = x86.R11 // frame.budget
	rScratch   = x86.R13 // a second scratch register
)

// rPointers hold local-store addresses within a transaction. The first is also rNext, which is not set until the
// transaction has made its last access.
var rPointers = [...]x86.Reg{x86.CX, x86.R9, x86.R10, x86.R14, x86.R15}

// The host's 16 vector registers. All but the last are allocated to values.
const (
	numValueRegs         = 15
	vCauses      x86.Reg = numValueRegs // frame.causes
)

// noReg stands in where no register is needed: for an operand that a vector instruction lacks, and in the dry run.
const noReg x86.Reg = 0

// ax is the scratch register AX as an operand.
var ax = x86.AX.Direct()

// atSum returns the memory operand whose address is the sum of two registers.
func atSum(a, b x86.Reg) x86.Operand {
	const unscaled = 0
	return a.At(0).Indexed(b, unscaled)
}

// registerBias makes for shorter code. A one-byte displacement runs from -128 to 127, so with the bias it reaches the
// first 16 SPU registers, and without it only 8.
const registerBias = 128

// numHomes counts the SPU's registers and its latches, which translated code treats alike.
const numHomes = isa.NumRegs + spu.NumLatches

// registersToLatches is the distance in bytes from a Core's first register to its first latch.
const registersToLatches = unsafe.Offsetof(spu.Core{}.Latches) - unsafe.Offsetof(spu.Core{}.Reg)

// This declaration fails to compile unless the latches directly follow the registers.
var _ [isa.Quadword * isa.NumRegs]byte = [registersToLatches]byte{}

// registerHome returns the memory operand of an SPU register or latch.
func registerHome(r uint8) x86.Operand { return rRegisters.At(isa.Quadword*int32(r) - registerBias) }
