package asmtext

import "strings"

// matchArguments returns the value of each parameter of m, by name, from a squeezed list of arguments. An argument is
// matched by its position, or written as name=value.
func (a *assembler) matchArguments(m *macro, list string) map[string]string {
	a.charge(0, nodeBytes*len(m.parameters)) // the arguments add no statements, but they take memory
	values := make(map[string]string, len(m.parameters))
	for _, p := range m.parameters {
		values[p.name] = ""
	}
	position := 0
	for list != "" {
		name, rest := cutWord(list)
		_, isParameter := values[name]
		isAssignment := strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==")
		switch {
		case isParameter && isAssignment:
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
		case values[p.name] != "": // the argument is given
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
		spaced := isSpace(text[0])
		text = trimLeft(text)
		if text == "" {
			break
		}
		isWord := inName(text[0]) || text[0] == '"'
		startsWord := isWord || text[0] == '\\'
		if afterWord && spaced && startsWord {
			out.WriteByte(' ')
		}
		n := stringOrByteLength(text)
		out.WriteString(text[:n])
		text = text[n:]
		afterWord = isWord
	}
	return out.String()
}

// cutArgument returns the first argument of a squeezed list, without any quotes around it, and the rest of the list.
// An argument without quotes ends at any comma, or at a space outside brackets.
func cutArgument(list string) (argument, rest string) {
	end := stringLength(list)
	if end > 0 {
		// Two quotes in a row stand for one, so a string that follows at once continues the argument.
		for stringLength(list[end:]) > 0 {
			end += stringLength(list[end:])
		}
		betweenQuotes := list[1 : end-1]
		return strings.ReplaceAll(betweenQuotes, `""`, `"`), nextArgument(list[end:])
	}
	depth := 0 // of brackets
	for end < len(list) {
		c := list[end]
		if c == ',' || (c == ' ' && depth == 0) {
			break
		}
		switch c {
		case '(', '[':
			depth++
		case ')', ']':
			depth = max(depth-1, 0)
		}
		end += stringOrByteLength(list[end:])
	}
	return list[:end], nextArgument(list[end:])
}

// nextArgument skips the spaces and the comma that separate two arguments.
func nextArgument(list string) string { return strings.TrimPrefix(trimLeft(list), ",") }

// splitArguments splits a squeezed list into the values that an .irp iterates over. It stops once there are so many
// that the repeat is sure to pass MaxStatements.
func splitArguments(list string) (values []string) {
	for list != "" && len(values) <= MaxStatements {
		var value string
		value, list = cutArgument(list)
		values = append(values, value)
	}
	return values
}

// splitCharacters is like splitArguments for .irpc, whose values are the characters of list. Spaces count only if list
// is in quotes.
func splitCharacters(list string) (values []string) {
	quoted := strings.HasPrefix(list, `"`)
	if quoted {
		list = strings.Trim(list, `"`)
	}
	for c := range strings.SplitSeq(list, "") {
		if len(values) > MaxStatements {
			break
		}
		if quoted || c != " " {
			values = append(values, c)
		}
	}
	return values
}
