package asmtext

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// This file is the linker. It resolves global symbols between the files, lays out their sections as GNU ld's default
// script does, and builds the image. It uses ld's terms: an output section gathers sections from all the files, and an
// orphan is a section whose name the script does not mention.

// A scriptEntry is one rule of the linker script: sections whose names match any of patterns go into the output section
// named output.
type scriptEntry struct {
	output   string
	class    class
	patterns string // separated by spaces
	// orphansFollow means that the orphans of the same class are placed directly after this entry's output section.
	orphansFollow bool
}

// script is the order in which GNU's linker places sections for the SPU.
var script = []scriptEntry{
	{output: ".interrupt", class: executable, patterns: ".interrupt"},
	{output: ".init", class: executable, patterns: ".init"},
	{output: ".text", class: executable, patterns: ".text.unlikely .text.*_unlikely .text.unlikely.*"},
	{output: ".text", class: executable, patterns: ".text.exit .text.exit.*"},
	{output: ".text", class: executable, patterns: ".text.startup .text.startup.*"},
	{output: ".text", class: executable, patterns: ".text.hot .text.hot.*"},
	{output: ".text", class: executable, patterns: ".text .text.* .gnu.linkonce.t.*", orphansFollow: true},
	{output: ".fini", class: executable, patterns: ".fini"},
	{output: ".rodata", class: readOnly, patterns: ".rodata .rodata.* .gnu.linkonce.r.*", orphansFollow: true},
	{output: ".ctors", class: writable, patterns: ".init_array .ctors"},
	{output: ".dtors", class: writable, patterns: ".fini_array .dtors"},
	{output: ".data", class: writable, patterns: ".data .data.* .gnu.linkonce.d.*", orphansFollow: true},
	{output: ".bss", class: zeroed, patterns: ".bss .bss.* .gnu.linkonce.b.*"},
	{output: ".bss", class: zeroed, patterns: commonSection, orphansFollow: true},
	{output: ".toe", class: zeroed, patterns: ".toe"}, // the table of effective addresses, which the PPE fills in
}

const (
	commonSection = "COMMON" // the section in which the linker allocates .comm symbols
	dataAlign     = 128      // the alignment in bytes of the first writable section and of .toe
)

// scriptIndex returns the index of the first entry of script that matches a section's name, or false for an orphan.
func scriptIndex(name string) (int, bool) {
	name = strings.ReplaceAll(name, "/", "_") // path.Match's * does not match a slash, but ld's does
	for i, entry := range script {
		for pattern := range strings.FieldsSeq(entry.patterns) {
			matches, _ := path.Match(pattern, name) // the only error is a malformed pattern
			if matches {
				return i, true
			}
		}
	}
	return 0, false
}

// An output is an output section: sections that are placed one after another. It starts at a multiple of the largest
// alignment among them.
type output struct {
	name     string
	class    class
	sections []*section
}

// outputs groups the loaded sections of all files into output sections, and returns those in order of address.
func (a *assembler) outputs() []*output {
	named := make([][]*section, len(script)) // the sections that each entry of script matches
	orphans := map[class][]*output{}         // the output sections that are made for orphans
	orphanNamed := map[string]*output{}      // the same output sections, by name
	for _, f := range a.files {
		for _, s := range f.sections {
			index, known := scriptIndex(s.name)
			switch {
			case s.class == unloaded:
			case known:
				named[index] = append(named[index], s)
			case orphanNamed[s.name] != nil:
				orphanNamed[s.name].sections = append(orphanNamed[s.name].sections, s)
			default:
				orphanNamed[s.name] = &output{name: s.name, class: s.class, sections: []*section{s}}
				orphans[s.class] = append(orphans[s.class], orphanNamed[s.name])
			}
		}
	}
	var outputs []*output
	for i, entry := range script {
		if i == 0 || script[i-1].output != entry.output {
			outputs = append(outputs, &output{name: entry.output, class: entry.class})
		}
		last := outputs[len(outputs)-1]
		last.sections = append(last.sections, named[i]...)
		if entry.orphansFollow {
			outputs = append(outputs, orphans[entry.class]...)
		}
	}
	return outputs
}

