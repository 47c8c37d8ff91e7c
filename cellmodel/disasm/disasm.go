// Package disasm turns an image, the memory contents of a program for the Cell's SPU, back into assembly source.
package disasm

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// entryLabel is the label by which the assembler finds a program's entry.
const entryLabel = "_start"

// wordSize is the size in bytes of an operand of .long. An image is printed in words, each an instruction or data.
const wordSize = 4

// A Printer prints an image's instructions with labels, so that they assemble to the same bytes.
type Printer struct {
	image  *object.Image
	labels map[int]string // by address
}

// NewPrinter returns a printer for an image. It gives a label to each word that has a symbol, or that a relative
// operand or a branch hint refers to. A hint is an instruction that names a branch and predicts its target.
func NewPrinter(m *object.Image) *Printer {
	p := &Printer{image: m, labels: map[int]string{}}
	p.labelSymbols()
	for pc := 0; pc < len(m.Bytes); pc += isa.InstSize {
		if !m.IsCode(pc) {
			continue
		}
		in := m.Inst(pc)
		operands := in.Op.Info().Form.Operands
		isLinked := m.Outside[pc] == "" // otherwise the operand's symbol is not in the image, or is out of reach
		if slices.Contains(operands, isa.Relative) && isLinked {
			p.labelTarget(pc + int(in.Imm))
		}
		if slices.Contains(operands, isa.Hinted) && !in.IsHbrp() { // an hbrp names no branch
			p.labelTarget(pc + int(in.Hinted))
		}
	}
	return p
}

// labelSymbols labels each address that has symbols with one of their names, preferring the name of a routine.
// If a name is already in use, or is _start but not at the entry, the address is appended to it.
func (p *Printer) labelSymbols() {
	taken := map[string]bool{}
	label := func(s object.Symbol) {
		if !p.canLabel(s.Address) {
			return
		}
		name := labelFor(s.Name)
		for taken[name] || (name == entryLabel && s.Address != p.image.Entry) {
			name += fmt.Sprintf("_%x", s.Address)
		}
		p.labels[s.Address] = name
		taken[name] = true
	}
	for _, s := range p.image.Symbols {
		if s.Routine {
			label(s)
		}
	}
	for _, s := range p.image.Symbols {
		label(s)
	}
}

// labelTarget makes up a label for an address, if canLabel allows one.
func (p *Printer) labelTarget(address int) {
	if p.canLabel(address) {
		p.labels[address] = fmt.Sprintf(".L%x", address)
	}
}

// canLabel reports whether a word of the image starts at an address, and has no label yet.
func (p *Printer) canLabel(address int) bool {
	inImage := address >= 0 && address < len(p.image.Bytes)
	aligned := address%wordSize == 0
	return inImage && aligned && p.labels[address] == ""
}

// notInSymbol matches a character that a plain symbol cannot contain.
var notInSymbol = regexp.MustCompile(`[^A-Za-z0-9_.]`)

// labelFor turns any name into one that the assembler reads as a plain symbol.
func labelFor(name string) string {
	name = notInSymbol.ReplaceAllString(name, "_")
	if name == "" || name[0] == '.' || unicode.IsDigit(rune(name[0])) {
		return "_" + name
	}
	return name
}

// Label returns the label at an address, or "".
func (p *Printer) Label(address int) string { return p.labels[address] }

// Instruction returns the word at an address as an instruction, or as data if no instruction has exactly its bits.
func (p *Printer) Instruction(pc int) string {
	word := p.image.Word(pc)
	in, isExact := isa.DecodeExactly(word)
	if !isExact {
		return isa.Disassemble(word) // a .long directive
	}
	outside := p.image.Outside[pc] // the text of an operand that could not be linked, if any
	isRelative := slices.Contains(in.Op.Info().Form.Operands, isa.Relative)
	text := in.Format(func(distance int32) string {
		isTarget := isRelative && distance == in.Imm // a branch hint has a second distance, to its branch
		if isTarget && outside != "" {
			return outside
		}
		return cmp.Or(p.labels[pc+int(distance)], fmt.Sprintf(".%+d", distance))
	})
	if outside != "" && !isRelative {
		text += " # " + outside
	}
	return text
}

// Write prints an image as a source that assembles to the same bytes and entry. It fails if the image has an operand
// that could not be linked.
func Write(w io.Writer, m *object.Image) error {
	if m.Unlinked != nil {
		return m.Unlinked
	}
	p := NewPrinter(m)
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "\t.text")
	for pc := 0; pc < len(m.Bytes); {
		p.writeLabels(out, pc)
		if m.IsCode(pc) {
			p.writeInstruction(out, pc)
			pc += isa.InstSize
		} else {
			pc = p.writeData(out, pc)
		}
	}
	return out.Flush()
}

// writeLabels prints the label at an address, and declares it if a routine starts there. It labels the entry _start.
func (p *Printer) writeLabels(out io.Writer, address int) {
	label := p.labels[address]
	symbol := p.image.Routine(address)
	startsRoutine := symbol.Routine && symbol.Address == address
	if startsRoutine {
		fmt.Fprintf(out, "\n\t.type %s,@function\n", label)
	}
	if label != "" {
		fmt.Fprintf(out, "%s:\n", label)
	}
	if address == p.image.Entry && label != entryLabel {
		fmt.Fprintf(out, "%s:\n", entryLabel)
	}
}

// writeInstruction prints the instruction at pc, with its source line as a comment if that is known.
func (p *Printer) writeInstruction(out io.Writer, pc int) {
	line := p.image.Line(pc)
	if line.Line == 0 {
		fmt.Fprintf(out, "\t%s\n", p.Instruction(pc))
		return
	}
	const width = 31 // instructions are padded to this many characters, so that the comments line up
	oneLine := strings.Join(strings.Fields(line.String()), " ")
	fmt.Fprintf(out, "\t%-*s # %s\n", width, p.Instruction(pc), oneLine)
}

// writeData prints one line of data: a run of two or more zero words, or else words up to the next multiple of 16 bytes
// (a quadword). Code or a label ends the line early. It returns the address after the line's data.
func (p *Printer) writeData(out io.Writer, start int) (end int) {
	end = p.skipZeros(start)
	if end-start >= 2*wordSize {
		fmt.Fprintf(out, "\t.space %d\n", end-start)
		return end
	}
	fmt.Fprintf(out, "\t.long %#08x", p.image.Word(start))
	end = start + wordSize
	for end%isa.Quadword != 0 && p.continuesData(end) {
		fmt.Fprintf(out, ",%#08x", p.image.Word(end))
		end += wordSize
	}
	fmt.Fprintln(out)
	return end
}

// skipZeros returns the address after the zero words, if any, that begin at start and can share a line of data.
func (p *Printer) skipZeros(start int) (end int) {
	if p.image.Word(start) != 0 {
		return start
	}
	end = start + wordSize
	for p.continuesData(end) && p.image.Word(end) == 0 {
		end += wordSize
	}
	return end
}

// continuesData reports whether the word at an address can continue a line of data: it is data, and needs no label.
func (p *Printer) continuesData(address int) bool {
	isData := address < len(p.image.Bytes) && !p.image.IsCode(address)
	needsLabel := p.labels[address] != "" || address == p.image.Entry
	return isData && !needsLabel
}
