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

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// These limits are choices. They leave room for any program that fits a local store, and stop a runaway source before
// it takes much time or memory.
const (
	// MaxSize is the most bytes that a program can have. An image larger than the local store can be timed but not run.
	MaxSize = 4 * bytesize.MiB
	// MaxStatements is the most statements that a program can have, after repeats and macros have been expanded.
	MaxStatements = 2_000_000

	maxExpansion = 64 * bytesize.MiB // the most bytes of source text, after expansion; see charge
	maxIncluded  = 64 * bytesize.MiB // the most bytes in all the included files together
	maxDepth     = 200               // the deepest nesting of macros, repeats, included files, #if or expressions
	maxPasses    = 10                // the most passes in which the guesses may converge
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
	reader := newSourceReader(options)
	files := make([][]statement, len(sources))
	for i, source := range sources {
		var err error
		files[i], err = reader.parse(source)
		if err != nil {
			return nil, err
		}
	}
	var guesses []int64
	for pass := 1; ; pass++ {
		a := &assembler{reader: reader, earlier: guesses, globals: map[string]*symbol{}, outside: map[int]string{}}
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
