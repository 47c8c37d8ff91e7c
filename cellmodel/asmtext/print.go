package asmtext

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
)

// A Printer words an image's instructions with labels, so that they assemble to
// the same bytes.
type Printer struct {
	image  *object.Image
	labels map[int]string
}

// NewPrinter gives a label to each symbol, and to each address in the image
// that an instruction names.
func NewPrinter(m *object.Image) *Printer {
	p := &Printer{m, map[int]string{}}
	taken := map[string]bool{}
	for _, routines := range []bool{true, false} {
		for _, s := range m.Symbols {
			if s.Routine != routines || !p.inside(s.Address) || p.labels[s.Address] != "" {
				continue
			}
			name := labelFor(s.Name)
			for taken[name] || name == "_start" && s.Address != m.Entry {
				name += fmt.Sprintf("_%x", s.Address)
			}
			p.labels[s.Address], taken[name] = name, true
		}
	}
	for pc := 0; pc < len(m.Bytes); pc += 4 {
		in := m.Inst(pc)
		for _, o := range in.Op.Info().Form.Operands {
			at := pc + int(in.Imm)
			if o == isa.Hinted {
				at = pc + int(in.Hinted)
			}
			if (o == isa.Relative || o == isa.Hinted && in.Flags != isa.Prefetch) && m.IsCode(pc) && p.inside(at) && p.labels[at] == "" {
				p.labels[at] = fmt.Sprintf(".L%x", at)
			}
		}
	}
	return p
}

func (p *Printer) inside(address int) bool {
	return address >= 0 && address < len(p.image.Bytes) && address%4 == 0
}

// labelFor turns any name into one that the assembler reads as a plain symbol.
func labelFor(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < 0x80 && r != '$' && inName(byte(r)) {
			return r
		}
		return '_'
	}, name)
	if name == "" || name[0] == '.' || isDigit(name[0]) {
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
	if again, err := in.Encode(); err != nil || again != word {
		return isa.Disassemble(word)
	}
	return in.Format(func(distance int32) string {
		if label := p.labels[pc+int(distance)]; label != "" {
			return label
		}
		return fmt.Sprintf(".%+d", distance)
	})
}

// Write prints an image as a source that assembles to the same bytes and entry.
func Write(w io.Writer, m *object.Image) error {
	if m.Unlinked != nil {
		return m.Unlinked
	}
	p, out := NewPrinter(m), bufio.NewWriter(w)
	fmt.Fprintln(out, "\t.text")
	for pc, size := 0, 0; pc < len(m.Bytes); pc += size {
		label := p.labels[pc]
		if r := m.Routine(pc); r.Routine && r.Address == pc {
			fmt.Fprintf(out, "\n\t.type %s,@function\n", label)
		}
		if label != "" {
			fmt.Fprintf(out, "%s:\n", label)
		}
		if pc == m.Entry && label != "_start" {
			fmt.Fprintln(out, "_start:")
		}
		if size = 4; m.IsCode(pc) {
			if line := m.Line(pc); line.Line > 0 {
				fmt.Fprintf(out, "\t%-31s # %s\n", p.Instruction(pc), strings.Join(strings.Fields(line.String()), " "))
			} else {
				fmt.Fprintf(out, "\t%s\n", p.Instruction(pc))
			}
			continue
		}
		continues := func() bool {
			at := pc + size
			return at < len(m.Bytes) && !m.IsCode(at) && p.labels[at] == "" && at != m.Entry
		}
		for m.Word(pc) == 0 && continues() && m.Word(pc+size) == 0 {
			size += 4
		}
		if size > 4 {
			fmt.Fprintf(out, "\t.space %d\n", size)
			continue
		}
		fmt.Fprintf(out, "\t.long %#08x", m.Word(pc))
		for ; (pc+size)%16 != 0 && continues(); size += 4 {
			fmt.Fprintf(out, ",%#08x", m.Word(pc+size))
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
