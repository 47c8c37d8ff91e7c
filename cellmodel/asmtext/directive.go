package asmtext

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/suggest"
)

// A directive describes an assembler directive, such as .align.
type directive struct {
	least, most int // the range of the number of operands
	do          func(a *assembler, args []string)
}

// many is the value of directive.most for a directive that takes any number of operands.
const many = math.MaxInt

// A directiveTable maps a name, with its dot, to a directive.
type directiveTable map[string]directive

// These tables never change once init has filled them. They cannot have initialisers, because the directives'
// functions refer back to them, which would be an initialisation cycle.
var (
	// directives has every directive except the conditionals (see ifTests) and those that open a block (see closers).
	directives directiveTable
	// undotted maps a directive's name without the dot to its full name. It omits names that are also mnemonics.
	undotted map[string]string
)

// add registers one directive under each of names, which are separated by spaces.
func (t directiveTable) add(names string, least, most int, do func(a *assembler, args []string)) {
	for name := range strings.FieldsSeq(names) {
		t[name] = directive{least: least, most: most, do: do}
	}
}

// addList is like add, for a directive that takes any number of operands and calls the given function on each.
func (t directiveTable) addList(names string, do func(a *assembler, arg string)) {
	t.add(names, 0, many, func(a *assembler, args []string) {
		for _, arg := range args {
			if !a.aborted {
				do(a, arg)
			}
		}
	})
}

func init() {
	directives = directiveTable{}
	directives.addSectionDirectives()
	directives.addAlignmentDirectives()
	directives.addDataDirectives()
	directives.addSymbolDirectives()
	directives.addControlDirectives()
	undotted = map[string]string{}
	for _, name := range directiveNames() {
		bare := strings.TrimPrefix(name, ".")
		if _, isInstruction := lookUpMnemonic(bare); !isInstruction {
			undotted[bare] = name
		}
	}
}

// directiveNames returns the names of all directives, sorted.
func directiveNames() []string {
	names := slices.Clone(continuations)
	names = slices.AppendSeq(names, maps.Keys(directives))
	names = slices.AppendSeq(names, maps.Keys(ifTests))
	names = slices.AppendSeq(names, maps.Keys(closers))
	slices.Sort(names)
	return names
}

// addSectionDirectives registers the directives that choose where the next bytes go.
func (t directiveTable) addSectionDirectives() {
	for _, name := range []string{".text", ".data", ".rodata"} {
		t.add(name, 0, 1, func(a *assembler, args []string) {
			s := a.section(name, "", "")
			subsection := a.optional(args, 0, defaultSubsection)
			a.enter(s, subsection)
		})
	}
	t.add(".bss", 0, 3, func(a *assembler, args []string) {
		if len(args) > 1 { // ".bss name,size" is another spelling of .lcomm
			a.localCommon(args)
			return
		}
		subsection := a.optional(args, 0, defaultSubsection)
		a.enter(a.byName[".bss"], subsection)
	})
	t.add(".section .section.s .sect .sect.s", 1, many, (*assembler).namedSection)
	t.add(".subsection", 1, 1, func(a *assembler, args []string) { a.enter(a.chunk.section, a.number(args[0])) })
	t.add(".pushsection", 1, many, (*assembler).pushSection)
	t.add(".popsection", 0, 0, (*assembler).popSection)
	t.add(".previous", 0, 0, (*assembler).previousSection)
	t.add(".struct .offset", 0, 1, (*assembler).structure)
	t.add(".org", 1, 2, (*assembler).org)
}

// addAlignmentDirectives registers the directives that pad to a multiple of some unit. The first operand of .balign is
// the unit in bytes, and that of .p2align and .align is its logarithm to base 2.
func (t directiveTable) addAlignmentDirectives() {
	fillerSizes := map[string]int64{"": 1, "w": 2, "l": 4} // bytes of the fill pattern, by the directive's suffix
	for suffix, size := range fillerSizes {
		t.add(".balign"+suffix, 0, 3, func(a *assembler, args []string) {
			const defaultUnit = 1 // byte, so nothing is padded
			unit := a.optional(args, 0, defaultUnit)
			a.align(max(unit, 1), size, args)
		})
		t.add(".p2align"+suffix, 0, 3, func(a *assembler, args []string) {
			const defaultExponent = 0 // a unit of 1 byte, so nothing is padded
			exponent := a.optional(args, 0, defaultExponent)
			a.align(powerOfTwo(exponent), size, args)
		})
	}
	t.add(".align", 0, 3, func(a *assembler, args []string) {
		const toQuadword = 4 // the default exponent, which aligns to 16 bytes
		exponent := a.optional(args, 0, toQuadword)
		a.align(powerOfTwo(exponent), fillerSizes[""], args)
	})
}

// powerOfTwo returns 2 to the power of exponent. If exponent is negative or above 62 it returns 2⁶², which align
// rejects.
func powerOfTwo(exponent int64) int64 {
	const largest = 62
	if exponent < 0 || exponent > largest {
		return 1 << largest
	}
	return 1 << exponent
}

