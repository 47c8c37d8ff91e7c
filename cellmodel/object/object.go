// Package object holds whole SPU programs, and reads and writes them as ELF.
//
// An [Image] comes from [ReadELF], from [FromRoutine] or from package asmtext.
// It can be run by a chip, timed by package listing, or written out again.
package object

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/suggest"
)

// An Image is a program as it lies in the local store.
type Image struct {
	Name  string
	Bytes []byte // the contents from address 0; the length is a multiple of 16
	Entry int    // the address at which the program starts, or NoEntry
	// Code says, for each word, whether it is an instruction.
	Code []bool
	// Lines holds the source position of each word, or the zero Position.
	Lines   []asm.Position
	Symbols []Symbol // in order of address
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

// A Symbol names an address.
type Symbol struct {
	Name    string
	Address int
	Routine bool // a routine starts at the address
	Local   bool // only its own source file sees the symbol, so the name need not be unique
}

// New returns an image of zeros, with room for a number of bytes.
func New(name string, size int) *Image {
	quadwords := (size + isa.Quadword - 1) / isa.Quadword
	size = quadwords * isa.Quadword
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
		m.Code[i] = line != asm.Position{} // a routine's data and padding have no source line
	}
	symbols := []Symbol{{Name: r.Name, Routine: true}}
	if r.Linkage != nil {
		m.Entry = r.Entry
		m.Faults = r.Linkage.Faults
		symbols = nil
		for _, s := range r.Linkage.Symbols {
			symbols = append(symbols, Symbol{Name: s.Name, Address: s.Offset, Routine: s.Offset < r.Linkage.CodeSize})
		}
	}
	m.SetSymbols(symbols)
	return m
}

// SetSymbols sets the symbols of an image whose Bytes, Code and Entry are in place, and takes
// ownership of the slice. It treats the entry and the target of each direct call as the start
// of a routine, and makes up a name for any that has no symbol.
func (m *Image) SetSymbols(symbols []Symbol) {
	starts := m.routineStarts() // the loops below delete each start that has a symbol

	// A start keeps any routine's symbol that it has. Failing that, its first symbol becomes the routine's.
	for _, s := range symbols {
		if s.Routine {
			delete(starts, s.Address)
		}
	}
	for i, s := range symbols {
		symbols[i].Routine = (s.Routine || starts[s.Address]) && m.IsCode(s.Address)
		delete(starts, s.Address)
	}
	for address := range starts {
		if m.IsCode(address) {
			symbols = append(symbols, Symbol{Name: fmt.Sprintf("code_%x", address), Address: address, Routine: true})
		}
	}
	slices.SortStableFunc(symbols, func(a, b Symbol) int { return cmp.Compare(a.Address, b.Address) })
	m.Symbols = symbols
	m.routines = slices.DeleteFunc(slices.Clone(symbols), func(s Symbol) bool { return !s.Routine })
	m.routines = slices.CompactFunc(m.routines, func(a, b Symbol) bool { return a.Address == b.Address })
}

// routineStarts returns the entry, and the target of each direct call.
func (m *Image) routineStarts() map[int]bool {
	starts := map[int]bool{m.Entry: true}
	for pc := 0; pc < len(m.Bytes); pc += isa.InstSize {
		if !m.IsCode(pc) {
			continue
		}
		in := m.Inst(pc)
		readsPC := in.Imm == isa.InstSize // a call of the next instruction only reads the program counter
		callsItself := in.Imm == 0        // a call of itself is an endless loop
		callsRelative := in.Op == isa.Brsl && !readsPC && !callsItself
		if callsRelative || in.Op == isa.Brasl {
			target, _ := Target(in, pc) // both calls name one
			starts[target] = true
		}
	}
	return starts
}

// Lookup returns the address of the global symbol with a name, or else of the only local symbol with that name.
func (m *Image) Lookup(name string) (address int, err error) {
	var locals []int
	for _, s := range m.Symbols {
		if s.Name != name {
			continue
		}
		if !s.Local {
			return s.Address, nil
		}
		locals = append(locals, s.Address)
	}
	switch len(locals) {
	case 0:
		var names []string
		for _, s := range m.Symbols {
			names = append(names, s.Name)
		}
		advice := suggest.Or(name, names, "`cellbench timing` lists its routines")
		return 0, fmt.Errorf("%s has no symbol %q: %s", m.Name, name, advice)
	case 1:
		return locals[0], nil
	}
	return 0, fmt.Errorf("%s has %d local symbols named %q: make one of them .global", m.Name, len(locals), name)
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
	if m.Unlinked != nil || storeSize <= isa.LocalStore {
		return m.Unlinked
	}
	for pc := 0; pc < len(m.Bytes); pc += isa.InstSize {
		if m.IsCode(pc) && m.reliesOnWrap(pc) {
			return fmt.Errorf("%s: %v reaches its address only in a local store that wraps at 256 KiB, "+
				"and this one has %d KiB: put the address in a register",
				m.Locate(pc), m.Inst(pc), storeSize>>10)
		}
	}
	return nil
}

// reliesOnWrap reports whether the instruction at pc reaches its target only because addresses wrap around at
// 256 KiB. In a larger local store, such an instruction would reach a different address.
func (m *Image) reliesOnWrap(pc int) bool {
	in := m.Inst(pc)
	if slices.Contains(in.Op.Info().Form.Operands, isa.Absolute) {
		return in.Imm >= isa.Reach
	}
	target, named := Target(in, pc)
	return named && (target < 0 || target >= max(len(m.Bytes), isa.LocalStore))
}

// IsCode reports whether an instruction starts at an address.
func (m *Image) IsCode(address int) bool {
	return address >= 0 && address%isa.InstSize == 0 && address < len(m.Bytes) && m.Code[address/isa.InstSize]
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

// Routine returns the symbol of the routine that contains the instruction at an address. For an
// address outside every routine, it returns a symbol that has only the image's name.
func (m *Image) Routine(address int) Symbol {
	i := sort.Search(len(m.routines), func(i int) bool { return m.routines[i].Address > address })
	if i == 0 || !m.IsCode(address) {
		return Symbol{Name: m.Name}
	}
	return m.routines[i-1]
}

// Line returns the source of the word at an address, or the zero Position.
func (m *Image) Line(address int) asm.Position {
	if address < 0 || address >= len(m.Bytes) {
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
