// Package asmtext assembles and links SPU source as GNU's as and ld do. docs/exec.md lists the syntax that it accepts.
//
// An SPU is one of the Cell's vector processors, and the PPE is the PowerPC core that starts it. An SPU's code and data
// lie in its own memory, the local store, which it loads and stores in quadwords of 16 bytes. It reaches the rest of
// the chip through numbered ports called channels. docs/glossary.md explains the Cell's other terms.
//
// A pass reads each source from top to bottom and then gives the sections their addresses. Forward references are
// handled in two ways:
//
//   - An operand or data item that depends on a later symbol or on an address gets a fixup: a function that writes its
//     bytes after the last pass.
//   - A size, a repeat count or a condition changes the layout, so it cannot wait for a fixup. The assembler guesses
//     its value, and repeats the pass with corrected guesses until every guess is right.
//
// The program's entry point is _start, or else main, or else the first instruction.
package asmtext

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/object"
)

const (
	// MaxSize is the most bytes that a program can have. An image larger than the local store can be timed but not run.
	MaxSize = 4 * mebibyte
	// MaxStatements is the most statements that a program can have, after repeats and macros have been expanded.
	MaxStatements = 2_000_000

	maxExpansion = 64 * mebibyte // the most bytes of source text, after expansion; see charge
	maxDepth     = 200           // the deepest nesting of macros, repeats, included files, #if or expressions
	maxPasses    = 10            // the most passes in which the guesses may converge
)

const (
	kibibyte = 1 << 10
	mebibyte = 1 << 20
)

// A Source is one file of assembly. A name that ends in .S or .sx asks for the C preprocessor.
type Source struct {
	Name string
	Text string
}

// Options are what a command line gives to an assembler.
type Options struct {
	// Defines are macros for the C preprocessor, each as NAME or NAME=VALUE. If there are any, every source is
	// preprocessed, whatever its name.
	Defines []string
	// Folders are searched by #include, .include and .incbin.
	Folders []string
	// ReadFile returns a file that a source names. If it is nil, no file can be included.
	ReadFile func(path string) ([]byte, error)
}

// An Error is the first mistake in the sources.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

func errorAt(place asm.Position, format string, args ...any) *Error {
	return &Error{File: place.File, Line: place.Line, Cause: fmt.Sprintf(format, args...)}
}

// quote returns the first 40 characters of text in quotes, for an error message.
func quote(text string) string { return fmt.Sprintf("%.40q", text) }

// Assemble returns the image of one source that includes no files. file is the source's name, as in [Source]. A mistake
// that can be traced to a line is returned as an [*Error].
func Assemble(file, source string) (*object.Image, error) {
	return Link([]Source{{Name: file, Text: source}}, Options{})
}

// Link assembles sources, each with its own local symbols, and links them in the order given.
//
// An address, an immediate or an integer of at most 8 bytes may use a symbol that no source defines. Link then sets
// [object.Image.Unlinked], and the image can be timed but not run. Elsewhere, as in a size, a condition or a register's
// number, an undefined symbol is an error. An undefined numeric or .L label is an error even in an address.
func Link(sources []Source, options Options) (*object.Image, error) {
	if len(sources) == 0 {
		return nil, errors.New("there is no source to assemble")
	}
	library := newLibrary(options)
	files := make([][]statement, len(sources))
	for i, source := range sources {
		var err error
		files[i], err = library.parse(source)
		if err != nil {
			return nil, err
		}
	}
	var guesses []int64
	for pass := 1; ; pass++ {
		a := &assembler{library: library, earlier: guesses, globals: map[string]*symbol{}, outside: map[int]string{}}
		for i, statements := range files {
			a.readFile(sources[i].Name, statements)
		}
		a.link()
		var wrong *Error
		guesses, wrong = a.checkGuesses()
		switch {
		case wrong == nil:
			return a.finish()
		case pass == maxPasses:
			return nil, wrong
		}
	}
}

