package object

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"sort"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// WriteELF writes the image as an SPU executable: one segment, a section for
// each run of code or data, and the symbols.
func (m *Image) WriteELF(w io.Writer) error {
	storeSize := isa.LocalStore
	if len(m.Bytes) > storeSize {
		storeSize = isa.MaxLocalStore
	}
	if err := m.Runnable(storeSize); err != nil {
		return err
	}
	const headerSize, segmentSize, sectionSize, symbolSize, imageOffset = 52, 32, 40, 16, 128
	names := []byte{0} // of both sections and symbols
	name := func(s string) uint32 {
		names = append(append(names, s...), 0)
		return uint32(len(names) - len(s) - 1)
	}

	sections := []elf.Section32{{}}
	text, data := name(".text"), name(".data")
	for word, code := range m.Code {
		// Past the most sections that ELF can number, the rest is one.
		if word == 0 || code != m.Code[word-1] && len(sections) < int(elf.SHN_LORESERVE)-3 {
			s := elf.Section32{Name: data, Type: uint32(elf.SHT_PROGBITS), Flags: uint32(elf.SHF_ALLOC | elf.SHF_WRITE), Addralign: 4}
			if s.Addr, s.Off = uint32(4*word), uint32(imageOffset+4*word); code {
				s.Name, s.Flags = text, uint32(elf.SHF_ALLOC|elf.SHF_EXECINSTR)
			}
			sections = append(sections, s)
		}
		sections[len(sections)-1].Size += 4
	}

	symbols := []elf.Sym32{{}}
	for _, s := range m.Symbols {
		kind := elf.STT_NOTYPE
		if s.Routine {
			kind = elf.STT_FUNC
		}
		section := sort.Search(len(sections), func(i int) bool { return int(sections[i].Addr) > s.Address }) - 1
		symbols = append(symbols, elf.Sym32{Name: name(s.Name), Value: uint32(s.Address), Info: elf.ST_INFO(elf.STB_GLOBAL, kind), Shndx: uint16(section)})
	}
	symtab := elf.Section32{
		Name: name(".symtab"), Type: uint32(elf.SHT_SYMTAB), Off: uint32(imageOffset + len(m.Bytes)), Size: uint32(symbolSize * len(symbols)),
		Link: uint32(len(sections) + 1), Info: 1, Addralign: 4, Entsize: symbolSize,
	}
	strtab := elf.Section32{Name: name(".strtab"), Type: uint32(elf.SHT_STRTAB), Off: symtab.Off + symtab.Size, Addralign: 1}
	names = append(names, make([]byte, -len(names)&3)...)
	strtab.Size = uint32(len(names))
	sections = append(sections, symtab, strtab)

	header := elf.Header32{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS32), byte(elf.ELFDATA2MSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_EXEC), Machine: uint16(machineSPU), Version: uint32(elf.EV_CURRENT), Entry: uint32(m.Entry),
		Ehsize: headerSize, Phoff: headerSize, Phentsize: segmentSize, Phnum: 1,
		Shoff: strtab.Off + strtab.Size, Shentsize: sectionSize, Shnum: uint16(len(sections)), Shstrndx: uint16(len(sections) - 1),
	}
	segment := elf.Prog32{
		Type: uint32(elf.PT_LOAD), Off: imageOffset, Filesz: uint32(len(m.Bytes)), Memsz: uint32(len(m.Bytes)),
		Flags: uint32(elf.PF_R | elf.PF_W | elf.PF_X), Align: 128,
	}
	for _, part := range []any{header, segment, make([]byte, imageOffset-headerSize-segmentSize), m.Bytes, symbols, names, sections} {
		if err := binary.Write(w, binary.BigEndian, part); err != nil {
			return err
		}
	}
	return nil
}
