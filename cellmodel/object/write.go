package object

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"sort"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The sizes of ELF32's records, in bytes.
const (
	fileHeaderSize    = 52
	segmentHeaderSize = 32 // ELF calls it a program header
	sectionHeaderSize = 40
	symbolSize        = 16
	recordAlign       = 4 // the alignment of every record
)

// imageOffset is the file offset of the image's bytes: the first multiple of segmentAlign after the file's header and
// the segment's. The symbol table, the string table and the section headers follow the image.
const imageOffset = segmentAlign

// segmentAlign is the alignment of the segment in bytes. It is a cache line, which suits loading by DMA.
const segmentAlign = 128

// A stringTable holds the names of both sections and symbols. Its first byte is zero.
type stringTable []byte

// add appends a name to the table, and returns its offset.
func (t *stringTable) add(name string) uint32 {
	offset := len(*t)
	*t = append(*t, name+"\x00"...)
	return uint32(offset)
}

// finish adds the table's own name and pads the table. It returns the header of the table's section, for the given
// file offset. No name may be added afterwards.
func (t *stringTable) finish(offset uint32) elf.Section32 {
	name := t.add(".strtab")
	for len(*t)%recordAlign != 0 {
		*t = append(*t, 0)
	}
	return elf.Section32{Name: name, Type: uint32(elf.SHT_STRTAB), Off: offset, Size: uint32(len(*t)), Addralign: 1}
}

// WriteELF writes the image as an SPU executable: one segment, a section for each run of code or data, and the symbols.
func (m *Image) WriteELF(w io.Writer) error {
	// An image too large for the usual local store is meant for a larger one, and must not rely on addresses that wrap.
	storeSize := isa.LocalStore
	if len(m.Bytes) > storeSize {
		storeSize = isa.MaxLocalStore
	}
	if err := m.loadable(storeSize); err != nil {
		return err
	}
	names := stringTable{0}
	sections := m.elfSections(&names)
	symbols, symtab := m.elfSymbolTable(&names, sections)
	strtab := names.finish(symtab.Off + symtab.Size)
	sections = append(sections, symtab, strtab)

	header := elfHeader(m.Entry, sections)
	segment := elf.Prog32{
		Type:   uint32(elf.PT_LOAD),
		Off:    imageOffset,
		Filesz: uint32(len(m.Bytes)),
		Memsz:  uint32(len(m.Bytes)),
		Flags:  uint32(elf.PF_R | elf.PF_W | elf.PF_X),
		Align:  segmentAlign,
	}
	padding := make([]byte, imageOffset-fileHeaderSize-segmentHeaderSize)
	for _, part := range []any{header, segment, padding, m.Bytes, symbols, []byte(names), sections} {
		if err := binary.Write(w, binary.BigEndian, part); err != nil {
			return err
		}
	}
	return nil
}

// elfHeader returns the header of a file with the given entry and sections. The last section must be the string table.
func elfHeader(entry int, sections []elf.Section32) elf.Header32 {
	var ident [elf.EI_NIDENT]byte
	copy(ident[:], spuHeader)
	last := len(sections) - 1
	return elf.Header32{
		Ident:     ident,
		Type:      uint16(elf.ET_EXEC),
		Machine:   uint16(machineSPU),
		Version:   uint32(elf.EV_CURRENT),
		Entry:     uint32(entry),
		Ehsize:    fileHeaderSize,
		Phoff:     fileHeaderSize,
		Phentsize: segmentHeaderSize,
		Phnum:     1,
		Shoff:     sections[last].Off + sections[last].Size,
		Shentsize: sectionHeaderSize,
		Shnum:     uint16(len(sections)),
		Shstrndx:  uint16(last),
	}
}

// elfSections returns the null section, and one for each run of code or data.
func (m *Image) elfSections(names *stringTable) []elf.Section32 {
	const (
		maxInFile   = int(elf.SHN_LORESERVE) - 1 // the number of sections must be below ELF's reserved range
		tables      = 2                          // the symbol and string tables, which are added later
		maxSections = maxInFile - tables         // if the image has more runs, the last section takes the rest
	)
	text := names.add(".text")
	data := names.add(".data")
	sections := []elf.Section32{{}}
	for word, code := range m.Code {
		startsRun := word == 0 || code != m.Code[word-1]
		if startsRun && len(sections) < maxSections {
			s := elf.Section32{
				Name:      data,
				Type:      uint32(elf.SHT_PROGBITS),
				Flags:     uint32(elf.SHF_ALLOC | elf.SHF_WRITE),
				Addr:      uint32(isa.InstSize * word),
				Off:       uint32(imageOffset + isa.InstSize*word),
				Addralign: isa.InstSize,
			}
			if code {
				s.Name = text
				s.Flags = uint32(elf.SHF_ALLOC | elf.SHF_EXECINSTR)
			}
			sections = append(sections, s)
		}
		sections[len(sections)-1].Size += isa.InstSize
	}
	return sections
}

// elfSymbolTable returns the symbol table, and the header of its section. The header must go straight after the given
// sections, and the string table's header after that.
func (m *Image) elfSymbolTable(names *stringTable, sections []elf.Section32) ([]elf.Sym32, elf.Section32) {
	symbols := []elf.Sym32{{}} // ELF wants a null symbol first, and the local symbols before the global ones
	symbols = append(symbols, m.elfSymbols(names, sections, elf.STB_LOCAL)...)
	firstGlobal := len(symbols)
	symbols = append(symbols, m.elfSymbols(names, sections, elf.STB_GLOBAL)...)
	header := elf.Section32{
		Name:      names.add(".symtab"),
		Type:      uint32(elf.SHT_SYMTAB),
		Off:       uint32(imageOffset + len(m.Bytes)),
		Size:      uint32(symbolSize * len(symbols)),
		Link:      uint32(len(sections) + 1), // the index of the string table's section
		Info:      uint32(firstGlobal),
		Addralign: recordAlign,
		Entsize:   symbolSize,
	}
	return symbols, header
}

// elfSymbols returns the image's symbols that have the given binding, which is STB_LOCAL or STB_GLOBAL.
func (m *Image) elfSymbols(names *stringTable, sections []elf.Section32, binding elf.SymBind) (symbols []elf.Sym32) {
	wantLocal := binding == elf.STB_LOCAL
	for _, s := range m.Symbols {
		if s.Local != wantLocal {
			continue
		}
		kind := elf.STT_NOTYPE
		if s.Routine {
			kind = elf.STT_FUNC
		}
		nextSection := sort.Search(len(sections), func(i int) bool { return int(sections[i].Addr) > s.Address })
		symbols = append(symbols, elf.Sym32{
			Name:  names.add(s.Name),
			Value: uint32(s.Address),
			Info:  elf.ST_INFO(binding, kind),
			Shndx: uint16(nextSection - 1),
		})
	}
	return symbols
}
