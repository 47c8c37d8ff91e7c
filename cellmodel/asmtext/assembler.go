package asmtext

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// An assembler holds the state of one pass over all the sources. A pass assumes a value for each number that it needs
// too early (see [guess]), and passes repeat until those values are right.
type assembler struct {
	reader  *sourceReader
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
	size         int // bytes of the program, against MaxSize
	sectionCount int // against maxSections
	statements   int // against MaxStatements
	expanded     int // bytes passed to charge, against maxExpansion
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
			MaxStatements, maxExpansion/bytesize.MiB)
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
		return nil, a.reader.explain(a.err)
	}
	image := a.image()
	hasInstructions := slices.Contains(image.Code, true)
	if !hasInstructions {
		return nil, fmt.Errorf("%s has no instructions: give SPU assembly or an SPU ELF file", image.Name)
	}
	return image, nil
}
