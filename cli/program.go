package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	spuobject "github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/internal/files"
)

// programFlags control how the exec and timing commands build one SPU program from their files.
type programFlags struct {
	Define  []string `short:"D" sep:"none" placeholder:"NAME[=VALUE]" help:"Define a C macro. May be repeated."`
	Include []string `short:"I" sep:"none" placeholder:"DIR" help:"Look here for included files. May be repeated."`
	Image   string   `placeholder:"N|NAME" help:"Which of the SPU programs that a PowerPC executable embeds."`
}

// hasAssemblerFlags reports whether -D or -I was given.
func (f programFlags) hasAssemblerFlags() bool { return len(f.Define) > 0 || len(f.Include) > 0 }

// hasProgramFlags reports whether -D, -I or --image was given.
func (f programFlags) hasProgramFlags() bool { return f.hasAssemblerFlags() || f.Image != "" }

// A program is an executable image, with the paths of all the files that were read to build it.
type program struct {
	image  *spuobject.Image
	inputs []string
}

// loadProgram builds a program from paths, which name one ELF file, some Go files to compile, or some files of assembly
// to assemble and link.
func (f programFlags) loadProgram(paths []string) (program, error) {
	if slices.ContainsFunc(paths, isGoFile) {
		image, err := f.compileGo(paths)
		return program{image: image, inputs: paths}, err
	}
	var sources []asmtext.Source
	for _, path := range paths {
		data, err := files.Read(path, files.MaxText) // the file's kind is not known yet, so ELF has the same limit
		if err != nil {
			return program{}, err
		}
		if spuobject.IsELF(data) {
			if len(paths) > 1 {
				return program{}, fmt.Errorf("%s is an ELF file, which cannot be linked with others: give it alone",
					path)
			}
			image, err := f.readELF(path, data)
			return program{image: image, inputs: paths}, err
		}
		sources = append(sources, asmtext.Source{Name: path, Text: files.Text(data)})
	}
	image, included, err := f.assemble(sources)
	return program{image: image, inputs: slices.Concat(paths, included)}, err
}

// assemble assembles and links sources. It also returns the paths of the files that they include.
func (f programFlags) assemble(sources []asmtext.Source) (image *spuobject.Image, included []string, err error) {
	if f.Image != "" {
		return nil, nil, errors.New("--image is for a PowerPC executable, and not for source files")
	}
	readIncluded := func(path string) ([]byte, error) {
		data, err := files.Read(path, files.MaxText)
		if err == nil {
			included = append(included, path)
		}
		return data, err
	}
	image, err = asmtext.Link(sources, asmtext.Options{Defines: f.Define, Folders: f.Include, ReadFile: readIncluded})
	return image, included, err
}

// readELF loads an SPU program from data, the contents of the ELF file at path. The file is either an SPU executable,
// or a PowerPC executable that embeds SPU programs.
func (f programFlags) readELF(path string, data []byte) (*spuobject.Image, error) {
	if f.hasAssemblerFlags() {
		return nil, fmt.Errorf("-D and -I are for assembly, and %s is an ELF file", path)
	}
	if !spuobject.IsPowerPC(data) {
		if f.Image != "" {
			return nil, fmt.Errorf("--image is for a PowerPC executable, and %s is not one", path)
		}
		return spuobject.ReadELF(path, data)
	}
	embedded, err := spuobject.FindEmbedded(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(embedded) == 0 {
		return nil, fmt.Errorf("%s is not an SPU program but a PowerPC one, and embeds none: give the SPU's own file",
			path)
	}
	return f.chooseEmbedded(path, embedded)
}

// chooseEmbedded loads the embedded program that --image names. The flag may be omitted if there is only one program.
func (f programFlags) chooseEmbedded(path string, embedded []spuobject.Embedded) (*spuobject.Image, error) {
	var matches []int // indexes in embedded
	for i, e := range embedded {
		isNamed := f.Image == strconv.Itoa(i) || slices.Contains(e.Names, f.Image)
		if f.Image == "" || isNamed {
			matches = append(matches, i)
		}
	}
	switch {
	case len(matches) == 1:
		i := matches[0]
		return spuobject.ReadELF(fmt.Sprintf("%s[%d]", path, i), embedded[i].Data)
	case f.Image == "":
		return nil, fmt.Errorf("%s embeds %d SPU programs; choose one with --image: %s",
			path, len(embedded), listEmbedded(embedded))
	}
	return nil, fmt.Errorf("--image %q names %d of the SPU programs in %s; choose one of: %s",
		f.Image, len(matches), path, listEmbedded(embedded))
}

// listEmbedded describes each program for an error message, by the number or name that --image takes, and its size.
func listEmbedded(embedded []spuobject.Embedded) string {
	var items []string
	for i, e := range embedded {
		item := strconv.Itoa(i)
		if len(e.Names) > 0 {
			item += " or " + e.Names[0]
		}
		items = append(items, fmt.Sprintf("%s (%d bytes)", item, e.Size))
	}
	return strings.Join(items, ", ")
}
