package object

import (
	"debug/dwarf"
	"debug/elf"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// readLines fills in m.Lines from a file's DWARF data. It ignores data that it cannot read, and a file that
// is [compressed].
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
		readable := lines != nil && err == nil
		if readable && !seen[table] {
			seen[table] = true
			readLineTable(m, lines)
		}
		units.SkipChildren()
	}
}

// readLineTable copies one DWARF line table to m.Lines. Each row of the table covers the words up to the next row's
// address. Where rows overlap, the first one read wins: a later row stops at the first word that already has a line.
func readLineTable(m *Image, lines *dwarf.LineReader) {
	var row, next dwarf.LineEntry
	for lines.Next(&next) == nil {
		coversCode := row.File != nil && !row.EndSequence // false until the first row has been read
		if coversCode {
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
