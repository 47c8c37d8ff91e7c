package object

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/suggest"
)

// A Symbol names an address.
type Symbol struct {
	Name    string
	Address int
	Routine bool // a routine starts at the address
	Local   bool // only its own source file sees the symbol, so the name need not be unique
}

// SetSymbols sets the symbols of an image whose Bytes, Code and Entry are in place, and takes
// ownership of the slice. It treats the entry and the target of each direct call as the start
// of a routine, and makes up a name for any that has no symbol.
func (m *Image) SetSymbols(symbols []Symbol) {
	// A routine takes its name from a symbol that is already marked Routine, or else from the first symbol at its
	// start. A symbol outside the code never names a routine.
	unnamed := m.routineStarts()
	for _, s := range symbols {
		if s.Routine {
			delete(unnamed, s.Address)
		}
	}
	for i, s := range symbols {
		namesRoutine := s.Routine || unnamed[s.Address]
		symbols[i].Routine = namesRoutine && m.IsCode(s.Address)
		delete(unnamed, s.Address)
	}
	for address := range unnamed {
		if m.IsCode(address) {
			name := fmt.Sprintf("code_%x", address)
			symbols = append(symbols, Symbol{Name: name, Address: address, Routine: true})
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
		callsAbsolute := in.Op == isa.Brasl
		if callsRelative || callsAbsolute {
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

// Routine returns the symbol of the routine that contains the instruction at an address. For an
// address outside every routine, it returns a symbol that has only the image's name.
func (m *Image) Routine(address int) Symbol {
	next := sort.Search(len(m.routines), func(i int) bool { return m.routines[i].Address > address })
	if next == 0 || !m.IsCode(address) {
		return Symbol{Name: m.Name}
	}
	return m.routines[next-1]
}
