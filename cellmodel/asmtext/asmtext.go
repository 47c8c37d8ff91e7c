// Package asmtext assembles SPU source in GNU syntax, and prints images in it.
//
// [Assemble] also links: code lies from address 0, then data, then zeroed data.
// The entry is _start, or else main, or else the first instruction.
//
// It reads the source again until no symbol moves, which is usually twice, so a
// symbol may be used anywhere before its definition.
package asmtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/object"
)

const (
	// MaxSize is the most bytes that a source can make. An image larger than
	// the local store can be timed but not run.
	MaxSize = 4 << 20
	// MaxStatements is the most statements that it can have, after repeats
	// and macros have been expanded.
	MaxStatements = 2_000_000

	maxExpansion = 64 << 20 // bytes of statements
	maxDepth     = 200      // of macros, repeats and parentheses
	maxPasses    = 10
)

// An Error is the first mistake in a source.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

// An assembler holds what lasts from pass to pass.
type assembler struct {
	file     string
	symbols  map[string]*symbol
	sections []*section
	end      int  // of the last section, as laid out after the pass before
	compiled bool // the source is a compiler's, so a symbol that it lacks is no slip
	passes   int
	pass
}

// A pass is one reading of the source.
type pass struct {
	statement statement
	section   *section
	previous  *section
	stack     []*section
	locals    map[string]int // how often each numeric label has been defined
	macros    map[string]*macro
	defined   []*symbol

	size, statements, expanded, depth, calls int

	moved    *Error // at a symbol whose value is not that of the pass before
	err      *Error
	unlinked *Error
	ended    bool
}

// Assemble returns the image of a source, or an [*Error].
func Assemble(file, source string) (*object.Image, error) {
	statements, err := split(file, source)
	if err != nil {
		return nil, err
	}
	a := &assembler{file: file, symbols: map[string]*symbol{}}
	for {
		a.read(statements)
		switch {
		case a.ended && a.err != nil:
			return nil, a.err
		case a.passes == 1 || a.moved != nil && a.passes < maxPasses:
			continue
		case a.err != nil:
			return nil, a.err
		case a.moved != nil:
			return nil, a.moved
		}
		return a.image()
	}
}

func (a *assembler) read(statements []statement) {
	a.passes++
	a.pass = pass{locals: map[string]int{}, macros: map[string]*macro{}}
	for _, s := range a.sections {
		s.data, s.code = s.data[:0], s.code[:0]
	}
	a.enter(".text", "")
	a.run(statements)
	for _, s := range a.defined {
		if s.value != s.before || s.section != s.sectionBefore {
			a.moved = &Error{a.file, s.line, fmt.Sprintf("the value of %s does not settle: it depends on itself", quote(s.name))}
		}
		s.before, s.sectionBefore = s.value, s.section
	}
	if a.passes == 1 {
		a.moved = nil
	}
	a.layOut()
}

// fail records the pass's first error. The pass goes on, since the cause may be
// a symbol that is not yet in its place.
func (a *assembler) fail(format string, args ...any) {
	if a.err == nil {
		a.err = a.errorf(format, args...)
	}
}

// abort ends the assembly with an error.
func (a *assembler) abort(format string, args ...any) {
	if !a.ended {
		a.err, a.ended = a.errorf(format, args...), true
	}
}

func (a *assembler) errorf(format string, args ...any) *Error {
	return &Error{a.file, a.statement.line, fmt.Sprintf(format, args...)}
}

// quote shows a piece of the source in a message.
func quote(text string) string { return fmt.Sprintf("%.40q", text) }

func (a *assembler) run(statements []statement) {
	for i := 0; i < len(statements) && !a.ended; i++ {
		a.statement = statements[i]
		if a.count(a.statement.text); a.ended {
			return
		}
		if label, ok := strings.CutSuffix(a.statement.text, ":"); ok && isName(label) {
			a.label(label)
			continue
		}
		word, rest := cutWord(a.statement.text)
		lower := strings.ToLower(word)
		switch m := a.macros[lower]; {
		case word != "" && strings.HasPrefix(rest, "="):
			a.assign(word, strings.TrimLeft(rest, "="))
		case m != nil:
			a.call(m, rest)
		case closers[lower] != "":
			i += a.block(lower, rest, statements[i+1:])
		case lower == ".end":
			return
		case strings.HasPrefix(word, "."):
			a.directive(lower, rest)
		default:
			a.instruction(lower, rest)
		}
	}
}

