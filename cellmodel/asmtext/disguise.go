package asmtext

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// This file adapts assembly to the preprocessor of modernc.org/cc, which expects C and whose output does not say where
// a line came from. disguise rewrites each file before it is preprocessed, and undisguise restores the output.
//
// To mask a character is to replace it with a stand-in that C passes through unchanged. A mark is extra text that
// passes through the preprocessor to carry information to its output.

// The stand-ins and marks are characters of Unicode's private use area.
const (
	maskedDollar     = "\ue000" // for $, so that the NAME in $NAME is still expanded as a macro
	maskedApostrophe = "\ue001" // for a ' that is never closed, which assembly allows and C does not
	maskedQuote      = "\ue002" // for a " that is never closed
	lineMark         = "\ue003" // starts a string that holds a file's number and a line's number
	includeMark      = "\ue004" // precedes each #include, so that they can be counted
)

var (
	maskQuotes = strings.NewReplacer(`'`, maskedApostrophe, `"`, maskedQuote).Replace
	unmask     = strings.NewReplacer(
		maskedDollar, "$", maskedApostrophe, `'`, maskedQuote, `"`, includeMark, "",
	).Replace

	// cCharacter matches a character constant of C, such as 'a' or '\n'.
	cCharacter = regexp.MustCompile(`^'(?:[^'\\\n]|\\.|\\[0-7]{2,3}|\\x[[:xdigit:]]{1,2})'`)
	// markOfLine matches the whole string that lineMark starts.
	markOfLine = regexp.MustCompile(`"` + lineMark + `\d+ \d+"`)
)

// A logicalLine is one or more lines of a file, joined by /* */ comments or by backslashes at their ends.
type logicalLine struct {
	text   string // masked, and without comments
	span   int    // how many lines of the file it covers
	opened int    // opening minus closing parentheses, counted up to the first #
	rest   string // the remainder of the file, after this line
}

// cutLogicalLine returns the first logical line of a source.
func cutLogicalLine(source string) logicalLine {
	line := logicalLine{span: 1}
	var text strings.Builder
	pastHash := false // a # starts a directive, or an assembler comment that the preprocessor leaves in place
	for source != "" && source[0] != '\n' {
		token, masked := cutToken(source)
		source = source[len(token):]
		text.WriteString(masked)
		line.span += strings.Count(token, "\n")
		switch {
		case pastHash:
			// Parentheses no longer count.
		case token == "#":
			pastHash = true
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

// cutToken returns the comment, literal, escaped newline or single byte at the start of source, and the text that
// replaces it in the preprocessor's input.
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
			return source, source // left as it is, so that the preprocessor reports the error
		}
		return source[:len("/*")+len(comment)+len("*/")], " "
	case source[0] == '\'':
		token = cCharacter.FindString(source)
		if token != "" {
			return token, token
		}
		return "'", maskedApostrophe
	case source[0] == '"':
		n := stringLength(source)
		if n > 0 {
			return source[:n], source[:n]
		}
		token, _, _ = strings.Cut(source, "\n") // an unclosed string takes the rest of its line
		return token, maskQuotes(token)
	}
	return source[:1], source[:1]
}

// disguise returns source, the text of the file name, in a form that the C preprocessor can read. It removes C
// comments, masks characters, and starts each line with a mark of its origin. A directive gets no such mark, and nor
// does a line that starts inside parentheses, where the mark could become part of a macro's argument. Lines keep their
// numbers.
func (p *preprocessor) disguise(name, source string) (string, error) {
	fileNumber := len(p.names)
	p.names = append(p.names, name)
	var out strings.Builder
	open := 0       // the number of unclosed parentheses
	conditions := 0 // the number of unclosed #if directives
	lineNumber := 1
	for source != "" {
		line := cutLogicalLine(source)
		afterHash, isDirective := strings.CutPrefix(trimLeft(line.text), "#")
		directive, _ := cutWord(trimLeft(afterHash))
		switch {
		case !isDirective:
			if open == 0 {
				fmt.Fprintf(&out, `"%s%d %d" `, lineMark, fileNumber, lineNumber)
			}
			open = max(open+line.opened, 0)
		case directive == "if" || directive == "ifdef" || directive == "ifndef":
			conditions++
		case directive == "endif":
			conditions--
		case directive == "include" || directive == "include_next":
			fmt.Fprintf(&out, "%s\n#line %d\n", includeMark, lineNumber) // #line makes up for the two added lines
			// A macro's arguments do not run on past an #include.
			open = 0
		}
		// Package cc recurses on nested conditions and on a directive's expression, and does not limit its depth.
		tooLong := isDirective && len(line.text) > maxDirective
		if conditions > maxDepth || tooLong {
			return "", errorAt(asm.Position{File: name, Line: lineNumber},
				"the preprocessor takes conditions %d deep, and directives of %d KiB",
				maxDepth, maxDirective/bytesize.KiB)
		}
		out.WriteString(line.text)
		out.WriteString(strings.Repeat("\n", line.span))
		lineNumber += line.span
		source = line.rest
	}
	return out.String(), nil
}

// undisguise turns the preprocessor's output back into assembly. places[i] is the file and line that line i of text
// came from, counting i from 0.
func (p *preprocessor) undisguise(output string) (text string, places []asm.Position) {
	lines := strings.Split(unmask(output), "\n")
	place := asm.Position{File: p.names[0]}
	for i, line := range lines {
		place.Line++ // a line with no mark follows the line before it
		mark := markOfLine.FindString(line)
		if mark != "" {
			place = p.markedPlace(mark)
			lines[i] = markOfLine.ReplaceAllString(line, "")
		}
		places = append(places, place)
	}
	return strings.Join(lines, "\n"), places
}

// markedPlace returns the file and line in mark, a match of markOfLine.
func (p *preprocessor) markedPlace(mark string) asm.Position {
	numbers := strings.Trim(mark, `"`+lineMark)
	fileText, lineText, _ := strings.Cut(numbers, " ")
	// The numbers are digits, so Atoi fails only on overflow. That, or a file number out of range, means that the
	// source itself has text that looks like a mark, and then any position will do.
	fileNumber, _ := strconv.Atoi(fileText)
	lineNumber, _ := strconv.Atoi(lineText)
	fileNumber = min(fileNumber, len(p.names)-1)
	return asm.Position{File: p.names[fileNumber], Line: lineNumber}
}
