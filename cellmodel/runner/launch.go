package runner

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/abi"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A Launch says how to start a program.
type Launch struct {
	SPEs int
	// Args are passed to every SPE in registers $4 onwards, as 64-bit values. The SPE's number is passed likewise in
	// $3.
	Args []uint64
	// Inbox is the words that the PPE sends to each SPE's inbound mailbox.
	Inbox []uint32
	// Inputs holds each SPE's own input, indexed by the SPE's number. It may be shorter than SPEs.
	Inputs []Input
	// MaxCycles is the number of cycles after which an SPE fails with ErrRunaway, not counting the cost of library
	// calls. Zero means DefaultMaxCycles.
	MaxCycles int64

	// Stdin, if set, is the standard input that the SPEs share.
	Stdin io.Reader
	// Folder, if set, holds the only files that the program can reach.
	Folder *os.Root
}

// An Input is what one SPE starts with.
type Input struct {
	// Args and Inbox follow those that the Launch gives every SPE.
	Args  []uint64
	Inbox []uint32
	// Signals are the initial bits of the SPE's two signal registers. Zero means that no signal has been sent.
	Signals [2]uint32
	// Registers gives initial values by register number. They override the arguments and the other defaults.
	Registers map[int]Register
	// Data are written to the local store in order, after the program.
	Data []Block
}

// A Register is the contents of a 128-bit register, as four words. The first is the preferred word, which holds a
// scalar.
type Register [4]uint32

// A Block is some bytes at an address in the local store.
type Block struct {
	Address int
	Bytes   []byte
}

// input returns the complete input of SPE number id: its own, with the shared Args and Inbox put first.
func (l *Launch) input(id int) Input {
	var in Input
	if id < len(l.Inputs) {
		in = l.Inputs[id]
	}
	in.Args = slices.Concat(l.Args, in.Args)
	in.Inbox = slices.Concat(l.Inbox, in.Inbox)
	return in
}

// check returns an error if the launch does not fit machine m.
func (l *Launch) check(m *machine.Machine) error {
	if err := m.CheckSPEs(l.SPEs); err != nil {
		return err
	}
	if len(l.Inputs) > l.SPEs {
		return fmt.Errorf("there are inputs for %d SPEs, and the program runs on %d", len(l.Inputs), l.SPEs)
	}
	for id := range l.SPEs {
		if err := l.input(id).check(m.SPU.LocalStore()); err != nil {
			return err
		}
	}
	return nil
}

// check returns an error if the input does not fit the registers, or a local store of storeSize bytes.
func (in Input) check(storeSize int) error {
	const maxArgs = isa.NumRegs - firstInputArg
	if len(in.Args) > maxArgs {
		return fmt.Errorf("the registers hold %d arguments, not %d", maxArgs, len(in.Args))
	}
	for number := range in.Registers {
		if number < 0 || number >= isa.NumRegs {
			return fmt.Errorf("the registers are $0 to $%d, and there is no $%d", isa.NumRegs-1, number)
		}
	}
	for _, block := range in.Data {
		if block.Address < 0 || block.Address > storeSize-len(block.Bytes) {
			return fmt.Errorf("%d bytes at %#x do not fit in the local store, which ends at %#x",
				len(block.Bytes), block.Address, storeSize)
		}
	}
	return nil
}

// A program starts with the SPE's number as its first argument. Those of Input.Args follow.
const (
	idRegister    = abi.FirstArgument
	firstInputArg = idRegister + 1
)

// These offsets are in bytes, back from the end of the local store.
const (
	// frameOffset gives the stack pointer in $1, where the SDK's start-up code (crt0) puts it.
	frameOffset = 0x30
	// exitOffset gives the return address in $0; a branch to it ends the program. Any word that holds no code would do,
	// and this one lies above the stack.
	exitOffset = 0x1c
)

// load sets the local store, the registers and the mailboxes as the program expects to find them.
func (s *spe) load(in Input) {
	image := s.program.image
	core := s.Core
	core.LoadCode(0, image.Bytes)
	for _, block := range in.Data {
		core.Write(block.Address, block.Bytes)
	}
	s.Enter(uint32(image.Entry), uint32(len(core.LS)-exitOffset))
	s.SetPC(image.Entry)

	// By the SPU's ABI, the second word of the stack register is the stack space that is left.
	frame := len(core.LS) - frameOffset
	stackLeft := max(frame-len(image.Bytes), 0)
	core.Reg[abi.StackRegister] = Register{uint32(frame), uint32(stackLeft)}.quad()
	core.Reg[idRegister] = doubleword(uint64(s.ID)).quad()
	for i, arg := range in.Args {
		core.Reg[firstInputArg+i] = doubleword(arg).quad()
	}
	for number, value := range in.Registers {
		core.Reg[number] = value.quad()
	}

	s.Inbound.Words = in.Inbox
	for i, signal := range in.Signals {
		if signal != 0 {
			s.Signals[i].Words = []uint32{signal}
		}
	}
}

// doubleword returns a register that holds v in its first two words.
func doubleword(v uint64) Register { return Register{uint32(v >> 32), uint32(v)} }

// quad returns the register as the core keeps it, with its words in the opposite order.
func (r Register) quad() spu.Quad { return spu.Quad{r[3], r[2], r[1], r[0]} }

// registerOf is the inverse of quad.
func registerOf(q spu.Quad) Register { return Register{q[3], q[2], q[1], q[0]} }
