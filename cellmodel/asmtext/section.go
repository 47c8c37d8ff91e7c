package asmtext

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A class of sections has one stretch of the image. They lie in this order.
type class uint8

const (
	executable class = iota
	readOnly
	writable
	zeroed
	unloaded // debugging data and notes
	offsets  // the imaginary section of .struct, whose labels are plain numbers
)

// A section is all that one file puts under one name.
type section struct {
	name    string
	class   class
	align   int      // in bytes
	chunks  []*chunk // in order of number
	address int      // once it is placed
}

// isLoaded reports whether the section is part of the image.
func (s *section) isLoaded() bool { return s.class < unloaded }

// A chunk is a subsection: bytes that stay together.
type chunk struct {
	section *section
	number  int64
	start   *symbol // a label at its first byte
	offset  int     // in the section, once that is placed
	data    []byte
	code    []codeWord // in order of offset
}

// A codeWord marks the word at an offset as an instruction.
type codeWord struct {
	offset int
	place  asm.Position
}

func (c *chunk) address() int { return c.section.address + c.offset }

// A selection is where statements put their bytes, and where .previous goes back to.
type selection struct{ chunk, previous *chunk }

const (
	maxSections   = 20_000 // far above one for each function that fits a local store
	maxSubsection = 8192
	maxAlign      = 128 << 10 // bytes
)

// section returns the file's section of a name. ELF's flags and type give a new one its class, or else the name does.
func (a *assembler) section(name, flags, elfType string) *section {
	if s := a.byName[name]; s != nil {
		return s
	}
	a.sectionCount++
	if a.sectionCount > maxSections {
		a.abort("there are more than %d sections", maxSections)
	}
	s := &section{name: name, align: 1}
	startsName := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	place, known := scriptPlace(name)
	switch {
	case slices.ContainsFunc([]string{".debug", ".comment", ".note", ".stab", "._ea"}, startsName):
		s.class = unloaded
	case strings.Contains(flags, "x"):
		s.class = executable
	case known:
		s.class = script[place].class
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

// subsection returns the chunk that has a number, which it makes if need be.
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

// enter selects a subsection.
func (a *assembler) enter(s *section, number int64) {
	if number < 0 || number > maxSubsection {
		a.fail("a subsection is numbered from 0 to %d, not %d", maxSubsection, number)
		return
	}
	a.selection = selection{chunk: s.subsection(number), previous: a.chunk}
}

// namedSection carries out .section, whose operands are a name, flags and a type. Before the flags, .pushsection may
// have a subsection.
func (a *assembler) namedSection(args []string) {
	name := strings.Trim(args[0], `"`)
	args = append(args[1:], "", "", "") // for any of the three that is absent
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

// structure carries out .struct, after which labels count from a number.
func (a *assembler) structure(args []string) {
	start := a.optional(args, 0, 0)
	a.enter(&section{class: offsets}, 0)
	a.chunk.offset = int(start)
}

// reserve adds n zeros to the current chunk, and returns them.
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
	if !c.section.isLoaded() {
		a.charge(0, int(n))
	} else {
		a.size += int(n)
	}
	start := len(c.data)
	c.data = append(c.data, make([]byte, n)...)
	return c.data[start:]
}

// position is the offset of the next byte in its section.
func (a *assembler) position() int64 {
	c := a.chunk
	start := int64(c.offset)
	if c.number > 0 { // earlier subsections may still grow
		start = a.guess(func() int64 { return int64(c.offset) })
	}
	return start + int64(len(c.data))
}

// align moves on to a multiple of a unit. The optional operands after the first are a filler of size bytes, and the
// most to skip.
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
	case most > 0 && gap > most:
	case len(args) > 1 && args[1] != "":
		a.reserve(gap % size)
		a.fill(gap/size, size, a.number(args[1]))
	case c.section.class == executable:
		start := len(c.data)
		fillWithNops(a.reserve(gap), int(position))
		a.continueCode(start)
	default:
		a.reserve(gap)
	}
}

// continueCode marks the words from an offset on as instructions, if one runs into them.
func (a *assembler) continueCode(offset int) {
	c := a.chunk
	if len(c.code) == 0 || c.code[len(c.code)-1].offset != offset-isa.InstSize {
		return
	}
	for ; offset+isa.InstSize <= len(c.data); offset += isa.InstSize {
		c.code = append(c.code, codeWord{offset: offset, place: a.statement.place})
	}
}

// fillWithNops makes each whole word of a gap do nothing, on the pipe for its position in the section.
func fillWithNops(gap []byte, position int) {
	toWholeWord := -position & (isa.InstSize - 1)
	for i := toWholeWord; i+isa.InstSize <= len(gap); i += isa.InstSize {
		nop := isa.Inst{Op: isa.Nop}
		if (position+i)%isa.PairSize != 0 {
			nop.Op = isa.Lnop
		}
		word, _ := nop.Encode()
		putBigEndian(gap[i:i+isa.InstSize], int64(word))
	}
}

// org moves on to a label's address, or to an offset in the section.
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

// offsetOf returns an address as an offset in the current section. A number is one already.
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
