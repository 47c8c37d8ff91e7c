package object

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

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
			m = nil
			err = damaged(name, fmt.Errorf("%v", r))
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

// isForSPU reports whether a file is for the SPU, which is a 32-bit, big-endian processor.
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

// loadableSegments returns the segments of a file that take room in the local store. There is at least one, each fits
// the largest local store, and no two overlap.
func loadableSegments(name string, f *elf.File) ([]*elf.Prog, error) {
	var segments []*elf.Prog
	for _, p := range f.Progs {
		empty := p.Memsz == 0 && p.Filesz == 0
		if p.Type != elf.PT_LOAD || empty {
			continue
		}
		fits := segmentEnd(p) <= isa.MaxLocalStore && p.Filesz <= p.Memsz
		if !fits {
			size := max(p.Memsz, p.Filesz)
			cause := fmt.Errorf("a segment of %d bytes at %#x does not fit its place in the local store", size, p.Vaddr)
			return nil, damaged(name, cause)
		}
		overlaps := func(q *elf.Prog) bool { return p.Vaddr < segmentEnd(q) && q.Vaddr < segmentEnd(p) }
		if slices.ContainsFunc(segments, overlaps) {
			return nil, fmt.Errorf("%s has segments that overlap at %#x: link it without overlays", name, p.Vaddr)
		}
		segments = append(segments, p)
	}
	if len(segments) == 0 {
		return nil, damaged(name, errors.New("it has no segment to load"))
	}
	return segments, nil
}

// segmentEnd returns the address just past a segment in memory.
func segmentEnd(p *elf.Prog) uint64 { return p.Vaddr + p.Memsz }

// load returns an image with the contents of a file's loadable segments, and the file's entry point.
func load(name string, f *elf.File) (*Image, error) {
	segments, err := loadableSegments(name, f)
	if err != nil {
		return nil, err
	}
	var end uint64
	for _, p := range segments {
		end = max(end, segmentEnd(p))
	}
	m := New(name, int(end))
	m.Entry = NoEntry
	loadsEntry := func(p *elf.Prog) bool { return loads(p, f.Entry) }
	if f.Entry%isa.InstSize == 0 && slices.ContainsFunc(segments, loadsEntry) {
		m.Entry = int(f.Entry)
	}
	for _, p := range segments {
		contents := m.Bytes[p.Vaddr : p.Vaddr+p.Filesz] // the rest of the segment stays zero
		if _, err := io.ReadFull(p.Open(), contents); err != nil {
			return nil, damaged(name, err)
		}
	}
	return m, nil
}

// loads reports whether p is a loadable segment that fills an address from the file.
func loads(p *elf.Prog, address uint64) bool {
	return p.Type == elf.PT_LOAD && p.Vaddr <= address && address < p.Vaddr+p.Filesz
}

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
	const loadedCode = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	for _, s := range f.Sections {
		if s.Flags&loadedCode == loadedCode {
			m.mark(s.Addr, s.Size)
		}
	}
	isLibraryWithCode := m.Entry == NoEntry && slices.Contains(m.Code, true)
	if m.IsCode(m.Entry) || isLibraryWithCode {
		return
	}
	for _, p := range f.Progs {
		executable := p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0
		if executable || loads(p, f.Entry) {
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
		inImage := inSection && s.Value < uint64(len(m.Bytes))
		if s.Name != "" && namesAddress && inImage {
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