// count charges a statement to the limits.
func (a *assembler) count(text string) {
	a.statements++
	if a.expanded += len(text); a.statements > MaxStatements || a.expanded > maxExpansion {
		a.abort("the source expands to more than %d statements or %d MiB: repeat less", MaxStatements, maxExpansion>>20)
	}
}

func (a *assembler) image() (*object.Image, error) {
	m := object.New(a.file, a.end)
	for _, s := range a.sections {
		if s.kind == discarded {
			continue
		}
		copy(m.Bytes[s.base:], s.data)
		for _, c := range s.code {
			word := (s.base + c.offset) / 4
			m.Code[word], m.Lines[word] = true, asm.Position{File: a.file, Line: c.line}
		}
	}
	first := slices.Index(m.Code, true)
	if first < 0 {
		return nil, fmt.Errorf("%s has no instructions: give SPU assembly or an SPU ELF file", a.file)
	}
	m.Entry = 4 * first
	for _, name := range []string{"main", "_start"} {
		if s := a.symbols[name]; s != nil && s.pass == a.passes && m.IsCode(int(s.address())) {
			m.Entry = int(s.address())
		}
	}
	var symbols []object.Symbol
	for _, s := range a.defined {
		if s.section != nil && s.section.kind != discarded && !s.isLocal() {
			symbols = append(symbols, object.Symbol{Name: s.name, Address: int(s.address()), Routine: s.declared})
		}
	}
	m.SetSymbols(symbols)
	if a.unlinked != nil {
		m.Unlinked = a.unlinked
	}
	return m, nil
}

// A section's kind decides its place in the image.
type kind uint8

const (
	text kind = iota
	data
	zeroed
	discarded // debugging data and notes
)

type section struct {
	name  string
	kind  kind
	align int
	base  int
	data  []byte
	code  []instruction
}

type instruction struct{ offset, line int }

// maxSections is far above one for each function that fits a local store.
const maxSections = 20_000

// enter makes a section the current one. Without flags, its name gives its kind.
func (a *assembler) enter(name, flags string) {
	a.previous = a.section
	key := a.symbol("section " + name)
	if key.section == nil {
		if len(a.sections) == maxSections {
			a.abort("there are more than %d sections", maxSections)
		}
		s := &section{name: name, kind: data, align: 16}
		has := func(prefixes ...string) bool {
			return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
		}
		switch {
		case strings.Contains(flags, "x") || has(".text") || name == ".init" || name == ".fini":
			s.kind = text
		case has(".bss", ".sbss"):
			s.kind = zeroed
		case has(".debug", ".comment", ".note", ".stab"):
			s.kind = discarded
		}
		key.section, a.sections = s, append(a.sections, s)
	}
	a.section = key.section
}

func (a *assembler) layOut() {
	slices.SortStableFunc(a.sections, func(s, t *section) int { return cmp.Compare(s.kind, t.kind) })
	end, moved := 0, false
	for _, s := range a.sections {
		if s.kind != discarded {
			base := (end + s.align - 1) &^ (s.align - 1)
			moved, s.base, end = moved || base != s.base, base, base+len(s.data)
		}
	}
	if end > MaxSize {
		a.abort("the sections, once aligned, take more than %d MiB", MaxSize>>20)
	}
	if (moved || end != a.end) && a.moved == nil {
		a.moved = a.errorf("the size of the program does not settle: it depends on itself")
	}
	a.end = end
}

// reserve adds n zeros to the current section, and returns them.
func (a *assembler) reserve(n int64) []byte {
	s, limit := a.section, MaxSize
	if s.kind == discarded {
		limit = maxExpansion
	}
	switch {
	case n < 0:
		a.fail("the size %d is negative", n)
		return nil
	case n > int64(limit-a.size):
		a.abort("the program takes more than %d MiB, far more than a local store has", MaxSize>>20)
		return nil
	case s.kind != discarded || n > 1<<10:
		a.size += int(n)
	}
	s.data = append(s.data, make([]byte, n)...)
	return s.data[len(s.data)-int(n):]
}

// here is the address of the next byte.
func (a *assembler) here() int64 { return int64(a.section.base + len(a.section.data)) }
