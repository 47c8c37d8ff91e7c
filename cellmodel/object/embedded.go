package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"path"
	"slices"
	"strings"
)

// An Embedded is an SPU executable inside a program for the PPE, the Cell's PowerPC core.
type Embedded struct {
	// Names are what the outer program and the linker call the executable, the best first. There may be none.
	Names []string
	// Size is the number of bytes of local store that the executable takes, or 0 if its headers are damaged.
	Size int
	// Data runs from the start of the executable to the end of the outer file. It can be passed to [ReadELF].
	Data []byte
}

// maxEmbedded is the most SPU programs that a file may hold, which is far above the number in any real one.
const maxEmbedded = 4096

// spuHeader starts every SPU ELF file.
var spuHeader = []byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS32), byte(elf.ELFDATA2MSB), byte(elf.EV_CURRENT)}

// IsPowerPC reports whether a file is an ELF file for the PPE.
func IsPowerPC(data []byte) bool {
	machine := machineOf(data)
	return machine == elf.EM_PPC || machine == elf.EM_PPC64
}

// machineOf returns the processor of a big-endian ELF file, or EM_NONE if data is no ELF file.
func machineOf(data []byte) elf.Machine {
	const (
		offset = 18 // of the header's e_machine, in bytes
		size   = 2
	)
	if !IsELF(data) || len(data) < offset+size {
		return elf.EM_NONE
	}
	return elf.Machine(binary.BigEndian.Uint16(data[offset:]))
}

// FindEmbedded returns the SPU executables in a PowerPC ELF file, in their order there.
func FindEmbedded(data []byte) ([]Embedded, error) {
	names := outerNames(data)
	var found []Embedded
	for offset := 0; ; offset += len(spuHeader) {
		distance := bytes.Index(data[offset:], spuHeader)
		if distance < 0 {
			return found, nil
		}
		offset += distance
		if machineOf(data[offset:]) != machineSPU {
			continue
		}
		if len(found) == maxEmbedded {
			return nil, errors.New("it has more SPU programs than any real executable")
		}
		e := Embedded{Names: names[uint64(offset)], Data: data[offset:]}
		e.describe()
		found = append(found, e)
	}
}

// describe sets Size and adds the linker's name, both from the executable's own headers. It ignores a damaged
// executable, which ReadELF will refuse.
func (e *Embedded) describe() {
	defer func() { recover() }() // debug/elf may panic on malformed files
	f, err := elf.NewFile(bytes.NewReader(e.Data))
	if err != nil {
		return
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD {
			e.Size = max(e.Size, int(segmentEnd(p)))
		}
	}
	name := linkedName(f)
	if name != "" && !slices.Contains(e.Names, name) {
		e.Names = append(e.Names, name)
	}
}

// linkedName returns the name of the linker's output file, which the SPU's linker records in an ELF note, or "".
func linkedName(f *elf.File) string {
	const (
		headerBytes = 3 * 4         // three words: the size of the owner, the size of the name, and the note's type
		owner       = "SPUNAME\x00" // follows the header, and is followed by the name
		nameOffset  = headerBytes + len(owner)
		longestName = 1024 // bytes; a longer name is cut short
	)
	note := f.Section(".note.spu_name")
	if note == nil || compressed(f) {
		return ""
	}
	text := make([]byte, longestName)
	n, _ := note.ReadAt(text, int64(nameOffset)) // the error is ignored, since most notes end before text is full
	file, _, _ := strings.Cut(string(text[:n]), "\x00")
	if file == "" {
		return ""
	}
	return path.Base(printable(file))
}

// outerNames maps file offsets of SPU executables to the names of the PowerPC file's symbols for them. A symbol may
// mark the executable itself, as in a PS3 program, or a handle that points to it, as under Linux. The names of
// handles come first.
func outerNames(data []byte) (names map[uint64][]string) {
	defer func() { recover() }() // debug/elf may panic on malformed files
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil || compressed(f) {
		return nil
	}
	symbols, _ := f.Symbols() // a stripped file has none
	names = map[uint64][]string{}
	for _, s := range symbols {
		kind := elf.ST_TYPE(s.Info)
		mayBeData := kind == elf.STT_NOTYPE || kind == elf.STT_OBJECT
		inSection := s.Section != elf.SHN_UNDEF && int(s.Section) < len(f.Sections)
		if s.Name == "" || !mayBeData || !inSection {
			continue
		}
		section := f.Sections[s.Section]
		offsetInSection := s.Value - section.Addr // a symbol's value is its address
		offset := section.Offset + offsetInSection
		inFile := section.Type != elf.SHT_NOBITS && offset < uint64(len(data))
		if !inFile {
			continue
		}
		target, isHandle := handleTarget(f, data[offset:])
		if isHandle {
			names[target] = slices.Insert(names[target], 0, printable(s.Name))
		} else if IsELF(data[offset:]) {
			names[offset] = append(names[offset], printable(s.Name))
		}
	}
	return names
}

// handleTarget tries to read the start of handle as a program handle of libspe, Linux's library for running SPU
// programs. A handle holds its own size and then two pointers. handleTarget returns the file offset that the first
// pointer leads to, and reports whether the bytes look like a handle.
func handleTarget(f *elf.File, handle []byte) (offset uint64, ok bool) {
	const (
		size32    = 12 // of a handle in a 32-bit program, in bytes
		pointer32 = 4  // the offset of its first pointer
		size64    = 24 // likewise, in a 64-bit program
		pointer64 = 8
	)
	if len(handle) < size32 {
		return 0, false
	}
	var address uint64
	size := binary.BigEndian.Uint32(handle)
	switch {
	case size == size32:
		address = uint64(binary.BigEndian.Uint32(handle[pointer32:]))
	case size == size64 && len(handle) >= size64:
		address = binary.BigEndian.Uint64(handle[pointer64:])
	default:
		return 0, false
	}
	for _, p := range f.Progs {
		if loads(p, address) {
			return p.Off + address - p.Vaddr, true
		}
	}
	return 0, false
}