// addDataDirectives registers the directives that emit data. Each map in it is keyed by the size of one item in bytes.
func (t directiveTable) addDataDirectives() {
	integers := map[int]string{
		1: ".byte .dc.b",
		2: ".short .hword .half .2byte .dc .dc.w",
		4: ".long .int .word .4byte .dc.l .dc.a",
		8: ".quad .8byte",
	}
	for size, names := range integers {
		t.addList(names, func(a *assembler, arg string) { a.integer(arg, size) })
	}
	t.addList(".octa", (*assembler).octa)
	t.addList(".uleb128", (*assembler).unsignedLEB128)
	t.addList(".sleb128", (*assembler).signedLEB128)
	t.addList(".float .single .ffloat .dc.s", func(a *assembler, arg string) { a.float(arg, singleSize) })
	t.addList(".double .dfloat .dc.d", func(a *assembler, arg string) { a.float(arg, doubleSize) })
	t.addList(".ascii", func(a *assembler, arg string) { a.characters(a.literal(arg), 1) })
	terminated := map[int64]string{1: ".asciz .string .string8", 2: ".string16", 4: ".string32", 8: ".string64"}
	for size, names := range terminated {
		t.addList(names, func(a *assembler, arg string) { a.characters(a.literal(arg)+"\x00", size) })
	}
	filled := map[int64]string{1: ".space .skip .zero .ds.b .dcb.b", 2: ".ds .ds.w .dcb .dcb.w", 4: ".ds.l .dcb.l"}
	for size, names := range filled {
		t.add(names, 1, 2, func(a *assembler, args []string) {
			count := a.number(args[0])
			value := a.optional(args, 1, 0)
			a.fill(count, size, value)
		})
	}
	t.add(".fill", 1, 3, (*assembler).repeatedItem)
	t.add(".incbin", 1, 3, (*assembler).includeBytes)
	t.add(".nop", 0, 0, func(a *assembler, _ []string) { a.instruction("nop", "") })
}

// addSymbolDirectives registers the directives that define symbols or give them attributes.
func (t directiveTable) addSymbolDirectives() {
	t.add(".comm .common", 2, 3, (*assembler).common)
	t.add(".lcomm", 2, 3, (*assembler).localCommon)
	t.add(".set .equ .def .weakref", 2, 2, func(a *assembler, args []string) { a.assign(args[0], args[1]) })
	t.add(".equiv", 2, 2, func(a *assembler, args []string) { a.defineAs(args[0], constant, args[1]) })
	t.add(".eqv", 2, 2, func(a *assembler, args []string) { a.equate(args[0], args[1]) })
	declarations := map[binding]string{global: ".global .globl .xdef", weak: ".weak", local: ".local"}
	for b, names := range declarations {
		t.addList(names, func(a *assembler, name string) { a.bindings[name] |= b })
	}
	t.add(".type", 1, 2, func(a *assembler, args []string) {
		name, elfType := cutWord(strings.Join(args, " "))       // the comma is optional
		if strings.Contains(strings.ToLower(elfType), "func") { // as in @function or STT_FUNC
			a.bindings[name] |= function
		}
	})
}

// addControlDirectives registers the directives that steer the assembly, and those that are accepted and ignored.
func (t directiveTable) addControlDirectives() {
	t.add(".include", 1, 1, (*assembler).include)
	t.add(".exitm .mexit", 0, 0, (*assembler).exitMacro)
	t.addList(".purgem", func(a *assembler, name string) { delete(a.macros, strings.ToLower(name)) })
	t.add(".end", 0, 1, func(a *assembler, _ []string) { a.ended = true })
	t.add(".endm .endr", 0, 0, func(a *assembler, _ []string) {
		a.fail("%s has nothing to close", quote(a.statement.text))
	})
	t.add(".error .err .abort", 0, many, func(a *assembler, args []string) {
		message := strings.Join(args, ", ")
		a.fail("the source says: %.200q", strings.Trim(message, `"`))
	})
	t.add(".reloc", 2, 3, func(a *assembler, args []string) {
		// These two relocation types have no effect on a program that runs at the address that it was linked for.
		relocation := args[1]
		if !strings.HasSuffix(relocation, "SPU_ADD_PIC") && !strings.HasSuffix(relocation, "NONE") {
			a.fail("the relocation %s is not supported: write the operand instead", quote(relocation))
		}
	})
	// These directives only affect debuggers, listings, messages or dynamic linking, so they are ignored.
	t.add(`.file .loc .loc_mark_labels .line .size .ident .version .symver .gnu_attribute .brinfo .extern .xref
		.hidden .internal .protected .stabs .stabn .stabd .func .endfunc .noaltmacro
		.list .nolist .title .sbttl .psize .eject .print .warning`, 0, many, func(*assembler, []string) {})
}

// directive carries out the directive name, whose operand text is rest. An unknown directive is an error, unless it can
// only be debugging data: it starts with .cfi_, or it is in a section that is not loaded.
func (a *assembler) directive(name, rest string) {
	d, known := directives[name]
	args := operands(nil, rest)
	switch {
	case known && len(args) < d.least:
		a.fail("%s needs more operands: at least %d", name, d.least)
	case known && len(args) > d.most:
		a.fail("%s has too many operands: it takes at most %d", name, d.most)
	case known:
		d.do(a, args)
	case strings.HasPrefix(name, ".cfi_") || a.chunk.section.class == unloaded: // debugging data
	case a.err != nil: // only the first error is reported, so skip the search for a suggestion
	default:
		advice := suggest.Or(name, directiveNames(), "remove it, or link with an SPU toolchain")
		a.fail("unknown directive %s: %s", quote(name), advice)
	}
}

// optional returns the value of args[i], or otherwise if that operand is absent or empty.
func (a *assembler) optional(args []string, i int, otherwise int64) int64 {
	if i >= len(args) || args[i] == "" {
		return otherwise
	}
	return a.number(args[i])
}
