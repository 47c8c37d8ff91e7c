package asmtext

import (
	"slices"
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

// block carries out a directive that opens a block. opener is its name, rest its operand text, and after all the
// statements that follow it. block returns how many of those it consumed: the body and the closing directive.
func (a *assembler) block(opener, rest string, after []statement) int {
	closer := closers[opener]
	depth := 0
	for end, s := range after {
		a.charge(1, 0)
		keyword := a.keyword(cutWord(s.text))
		switch {
		case closers[keyword] == closer:
			depth++
		case keyword == closer && depth > 0:
			depth--
		case keyword == closer:
			a.expand(opener, rest, after[:end])
			return end + 1
		}
	}
	a.abort("%s has no %s", opener, closer)
	return 0
}

// expand carries out a .macro, .rept, .irp or .irpc, given its body.
func (a *assembler) expand(opener, rest string, body []statement) {
	switch opener {
	case ".macro":
		a.defineMacro(rest, body)
	case ".rept", ".rep":
		a.repeat(a.number(rest), func(int64) []statement { return body })
	default: // .irp or .irpc
		name, list := cutWord(rest)
		list = strings.TrimPrefix(squeeze(list), ",")
		values := words(list)
		if opener == ".irpc" || opener == ".irepc" {
			values = characters(list)
		}
		if len(values) == 0 { // an empty list runs the body once
			values = []string{""}
		}
		a.repeat(int64(len(values)), func(i int64) []statement {
			return a.substitute(body, map[string]string{name: values[i]})
		})
	}
}

// repeat carries out body(0) to body(count-1), and stops early at an .exitm. A macro call is a repeat whose count
// is 1.
func (a *assembler) repeat(count int64, body func(i int64) []statement) {
	open := len(a.conditions)
	a.expansions++
	for i := int64(0); i < count && !a.stopped(); i++ {
		a.nest(body(i))
	}
	a.expansions--
	if a.exiting { // .exitm also closes each .if that the body opened
		a.conditions = a.conditions[:min(open, len(a.conditions))]
		a.exiting = false
	}
}

// defineMacro carries out .macro, whose heading is a name and its parameters.
func (a *assembler) defineMacro(heading string, body []statement) {
	name, list := cutWord(heading)
	if name == "" {
		a.fail("a macro needs a name")
	}
	m := &macro{name: name, body: body}
	list = strings.TrimPrefix(squeeze(list), ",")
	for list != "" && !a.aborted {
		var p parameter
		p.name, list = cutWord(list)
		if p.name == "" {
			a.fail("unexpected %s among the parameters of %s", quote(list), quote(name))
			return
		}
		if strings.HasPrefix(list, ":") {
			var qualifier string
			qualifier, list = cutWord(list[1:])
			p.required = qualifier == "req"
			p.variadic = qualifier == "vararg"
			if !p.required && !p.variadic {
				a.fail("a parameter can be :req or :vararg, and not %s", quote(qualifier))
			}
		}
		if strings.HasPrefix(list, "=") {
			p.defaultValue, list = cutArgument(list[1:])
		} else {
			list = strings.TrimPrefix(list, ",")
		}
		m.parameters = append(m.parameters, p)
	}
	a.macros[strings.ToLower(name)] = m
}

// call expands the macro m: it carries out the body with the arguments substituted for the parameters.
func (a *assembler) call(m *macro, arguments string) {
	body := a.substitute(m.body, a.bind(m, squeeze(arguments)))
	a.calls++
	// Attribute the expanded statements to the line that calls the macro, for errors and listings.
	for i := range body {
		body[i].place = a.statement.place
	}
	a.repeat(1, func(int64) []statement { return body })
}

func (a *assembler) exitMacro([]string) {
	if a.expansions == 0 {
		a.fail(".exitm is not in a macro")
		return
	}
	a.exiting = true
}

// bind returns the value of each parameter of m, by name, from a squeezed list of arguments. An argument is matched by
// its position, or written as name=value.
func (a *assembler) bind(m *macro, list string) map[string]string {
	a.charge(0, nodeBytes*len(m.parameters))
	values := make(map[string]string, len(m.parameters))
	for _, p := range m.parameters {
		values[p.name] = ""
	}
	position := 0
	for list != "" {
		name, rest := cutWord(list)
		_, isParameter := values[name]
		switch {
		case isParameter && strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "=="):
			values[name], list = cutArgument(rest[1:])
		case position == len(m.parameters):
			a.fail("the macro %s has too many arguments: it takes %d", quote(m.name), len(m.parameters))
			return values
		case m.parameters[position].variadic:
			values[m.parameters[position].name] = list
			list = ""
		default:
			values[m.parameters[position].name], list = cutArgument(list)
			position++
		}
	}
	for _, p := range m.parameters {
		switch {
		case values[p.name] != "":
		case p.required:
			a.fail("the macro %s needs its argument %s", quote(m.name), quote(p.name))
		default:
			values[p.name] = p.defaultValue
		}
	}
	return values
}

