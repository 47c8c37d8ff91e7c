package asmtext

import "strings"

// A file is the assembler's state for one source, including the files that the source includes.
type file struct {
	name     string
	symbols  map[string]*symbol // the latest definition of each name
	bindings map[string]binding
	defined  []*symbol      // the first definition of each name, in order
	numbered map[string]int // how often each numeric label has been defined
	commons  []common

	sections   []*section // in order of first use
	byName     map[string]*section
	selection              // the current chunk and the previous one
	selections []selection // saved by .pushsection

	macros     map[string]*macro // by lower-case name
	calls      int               // the number of macro calls so far, which is the value of \@
	expansions int               // the number of macro calls and repeats in progress
	conditions []condition       // the .if statements that are open

	exiting bool // .exitm has been read, and the innermost macro or repeat has not returned yet
	ended   bool // .end has been read
}

// readFile starts a new file, and carries out its statements.
func (a *assembler) readFile(name string, statements []statement) {
	a.file = &file{
		name:     name,
		symbols:  map[string]*symbol{},
		bindings: map[string]binding{},
		numbered: map[string]int{},
		byName:   map[string]*section{},
		macros:   map[string]*macro{},
	}
	a.files = append(a.files, a.file)
	// These three sections are created first in every file, so that they precede its other sections.
	for _, sectionName := range []string{".text", ".data", ".bss"} {
		a.section(sectionName, "", "")
	}
	a.chunk = a.byName[".text"].subsection(defaultSubsection)
	a.read(statements)
	if len(a.conditions) > 0 && !a.ended {
		innermost := a.conditions[len(a.conditions)-1]
		a.statement = innermost.opener
		a.fail("%s has no .endif", quote(a.statement.text))
	}
}

// stopped reports whether the statements that remain in the current body or file must be skipped.
func (a *assembler) stopped() bool { return a.aborted || a.ended || a.exiting }

// read carries out statements in order.
func (a *assembler) read(statements []statement) {
	for i := 0; i < len(statements) && !a.stopped(); i++ {
		a.statement = statements[i]
		a.charge(1, len(a.statement.text))
		word, rest := cutWord(a.statement.text)
		keyword := a.keyword(word, rest)
		wasConditional := a.conditional(keyword, rest)
		if wasConditional || a.skipping() {
			continue
		}
		switch {
		case closers[keyword] != "":
			body, closed := a.blockBody(keyword, statements[i+1:])
			if !closed {
				a.abort("%s has no %s", keyword, closers[keyword])
				return
			}
			a.block(keyword, rest, body)
			i += len(body) + 1 // skip the body and the directive that closes it
		case word != "" && rest == ":":
			a.label(word)
		case word != "" && strings.HasPrefix(rest, "=="):
			a.equate(word, strings.TrimPrefix(rest, "=="))
		case word != "" && strings.HasPrefix(rest, "="):
			a.assign(word, strings.TrimPrefix(rest, "="))
		case a.macros[keyword] != nil:
			a.call(a.macros[keyword], rest)
		case strings.HasPrefix(keyword, "."):
			a.directive(keyword, rest)
		default:
			a.instruction(keyword, rest)
		}
	}
}

// keyword returns the instruction, macro or directive that a statement's first word names, in lower case, or "" if the
// statement is a label or an assignment. rest is the text after the word. SPU assembly may omit a directive's dot,
// unless a macro has the same name; keyword puts the dot back.
func (a *assembler) keyword(word, rest string) string {
	if rest == ":" || strings.HasPrefix(rest, "=") {
		return ""
	}
	word = strings.ToLower(word)
	dotted, isDirective := undotted[word]
	if isDirective && a.macros[word] == nil {
		return dotted
	}
	return word
}

// nest carries out the body of a macro, a repeat or an included file, and limits how deeply they nest.
func (a *assembler) nest(body []statement) {
	a.charge(1, 0) // as one statement, so that even an empty body counts towards MaxStatements
	if a.depth == maxDepth {
		a.abort("macros, repeats and files nest more than %d deep: does one use itself without end?", maxDepth)
		return
	}
	a.depth++
	a.read(body)
	a.depth--
}
