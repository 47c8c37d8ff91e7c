package asmtext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// A class is a kind of section. The classes from executable to zeroed are part of the program's image.
type class uint8

const (
	executable class = iota
	readOnly
	writable
	zeroed
	unloaded // debugging data and notes
	offsets  // the pseudo-section of .struct, whose labels are plain numbers
)

// A section is everything that one file emits under one section name.
type section struct {
	name    string
	class   class
	align   int      // in bytes
	chunks  []*chunk // in order of number
	address int      // valid once the sections are placed
}

// isLoaded reports whether the section is part of the image.
func (s *section) isLoaded() bool { return s.class < unloaded }

// A chunk is a subsection: a contiguous run of bytes in a section. The distance between two labels in one chunk is
// known as soon as both are defined.
type chunk struct {
	section *section
	number  int64   // the subsection number, as in ".text 1"
	start   *symbol // a label at its first byte
	offset  int     // in the section, once that is placed; under .struct, the directive's operand
	data    []byte
	code    []codeWord // the words of data that are instructions, in order of offset
}

// A codeWord marks one word of a chunk as an instruction.
type codeWord struct {
	offset int // in bytes, from the start of the chunk
	place  asm.Position
}

func (c *chunk) address() int { return c.section.address + c.offset }

// A selection is the chunk that statements currently emit into, and the chunk that .previous returns to.
type selection struct{ chunk, previous *chunk }

const (
	defaultSubsection = 0 // the subsection of a directive that names none; it comes first in its section

	maxSections   = 20_000 // far more than a full local store needs, even with a section per function
	maxSubsection = 8192   // the limit in the manual of GNU's assembler
)

// section returns the current file's section called name, and creates it if necessary. A new section's class is chosen
// from its name and from flags and elfType, the operands of .section.
func (a *assembler) section(name, flags, elfType string) *section {
	if s := a.byName[name]; s != nil {
		return s
	}
	a.sectionCount++
	if a.sectionCount > maxSections {
		a.abort("there are more than %d sections", maxSections)
	}
	s := &section{name: name, class: classOf(name, flags, elfType), align: 1}
	a.byName[name] = s
	a.sections = append(a.sections, s)
	return s
}

// The letters in the flags of .section.
const (
	allocateFlag = "a" // the section takes space in the program's memory
	writeFlag    = "w"
	executeFlag  = "x"
)

// classOf returns the class of a section with the given name, flags and type. A name that GNU's linker script knows
// takes its class from [script], unless the section is dropped or flagged as executable.
func classOf(name, flags, elfType string) class {
	index, known := scriptIndex(name)
	switch {
	case isDropped(name, flags):
		return unloaded
	case strings.Contains(flags, executeFlag):
		return executable
	case known:
		return script[index].class
	case strings.Contains(elfType, "nobits"):
		return zeroed
	case strings.Contains(flags, allocateFlag) && !strings.Contains(flags, writeFlag):
		return readOnly
	}
	return writable
}

// isDropped reports whether a section with the given name and flags is left out of the image. Notes and ._ea, the data
// for main memory, always are. A section that is named like debugging data is kept if it has allocateFlag,
// since a program's own section may have a name such as .stable or .debug_buffer.
func isDropped(name, flags string) bool {
	startsName := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if name == ".note" || startsName(".note.") || startsName("._ea") {
		return true
	}
	allocated := strings.Contains(flags, allocateFlag)
	debugPrefixes := []string{".debug", ".comment", ".note", ".stab"}
	return !allocated && slices.ContainsFunc(debugPrefixes, startsName)
}

// subsection returns the section's chunk with the given number, and creates it if necessary.
func (s *section) subsection(number int64) *chunk {
	byNumber := func(c *chunk, number int64) int { return cmp.Compare(c.number, number) }
	i, found := slices.BinarySearchFunc(s.chunks, number, byNumber)
	if !found {
		c := &chunk{section: s, number: number}
		c.start = &symbol{name: ".", kind: label, chunk: c}
		s.chunks = slices.Insert(s.chunks, i, c)
	}
	return s.chunks[i]
}

// enter makes subsection number of s the chunk that statements emit into.
func (a *assembler) enter(s *section, number int64) {
	if number < 0 || number > maxSubsection {
		a.fail("a subsection is numbered from 0 to %d, not %d", maxSubsection, number)
		return
	}
	a.selection = selection{chunk: s.subsection(number), previous: a.chunk}
}

// namedSection carries out .section, whose operands are a name, flags and a type. It also serves .pushsection, which
// may have a subsection number before the flags.
func (a *assembler) namedSection(args []string) {
	name := strings.Trim(args[0], `"`)
	args = append(args[1:], "", "", "") // pad, since the subsection, flags and type are all optional
	number := int64(defaultSubsection)
	if allDigits(args[0]) {
		number = a.number(args[0])
		args = args[1:]
	}
	flags, elfType := args[0], args[1]
	a.enter(a.section(name, flags, elfType), number)
}

// pushSection carries out .pushsection, which is like .section but first saves the selection for .popsection.
func (a *assembler) pushSection(args []string) {
	a.selections = append(a.selections, a.selection)
	a.namedSection(args)
}

// popSection carries out .popsection.
func (a *assembler) popSection([]string) {
	last := len(a.selections) - 1
	if last < 0 {
		a.fail(".popsection has no .pushsection")
		return
	}
	a.selection = a.selections[last]
	a.selections = a.selections[:last]
}

// previousSection carries out .previous, which does nothing before the first change of section.
func (a *assembler) previousSection([]string) {
	if a.previous != nil {
		a.chunk, a.previous = a.previous, a.chunk
	}
}

// structure carries out .struct. The labels that follow it are offsets, counted from its operand, and no bytes go into
// the image.
func (a *assembler) structure(args []string) {
	const defaultStart = 0
	start := a.optional(args, 0, defaultStart)
	a.enter(&section{class: offsets}, defaultSubsection)
	a.chunk.offset = int(start)
}

// reserve appends n zero bytes to the current chunk, and returns them for the caller to fill before the chunk next
// grows. If n is negative or too large, it records an error and returns nil.
func (a *assembler) reserve(n int64) []byte {
	switch {
	case n < 0:
		a.fail("the size %d is negative", n)
		return nil
	case n > int64(MaxSize-a.size):
		a.abort("the program takes more than %d MiB, far more than a local store has", MaxSize/bytesize.MiB)
		return nil
	}
	c := a.chunk
	if c.section.isLoaded() {
		a.size += int(n)
	} else {
		a.charge(0, int(n)) // the bytes are not part of the program, but they take the assembler's memory
	}
	start := len(c.data)
	c.data = append(c.data, make([]byte, n)...)
	return c.data[start:]
}
