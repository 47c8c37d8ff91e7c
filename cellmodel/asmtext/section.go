package asmtext

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A class is a kind of section. The sections of one class are placed together, and the loaded classes (executable to
// zeroed) lie in the image in the order of these constants.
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
	offset  int     // in the section, once that is placed; under .struct, the value of the first label
	data    []byte
	code    []codeWord // the words of data that are instructions, in order of offset
}

// A codeWord marks the word at an offset as an instruction.
type codeWord struct {
	offset int
	place  asm.Position
}

func (c *chunk) address() int { return c.section.address + c.offset }

// A selection is the chunk that statements currently emit into, and the chunk that .previous returns to.
type selection struct{ chunk, previous *chunk }

const (
	maxSections   = 20_000 // far more than a full local store needs, even with a section per function
	maxSubsection = 8192
	maxAlign      = 128 << 10 // bytes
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
	s := &section{name: name, align: 1}
	index, known := scriptIndex(name)
	switch {
	case isDropped(name, flags):
		s.class = unloaded
	case strings.Contains(flags, "x"):
		s.class = executable
	case known:
		s.class = script[index].class
	case strings.Contains(elfType, "nobits"):
		s.class = zeroed
	case strings.Contains(flags, "a") && !strings.Contains(flags, "w"):
		s.class = readOnly
	default:
		s.class = writable
	}
	a.byName[name] = s
	a.sections = append(a.sections, s)
	return s
}

// isDropped reports whether a section with the given name and flags is left out of the image. Notes and ._ea, the data
// for main memory, always are. A section that is named like debugging data is kept if it has the flag "a" (allocate),
// since a program's own section may have a name such as .stable or .debug_buffer.
func isDropped(name, flags string) bool {
	startsName := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if name == ".note" || startsName(".note.") || startsName("._ea") {
		return true
	}
	allocated := strings.Contains(flags, "a")
	return !allocated && slices.ContainsFunc([]string{".debug", ".comment", ".note", ".stab"}, startsName)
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
	var number int64
	if isNumber(args[0]) {
		number = a.number(args[0])
		args = args[1:]
	}
	a.enter(a.section(name, args[0], args[1]), number)
}

func (a *assembler) pushSection(args []string) {
	a.selections = append(a.selections, a.selection)
	a.namedSection(args)
}

func (a *assembler) popSection([]string) {
	last := len(a.selections) - 1
	if last < 0 {
		a.fail(".popsection has no .pushsection")
		return
	}
	a.selection = a.selections[last]
	a.selections = a.selections[:last]
}

func (a *assembler) previousSection([]string) {
	if a.previous != nil {
		a.chunk, a.previous = a.previous, a.chunk
	}
}

// structure carries out .struct. The labels that follow it are offsets, counted from its operand, and no bytes go into
// the image.
func (a *assembler) structure(args []string) {
	start := a.optional(args, 0, 0)
	a.enter(&section{class: offsets}, 0)
	a.chunk.offset = int(start)
}

// reserve appends n zero bytes to the current chunk, and returns them for the caller to fill before the chunk next
// grows. If n is negative or too large, it records an error and returns nil.
func (a *assembler) reserve(n int64) []byte {
	switch {
	case n < 0:
		a.fail("the size %d is negative", n)
		return nil
	case n > MaxSize || a.size+int(n) > MaxSize:
		a.abort("the program takes more than %d MiB, far more than a local store has", MaxSize>>20)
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

// position returns the offset of the next byte from the start of the current section.
func (a *assembler) position() int64 {
	c := a.chunk
	start := int64(c.offset) // zero, except under .struct
	if c.number > 0 {        // earlier subsections may still grow, so this chunk's offset is not known yet
		start = a.guess(func() int64 { return int64(c.offset) })
	}
	return start + int64(len(c.data))
}

// align pads the current chunk up to a multiple of unit bytes. args are the directive's operands. args[1], if present,
// is a fill pattern of size bytes. args[2], if present, is the most bytes to pad; if more are needed, none are added.
// Without a pattern, code is padded with nops and data with zeros.
func (a *assembler) align(unit, size int64, args []string) {
	if bits.OnesCount64(uint64(unit)) != 1 || unit > maxAlign {
		a.fail("cannot align to %d bytes: .align takes an exponent up to 17, and .balign a power of two", unit)
		return
	}
	c := a.chunk
	c.section.align = max(c.section.align, int(unit))
	position := a.position()
	gap := -position & (unit - 1) // the bytes up to the next multiple
	most := a.optional(args, 2, 0)
	switch {
	case most > 0 && gap > most: // too far to pad
	case len(args) > 1 && args[1] != "":
		a.reserve(gap % size) // zeros, until a whole number of patterns fits
		a.fill(gap/size, size, a.number(args[1]))
	case c.section.class == executable:
		start := len(c.data)
		fillWithNops(a.reserve(gap), int(position))
		a.continueCode(start)
	default:
		a.reserve(gap)
	}
}

// continueCode marks the padding from offset to the end of the current chunk as instructions, if the word just before
// offset is an instruction, from which execution could fall through.
func (a *assembler) continueCode(offset int) {
	c := a.chunk
	if len(c.code) == 0 || c.code[len(c.code)-1].offset != offset-isa.InstSize {
		return
	}
	for ; offset+isa.InstSize <= len(c.data); offset += isa.InstSize {
		c.code = append(c.code, codeWord{offset: offset, place: a.statement.place})
	}
}

// fillWithNops writes a no-op to each aligned word of gap, which starts position bytes into its section. The first word
// of an aligned pair gets nop (even pipe) and the second gets lnop (odd pipe), so that the pair can issue together.
func fillWithNops(gap []byte, position int) {
	toWholeWord := -position & (isa.InstSize - 1)
	for i := toWholeWord; i+isa.InstSize <= len(gap); i += isa.InstSize {
		nop := isa.Inst{Op: isa.Nop}
		if (position+i)%isa.PairSize != 0 {
			nop.Op = isa.Lnop
		}
		word, _ := nop.Encode() // cannot fail, since every operand is zero
		putBigEndian(gap[i:i+isa.InstSize], int64(word))
	}
}

// org carries out .org: it pads the current chunk up to a label's address, or up to an offset in the section.
func (a *assembler) org(args []string) {
	e := a.parse(args[0])
	target := e.n
	if !e.isConstant() {
		target = a.offsetOf(e)
	}
	position := a.position()
	if target < position {
		a.fail("cannot move back from %#x to %#x", position, target)
		return
	}
	a.fill(target-position, 1, a.optional(args, 1, 0))
}

// offsetOf returns the address e as an offset in the current section, guessing if necessary. If e is a plain number, it
// returns that number.
func (a *assembler) offsetOf(e expr) int64 {
	c := a.chunk
	v := a.evaluate(e)
	if v.awaits == nil && v.chunk == c && c.number == 0 {
		return v.n
	}
	return a.guess(func() int64 {
		v := a.require(e)
		if v.isNumber() {
			return v.n
		}
		return v.absolute() - int64(c.section.address)
	})
}
