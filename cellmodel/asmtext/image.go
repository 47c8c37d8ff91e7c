package asmtext

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// image returns the program, once it is linked and its fixups have run.
func (a *assembler) image() *object.Image {
	m := object.New(a.files[0].name, a.end)
	var symbols []object.Symbol
	for _, f := range a.files {
		for _, s := range f.sections {
			if s.isLoaded() && s.size() > 0 {
				s.load(m)
			}
		}
		symbols = append(symbols, a.tableEntries(f)...)
	}
	m.Symbols = symbols // entryPoint looks names up, and SetSymbols needs the entry
	m.Entry = entryPoint(m)
	m.SetSymbols(symbols)
	if a.unlinked != nil {
		m.Unlinked = a.unlinked
		m.Outside = a.outside
	}
	return m
}

// entryPoint returns the address at which m starts to run: _start, or else main, or else the first instruction. It
// returns 0 if m has no instructions.
func entryPoint(m *object.Image) int {
	for _, name := range []string{"_start", "main"} {
		address, err := m.Lookup(name)
		if err == nil && m.IsCode(address) {
			return address
		}
	}
	firstWord := slices.Index(m.Code, true)
	if firstWord < 0 {
		return 0
	}
	return firstWord * isa.InstSize
}

// load copies the section into m. It fills the padding after an executable section with nops.
func (s *section) load(m *object.Image) {
	for _, c := range s.chunks {
		copy(m.Bytes[c.address():], c.data)
		for _, word := range c.code {
			index := (c.address() + word.offset) / isa.InstSize
			m.Code[index] = true
			m.Lines[index] = word.place
		}
	}
	if s.class == executable {
		size := s.size()
		padding := m.Bytes[s.address:][size:s.paddedSize()]
		fillWithNops(padding, size)
	}
}

// tableEntries returns the entries of f for the image's symbol table: its labels, and its symbols that are set to an
// address and declared by a directive such as .global or .type. It leaves out temporary labels, weak definitions that
// were overridden, and addresses that do not lie in a loaded chunk.
func (a *assembler) tableEntries(f *file) (symbols []object.Symbol) {
	for _, first := range f.defined {
		if first.isTemporary() {
			continue
		}
		s := f.symbols[first.name] // the name's last definition
		attributes := f.bindings[s.name]
		isDeclared := attributes != 0
		isListed := s.kind == label || isDeclared
		isOverridden := s.kind == imported
		if !isListed || isOverridden {
			continue
		}
		v := a.valueOf(s)
		if !v.isInLoadedChunk() {
			continue
		}
		symbols = append(symbols, object.Symbol{
			Name:    s.name,
			Address: int(v.absolute()),
			Routine: attributes.has(global | weak | function), // SetSymbols clears it if the address is not code
			Local:   a.globals[s.name] != s,
		})
	}
	return symbols
}

// isInLoadedChunk reports whether v is an address within its chunk or at the chunk's end, and that chunk is part of the
// image.
func (v value) isInLoadedChunk() bool {
	if v.chunk == nil || !v.chunk.section.isLoaded() {
		return false
	}
	return 0 <= v.n && v.n <= int64(len(v.chunk.data))
}
