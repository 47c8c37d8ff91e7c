package asmtext

import (
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// closers maps each directive that opens a block to the directive that ends the block.
var closers = map[string]string{
	".macro": ".endm",
	".rept":  ".endr", ".irp": ".endr", ".irpc": ".endr",
	".rep": ".endr", ".irep": ".endr", ".irepc": ".endr",
}

// A macro is a definition made by .macro.
type macro struct {
	name       string
	parameters []parameter
	body       []statement
}

// A parameter is one name in the heading of a macro.
type parameter struct {
	name         string
	defaultValue string // used if the argument is absent or empty
	required     bool
	variadic     bool // it takes all the remaining arguments
}

// blockBody returns the statements between the directive opener and the directive that closes it, and whether the
// block is closed at all. The parameter after holds all the statements that follow opener.
func (a *assembler) blockBody(opener string, after []statement) (body []statement, closed bool) {
	closer := closers[opener]
	depth := 0 // of inner blocks that have the same closer
	for end, s := range after {
		a.charge(1, 0)
		keyword := a.keyword(cutWord(s.text))
		switch {
		case closers[keyword] == closer:
			depth++
		case keyword == closer && depth > 0:
			depth--
		case keyword == closer:
			return after[:end], true
		}
	}
	return nil, false
}

// block carries out opener, a directive that opens a block, given its operand text and its body.
func (a *assembler) block(opener, rest string, body []statement) {
	switch opener {
	case ".macro":
		a.defineMacro(rest, body)
	case ".rept", ".rep":
		count := a.number(rest)
		a.repeat(count, func(int64) []statement { return body })
	case ".irp", ".irep":
		name, list := cutHeading(rest)
		a.repeatForEach(name, splitArguments(list), body)
	case ".irpc", ".irepc":
		name, list := cutHeading(rest)
		a.repeatForEach(name, splitCharacters(list), body)
	}
}

// cutHeading splits the operand text of .macro, .irp or .irpc into a name and the list after it. The list has
// only the spaces that [squeeze] keeps.
func cutHeading(heading string) (name, list string) {
	name, list = cutWord(heading)
	return name, strings.TrimPrefix(squeeze(list), ",")
}

// repeatForEach carries out body once for each of values, which is substituted for the parameter name. With no values,
// it carries out body once, with an empty value.
func (a *assembler) repeatForEach(name string, values []string, body []statement) {
	if len(values) == 0 {
		values = []string{""}
	}
	a.repeat(int64(len(values)), func(i int64) []statement {
		return a.substitute(body, map[string]string{name: values[i]})
	})
}

// repeat carries out body(0) to body(count-1), and stops early at an .exitm. A macro call is a repeat whose count
// is 1.
func (a *assembler) repeat(count int64, body func(i int64) []statement) {
	outerConditions := len(a.conditions)
	a.expansions++
	for i := int64(0); i < count && !a.stopped(); i++ {
		a.nest(body(i))
	}
	a.expansions--
	if a.exiting { // .exitm also closes each .if that the body opened
		a.conditions = a.conditions[:min(outerConditions, len(a.conditions))]
		a.exiting = false
	}
}

// defineMacro carries out .macro, whose heading is a name and its parameters.
func (a *assembler) defineMacro(heading string, body []statement) {
	name, list := cutHeading(heading)
	if name == "" {
		a.fail("a macro needs a name")
		return
	}
	m := &macro{name: name, body: body}
	for list != "" && !a.aborted {
		p, rest := a.cutParameter(list)
		if p.name == "" {
			a.fail("unexpected %s among the parameters of %s", quote(rest), quote(name))
			return
		}
		m.parameters = append(m.parameters, p)
		list = rest
	}
	a.macros[strings.ToLower(name)] = m
}

// cutParameter parses the parameter at the start of list, which has the form name[:qualifier][=default]. If list does
// not start with a name, p.name is empty.
func (a *assembler) cutParameter(list string) (p parameter, rest string) {
	p.name, rest = cutWord(list)
	if p.name == "" {
		return p, rest
	}
	if strings.HasPrefix(rest, ":") {
		var qualifier string
		qualifier, rest = cutWord(rest[len(":"):])
		p.required = qualifier == "req"
		p.variadic = qualifier == "vararg"
		if !p.required && !p.variadic {
			a.fail("a parameter can be :req or :vararg, and not %s", quote(qualifier))
		}
	}
	if strings.HasPrefix(rest, "=") {
		p.defaultValue, rest = cutArgument(rest[len("="):])
		return p, rest
	}
	return p, strings.TrimPrefix(rest, ",")
}

// call expands the macro m: it carries out the body with the arguments substituted for the parameters.
func (a *assembler) call(m *macro, arguments string) {
	values := a.matchArguments(m, squeeze(arguments))
	body := a.substitute(m.body, values)
	a.calls++
	// Attribute the expanded statements to the line that calls the macro, for errors and listings.
	for i := range body {
		body[i].place = a.statement.place
	}
	a.repeat(1, func(int64) []statement { return body })
}

// exitMacro carries out .exitm, which ends the innermost macro or repeat.
func (a *assembler) exitMacro([]string) {
	if a.expansions == 0 {
		a.fail(".exitm is not in a macro")
		return
	}
	a.exiting = true
}

// substitute returns a copy of body in which each parameter is replaced by its entry in values.
func (a *assembler) substitute(body []statement, values map[string]string) []statement {
	out := make([]statement, 0, len(body))
	for _, s := range body {
		a.charge(1, len(s.text))
		if a.aborted {
			return nil
		}
		if !strings.ContainsAny(s.text, `\&`) {
			out = append(out, statement{text: s.text, place: s.place})
			continue
		}
		// Split the text again, since a value may have added a label or a semicolon.
		text := a.replaceParameters(s.text, values)
		parts, err := split(text, func(int) asm.Position { return s.place })
		if err != nil {
			a.fail("%s is not a statement", quote(text))
		}
		out = append(out, parts...)
	}
	return out
}

// replaceParameters returns text with each \name, &name or &name& replaced by values[name], each \@ replaced by the
// number of macro calls so far, and each \() removed.
func (a *assembler) replaceParameters(text string, values map[string]string) string {
	var out strings.Builder
	for !a.aborted {
		i := strings.IndexAny(text, `\&`)
		if i < 0 {
			break
		}
		out.WriteString(text[:i])
		mark := text[i : i+1]
		text = text[i+1:]
		name, _ := cutWord(text)
		value, isParameter := values[name]
		switch {
		case isParameter:
			a.charge(0, len(value))
			out.WriteString(value)
			text = text[len(name):]
			if mark == "&" {
				text = strings.TrimPrefix(text, "&")
			}
		case mark == `\` && strings.HasPrefix(text, "@"):
			out.WriteString(strconv.Itoa(a.calls))
			text = text[len("@"):]
		case mark == `\` && strings.HasPrefix(text, "()"):
			text = text[len("()"):]
		default:
			out.WriteString(mark)
		}
	}
	return out.String() + text
}