// link gives each section its address, and binds each file's undefined symbols to the global symbols of other files.
func (a *assembler) link() {
	if a.aborted {
		return
	}
	for _, f := range a.files {
		a.export(f)
	}
	a.allocateCommons()
	a.place()
	for _, f := range a.files {
		a.bindOutsideSymbols(f)
	}
	a.placed = true
	a.epoch++ // values that awaited an address or another file can now be computed
}

// export adds the global and weak symbols of f to a.globals. A strong (not weak) definition overrides a weak
// definition, and two strong definitions of one name are an error.
func (a *assembler) export(f *file) {
	for _, first := range f.defined {
		name := first.name
		isNumeric := isDigit(name[0]) // a numeric label is never global
		if isNumeric || !f.bindings[name].has(global|weak) {
			continue
		}
		s := f.symbols[name] // the last definition is the one that other files see
		s.weak = f.bindings[name].has(weak)
		other := a.globals[name]
		switch {
		case other == nil || (other.weak && !s.weak):
			a.globals[name] = s
		case !other.weak && !s.weak:
			a.statement = statement{place: s.place}
			a.fail("%s is already defined, at %v", quote(name), other.place)
		}
	}
}

// allocateCommons reserves space for each .comm symbol that has no strong global definition. If several files declare
// the symbol, it gets the largest of their sizes and alignments.
func (a *assembler) allocateCommons() {
	var merged []common
	index := map[string]int{}
	for _, f := range a.files {
		for _, c := range f.commons {
			i, seen := index[c.name]
			definition := a.globals[c.name]
			switch {
			case definition != nil && !definition.weak: // the definition serves for the .comm symbol
			case seen:
				merged[i].size = max(merged[i].size, c.size)
				merged[i].align = max(merged[i].align, c.align)
			default:
				index[c.name] = len(merged)
				merged = append(merged, c)
			}
		}
	}
	a.readFile(commonSection, nil) // the space belongs to no source, so it gets a file of its own
	a.enter(a.section(commonSection, "", ""), 0)
	for _, c := range merged {
		a.statement = c.statement
		a.align(max(c.align, 1), 1, nil)
		a.label(c.name)
		a.reserve(c.size)
		a.globals[c.name] = a.symbols[c.name]
	}
}

// alignUp rounds n up to a multiple of unit, which must be a power of two.
func alignUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }

// place gives the sections their addresses, and defines the linker's own symbols, such as _etext, _end and __stack.
func (a *assembler) place() {
	next := 0
	after := map[class]int{} // the address just past the last section of each class
	current := executable
	for _, o := range a.outputs() {
		if o.class == writable && current != writable {
			next = alignUp(next, dataAlign)
		}
		current = o.class
		next = a.placeOutput(o, next)
		after[current] = next
	}
	if a.end > MaxSize {
		a.abort("the sections, once aligned, take more than %d MiB", MaxSize>>20)
	}
	a.provide(fixedAt(after[executable]), "etext", "_etext", "__etext")
	a.provide(fixedAt(after[writable]), "edata", "_edata", "__bss_start")
	a.provide(fixedAt(alignUp(next, isa.Quadword)), "end", "_end")
	a.provide(stackTop, "__stack")
}

// placeOutput places the sections of o from the first suitably aligned address at or after address. It returns the
// address just past them, and moves a.end there. If o is empty, it returns address itself.
func (a *assembler) placeOutput(o *output, address int) int {
	align := 1
	size := 0
	for _, s := range o.sections {
		align = max(align, s.align)
		size += s.size()
	}
	if o.name == ".toe" && size > 0 {
		align = max(align, dataAlign)
	}
	next := alignUp(address, align)
	for _, s := range o.sections {
		s.address = alignUp(next, s.align)
		offset := 0
		for _, c := range s.chunks {
			c.offset = offset
			offset += len(c.data)
		}
		next = s.address + s.paddedSize()
	}
	if size == 0 {
		return address
	}
	if o.name == ".bss" {
		next = alignUp(next, isa.Quadword)
	}
	a.end = next
	return next
}

