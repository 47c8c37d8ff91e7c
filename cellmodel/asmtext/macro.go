package asmtext

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// closers has the directive that ends each kind of block.
var closers = map[string]string{
	".macro": ".endm", ".rept": ".endr", ".irp": ".endr",
	".if": ".endif", ".ifdef": ".endif", ".ifndef": ".endif", ".ifeq": ".endif", ".ifne": ".endif",
}

type macro struct {
	name             string
	params, defaults []string
	body             []statement
}

// block carries out a directive that governs the statements after it, and
// returns how many of them it took.
func (a *assembler) block(opener, rest string, after []statement) int {
	closer, depth, otherwise := closers[opener], 0, -1
	for end, s := range after {
		a.count("")
		word, _ := cutWord(s.text)
		switch word = strings.ToLower(word); {
		case closers[word] == closer:
			depth++
		case word == closer && depth > 0:
			depth--
		case (word == ".else" || word == ".elseif") && depth == 0 && otherwise < 0 && closer == ".endif":
			otherwise = end
		case word == closer:
			a.expand(opener, rest, after[:end+1], otherwise)
			return end + 1
		}
	}
	a.abort("%s has no %s", opener, closer)
	return 0
}

// expand is given a block with its closer, and the place of any .else in it.
func (a *assembler) expand(opener, rest string, block []statement, otherwise int) {
	body := block[:len(block)-1]
	switch opener {
	case ".macro":
		name, params := cutWord(rest)
		m := &macro{name: name, body: body}
		for _, param := range arguments(params) {
			param, preset, _ := strings.Cut(param, "=")
			param, _ = cutWord(param)
			m.params, m.defaults = append(m.params, param), append(m.defaults, strings.TrimSpace(preset))
		}
		a.macros[strings.ToLower(name)] = m
	case ".rept":
		for n := a.number(rest); n > 0 && !a.ended; n-- {
			a.nest(body)
		}
	case ".irp":
		param, values := cutWord(rest)
		for _, v := range arguments(values) {
			a.nest(a.substitute(body, []string{param}, []string{v}))
		}
	default:
		switch holds := a.condition(opener, rest); {
		case holds && otherwise >= 0:
			a.nest(body[:otherwise])
		case holds:
			a.nest(body)
		case otherwise >= 0:
			branch := slices.Clone(block[otherwise:])
			if word, condition := cutWord(branch[0].text); strings.EqualFold(word, ".elseif") {
				branch[0].text = ".if " + condition
				a.nest(branch)
			} else {
				a.nest(body[otherwise+1:])
			}
		}
	}
}

func (a *assembler) condition(opener, rest string) bool {
	switch opener {
	case ".ifdef", ".ifndef":
		return (a.symbol(rest).pass == a.passes) == (opener == ".ifdef")
	case ".ifeq":
		return a.number(rest) == 0
	}
	return a.number(rest) != 0
}

func (a *assembler) nest(body []statement) {
	if a.count(""); a.depth == maxDepth {
		a.abort("macros and blocks nest more than %d deep: does a macro call itself without end?", maxDepth)
	}
	a.depth++
	a.run(body)
	a.depth--
}

// arguments splits a list at commas, or at spaces if it has none.
func arguments(text string) []string {
	text = strings.TrimPrefix(text, ",")
	if strings.Contains(text, ",") {
		return operands(nil, text)
	}
	return strings.Fields(text)
}

func (a *assembler) call(m *macro, rest string) {
	args := arguments(rest)
	if len(m.params) == 1 && len(args) > 1 && !strings.Contains(rest, ",") {
		args = []string{rest}
	}
	if len(args) > len(m.params) {
		a.fail("the macro %s takes %d arguments, not %d", quote(m.name), len(m.params), len(args))
		return
	}
	a.expanded += len(m.params)
	values := slices.Clone(m.defaults)
	for i, arg := range args {
		values[i] = cmp.Or(arg, values[i])
	}
	a.calls++
	// What a macro makes belongs to the line that calls it.
	body := a.substitute(m.body, m.params, values)
	for i := range body {
		body[i].line, body[i].separated = a.statement.line, false
	}
	a.nest(body)
}

// substitute replaces each \param in a body, \@ by the number of the call, and
// \() by nothing.
func (a *assembler) substitute(body []statement, params, values []string) (out []statement) {
	for _, s := range body {
		if a.count(s.text); a.ended {
			return nil
		}
		if !strings.Contains(s.text, `\`) {
			out = append(out, s)
			continue
		}
		var text strings.Builder
		for rest, more := s.text, true; more && !a.ended; {
			var before, insert string
			before, rest, more = strings.Cut(rest, `\`)
			word, _ := cutWord(rest)
			switch i := slices.Index(params, word); {
			case !more:
			case i >= 0:
				insert, rest = values[i], rest[len(word):]
			case strings.HasPrefix(rest, "@"):
				insert, rest = strconv.Itoa(a.calls), rest[1:]
			case strings.HasPrefix(rest, "()"):
				rest = rest[2:]
			default:
				insert = `\`
			}
			a.count(insert)
			a.expanded += len(params)
			text.WriteString(before + insert)
		}
		// A parameter may have made a label.
		parts, err := split(a.file, text.String())
		if err != nil {
			a.fail("%s is not a statement", quote(text.String()))
		}
		for _, part := range parts {
			out = append(out, statement{text: part.text, line: s.line})
		}
	}
	return out
}
