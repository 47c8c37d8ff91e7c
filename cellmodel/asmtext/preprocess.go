package asmtext

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/bytesize"
)

// These limits are choices. They are far above what a real source needs, and stop a runaway one early.
const (
	maxIncludes  = 10_000             // the most #include directives that one source may carry out
	maxDirective = 256 * bytesize.KiB // the longest preprocessor directive
	// maxMacroWork limits macro expansion. It is in the unit of cc.Config.ExpansionLimit, which is about one token,
	// and allows ten for each statement.
	maxMacroWork = 10 * MaxStatements
)

// predefined lists the macros that GCC predefines for the SPU and that assembly sources commonly test.
var predefined = []string{
	"__SPU__", "__ASSEMBLER__", "__ELF__", "__BIG_ENDIAN__", "__GNUC__=4",
	"__USER_LABEL_PREFIX__=", "__REGISTER_PREFIX__=",
}

// A preprocessor runs package cc's preprocessor on one source. It is both the fs.FS from which cc reads included files
// and the io.Writer to which cc writes its output. Since cc expects C, each file is first rewritten by disguise, which
// escapes the characters that C would misread, and marks lines with their origin.
type preprocessor struct {
	reader   *sourceReader
	names    []string // the name of each file, indexed by the file number in a line's mark (see lineMark)
	readErr  error    // the first failure to read or disguise an included file that exists
	output   bytes.Buffer
	includes int // the number of #include directives carried out so far
}

// preprocess runs the C preprocessor on text, the contents of the file name. It returns the output, and the file and
// line that each line of the output came from.
func (r *sourceReader) preprocess(name, text string) (output string, places []asm.Position, err error) {
	defer func() {
		// Package cc panics on some malformed directives.
		if recover() != nil {
			err = fmt.Errorf("%s has a directive that the C preprocessor cannot read", name)
		}
	}()
	if strings.Contains(text, "\x00") {
		return "", nil, errorAt(asm.Position{File: name, Line: 1}, notText)
	}
	defines, err := defineLines(slices.Concat(predefined, r.Defines))
	if err != nil {
		return "", nil, err
	}
	p := &preprocessor{reader: r}
	text, err = p.disguise(name, text)
	if err != nil {
		return "", nil, err
	}
	config := &cc.Config{
		FS:              p,
		FSOnly:          true,
		IncludePaths:    append([]string{""}, r.Folders...), // "" is the folder of the file that includes
		SysIncludePaths: r.Folders,
		ExpansionLimit:  maxMacroWork,
	}
	sources := []cc.Source{{Name: "-D", Value: defines}, {Name: name, Value: text}}
	if err := cc.Preprocess(config, sources, p); err != nil {
		if p.readErr != nil {
			return "", nil, p.readErr
		}
		return "", nil, preprocessorError(name, err)
	}
	output, places = p.undisguise(p.output.String())
	return output, places, nil
}

// definition matches an operand of -D: a name with any parameters, and then any value.
var definition = regexp.MustCompile(`^([A-Za-z_]\w*(?:\([\w, .]*\))?)(?:=(.*))?$`)

// defineLines turns the operands of -D into #define lines.
func defineLines(defines []string) (string, error) {
	var lines strings.Builder
	for _, define := range defines {
		parts := definition.FindStringSubmatch(define)
		joinsNextLine := strings.HasSuffix(define, `\`)
		if parts == nil || joinsNextLine {
			return "", fmt.Errorf("%s does not define a macro: write NAME or NAME=VALUE", quote(define))
		}
		name, value := parts[1], parts[2]
		if name == define { // there is no "=": NAME means 1, whereas NAME= means nothing
			value = "1"
		}
		disguised := cutLogicalLine(value).text // the value is assembly too, and cc expects C
		fmt.Fprintf(&lines, "#define %s %s\n", name, disguised)
	}
	return lines.String(), nil
}

// placedMessage matches "file:line:column: cause".
var placedMessage = regexp.MustCompile(`^(.+?):(\d+):\d+: (.*)`)

// preprocessorError converts the first message in err, an error from package cc, to this package's wording. The result
// is an *Error if the message has a position. Otherwise it cites name, the source's name.
func preprocessorError(name string, err error) error {
	first, _, _ := strings.Cut(unmask(err.Error()), "\n")
	parts := placedMessage.FindStringSubmatch(first)
	if parts == nil {
		return fmt.Errorf("%s: %s", name, first)
	}
	fileName := parts[1]
	line, _ := strconv.Atoi(parts[2]) // the pattern matches only digits
	cause := parts[3]
	if missing, ok := strings.CutPrefix(cause, "include file not found: "); ok {
		cause = fmt.Sprintf("there is no file %s: name its folder with -I", missing)
	}
	if strings.Contains(cause, "ExpansionLimit") {
		cause = "the preprocessor's macros expand too far: repeat less"
	}
	return &Error{File: fileName, Line: line, Cause: cause}
}

// Open implements fs.FS. It opens a file that an #include names.
func (p *preprocessor) Open(path string) (fs.File, error) {
	text, err := p.readDisguised(path)
	if err != nil {
		if p.readErr == nil && !errors.Is(err, fs.ErrNotExist) {
			p.readErr = err
		}
		return nil, err
	}
	return openFile{strings.NewReader(text)}, nil
}

// readDisguised returns the text of the file at path, rewritten by disguise.
func (p *preprocessor) readDisguised(path string) (string, error) {
	data, err := p.reader.read(path)
	if err != nil {
		return "", err
	}
	return p.disguise(path, plainText(data))
}

// An openFile is an fs.File that reads from a string.
type openFile struct{ *strings.Reader }

func (openFile) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
func (openFile) Close() error               { return nil }

// Write implements io.Writer. It collects the preprocessor's output, and returns an error to stop the preprocessor once
// there have been too many includes or too much output.
func (p *preprocessor) Write(text []byte) (int, error) {
	p.includes += bytes.Count(text, []byte(includeMark))
	switch {
	case p.includes > maxIncludes:
		return 0, fmt.Errorf("more than %d files are included: does one include itself?", maxIncludes)
	case p.output.Len() > maxExpansion:
		return 0, fmt.Errorf("the source expands to more than %d MiB", maxExpansion/bytesize.MiB)
	}
	return p.output.Write(text)
}
