package asmtext

import (
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
)

// A statement is one label with its colon, or one instruction or directive. It has no comments, and each character
// constant has become its number.
type statement struct {
	text  string
	place asm.Position
	// separated is set if the statement follows a semicolon. It only chooses the message of failUnknown, since the
	// semicolon may have been meant to start a comment.
	separated bool
}

// A splitter cuts a source into statements.
type splitter struct {
	placeOf     func(line int) asm.Position // maps a line's number to its original file and line
	line        int                         // the number of the line being read
	separated   bool                        // the statement being read follows a semicolon
	pending     []byte                      // the statement's text up to the latest comment or character constant
	pendingLine int                         // the line on which the pending text started
	statements  []statement
}

// split returns the statements of source, whose lines end in "\n". placeOf maps the number of a line of source, counted
// from 1, to the position that its statements get.
func split(source string, placeOf func(line int) asm.Position) ([]statement, error) {
	s := splitter{placeOf: placeOf, line: 1}
	const mostReserved = 1 << 17 // the most statements to preallocate, since many lines may be blank
	lines := strings.Count(source, "\n") + 1
	s.statements = make([]statement, 0, min(lines, mostReserved))
	start := 0 // where the current statement's text starts, apart from any that is pending
	for i := 0; i < len(source); {
		rest := source[i:]
		switch {
		case rest[0] == '\n' || rest[0] == ';':
			s.finish(source[start:i])
			s.separated = rest[0] == ';'
			if rest[0] == '\n' {
				s.line++
			}
			i++
			start = i
		case rest[0] == '"':
			n := stringLength(rest)
			if n == 0 {
				return nil, errorAt(placeOf(s.line), "a string has no end")
			}
			i += n
		case rest[0] == '\'':
			character, n := cutCharacter(rest)
			digits := strconv.Itoa(int(character))
			s.hold(source[start:i], digits)
			i += n
			start = i
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			s.finish(source[start:i])
			i += len(comment)
			start = i
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[len("/*"):], "*/")
			if !closed {
				return nil, errorAt(placeOf(s.line), "this comment has no */")
			}
			before := source[start:i]
			inStatement := len(s.pending) > 0 || trimLeft(before) != ""
			if inStatement {
				s.hold(before, " ")
			}
			s.line += strings.Count(comment, "\n")
			i += len("/*") + len(comment) + len("*/")
			start = i
		case rest[0] == 0:
			return nil, errorAt(placeOf(s.line), notText)
		default:
			i++
		}
	}
	s.finish(source[start:])
	return s.statements, nil
}

// notText is the error message for a source that contains a zero byte.
const notText = "this is neither text nor an ELF file: give SPU assembly or an SPU executable"

// hold appends text to the pending statement, followed by the replacement for the comment or character constant that
// comes after text.
func (s *splitter) hold(text, replacement string) {
	if len(s.pending) == 0 {
		s.pendingLine = s.line
	}
	s.pending = append(s.pending, text...)
	s.pending = append(s.pending, replacement...)
}

// finish ends the current statement, which is the pending text followed by text. Each label at its start becomes a
// separate statement. Once there are more than MaxStatements it drops the rest, since the assembler never reads them.
func (s *splitter) finish(text string) {
	line := s.line
	if len(s.pending) > 0 {
		line = s.pendingLine
		text = string(s.pending) + text
		s.pending = s.pending[:0]
	}
	text = strings.TrimSpace(text)
	for text != "" && len(s.statements) <= MaxStatements {
		var first string
		first, text = cutStatement(text)
		s.statements = append(s.statements, statement{text: first, place: s.placeOf(line), separated: s.separated})
	}
}

// cutStatement returns the label at the start of text, with its colon, and the text after it. If text does not start
// with a label, all of it is one statement.
func cutStatement(text string) (first, rest string) {
	name, rest := cutWord(text)
	rest, hasColon := strings.CutPrefix(rest, ":")
	if name == "" || !hasColon {
		return text, ""
	}
	return name + ":", strings.TrimSpace(rest)
}