// An assembler holds the state of one pass over all the sources.
type assembler struct {
	library *library
	earlier []int64 // the value of each guess as the previous pass computed it, in the order of the guesses
	guesses []guess // those that this pass has made so far
	fixups  []fixup

	files     []*file
	*file                        // the file being read
	statement statement          // the statement being read or fixed up; errors are reported at its line
	globals   map[string]*symbol // the definitions that every file can use, by name; link fills it

	placed bool // the sections have their addresses
	end    int  // the address after the program's last byte; valid once placed is set

	// How much of each limit has been used.
	size         int // bytes, against MaxSize
	sectionCount int // against maxSections
	statements   int // against MaxStatements
	expanded     int // bytes, against maxExpansion
	depth        int // against maxDepth

	evaluator

	err      *Error         // the first error of the pass
	unlinked *Error         // why the image cannot run
	outside  map[int]string // see [object.Image.Outside]
	aborted  bool           // an error has ended the assembly: nothing more is read or evaluated
}

// fail records an error at the current statement, unless the pass already has an error. It aborts the pass only if no
// guess has been made yet. After a guess, the error may come from a wrong guess and vanish in the next pass.
func (a *assembler) fail(format string, args ...any) {
	if a.err == nil {
		a.err = errorAt(a.statement.place, format, args...)
	}
	if len(a.guesses) == 0 {
		a.aborted = true
	}
}

// abort is like fail, but always ends the assembly.
func (a *assembler) abort(format string, args ...any) {
	a.fail(format, args...)
	a.aborted = true
}

// cannotRun records the first reason why the image can be timed but not run.
func (a *assembler) cannotRun(format string, args ...any) {
	if a.unlinked == nil {
		a.unlinked = errorAt(a.statement.place, format, args...)
	}
}

// charge adds statements and bytes to the totals, and aborts if either total passes its limit. This bounds the time and
// memory that a short source can consume through macros and repeats. Besides source text, bytes stands for other
// memory that the assembler takes, and for steps of evaluation.
func (a *assembler) charge(statements, bytes int) {
	a.statements += statements
	a.expanded += bytes
	if a.statements > MaxStatements || a.expanded > maxExpansion {
		a.abort("the source expands to more than %d statements or %d MiB: repeat less",
			MaxStatements, maxExpansion/mebibyte)
	}
}

// A fixup completes a statement once the sections have their addresses.
type fixup struct {
	statement statement
	apply     func()
}

// later adds a fixup for the current statement, so that apply runs after the last pass.
func (a *assembler) later(apply func()) {
	a.charge(0, nodeBytes)
	a.fixups = append(a.fixups, fixup{statement: a.statement, apply: apply})
}

// A guess is a number that a statement needed before its value could be computed.
type guess struct {
	statement statement
	used      int64        // the value that this pass assumed
	compute   func() int64 // returns the true value; call it only after the sections have their addresses
}

// guess records a guess whose true value compute will return, and returns the value to assume for now. That is the
// value that the previous pass computed for the guess with the same index, or zero if there was no such guess.
func (a *assembler) guess(compute func() int64) int64 {
	g := guess{statement: a.statement, compute: compute}
	index := len(a.guesses)
	if index < len(a.earlier) {
		g.used = a.earlier[index]
	}
	a.guesses = append(a.guesses, g)
	return g.used
}

// checkGuesses returns the true value of each guess, for the next pass. If any guess was wrong, it also returns the
// error to report should the guesses never converge. An aborted pass has no wrong guess, so that it is the last.
func (a *assembler) checkGuesses() (values []int64, wrong *Error) {
	if a.aborted {
		return nil, nil
	}
	// If a guess cannot be evaluated, that probably caused the pass's other errors, so its error takes precedence.
	passErr := a.err
	a.err = nil
	for _, g := range a.guesses {
		a.statement = g.statement
		right := g.compute()
		if right != g.used && wrong == nil {
			wrong = errorAt(g.statement.place, "this statement's value does not settle: it depends on itself")
		}
		values = append(values, right)
	}
	if a.err == nil {
		a.err = passErr
	}
	return values, wrong
}

// finish runs the fixups of the last pass, and returns the image or the first error.
func (a *assembler) finish() (*object.Image, error) {
	for _, f := range a.fixups {
		if a.err != nil {
			break
		}
		a.statement = f.statement
		f.apply()
	}
	if a.err != nil {
		return nil, a.library.explain(a.err)
	}
	m := a.image()
	if !slices.Contains(m.Code, true) {
		return nil, fmt.Errorf("%s has no instructions: give SPU assembly or an SPU ELF file", m.Name)
	}
	return m, nil
}