// squeeze removes spaces from text as GNU's assembler does before it reads arguments. A single space is kept only
// between two words or strings, where it separates arguments: "1 + 2" is one argument, and "1 2" is two. A
// backslash, which starts a parameter, counts as the start of a word.
func squeeze(text string) string {
	var out strings.Builder
	afterWord := false
	for text != "" {
		spaced := text[0] == ' ' || text[0] == '\t'
		text = trimLeft(text)
		if text == "" {
			break
		}
		isWord := inName(text[0]) || text[0] == '"'
		if spaced && afterWord && (isWord || text[0] == '\\') {
			out.WriteByte(' ')
		}
		n := max(stringLength(text), 1)
		out.WriteString(text[:n])
		text = text[n:]
		afterWord = isWord
	}
	return out.String()
}

// cutArgument returns the first argument of a squeezed list, without any quotes around it, and the rest of the list.
// An argument ends at a comma, or at a space outside brackets.
func cutArgument(list string) (argument, rest string) {
	if n := stringLength(list); n > 0 {
		// Two quotes in a row stand for one.
		for stringLength(list[n:]) > 0 {
			n += stringLength(list[n:])
		}
		return strings.ReplaceAll(list[1:n-1], `""`, `"`), nextArgument(list[n:])
	}
	end := 0
	depth := 0 // of brackets
	for end < len(list) && list[end] != ',' && (list[end] != ' ' || depth > 0) {
		switch list[end] {
		case '(', '[':
			depth++
		case ')', ']':
			depth = max(depth-1, 0)
		}
		end += max(stringLength(list[end:]), 1)
	}
	return list[:end], nextArgument(list[end:])
}

// nextArgument skips the spaces and the comma that separate two arguments.
func nextArgument(list string) string { return strings.TrimPrefix(trimLeft(list), ",") }

// words splits list into arguments, which are the values that an .irp iterates over. It stops once there are so
// many that the repeat is sure to pass MaxStatements.
func words(list string) (values []string) {
	for list != "" && len(values) <= MaxStatements {
		var value string
		value, list = cutArgument(list)
		values = append(values, value)
	}
	return values
}

// characters splits list into the characters that an .irpc iterates over. Spaces count only if list is in quotes.
func characters(list string) []string {
	list = list[:min(len(list), MaxStatements+1)] // enough to pass the limit, as in words
	if strings.HasPrefix(list, `"`) {
		return strings.Split(strings.Trim(list, `"`), "")
	}
	return slices.DeleteFunc(strings.Split(list, ""), func(c string) bool { return c == " " })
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

// replaceParameters returns text with each \name or &name replaced by values[name], each \@ replaced by the number of
// macro calls so far, and each \() removed.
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
			text = text[1:]
		case mark == `\` && strings.HasPrefix(text, "()"):
			text = text[2:]
		default:
			out.WriteString(mark)
		}
	}
	return out.String() + text
}
