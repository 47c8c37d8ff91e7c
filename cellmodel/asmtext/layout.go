package asmtext

import (
	"path"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/round"
)

// This file lays out the sections of all the files as GNU ld's default script does. It uses ld's terms: an output
// section gathers sections from all the files, and an orphan is a section whose name the script does not mention.

// A scriptEntry is one rule of the linker script: sections whose names match any of patterns go into the output section
// named output.
type scriptEntry struct {
	output   string
	class    class  // of the output section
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
	{output: ".toe", class: zeroed, patterns: ".toe"}, // a table of main-memory addresses, which the PPE fills in
}

// commonSection is the section in which the linker allocates .comm symbols.
const commonSection = "COMMON"

// The alignments, in bytes, that ld's script for the SPU asks for.
const (
	dataAlign = 128 // of the first writable section
	toeAlign  = 128 // of .toe
	endAlign  = 16  // of the end of .bss, and of the symbol _end
)

// scriptIndex returns the index of the first entry of script that matches a section's name, or false for an orphan.
func scriptIndex(name string) (int, bool) {
	// path.Match's * does not match a slash, but ld's does. No pattern has a hyphen, so only a * matches the stand-in.
	name = strings.ReplaceAll(name, "/", "-")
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

// matchSections groups the loaded sections of all files. matched[i] has the sections that go to script[i].
// orphans has one output section for each name that the script does not mention, listed under its class.
func (a *assembler) matchSections() (matched [][]*section, orphans map[class][]*output) {
	matched = make([][]*section, len(script))
	orphans = map[class][]*output{}
	orphanByName := map[string]*output{}
	for _, f := range a.files {
		for _, s := range f.sections {
			if !s.isLoaded() {
				continue
			}
			index, known := scriptIndex(s.name)
			if known {
				matched[index] = append(matched[index], s)
				continue
			}
			o := orphanByName[s.name]
			if o == nil {
				o = &output{name: s.name, class: s.class}
				orphanByName[s.name] = o
				orphans[o.class] = append(orphans[o.class], o)
			}
			o.sections = append(o.sections, s)
		}
	}
	return matched, orphans
}

// outputs returns the output sections in order of address. Some may be empty.
func (a *assembler) outputs() []*output {
	matched, orphans := a.matchSections()
	var outputs []*output
	var current *output
	for i, entry := range script {
		if current == nil || current.name != entry.output {
			current = &output{name: entry.output, class: entry.class}
			outputs = append(outputs, current)
		}
		current.sections = append(current.sections, matched[i]...)
		if entry.orphansFollow {
			outputs = append(outputs, orphans[entry.class]...)
		}
	}
	return outputs
}

// place gives the sections their addresses, and defines the linker's own symbols, such as _etext, _end and __stack.
func (a *assembler) place() {
	next := 0
	after := map[class]int{} // the address just past the last section of each class
	previous := executable   // the class of the output section before o
	for _, o := range a.outputs() {
		if o.class == writable && previous != writable {
			next = round.Up(next, dataAlign)
		}
		next = a.placeOutput(o, next)
		after[o.class] = next
		previous = o.class
	}
	if a.end > MaxSize {
		a.abort("the sections, once aligned, take more than %d MiB", MaxSize/bytesize.MiB)
	}
	a.provide(fixedAt(after[executable]), "etext", "_etext", "__etext")
	a.provide(fixedAt(after[writable]), "edata", "_edata", "__bss_start")
	end := round.Up(next, endAlign)
	a.provide(fixedAt(end), "end", "_end")
	a.provide(stackTop, "__stack")
}

// placeOutput places the sections of o from the first suitably aligned address at or after address. It returns the
// address just past them, and moves a.end there. If o has no bytes, it returns address itself and leaves a.end alone.
func (a *assembler) placeOutput(o *output, address int) int {
	align := 1
	size := 0
	for _, s := range o.sections {
		align = max(align, s.align)
		size += s.size()
	}
	if o.name == ".toe" && size > 0 {
		align = max(align, toeAlign)
	}
	next := round.Up(address, align)
	for _, s := range o.sections {
		s.placeAt(round.Up(next, s.align))
		next = s.address + s.paddedSize()
	}
	if size == 0 {
		return address
	}
	if o.name == ".bss" {
		next = round.Up(next, endAlign)
	}
	a.end = next
	return next
}

// placeAt gives the section its address, and each of its chunks an offset.
func (s *section) placeAt(address int) {
	s.address = address
	offset := 0
	for _, c := range s.chunks {
		c.offset = offset
		offset += len(c.data)
	}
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
	return round.Up(s.size(), s.align)
}

// fixedAt returns an empty chunk at address, to which a symbol that the linker defines can be attached.
func fixedAt(address int) *chunk { return &chunk{section: &section{class: unloaded, address: address}} }

// stackTop is where __stack lies: at the last quadword of the local store.
var stackTop = fixedAt(isa.LocalStore - isa.Quadword)

// provide defines each of names as a global label at the start of the given chunk, unless a file has defined that
// global.
func (a *assembler) provide(at *chunk, names ...string) {
	for _, name := range names {
		if a.globals[name] == nil {
			a.globals[name] = &symbol{name: name, kind: label, chunk: at}
		}
	}
}

// requireStandardStore is called for a reference that is right only in the standard local store of 256 KiB. If the
// program is larger than that, it marks the image as unable to run, citing problem.
func (a *assembler) requireStandardStore(problem string) {
	if a.end > isa.LocalStore {
		a.cannotRun("%s, which a program of over 256 KiB cannot allow", problem)
	}
}
