package asmtext

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// A scriptEntry gathers the sections whose names match any of its patterns into an output section.
type scriptEntry struct {
	output   string
	class    class
	patterns string // separated by spaces
	// orphansFollow says that the sections of its class that no entry names come next.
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
	commonSection = "COMMON"
	dataAlign     = 128 // bytes, for the first writable section and for .toe
)

// scriptPlace returns the index of the entry that takes a section.
func scriptPlace(name string) (int, bool) {
	name = strings.ReplaceAll(name, "/", "_") // which a pattern's * would stop at
	for i, entry := range script {
		for pattern := range strings.FieldsSeq(entry.patterns) {
			if matches, _ := path.Match(pattern, name); matches {
				return i, true
			}
		}
	}
	return 0, false
}

// An output is sections that lie together, at a multiple of the largest alignment among them.
type output struct {
	name     string
	class    class
	sections []*section
}

// outputs gathers the sections that are loaded, in order of address.
func (a *assembler) outputs() []*output {
	named := make([][]*section, len(script))
	orphans := map[class][]*output{} // of the sections that no entry names
	orphanNamed := map[string]*output{}
	for _, f := range a.files {
		for _, s := range f.sections {
			place, known := scriptPlace(s.name)
			switch {
			case s.class == unloaded:
			case known:
				named[place] = append(named[place], s)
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

// link gives each section its address, and each file the global symbols of the others.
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
	a.epoch++
}

// export adds a file's global symbols to the program's. A weak one gives way to any other.
func (a *assembler) export(f *file) {
	for _, first := range f.defined {
		name := first.name
		s := f.symbols[name]
		if isDigit(name[0]) || !f.bindings[name].has(global|weak) {
			continue
		}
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

// allocateCommons makes room for each common that no file defines, of the largest size and alignment declared.
func (a *assembler) allocateCommons() {
	var merged []common
	index := map[string]int{}
	for _, f := range a.files {
		for _, c := range f.commons {
			i, seen := index[c.name]
			switch {
			case a.globals[c.name] != nil:
			case seen:
				merged[i].size = max(merged[i].size, c.size)
				merged[i].align = max(merged[i].align, c.align)
			default:
				index[c.name] = len(merged)
				merged = append(merged, c)
			}
		}
	}
	a.readFile(commonSection, nil)
	a.enter(a.section(commonSection, "", ""), 0)
	for _, c := range merged {
		a.statement = c.statement
		a.align(max(c.align, 1), 1, nil)
		a.label(c.name)
		a.reserve(c.size)
		a.globals[c.name] = a.symbols[c.name]
	}
}

// alignUp rounds up to a multiple of a power of two.
func alignUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }

// place gives the sections their addresses, and defines the symbols that mark where each class of them ends.
func (a *assembler) place() {
	next := 0
	after := map[class]int{} // the address past each class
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

// placeOutput puts an output at or after an address, and returns the address after it.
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
		next = s.address + offset
		if s.name != commonSection {
			next = alignUp(next, s.align)
		}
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

// size leaves out the padding that rounds a section up to its alignment.
func (s *section) size() (size int) {
	for _, c := range s.chunks {
		size += len(c.data)
	}
	return size
}

// fixedAt returns an empty chunk at an address.
func fixedAt(address int) *chunk { return &chunk{section: &section{class: unloaded, address: address}} }

// stackTop is where __stack lies: at the last quadword of the local store.
var stackTop = fixedAt(isa.LocalStore - isa.Quadword)

// provide defines global symbols that no file has defined.
func (a *assembler) provide(at *chunk, names ...string) {
	for _, name := range names {
		if a.globals[name] == nil {
			a.globals[name] = &symbol{name: name, kind: label, chunk: at}
		}
	}
}

// bindOutsideSymbols gives a value to what a file uses without defining it, or defines only weakly.
func (a *assembler) bindOutsideSymbols(f *file) {
	for name, s := range f.symbols {
		if s.kind != undefined && !s.weak {
			continue
		}
		outside := a.globals[name]
		channel, isChannel := channelNames[strings.ToLower(name)]
		switch {
		case outside == s:
		case outside != nil:
			*s = symbol{name: name, kind: imported, value: expr{symbol: outside}}
		case f.bindings[name].has(weak):
			s.kind = imported // as zero
		case isChannel:
			*s = symbol{name: name, kind: imported, value: expr{n: channel}}
		}
	}
}

// whereElse returns the end of a message about a missing symbol, if some file has it but keeps it local.
func (a *assembler) whereElse(name string) string {
	for _, f := range a.files {
		if f.isDefined(name) {
			return fmt.Sprintf(" here, and %s has no .global for it", f.name)
		}
	}
	return ""
}

// needsWrap notes something that works only in a program of up to 256 KiB.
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
	m.Entry = isa.InstSize * max(slices.Index(m.Code, true), 0)
	m.Symbols = symbols // for Lookup
	for _, name := range []string{"main", "_start"} {
		address, err := m.Lookup(name)
		if err == nil && m.IsCode(address) {
			m.Entry = address
		}
	}
	m.SetSymbols(symbols)
	if a.unlinked != nil {
		m.Unlinked = a.unlinked
		m.Outside = a.outside
	}
	return m
}

// load copies a section into an image, and pads code with nops.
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
		padding := m.Bytes[s.address:][size:alignUp(size, s.align)]
		fillWithNops(padding, size)
	}
}

// addresses returns a file's symbols that name a place in the image.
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