// size returns the bytes in the section, without the padding that rounds it up to its alignment.
func (s *section) size() (size int) {
	for _, c := range s.chunks {
		size += len(c.data)
	}
	return size
}

// paddedSize returns the bytes that the section takes in the image. Every section but commonSection is rounded up to a
// multiple of its alignment.
func (s *section) paddedSize() int {
	if s.name == commonSection {
		return s.size()
	}
	return alignUp(s.size(), s.align)
}

// fixedAt returns an empty chunk at address, to which a symbol that the linker defines can be attached.
func fixedAt(address int) *chunk { return &chunk{section: &section{class: unloaded, address: address}} }

// stackTop is where __stack lies: at the last quadword of the local store.
var stackTop = fixedAt(isa.LocalStore - isa.Quadword)

// provide defines each of names as a global label at the start of the chunk at, unless a file has defined that global.
func (a *assembler) provide(at *chunk, names ...string) {
	for _, name := range names {
		if a.globals[name] == nil {
			a.globals[name] = &symbol{name: name, kind: label, chunk: at}
		}
	}
}

// bindOutsideSymbols resolves each symbol that f leaves undefined or defines only weakly. The global symbol of that
// name is used if there is one. Otherwise an undefined weak symbol is zero, and a channel's name is its number.
func (a *assembler) bindOutsideSymbols(f *file) {
	for name, s := range f.symbols {
		if s.kind != undefined && !s.weak {
			continue
		}
		outside := a.globals[name]
		channel, isChannel := channelNames[strings.ToLower(name)]
		switch {
		case outside == s: // this weak definition is the one that won
		case outside != nil:
			*s = symbol{name: name, kind: imported, value: expr{symbol: outside}}
		case f.bindings[name].has(weak):
			s.kind = imported // its value stays zero
		case isChannel:
			*s = symbol{name: name, kind: imported, value: expr{n: channel}}
		}
	}
}

// whereElse returns text to append to the message that name is not defined. The text names a file that defines name as
// a local symbol, and is empty if no file does.
func (a *assembler) whereElse(name string) string {
	for _, f := range a.files {
		if f.isDefined(name) && f.symbols[name].kind != imported {
			return fmt.Sprintf(" here, and %s has no .global for it", f.name)
		}
	}
	return ""
}

// needsWrap is called for a reference that is right only because addresses wrap around at 256 KiB, the size of the
// standard local store. If the program is larger than that, it marks the image as unable to run, citing problem.
func (a *assembler) needsWrap(problem string) {
	if a.end > isa.LocalStore {
		a.cannotRun("%s, which a program of over 256 KiB cannot allow", problem)
	}
}

// image returns the program, once it is linked and its fixups have run.
func (a *assembler) image() *object.Image {
	m := object.New(a.files[0].name, a.end)
	var symbols []object.Symbol
	for _, f := range a.files {
		for _, s := range f.sections {
			if s.class != unloaded && s.size() > 0 {
				s.load(m)
			}
		}
		symbols = append(symbols, a.addresses(f)...)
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
	return isa.InstSize * max(slices.Index(m.Code, true), 0)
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

// addresses returns the entries of f for the image's symbol table: its labels, and its symbols that are set to an
// address and declared by a directive such as .global or .type. Temporary labels are left out.
func (a *assembler) addresses(f *file) (symbols []object.Symbol) {
	for _, first := range f.defined {
		if first.isTemporary() {
			continue
		}
		s := f.symbols[first.name]
		binding := f.bindings[s.name]
		isAlias := s.kind != label
		if s.kind == imported || (isAlias && binding == 0) {
			continue
		}
		v := a.valueOf(s)
		isLoaded := v.awaits == nil && v.chunk != nil && v.chunk.section.class != unloaded
		if !isLoaded || v.n < 0 || v.n > int64(len(v.chunk.data)) {
			continue
		}
		symbols = append(symbols, object.Symbol{
			Name:    s.name,
			Address: int(v.absolute()),
			Routine: binding.has(global | weak | function),
			Local:   a.globals[s.name] != s,
		})
	}
	return symbols
}
