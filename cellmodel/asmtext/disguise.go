package asmtext

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// The preprocessor is a C compiler's, so each file is disguised as C on its way in. Characters of Unicode's private
// use area stand in for those that C would misread, and mark where each line came from.
const (
	maskedDollar     = "\ue000" // in assembly, $NAME is two tokens
	maskedApostrophe = "\ue001" // neither kind of quote need be closed
	maskedQuote      = "\ue002"
	lineMark         = "\ue003" // starts a string with the numbers of a file and a line
	includeMark      = "\ue004" // precedes each #include, so that they can be counted
)

var (
	maskQuotes = strings.NewReplacer(`'`, maskedApostrophe, `"`, maskedQuote).Replace
	unmask     = strings.NewReplacer(
		maskedDollar, "$", maskedApostrophe, `'`, maskedQuote, `"`, includeMark, "",
	).Replace

	cCharacter = regexp.MustCompile(`^'(?:[^'\\\n]|\\.|\\[0-7]{2,3}|\\x[[:xdigit:]]{1,2})'`)
	markOfLine = regexp.MustCompile(`"` + lineMark + `\d+ \d+"`)
)

// A logicalLine is what comments and backslashes join into one line.
type logicalLine struct {
	text   string // masked, and without comments
	span   int    // the lines of the file that it takes
	opened int    // parentheses, less those that it closes, before any #
	rest   string // of the file
}

// cutLogicalLine returns the first logical line of a source.
func cutLogicalLine(source string) logicalLine {
	line := logicalLine{span: 1}
	var text strings.Builder
	inComment := false // of the assembler's, which the preprocessor passes on
	for source != "" && source[0] != '\n' {
		token, masked := cutToken(source)
		source = source[len(token):]
		text.WriteString(masked)
		line.span += strings.Count(token, "\n")
		switch {
		case token == "#" || inComment:
			inComment = true
		case token == "(":
			line.opened++
		case token == ")":
			line.opened--
		}
	}
	line.text = text.String()
	line.rest = strings.TrimPrefix(source, "\n")
	return line
}

// cutToken returns the comment, the literal or the byte at the start of a source, and what stands for it.
func cutToken(source string) (token, masked string) {
	switch {
	case source[0] == '$':
		return "$", maskedDollar
	case strings.HasPrefix(source, "\\\n"):
		return source[:2], ""
	case strings.HasPrefix(source, "//"):
		token, _, _ = strings.Cut(source, "\n")
		return token, ""
	case strings.HasPrefix(source, "/*"):
		comment, _, closed := strings.Cut(source[2:], "*/")
		if !closed {
			return source, source // for the preprocessor to refuse
		}
		return source[:len("/*")+len(comment)+len("*/")], " "
	case source[0] == '\'':
		token = cCharacter.FindString(source)
		if token != "" {
			return token, token
		}
		return "'", maskedApostrophe
	case source[0] == '"':
		if n := stringLength(source); n > 0 {
			return source[:n], source[:n]
		}
		token, _, _ = strings.Cut(source, "\n")
		return token, maskQuotes(token)
	}
	return source[:1], source[:1]
}

// disguise returns a file as the C preprocessor can read it. Its lines keep their numbers.
func (p *preprocessor) disguise(name, source string) (string, error) {
	fileNumber := len(p.names)
	p.names = append(p.names, name)
	var out strings.Builder
	open := 0       // parentheses, which may be around a macro's arguments: a mark must not become part of one
	conditions := 0 // that are open
	for number := 1; source != ""; {
		line := cutLogicalLine(source)
		afterHash, isDirective := strings.CutPrefix(trimLeft(line.text), "#")
		directive, _ := cutWord(trimLeft(afterHash))
		switch {
		case !isDirective:
			if open == 0 {
				fmt.Fprintf(&out, `"%s%d %d" `, lineMark, fileNumber, number)
			}
			open = max(open+line.opened, 0)
		case directive == "if" || directive == "ifdef" || directive == "ifndef":
			conditions++
		case directive == "endif":
			conditions--
		case directive == "include" || directive == "include_next":
			fmt.Fprintf(&out, "%s\n#line %d\n", includeMark, number)
			open = 0
		}
		// Package cc recurses on both, and has no limits of its own.
		if conditions > maxDepth || (isDirective && len(line.text) > maxDirective) {
			return "", errorAt(asm.Position{File: name, Line: number},
				"the preprocessor takes conditions %d deep, and directives of %d KiB", maxDepth, maxDirective>>10)
		}
		out.WriteString(line.text)
		out.WriteString(strings.Repeat("\n", line.span))
		number += line.span
		source = line.rest
	}
	return out.String(), nil
}

// undisguise returns the preprocessor's output as assembly, with the origin of each line.
func (p *preprocessor) undisguise(output string) (text string, places []asm.Position) {
	lines := strings.Split(unmask(output), "\n")
	place := asm.Position{File: p.names[0]}
	for i, line := range lines {
		place.Line++
		if mark := markOfLine.FindString(line); mark != "" {
			fileText, lineText, _ := strings.Cut(strings.Trim(mark, `"`+lineMark), " ")
			fileNumber, _ := strconv.Atoi(fileText)
			place.File = p.names[min(fileNumber, len(p.names)-1)]
			place.Line, _ = strconv.Atoi(lineText)
			lines[i] = markOfLine.ReplaceAllString(line, "")
		}
		places = append(places, place)
	}
	return strings.Join(lines, "\n"), places
}
