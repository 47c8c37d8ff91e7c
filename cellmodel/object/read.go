package object

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// machineSPU is EM_SPU, which debug/elf lacks.
const machineSPU elf.Machine = 23

// IsELF reports whether a file starts as an ELF file does.
func IsELF(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// ReadELF loads a linked SPU executable, with its symbols and the source lines
// of its DWARF data if it has them.
func ReadELF(name string, data []byte) (m *Image, err error) {
	defer func() {
		// debug/elf and debug/dwarf may panic on malformed files.
		if r := recover(); r != nil {
			m, err = nil, damaged(name, fmt.Errorf("%v", r))
		}
	}()
	f, err := elf.NewFile(bytes.NewReader(data))
	switch {
	case err != nil:
		return nil, damaged(name, err)
	case !isForSPU(f):
		return nil, fmt.Errorf(
			"%s is not an SPU program but an ELF file for %v (%v, %v): give the output of an SPU toolchain",
			name, f.Machine, f.Class, f.Data)
	case f.Type != elf.ET_EXEC && f.Type != elf.ET_DYN:
		return nil, fmt.Errorf("%s is not an executable but %v: link it, or give its assembly", name, f.Type)
	}
	m, err = load(name, f)
	if err != nil {
		return nil, err
	}
	markCode(m, f)
	if !slices.Contains(m.Code, true) {
		return nil, damaged(name, errors.New("it has no instructions"))
	}
	m.SetSymbols(readSymbols(m, f))
	readLines(m, f)
	return m, nil
}

func isForSPU(f *elf.File) bool {
	return f.Machine == machineSPU && f.Class == elf.ELFCLASS32 && f.Data == elf.ELFDATA2MSB
}

// damaged returns the error for a malformed ELF file.
func damaged(name string, cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = errors.New("it is cut short")
	}
	return fmt.Errorf("%s is a damaged ELF file: %w; build or copy it again", name, cause)
}

// load returns an image with the contents of a file's loadable segments, and the file's entry point.
func load(name string, f *elf.File) (*Image, error) {
	var segments []*elf.Prog
	var end uint64
	for _, p := range f.Progs {
		overlaps := func(q *elf.Prog) bool { return p.Vaddr < q.Vaddr+q.Memsz && q.Vaddr < p.Vaddr+p.Memsz }
		switch {
		case p.Type != elf.PT_LOAD || (p.Memsz == 0 && p.Filesz == 0):
			continue
		case p.Vaddr+p.Memsz > isa.MaxLocalStore || p.Filesz > p.Memsz:
			return nil, damaged(name,
				fmt.Errorf("a segment of %d bytes at %#x does not fit its place in the local store",
					max(p.Memsz, p.Filesz), p.Vaddr))
		case slices.ContainsFunc(segments, overlaps):
			return nil, fmt.Errorf("%s has segments that overlap at %#x: link it without overlays", name, p.Vaddr)
		}
		segments = append(segments, p)
		end = max(end, p.Vaddr+p.Memsz)
	}
	if len(segments) == 0 {
		return nil, damaged(name, errors.New("it has no segment to load"))
	}
	m := New(name, int(end))
	m.Entry = NoEntry
	loadsEntry := func(p *elf.Prog) bool { return loads(p, f.Entry) }
	if f.Entry%isa.InstSize == 0 && slices.ContainsFunc(segments, loadsEntry) {
		m.Entry = int(f.Entry)
	}
	for _, p := range segments {
		if _, err := io.ReadFull(p.Open(), m.Bytes[p.Vaddr:p.Vaddr+p.Filesz]); err != nil {
			return nil, damaged(name, err)
		}
	}
	return m, nil
}

// loads reports whether a segment fills an address from the file.
func loads(p *elf.Prog, address uint64) bool { return p.Vaddr <= address && address < p.Vaddr+p.Filesz }

