package asmtext

import "github.com/cellbench/cellbench/cellmodel/isa"

// A common is a .comm declaration: zeroed data that several files may declare, and then share.
type common struct {
	statement   statement
	name        string
	size, align int64 // in bytes
}

// alignOperand is the index of the alignment among the operands of .comm and .lcomm.
const alignOperand = 2

// common carries out .comm, whose operands are a name, a size, and an optional alignment in bytes. A name that .local
// has declared gets its space at once, and is not shared. The default alignments, here and in localCommon, are those
// of GNU's tools.
func (a *assembler) common(args []string) {
	name := args[0]
	size := a.number(args[1])
	if a.bindings[name].has(local) {
		const unaligned = 1
		align := a.optional(args, alignOperand, unaligned)
		a.reserveInBSS(name, size, align)
		return
	}
	if !a.checkName(name) {
		return
	}
	a.bindings[name] |= shared
	natural := int64(1) // the default alignment: the size rounded up to a power of two, at most a quadword
	for natural < min(size, isa.Quadword) {
		natural *= 2
	}
	align := a.optional(args, alignOperand, natural)
	a.commons = append(a.commons, common{statement: a.statement, name: name, size: size, align: align})
}

// localCommon carries out .lcomm, which has the operands of .comm but defines a symbol that is local to its file.
func (a *assembler) localCommon(args []string) {
	name := args[0]
	size := a.number(args[1])
	const mostNatural = 8 // bytes
	natural := int64(1)   // the default alignment: the size rounded down to a power of two, at most mostNatural
	for 2*natural <= min(size, mostNatural) {
		natural *= 2
	}
	align := a.optional(args, alignOperand, natural)
	a.reserveInBSS(name, size, align)
}

// reserveInBSS is like labelZeros, but the bytes go in the file's .bss, after its default subsection.
func (a *assembler) reserveInBSS(name string, size, align int64) {
	if !a.checkName(name) {
		return
	}
	current := a.chunk
	a.chunk = a.byName[".bss"].subsection(defaultSubsection + 1)
	a.labelZeros(name, size, align)
	a.chunk = current
}

// labelZeros appends size zero bytes to the current chunk, aligned to align, and labels them name.
func (a *assembler) labelZeros(name string, size, align int64) {
	a.alignTo(align)
	a.label(name)
	a.reserve(size)
}

// allocateCommons reserves space for each .comm symbol that has no strong global definition. If several files declare
// the symbol, it gets the largest of their sizes and alignments.
func (a *assembler) allocateCommons() {
	var merged []common
	index := map[string]int{} // in merged, by name
	for _, f := range a.files {
		for _, c := range f.commons {
			i, seen := index[c.name]
			definition := a.globals[c.name]
			switch {
			case definition != nil && !definition.weak: // the definition serves for the .comm symbol
			case seen:
				merged[i].size = max(merged[i].size, c.size)
				merged[i].align = max(merged[i].align, c.align)
			default:
				index[c.name] = len(merged)
				merged = append(merged, c)
			}
		}
	}
	a.readFile(commonSection, nil) // the space belongs to no source, so it gets a file of its own
	const noFlags, noType = "", ""
	space := a.section(commonSection, noFlags, noType)
	a.enter(space, defaultSubsection)
	for _, c := range merged {
		a.statement = c.statement
		a.labelZeros(c.name, c.size, c.align)
		a.globals[c.name] = a.symbols[c.name]
	}
}
