// Package object holds whole SPU programs, and reads and writes them as ELF.
//
// An [Image] comes from [ReadELF], from [FromRoutine] or from package asmtext.
// It can be run by a chip, timed by package listing, or written out again.
package object

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/round"
)

// An Image is a program as it lies in the local store, the SPU's private memory.
type Image struct {
	Name  string // what messages call the program
	Bytes []byte // the contents from address 0; the length is a multiple of 16
	Entry int    // the address at which the program starts, or NoEntry
	// Code says, for each word, whether it is an instruction.
	Code []bool
	// Lines holds the source position of each word, or the zero Position.
	Lines   []asm.Position
	Symbols []Symbol // in order of address; set them with SetSymbols
	// Faults holds the message for each halt instruction that a compiler placed as a run-time check, by its address.
	Faults map[int]string
	// Unlinked, if set, is an error about a symbol that another file must define, or that is too far away for the
	// instruction that uses it. Such an image can be timed but not run.
	Unlinked error
	// Outside holds the source text of each operand that uses such a symbol, by the address of its instruction.
	Outside map[int]string

	routines []Symbol // one symbol for each routine, in order of address
}

// NoEntry is the Entry of a library of routines. To run one of them, set the Entry to its address.
const NoEntry = -1

// New returns an image of zeros, with room for a number of bytes.
func New(name string, size int) *Image {
	size = round.Up(size, isa.Quadword)
	return &Image{
		Name:  name,
		Bytes: make([]byte, size),
		Code:  make([]bool, size/isa.InstSize),
		Lines: make([]asm.Position, size/isa.InstSize),
	}
}

// FromRoutine returns an image with a routine at address 0.
func FromRoutine(r *asm.Routine) *Image {
	m := New(r.Name, len(r.Code))
	copy(m.Bytes, r.Code)
	copy(m.Lines, r.Lines)
	for i, line := range m.Lines {
		m.Code[i] = line != asm.Position{} // a routine's data and unused words have no source line
	}
	symbols := []Symbol{{Name: r.Name, Routine: true}}
	if r.Linkage != nil { // r was linked from a module, and has its own entry and symbols
		m.Entry = r.Entry
		m.Faults = r.Linkage.Faults
		symbols = nil
		for _, s := range r.Linkage.Symbols {
			inCode := s.Offset < r.Linkage.CodeSize
			symbols = append(symbols, Symbol{Name: s.Name, Address: s.Offset, Routine: inCode})
		}
	}
	m.SetSymbols(symbols)
	return m
}

// Runnable returns an error if the image cannot run in a local store of storeSize bytes.
func (m *Image) Runnable(storeSize int) error {
	if m.Entry == NoEntry {
		return fmt.Errorf("%s has no instruction at its entry: only a routine of it can be called", m.Name)
	}
	return m.loadable(storeSize)
}

// loadable is like Runnable, but does not require an entry.
func (m *Image) loadable(storeSize int) error {
	if len(m.Bytes) > storeSize {
		return fmt.Errorf("%s needs %d bytes, and the local store has %d: keep large data in main memory",
			m.Name, len(m.Bytes), storeSize)
	}
	if m.Unlinked != nil {
		return m.Unlinked
	}
	if storeSize <= isa.LocalStore { // addresses wrap as the instructions expect
		return nil
	}
	for pc := 0; pc < len(m.Bytes); pc += isa.InstSize {
		if m.IsCode(pc) && m.reliesOnWrap(pc) {
			return fmt.Errorf("%s: %v reaches its address only in a local store that wraps at 256 KiB, "+
				"and this one has %d KiB: put the address in a register",
				m.Locate(pc), m.Inst(pc), storeSize/bytesize.KiB)
		}
	}
	return nil
}

// reliesOnWrap reports whether the instruction at pc reaches its target only because addresses wrap around at
// 256 KiB. In a larger local store, such an instruction would reach a different address.
func (m *Image) reliesOnWrap(pc int) bool {
	in := m.Inst(pc)
	if slices.Contains(in.Op.Info().Form.Operands, isa.Absolute) {
		return in.Imm >= isa.Reach // the SPU takes such an address as negative; see isa.SignExtend
	}
	target, named := Target(in, pc)
	belowZero := target < 0
	pastEnd := target >= isa.LocalStore && !m.contains(target) // a larger image has addresses there of its own
	return named && (belowZero || pastEnd)
}

// contains reports whether an address is within the image.
func (m *Image) contains(address int) bool { return address >= 0 && address < len(m.Bytes) }

// IsCode reports whether an instruction starts at an address.
func (m *Image) IsCode(address int) bool {
	return m.contains(address) && address%isa.InstSize == 0 && m.Code[address/isa.InstSize]
}

// Word returns the word at an address within the image.
func (m *Image) Word(address int) uint32 { return binary.BigEndian.Uint32(m.Bytes[address:]) }

// Inst decodes the word at an address within the image.
func (m *Image) Inst(address int) isa.Inst { return isa.Decode(m.Word(address)) }

// Target returns the address that the instruction at pc names, if it names one.
func Target(in isa.Inst, pc int) (address int, ok bool) {
	operands := in.Op.Info().Form.Operands
	switch {
	case slices.Contains(operands, isa.Relative):
		return pc + int(in.Imm), true
	case slices.Contains(operands, isa.Absolute):
		return int(in.Imm), true
	}
	return 0, false
}

// Line returns the source of the word at an address, or the zero Position.
func (m *Image) Line(address int) asm.Position {
	if !m.contains(address) {
		return asm.Position{}
	}
	return m.Lines[address/isa.InstSize]
}

// Locate describes an address for a message, as in "main+0x1c (sum.s:12)".
func (m *Image) Locate(address int) string {
	place := fmt.Sprintf("address %#x", address)
	symbol := m.Routine(address)
	if symbol.Routine {
		place = fmt.Sprintf("%s+%#x", symbol.Name, address-symbol.Address)
	}
	line := m.Line(address)
	if line.Line > 0 {
		place += fmt.Sprintf(" (%v)", line)
	}
	return place
}
