package load

import (
	"embed"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/spu"
)

// library holds the source of every package of the library but spu, which embeds its own.
//
//go:embed _library/*/*.go
var library embed.FS

// The import paths of the library's packages.
const (
	VectorPath  = "github.com/cellbench/cellbench/cellmodel/spu" // vectors and DMA
	MathPath    = "math"
	BitsPath    = "math/bits"
	RuntimePath = "runtime" // the functions that compiled code calls implicitly
	MachinePath = "machine" // single instructions, for the rest of the library
)

// publicPaths lists the packages that a user's program may import.
var publicPaths = []string{VectorPath, MathPath, BitsPath}

// Import loads a package of the library, for the type checker. To save time, it leaves out the functions of package spu
// that the program does not name, and the runtime's printing code if the program does not print.
func (l *loader) Import(importPath string) (*types.Package, error) {
	if p := l.imported[importPath]; p != nil {
		return p.Pkg, nil
	}
	files, err := l.libraryFiles(importPath)
	if err != nil {
		return nil, err
	}
	syntax, err := l.parse(files)
	if err != nil {
		return nil, err
	}
	if importPath == VectorPath {
		dropUnusedFunctions(syntax, l.named)
	}
	p, _, err := l.check(importPath, syntax) // only the user's package needs its types.Info later
	if err != nil {
		return nil, err
	}
	l.imported[importPath] = p
	return p.Pkg, nil
}

// libraryFiles returns the source of a package of the library, with names such as "math/math.go".
func (l *loader) libraryFiles(importPath string) ([]File, error) {
	name := path.Base(importPath)
	source := library
	folder := "_library/" + name
	if importPath == VectorPath {
		source = spu.Source
		folder = "."
	}
	files, err := ReadFiles(source, folder)
	if err != nil {
		return nil, err
	}
	mayPrint := l.named.has("print") || l.named.has("println")
	if importPath == RuntimePath && !mayPrint {
		// All the runtime's printing code is in files named print*.go, and its other files use none of that code.
		files = slices.DeleteFunc(files, func(f File) bool { return strings.HasPrefix(f.Name, "print") })
	}
	for i := range files {
		files[i].Name = path.Join(name, files[i].Name)
	}
	return files, nil
}
