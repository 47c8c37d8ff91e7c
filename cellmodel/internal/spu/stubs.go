package spu

import (
	"unsafe"

	"github.com/cellbench/cellbench/cellmodel/internal/x86"
)

// The general registers of translated code. AX is scratch.
const (
	rNext   = x86.CX // at the end of a block
	rWhere  = x86.DX // likewise
	rDoubt  = x86.DX // within a transaction: not zero if it must be undone
	rCore   = x86.BX // points into Core.Reg
	rFrame  = x86.SI
	rLS     = x86.DI
	rState  = x86.R8
	rBudget = x86.R11
	rGuards = x86.R12
	rSpare  = x86.R13 // scratch
)

// vCauses is the vector register that holds the frame's tally. Values have
// those below it.
const vCauses x86.Reg = 15

// rPointers hold local-store addresses within a transaction.
var rPointers = [...]x86.Reg{x86.CX, x86.R9, x86.R10, x86.R14, x86.R15}

// coreBias puts the first 16 registers within a one-byte displacement of rCore.
const coreBias = int32(unsafe.Offsetof(Core{}.Reg)) + 128

func inCore(offset uintptr) x86.Operand    { return rCore.At(int32(offset) - coreBias) }
func inFrame(offset uintptr) x86.Operand   { return rFrame.At(int32(offset)) }
func inPassage(offset uintptr) x86.Operand { return x86.AX.At(int32(offset)) }

var (
	ax = x86.AX.Direct()

	returnAddress = inCore(unsafe.Offsetof(Core{}.Return))
	hintTarget    = inCore(unsafe.Offsetof(Core{}.Pipeline) + unsafe.Offsetof(Pipeline{}.front) +
		unsafe.Offsetof(front{}.hint) + unsafe.Offsetof(hint{}.target))
	causes      = inFrame(unsafe.Offsetof(frame{}.causes))
	presentMode = inFrame(unsafe.Offsetof(frame{}.mode))
	hostMode    = inFrame(unsafe.Offsetof(frame{}.hostMode))
)

// carried lists the registers that rest in the frame while Go runs.
var carried = []struct {
	reg  x86.Reg
	home x86.Operand
}{
	{rBudget, inFrame(unsafe.Offsetof(frame{}.budget))},
	{rState, inFrame(unsafe.Offsetof(frame{}.state))},
	{rWhere, inFrame(unsafe.Offsetof(frame{}.where))},
	{rNext, inFrame(unsafe.Offsetof(frame{}.next))},
}

// stubs holds the offsets of the code that all blocks share.
type stubs struct {
	enter  int             // from Go
	leave  [assist + 1]int // to Go, for each event
	search int             // ends a block whose passage is not in the first slot tried
	end    int
}

func (s *stubs) assemble(a *x86.Assembler) {
	for e := range s.leave {
		s.leave[e] = a.Here()
		a.Set(inFrame(unsafe.Offsetof(frame{}.event)), uint32(e))
		for _, c := range carried {
			a.Int(x86.Store, c.reg, c.home)
		}
		a.Vec(x86.MOVUPSStore, vCauses, 0, causes)
		a.Imm(x86.Cmp, presentMode, 0)
		unchanged := a.Skip(x86.Equal)
		a.Vec(x86.LDMXCSR, 0, 0, hostMode)
		a.Land(unchanged)
		a.Return()
	}

	s.enter = a.Here()
	a.Int(x86.Load|x86.Wide, rLS, rCore.At(int32(unsafe.Offsetof(Core{}.LS))))
	a.Int(x86.Load|x86.Wide, rGuards, rCore.At(int32(unsafe.Offsetof(Core{}.guards))))
	a.Imm(x86.Add|x86.Wide, rCore.Direct(), coreBias)
	for _, c := range carried {
		a.Int(x86.Load, c.reg, c.home)
	}
	a.Vec(x86.MOVUPS, vCauses, 0, causes)
	a.Set(presentMode, 0)
	jumpThrough(a, inFrame(unsafe.Offsetof(frame{}.resume)))

	next := a.Here()
	a.Imm(x86.Cmp, inPassage(unsafe.Offsetof(passage{}.from)), 0)
	a.Jump(x86.Equal, s.leave[unknownPassage])
	a.Int(x86.Sub|x86.Wide, x86.AX, inFrame(unsafe.Offsetof(frame{}.passages)))
	a.Imm(x86.Add, ax, passageSize)
	probe := a.Skip(x86.Always)
	s.search = a.Here()
	hashPassage(a)
	a.Land(probe)
	s.pass(a, next)
	s.end = a.Here()
}

func hashPassage(a *x86.Assembler) { a.Int(x86.Lea, x86.AX, rState.At(0).Indexed(rWhere, 0)) }

// pass ends a block. It tries the memo's slot at offset AX for the passage from
// rState through rWhere, charges its cost, and goes on to the block at rNext.
// If another passage is there, it jumps to mismatch with the slot's address.
func (s *stubs) pass(a *x86.Assembler, mismatch int) {
	a.Int(x86.And, x86.AX, inFrame(unsafe.Offsetof(frame{}.mask)))
	a.Int(x86.Add|x86.Wide, x86.AX, inFrame(unsafe.Offsetof(frame{}.passages)))
	a.Int(x86.Cmp, rState, inPassage(unsafe.Offsetof(passage{}.from)))
	a.Jump(x86.NotEqual, mismatch)
	a.Int(x86.Cmp, rWhere, inPassage(unsafe.Offsetof(passage{}.site)))
	a.Jump(x86.NotEqual, mismatch)

	a.Int(x86.Load, rState, inPassage(unsafe.Offsetof(passage{}.to)))
	a.Vec(x86.PADDD, vCauses, vCauses, inPassage(unsafe.Offsetof(passage{}.causes)))
	a.Int(x86.Sub, rBudget, inPassage(unsafe.Offsetof(passage{}.cycles)))
	a.Jump(x86.LessEqual, s.leave[blockEnded])
	a.Int(x86.Cmp, rNext, returnAddress)
	a.Jump(x86.Equal, s.leave[blockEnded])
	a.Int(x86.Load|x86.Wide, x86.AX, inFrame(unsafe.Offsetof(frame{}.entries)))
	jumpThrough(a, x86.AX.At(0).Indexed(rNext, 0))
}

// jumpThrough goes to the offset that a word of memory holds.
func jumpThrough(a *x86.Assembler, offset x86.Operand) {
	a.Int(x86.Load, x86.AX, offset)
	a.Int(x86.Add|x86.Wide, x86.AX, inFrame(unsafe.Offsetof(frame{}.code)))
	a.JumpTo(x86.AX)
}
