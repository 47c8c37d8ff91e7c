// Package disasm turns an image back into assembly source.
package disasm

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// A Printer prints an image's instructions with labels, so that they assemble to
// the same bytes.
type Printer struct {
	image  *object.Image
	labels map[int]string // by address
}

// NewPrinter returns a printer for an image. It gives a label to each symbol, and to each address in
// the image that a relative operand or a branch hint refers to.
func NewPrinter(m *object.Image) *Printer {
	p := &Printer{image: m, labels: map[int]string{}}
	p.labelSymbols()
	for pc := 0; pc < len(m.Bytes); pc += isa.InstSize {
		if !m.IsCode(pc) {
			continue
		}
		in := m.Inst(pc)
		operands := in.Op.Info().Form.Operands
		if slices.Contains(operands, isa.Relative) && m.Outside[pc] == "" {
			p.labelTarget(pc + int(in.Imm))
		}
		if slices.Contains(operands, isa.Hinted) && in.Flags != isa.Prefetch {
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
		if !p.inside(s.Address) || p.labels[s.Address] != "" {
			return
		}
		name := labelFor(s.Name)
		for taken[name] || (name == "_start" && s.Address != p.image.Entry) {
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

// labelTarget makes up a label for an address, if the address is in the image and has no label yet.
func (p *Printer) labelTarget(address int) {
	if p.inside(address) && p.labels[address] == "" {
		p.labels[address] = fmt.Sprintf(".L%x", address)
	}
}

// inside reports whether a word of the image starts at an address.
func (p *Printer) inside(address int) bool {
	return address >= 0 && address < len(p.image.Bytes) && address%isa.InstSize == 0
}

// labelFor turns any name into one that the assembler reads as a plain symbol.
func labelFor(name string) string {
	name = strings.Map(func(r rune) rune {
		inName := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.'
		if inName && r <= unicode.MaxASCII {
			return r
		}
		return '_'
	}, name)
	if name == "" || name[0] == '.' || unicode.IsDigit(rune(name[0])) {
		return "_" + name
	}
	return name
}

// Label returns the label at an address, or "".
func (p *Printer) Label(address int) string { return p.labels[address] }

// Instruction returns the word at an address as an instruction, or as data if
// no instruction has exactly its bits.
func (p *Printer) Instruction(pc int) string {
	word := p.image.Word(pc)
	in := isa.Decode(word)
	again, err := in.Encode()
	if err != nil || again != word {
		return isa.Disassemble(word) // a .long directive
	}
	outside := p.image.Outside[pc] // the undefined symbol that the instruction refers to, if any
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

// Write prints an image as a source that assembles to the same bytes and entry.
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
	r := p.image.Routine(address)
	if r.Routine && r.Address == address {
		fmt.Fprintf(out, "\n\t.type %s,@function\n", label)
	}
	if label != "" {
		fmt.Fprintf(out, "%s:\n", label)
	}
	if address == p.image.Entry && label != "_start" {
		fmt.Fprintln(out, "_start:")
	}
}

// writeInstruction prints the instruction at pc, with its source line as a comment if that is known.
func (p *Printer) writeInstruction(out io.Writer, pc int) {
	line := p.image.Line(pc)
	if line.Line == 0 {
		fmt.Fprintf(out, "\t%s\n", p.Instruction(pc))
		return
	}
	oneLine := strings.Join(strings.Fields(line.String()), " ")
	fmt.Fprintf(out, "\t%-31s # %s\n", p.Instruction(pc), oneLine)
}

// writeData prints a run of zeros, or words up to the end of a quadword. It returns the address after them.
func (p *Printer) writeData(out io.Writer, start int) (end int) {
	m := p.image
	// continues reports whether the word at address is data that needs no label.
	continues := func(address int) bool {
		return address < len(m.Bytes) && !m.IsCode(address) && p.labels[address] == "" && address != m.Entry
	}
	end = start + isa.InstSize
	for m.Word(start) == 0 && continues(end) && m.Word(end) == 0 {
		end += isa.InstSize
	}
	if end-start > isa.InstSize {
		fmt.Fprintf(out, "\t.space %d\n", end-start)
		return end
	}
	fmt.Fprintf(out, "\t.long %#08x", m.Word(start))
	for ; end%isa.Quadword != 0 && continues(end); end += isa.InstSize {
		fmt.Fprintf(out, ",%#08x", m.Word(end))
	}
	fmt.Fprintln(out)
	return end
}
