// Package asmtext assembles and links SPU source as GNU's as and ld do.
//
// Each source is read from top to bottom. Bytes that depend on a later symbol or on an address are left to a fixup,
// which runs when all sections have their places. A size or a condition cannot wait so long: it is guessed, and the
// sources are read again until every guess is right.
//
// The entry is _start, or else main, or else the first instruction.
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
	MaxSize = 4 << 20
	// MaxStatements is the most statements that it can have, after repeats and macros have been expanded.
	MaxStatements = 2_000_000

	maxExpansion = 64 << 20 // bytes of statements
	maxDepth     = 200      // of macros, repeats, included files and parentheses
	maxReadings  = 10       // of the sources, for the guesses to settle
)

// A Source is one file of assembly. A name that ends in .S or .sx asks for the C preprocessor.
type Source struct {
	Name string
	Text string
}

// Options are what a command line gives to an assembler.
type Options struct {
	// Defines are the preprocessor's macros, each as NAME or NAME=VALUE. With any, every source is preprocessed.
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

// quote shows a piece of the source in a message.
func quote(text string) string { return fmt.Sprintf("%.40q", text) }

// Assemble returns the image of one source that includes no files. A mistake in it is an [*Error].
func Assemble(file, source string) (*object.Image, error) {
	return Link([]Source{{Name: file, Text: source}}, Options{})
}

// Link assembles sources, each with its own local symbols, and joins them in their order. A symbol that none defines
// is no error, but the image is then [object.Image.Unlinked].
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
	for reading := 1; ; reading++ {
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
		case reading == maxReadings:
			return nil, wrong
		}
	}
}

// An assembler makes one reading of all the sources.
type assembler struct {
	library *library
	earlier []int64 // the right value of each guess, according to the reading before
	guesses []guess
	fixups  []fixup

	files     []*file
	*file               // the one being read
	statement statement // the one being read or fixed up, to which an error belongs
	globals   map[string]*symbol

	placed bool // the sections have their addresses
	end    int  // the address after the last byte, once they have

	// What has been used of each limit.
	size         int // bytes, of MaxSize
	sectionCount int // of maxSections
	statements   int // of MaxStatements
	expanded     int // bytes, of maxExpansion
	depth        int // of maxDepth

	evaluator

	err      *Error         // the first
	unlinked *Error         // why the image cannot run
	outside  map[int]string // see [object.Image.Outside]
	aborted  bool           // the reading is to stop
}

// fail records the first error. If that may be the fault of a guess, the reading goes on.
func (a *assembler) fail(format string, args ...any) {
	if a.err == nil {
		a.err = errorAt(a.statement.place, format, args...)
	}
	if len(a.guesses) == 0 {
		a.aborted = true
	}
}

// abort ends the assembly with an error.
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

// charge counts statements and their bytes against the limits.
func (a *assembler) charge(statements, bytes int) {
	a.statements += statements
	a.expanded += bytes
	if a.statements > MaxStatements || a.expanded > maxExpansion {
		a.abort("the source expands to more than %d statements or %d MiB: repeat less", MaxStatements, maxExpansion>>20)
	}
}

// A fixup completes a statement once the sections have their addresses.
type fixup struct {
	statement statement
	apply     func()
}

// later adds a fixup of the current statement.
func (a *assembler) later(apply func()) {
	a.charge(0, nodeBytes)
	a.fixups = append(a.fixups, fixup{statement: a.statement, apply: apply})
}

// A guess is a number that a statement needed before it could be known.
type guess struct {
	statement statement
	used      int64
	right     func() int64 // to be called once the sections have their addresses
}

// guess returns what the reading before found for a number, or at first zero.
func (a *assembler) guess(right func() int64) int64 {
	g := guess{statement: a.statement, right: right}
	if len(a.guesses) < len(a.earlier) {
		g.used = a.earlier[len(a.guesses)]
	}
	a.guesses = append(a.guesses, g)
	return g.used
}

// checkGuesses returns the right value of each guess, and an error at the first that was wrong.
func (a *assembler) checkGuesses() (values []int64, wrong *Error) {
	if a.aborted {
		return nil, nil
	}
	// A guess that has no right value is the likely cause of any other error, so it is the one to report.
	consequence := a.err
	a.err = nil
	for _, g := range a.guesses {
		a.statement = g.statement
		right := g.right()
		if right != g.used && wrong == nil {
			wrong = errorAt(g.statement.place, "this statement's value does not settle: it depends on itself")
		}
		values = append(values, right)
	}
	if a.err == nil {
		a.err = consequence
	}
	return values, wrong
}

// finish runs the fixups of the last reading, and returns its image.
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
