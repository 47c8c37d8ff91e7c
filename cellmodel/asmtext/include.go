package asmtext

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/internal/files"
)

// A sourceReader turns the sources, and the files that they include, into statements. It outlives the passes, so that
// each file is read and split only once.
type sourceReader struct {
	Options
	contents   map[string][]byte      // by path
	size       int                    // the total bytes in contents
	statements map[string][]statement // the files that .include has read, by path
	// unpreprocessed is true, by name, for each source that was not preprocessed although it has lines such as
	// #include. The assembler takes those lines as comments.
	unpreprocessed map[string]bool
}

func newSourceReader(options Options) *sourceReader {
	return &sourceReader{
		Options:        options,
		contents:       map[string][]byte{},
		statements:     map[string][]statement{},
		unpreprocessed: map[string]bool{},
	}
}

// plainText decodes a source as [files.Text] does, and then applies oddSpaces.
func plainText(data []byte) string { return oddSpaces.Replace(files.Text(data)) }

// oddSpaces turns no-break spaces and form feeds into spaces, and removes any further byte order marks.
var oddSpaces = strings.NewReplacer("\u00a0", " ", "\f", " ", "\ufeff", "")

// preprocessorLine matches a line that is surely for the C preprocessor, and not a comment.
var preprocessorLine = regexp.MustCompile(`(?m)^[ \t]*#(include[ \t]*["<]|define[ \t]|ifn?def[ \t])`)

// parse returns the statements of a source.
func (r *sourceReader) parse(source Source) ([]statement, error) {
	text := plainText([]byte(source.Text))
	extension := filepath.Ext(source.Name)
	wantsPreprocessor := extension == ".S" || extension == ".sx" || len(r.Defines) > 0
	if !wantsPreprocessor {
		r.unpreprocessed[source.Name] = preprocessorLine.MatchString(text)
		return splitFile(source.Name, text)
	}
	text, places, err := r.preprocess(source.Name, text)
	if err != nil {
		return nil, err
	}
	return split(text, func(line int) asm.Position { return places[line-1] })
}

// splitFile returns the statements of text, the contents of the file name, without preprocessing it.
func splitFile(name, text string) ([]statement, error) {
	return split(text, func(line int) asm.Position { return asm.Position{File: name, Line: line} })
}

// explain returns err, with a note added if err is in a file that seems to need the C preprocessor and did not get it.
func (r *sourceReader) explain(err *Error) *Error {
	if r.unpreprocessed[err.File] {
		err.Cause += "; the file has lines for the C preprocessor, " +
			"which reads it only if its name ends in .S, or with -D"
	}
	return err
}

// read returns the contents of a file.
func (r *sourceReader) read(path string) ([]byte, error) {
	if data, ok := r.contents[path]; ok {
		return data, nil
	}
	if r.ReadFile == nil {
		return nil, fs.ErrNotExist
	}
	data, err := r.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r.size += len(data)
	if r.size > maxIncluded {
		return nil, fmt.Errorf("the included files have more than %d MiB", maxIncluded/bytesize.MiB)
	}
	r.contents[path] = data
	return data, nil
}

// find returns the path and contents of the file that the quoted string arg names. It searches the working folder, then
// Options.Folders, then the folder of the current statement's file. If it fails, it records an error.
func (a *assembler) find(arg string) (path string, data []byte, ok bool) {
	name := a.literal(arg)
	ownFolder := filepath.Dir(a.statement.place.File)
	folders := slices.Concat([]string{"."}, a.reader.Folders, []string{ownFolder})
	if filepath.IsAbs(name) {
		folders = []string{""}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		data, err := a.reader.read(path)
		if err == nil {
			return path, data, true
		}
		if !errors.Is(err, fs.ErrNotExist) {
			a.abort("%v", err)
			return "", nil, false
		}
	}
	a.fail("there is no file %q: name its folder with -I", name)
	return "", nil, false
}

// include carries out .include.
func (a *assembler) include(args []string) {
	path, data, ok := a.find(args[0])
	if !ok {
		return
	}
	statements, seen := a.reader.statements[path]
	if !seen {
		var err error
		statements, err = splitFile(path, plainText(data))
		if err != nil {
			a.abort("%v", err)
			return
		}
		a.reader.statements[path] = statements
	}
	a.nest(statements)
}

// includeBytes carries out .incbin, whose operands are a file, the bytes to skip, and how many to take. A count
// that is absent or zero takes the rest of the file.
func (a *assembler) includeBytes(args []string) {
	path, data, ok := a.find(args[0])
	if !ok {
		return
	}
	size := int64(len(data))
	skip := a.optional(args, 1, 0)
	count := a.optional(args, 2, 0)
	remaining := size - skip
	if count == 0 {
		count = remaining
	}
	inFile := skip >= 0 && 0 <= count && count <= remaining
	if !inFile {
		a.fail("%q has %d bytes: cannot skip %d and then take %d", path, size, skip, count)
		return
	}
	space := a.reserve(count)
	copy(space, data[skip:])
}
