package asm

import (
	"errors"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A Module is a set of functions and variables that refer to each other, as a compiler makes them. Unlike a routine of
// [Build], a function has a stack frame, may recurse, and spills what does not fit the registers.
//
// Define each function after its callees, as far as recursion allows. A call of an already defined function usually
// needs to save no registers, because the caller keeps its values in registers that the callee leaves alone.
type Module struct {
	Name string
	// Timing is that of the chip for which functions are scheduled.
	Timing isa.Timing
	// StackSize is the bytes of stack that recursion may use. If it is zero, the module has no stack of its own: an
	// entry function uses the caller's stack pointer, $1, and that stack may grow down to the end of the module.
	StackSize int

	// Link sets the addresses of these two symbols. stackTop is the initial stack pointer of the module's own stack. A
	// function that checks for overflow halts if its stack pointer is below stackLimit.
	stackTop, stackLimit Symbol
}

// A Symbol is a function or a variable. Its address is a multiple of 16.
type Symbol struct {
	Name string
	// Size is a variable's size in bytes. Its initial value is Data, followed by zeros up to that size.
	Size int
	Data []byte
	// Pointers are the words of Data to which a symbol's address is added.
	Pointers []Pointer

	function *Function // nil in a variable, and until a function is defined
	address  int       // from the start of the module, once it is linked
}

// Clobbers returns one more than the highest register that a call of the function may write. For a function that is not
// yet defined, it returns the number of registers.
func (s *Symbol) Clobbers() int {
	if s.function == nil {
		return isa.NumRegs
	}
	return s.function.clobbers
}

// A Pointer is a word of a variable that points into a symbol.
type Pointer struct {
	Offset int // of the word, in bytes from the start of the variable
	To     *Symbol
}

// functionEfforts are tried in order, until the registers suffice. Each pressure is below the number of registers,
// because spilling comes before scheduling, and the scheduler's reordering keeps more values live at once. The values
// are a choice, with the same trade as in efforts.
var functionEfforts = []effort{
	{lookahead: 64, pressure: 112},
	{lookahead: 16, pressure: 100},
	{lookahead: 4, relax: 20, pressure: 80},
	{lookahead: 1, relax: 300, pressure: 48},
}

// functionPasses turn a function's instructions into bundles on real registers.
var functionPasses = []pass{
	(*program).coalesce,
	(*program).spill,
	(*program).saveAcrossCalls,
	(*program).addFrame,
	(*program).schedule,
	(*program).hint,
	(*program).allocate,
	(*program).verifyAllocation,
}

// Define makes s the function that write describes. Like [Build], it may call write more than once.
func (m *Module) Define(s *Symbol, write func(f *Function)) error {
	var f *Function
	var err error
	for _, e := range functionEfforts {
		f = m.newFunction(s.Name, e)
		write(f)
		f.finish()
		err = f.run(functionPasses)
		if !errors.Is(err, errRegisters) {
			break
		}
	}
	if err != nil {
		return err
	}
	// The registers below the first argument's always count as written. They include the link register, which the
	// call itself sets.
	f.clobbers = max(f.registersWritten(), abi.FirstArgument)
	s.function = f
	return nil
}
