package asmtext

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A symbol is one definition of a name. .set can redefine a name, and each definition is a separate symbol. A use
// refers to the latest definition above it, or to the first definition if there is none above it.
type symbol struct {
	// name is the symbol's key in file.symbols, except that a use of a numeric label replaces it with the spelling of
	// that use, such as "1f", for error messages.
	name  string
	kind  symbolKind
	place asm.Position // where it is defined
	weak  bool         // it is global, but another file's definition overrides it

	// A label is at an offset in a chunk, which is a subsection.
	chunk  *chunk
	offset int64

	// The other kinds have a value. A symbol from .eqv also keeps its text as formula, which is parsed again at each
	// use.
	value   expr
	formula string

	cached     value // its value when it was last evaluated
	epoch      int   // evaluator.epoch at that time; cached is valid while the two are equal
	evaluating bool  // it is being evaluated, so a use of it now is circular
}

type symbolKind uint8

const (
	undefined symbolKind = iota
	label
	variable // defined by .set or "=", and may be defined again
	constant // defined by .equiv or .eqv, or as a label under .struct
	imported // the linker gave it its value
)

// isNumeric reports whether s is a numeric label, such as "1:".
func (s *symbol) isNumeric() bool { return isDigit(s.name[0]) }

// isTemporary reports whether s is a numeric label or a compiler's .L label. Neither appears in the symbol table.
func (s *symbol) isTemporary() bool { return strings.HasPrefix(s.name, ".L") || s.isNumeric() }

// A binding is the set of attributes that directives such as .global, .weak and .type have given to a name.
type binding uint8

const (
	global binding = 1 << iota
	weak
	local    // declared by .local, so that a later .comm does not share it with other files
	function // declared a function by .type
	shared   // declared by .comm
)

// has reports whether b has at least one of bits.
func (b binding) has(bits binding) bool { return (b & bits) != 0 }

// symbol returns the latest definition of name. If there is none, it returns an undefined symbol, which the first
// definition will fill in.
func (f *file) symbol(name string) *symbol {
	s := f.symbols[name]
	if s == nil {
		s = &symbol{name: name}
		f.symbols[name] = s
	}
	return s
}

func (f *file) isDefined(name string) bool {
	s := f.symbols[name]
	return s != nil && s.kind != undefined
}

// define returns a new definition of a name, for the caller to complete. If the name cannot be defined again, it
// records an error and returns a symbol that nothing refers to.
func (a *assembler) define(name string, kind symbolKind) *symbol {
	s := a.symbol(name)
	switch {
	case s.kind == undefined:
		a.defined = append(a.defined, s)
	case s.kind == variable && kind != constant: // earlier uses keep the old definition
		s = &symbol{name: name}
		a.symbols[name] = s
	default:
		a.fail("%s is already defined, on line %d", quote(name), s.place.Line)
		return &symbol{}
	}
	a.epoch++ // invalidates the cached values, which may depend on this symbol
	s.kind = kind
	s.place = a.statement.place
	return s
}

// label defines name as the address of the next byte. A numeric name, such as "1", may be defined many times.
func (a *assembler) label(name string) {
	if allDigits(name) {
		number := trimZeros(name)
		a.numbered[number]++
		name = numberedName(number, a.numbered[number])
	} else if !a.checkName(name) {
		return
	}
	if a.inStruct() {
		s := a.define(name, constant)
		s.value = a.here()
		return
	}
	s := a.define(name, label)
	s.chunk = a.chunk
	s.offset = int64(len(a.chunk.data))
}

// inStruct reports whether a .struct directive is in force. It lays out a record, so its labels are the offsets of
// fields, and not addresses.
func (a *assembler) inStruct() bool { return a.chunk.section.class == offsets }

// here returns the value of ".", the address of the next byte. Under .struct, that is a plain number.
func (a *assembler) here() expr {
	offset := int64(len(a.chunk.data))
	if a.inStruct() {
		return expr{n: int64(a.chunk.offset) + offset}
	}
	return expr{n: offset, symbol: a.chunk.start}
}

// numberedName returns the key in file.symbols for the nth definition of the numeric label number, which has no
// leading zeros. The space in the key keeps it apart from every name that a source can write.
func numberedName(number string, nth int) string { return number + " " + strconv.Itoa(nth) }

// trimZeros removes the leading zeros of a number, so that 01 and 1 are one label.
func trimZeros(number string) string { return cmp.Or(strings.TrimLeft(number, "0"), "0") }

// checkName reports whether name is valid for a symbol, and records an error if it is not.
func (a *assembler) checkName(name string) bool {
	if !isName(name) {
		a.fail("%s cannot be the name of a symbol", quote(name))
		return false
	}
	return true
}

// assign carries out .set and "=". An assignment to "." is an .org.
func (a *assembler) assign(name, text string) {
	if name == "." {
		a.org([]string{text})
		return
	}
	a.defineAs(name, variable, text)
}

// equate carries out .eqv and "==".
func (a *assembler) equate(name, text string) {
	s := a.defineAs(name, constant, text)
	s.formula = trimLeft(text)
}

// defineAs defines name as the expression in text, and returns the new symbol. After an error, it may return a symbol
// that nothing refers to.
func (a *assembler) defineAs(name string, kind symbolKind, text string) *symbol {
	if !a.checkName(name) {
		return &symbol{}
	}
	e := a.parse(text) // before define, since text may use the previous definition of name
	s := a.define(name, kind)
	s.value = e
	return s
}
