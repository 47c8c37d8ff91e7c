package asmtext

import (
	"slices"
	"strings"
)

// A condition is an .if whose .endif has not been read yet.
type condition struct {
	opener  statement // the .if
	active  bool      // the branch being read is assembled
	decided bool      // the remaining branches are skipped: a branch has been taken, or the whole .if is skipped
	inElse  bool      // its .else has been read
}

// ifTests maps each directive of the .if family to the function that evaluates its condition from the operand text.
var ifTests = map[string]func(a *assembler, text string) bool{
	".if":       func(a *assembler, text string) bool { return a.number(text) != 0 },
	".ifne":     func(a *assembler, text string) bool { return a.number(text) != 0 },
	".ifeq":     func(a *assembler, text string) bool { return a.number(text) == 0 },
	".ifgt":     func(a *assembler, text string) bool { return a.number(text) > 0 },
	".ifge":     func(a *assembler, text string) bool { return a.number(text) >= 0 },
	".iflt":     func(a *assembler, text string) bool { return a.number(text) < 0 },
	".ifle":     func(a *assembler, text string) bool { return a.number(text) <= 0 },
	".ifdef":    func(a *assembler, text string) bool { return a.isDefinedOrCommon(text) },
	".ifndef":   func(a *assembler, text string) bool { return !a.isDefinedOrCommon(text) },
	".ifnotdef": func(a *assembler, text string) bool { return !a.isDefinedOrCommon(text) },
	".ifb":      func(a *assembler, text string) bool { return text == "" },
	".ifnb":     func(a *assembler, text string) bool { return text != "" },
	".ifc":      func(a *assembler, text string) bool { return a.sameWords(text) },
	".ifnc":     func(a *assembler, text string) bool { return !a.sameWords(text) },
	".ifeqs":    func(a *assembler, text string) bool { return a.sameStrings(text) },
	".ifnes":    func(a *assembler, text string) bool { return !a.sameStrings(text) },
}

// continuations are the directives that belong to an open .if.
var continuations = []string{".elseif", ".else", ".elsec", ".endif", ".endc"}

// isDefinedOrCommon evaluates .ifdef: it reports whether a name is defined, or declared by .comm.
func (a *assembler) isDefinedOrCommon(name string) bool {
	return a.isDefined(name) || a.bindings[name].has(shared)
}

// sameWords evaluates .ifc: it reports whether the text before the first comma equals the text after it, once
// needless spaces are removed.
func (a *assembler) sameWords(text string) bool {
	first, second, ok := strings.Cut(squeeze(text), ",")
	if !ok {
		a.fail("%s needs two operands, with a comma between them", quote(a.statement.text))
	}
	return first == second
}

// sameStrings evaluates .ifeqs: it reports whether the two quoted strings in text are equal.
func (a *assembler) sameStrings(text string) bool {
	args := operands(nil, text)
	if len(args) != 2 {
		a.fail("%s needs two strings, with a comma between them", quote(a.statement.text))
		return false
	}
	return a.literal(args[0]) == a.literal(args[1])
}

// skipping reports whether the current statement is in a branch of an .if that is not assembled.
func (a *assembler) skipping() bool {
	return len(a.conditions) > 0 && !a.conditions[len(a.conditions)-1].active
}

// conditional carries out keyword if it opens, continues or closes an .if, and reports whether it did. rest is the
// operand text.
func (a *assembler) conditional(keyword, rest string) bool {
	if !strings.HasPrefix(keyword, ".") { // spares an instruction the look-ups
		return false
	}
	test, opens := ifTests[keyword]
	switch {
	case opens:
		c := condition{opener: a.statement, decided: true}
		if !a.skipping() {
			c.active = test(a, rest)
			c.decided = c.active
		}
		a.conditions = append(a.conditions, c)
	case slices.Contains(continuations, keyword):
		a.continueCondition(keyword, rest)
	default:
		return false
	}
	return true
}

// continueCondition applies keyword, one of continuations, to the innermost open .if. rest is the operand text.
func (a *assembler) continueCondition(keyword, rest string) {
	if len(a.conditions) == 0 {
		a.fail("%s has no .if", keyword)
		return
	}
	last := len(a.conditions) - 1
	c := &a.conditions[last]
	switch {
	case keyword == ".endif" || keyword == ".endc":
		a.conditions = a.conditions[:last]
	case c.inElse:
		a.fail("%s follows the .else of the same .if", keyword)
	case keyword == ".elseif":
		c.active = false
		if !c.decided {
			c.active = a.number(rest) != 0
			c.decided = c.active
		}
	default: // .else or .elsec
		c.inElse = true
		c.active = !c.decided
		c.decided = true
	}
}