// mark marks the words in a range of the image as instructions.
func (m *Image) mark(address, size uint64) {
	end := min((address+size)/isa.InstSize, uint64(len(m.Code)))
	for word := address / isa.InstSize; word < end; word++ {
		m.Code[word] = true
	}
}

// markCode fills in m.Code from the file's executable sections. If there are none, or they do not include the entry,
// it also marks the executable segments and the segment that holds the entry.
func markCode(m *Image, f *elf.File) {
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 && s.Flags&elf.SHF_ALLOC != 0 {
			m.mark(s.Addr, s.Size)
		}
	}
	if m.IsCode(m.Entry) || (m.Entry == NoEntry && slices.Contains(m.Code, true)) {
		return
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD && (p.Flags&elf.PF_X != 0 || loads(p, f.Entry)) {
			m.mark(p.Vaddr, p.Filesz)
		}
	}
}

// compressed reports whether a file has compressed sections. Such a file's tables are not read, because they could
// expand to far more memory than the file takes. No SPU toolchain compresses sections.
func compressed(f *elf.File) bool {
	return slices.ContainsFunc(f.Sections, func(s *elf.Section) bool {
		const olderMark = ".zdebug" // before ELF had the flag, a compressed section was known by its name
		return s.Flags&elf.SHF_COMPRESSED != 0 || strings.HasPrefix(s.Name, olderMark)
	})
}

// readSymbols returns the file's names for addresses in the image.
func readSymbols(m *Image, f *elf.File) (symbols []Symbol) {
	if compressed(f) {
		return nil
	}
	table, _ := f.Symbols() // a program runs without them
	for _, s := range table {
		kind := elf.ST_TYPE(s.Info)
		namesAddress := kind == elf.STT_NOTYPE || kind == elf.STT_OBJECT || kind == elf.STT_FUNC
		inSection := s.Section != elf.SHN_UNDEF && s.Section < elf.SHN_LORESERVE
		if s.Name != "" && namesAddress && inSection && s.Value < uint64(len(m.Bytes)) {
			symbols = append(symbols, Symbol{
				Name:    printable(s.Name),
				Address: int(s.Value),
				Routine: kind == elf.STT_FUNC,
				Local:   elf.ST_BIND(s.Info) == elf.STB_LOCAL,
			})
		}
	}
	return symbols
}

// printable replaces the line breaks and escape characters in a name, and gives a Windows path forward slashes.
var printable = strings.NewReplacer("\n", "_", "\r", "_", "\x1b", "_", `\`, "/").Replace

// readLines fills in m.Lines from a file's DWARF data. It ignores data that it cannot read.
func readLines(m *Image, f *elf.File) {
	if compressed(f) {
		return
	}
	debugging, err := f.DWARF()
	if err != nil {
		return
	}
	units := debugging.Reader()
	seen := map[int64]bool{} // the offsets of line tables, which units may share
	for {
		unit, err := units.Next()
		if unit == nil || err != nil {
			return
		}
		table, _ := unit.Val(dwarf.AttrStmtList).(int64) // a unit without one gets no LineReader
		lines, err := debugging.LineReader(unit)
		if lines != nil && err == nil && !seen[table] {
			seen[table] = true
			readLineTable(m, lines)
		}
		units.SkipChildren()
	}
}

// readLineTable copies one DWARF line table to m.Lines. Each row of the table covers the words up to the next row's
// address, but stops early at a word that already has a line.
func readLineTable(m *Image, lines *dwarf.LineReader) {
	var row, next dwarf.LineEntry
	for lines.Next(&next) == nil {
		if row.File != nil && !row.EndSequence {
			end := min(next.Address, uint64(len(m.Bytes)))
			for address := row.Address; address < end; address += isa.InstSize {
				line := &m.Lines[address/isa.InstSize]
				if line.Line != 0 {
					break
				}
				*line = asm.Position{File: printable(row.File.Name), Line: row.Line}
			}
		}
		row = next
	}
}
