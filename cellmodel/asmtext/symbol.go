package asmtext

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A symbol is one definition of a name. A use before any definition gets the first, and a later use gets the latest.
type symbol struct {
	name  string // for a numeric label, as a use spelt it, and so not its key in the file
	kind  symbolKind
	place asm.Position // of the definition
	weak  bool         // it is global, unless another file defines the name

	// A label is at an offset in a chunk.
	chunk  *chunk
	offset int64

	// The other kinds have a value. One from .eqv also keeps its text, which is read again at each use.
	value   expr
	formula string

	remembered value // its value when it was last evaluated
	epoch      int   // the evaluator's at that time; remembered holds until that changes
	evaluating bool  // it is being evaluated, so a use of it now is circular
}

type symbolKind uint8

const (
	undefined symbolKind = iota
	label
	variable // it can be defined again
	constant
	imported // the linker gave it its value
)

// isTemporary reports whether the symbol is a numeric label or a compiler's, which no other file or tool sees.
func (s *symbol) isTemporary() bool { return strings.HasPrefix(s.name, ".L") || isDigit(s.name[0]) }

// A binding is what directives have said of a name.
type binding uint8

const (
	global binding = 1 << iota
	weak
	local
	function
	shared // by .comm
)

// has reports whether a binding has any of some bits.
func (b binding) has(bits binding) bool { return (b & bits) != 0 }

// symbol returns the latest definition of a name, or the place for its first.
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

// define returns a new definition of a name, for the caller to complete.
func (a *assembler) define(name string, kind symbolKind) *symbol {
	s := a.symbol(name)
	switch {
	case s.kind == undefined:
		a.defined = append(a.defined, s)
	case s.kind == variable && kind != constant:
		s = &symbol{name: name}
		a.symbols[name] = s
	default:
		a.fail("%s is already defined, on line %d", quote(name), s.place.Line)
		return &symbol{}
	}
	a.epoch++
	s.kind = kind
	s.place = a.statement.place
	return s
}

// label defines a name, or the next use of a number, as the address of the next byte.
func (a *assembler) label(name string) {
	switch {
	case isNumber(name):
		number := trimZeros(name)
		a.numbered[number]++
		name = numberedName(number, a.numbered[number])
	case !a.checkName(name):
		return
	}
	if a.chunk.section.class == offsets {
		a.define(name, constant).value = a.here()
		return
	}
	s := a.define(name, label)
	s.chunk = a.chunk
	s.offset = int64(len(a.chunk.data))
}

// here is the value of ".".
func (a *assembler) here() expr {
	offset := int64(len(a.chunk.data))
	if a.chunk.section.class == offsets {
		return expr{n: int64(a.chunk.offset) + offset}
	}
	return expr{n: offset, symbol: a.chunk.start}
}

// numberedName names one of the definitions of a numeric label.
func numberedName(number string, nth int) string { return trimZeros(number) + " " + strconv.Itoa(nth) }

func trimZeros(number string) string { return cmp.Or(strings.TrimLeft(number, "0"), "0") }

// checkName reports whether a symbol can have a name, and fails if not.
func (a *assembler) checkName(name string) bool {
	if !isName(name) {
		a.fail("%s cannot be the name of a symbol", quote(name))
	}
	return isName(name)
}

// assign carries out .set and "=".
func (a *assembler) assign(name, text string) {
	if name == "." {
		a.org([]string{text})
		return
	}
	a.defineAs(name, variable, text)
}

// equate carries out .eqv and "==".
func (a *assembler) equate(name, text string) {
	a.defineAs(name, constant, text).formula = trimLeft(text)
}

// defineAs gives a name the value of an expression.
func (a *assembler) defineAs(name string, kind symbolKind, text string) *symbol {
	if !a.checkName(name) {
		return &symbol{}
	}
	e := a.parse(text) // first, since it may use the definition before
	s := a.define(name, kind)
	s.value = e
	return s
}

// A common is zeroed data that several files may declare, and then share.
type common struct {
	statement   statement
	name        string
	size, align int64
}

// common carries out .comm, whose operands are a name, a size, and an alignment in bytes.
func (a *assembler) common(args []string) {
	if a.bindings[args[0]].has(local) {
		a.reserveZeroed(args[0], a.number(args[1]), a.optional(args, 2, 1))
		return
	}
	size := a.number(args[1])
	natural := int64(1) // the default alignment: the size rounded up to a power of two
	for natural < min(size, isa.Quadword) {
		natural *= 2
	}
	if !a.checkName(args[0]) {
		return
	}
	a.bindings[args[0]] |= shared
	align := a.optional(args, 2, natural)
	a.commons = append(a.commons, common{statement: a.statement, name: args[0], size: size, align: align})
}

// localCommon carries out .lcomm, which is like .comm but for one file.
func (a *assembler) localCommon(args []string) {
	size := a.number(args[1])
	const mostNatural = 8
	natural := int64(1) // the default alignment: the size rounded down to a power of two
	for 2*natural <= min(size, mostNatural) {
		natural *= 2
	}
	a.reserveZeroed(args[0], size, a.optional(args, 2, natural))
}

// reserveZeroed labels some bytes after all else in the file's .bss.
func (a *assembler) reserveZeroed(name string, size, align int64) {
	if !a.checkName(name) {
		return
	}
	current := a.chunk
	a.chunk = a.byName[".bss"].subsection(1)
	a.align(max(align, 1), 1, nil)
	a.label(name)
	a.reserve(size)
	a.chunk = current
}
