package cli

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel/compiler"
	spuobject "github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/internal/files"
)

func isGoFile(path string) bool { return files.Extension(path) == ".go" }

// compileGo compiles the files of a package main.
func (f programFlags) compileGo(paths []string) (*spuobject.Image, error) {
	if f.hasProgramFlags() {
		return nil, errors.New("-D, -I and --image are not for Go files")
	}
	var sources []compiler.File
	for _, path := range paths {
		if !isGoFile(path) {
			return nil, fmt.Errorf("%s is not a Go file, and Go cannot be linked with anything else", path)
		}
		text, err := files.ReadText(path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, compiler.File{Name: path, Source: []byte(text)})
	}
	return compiler.Program(sources, compiler.Options{})
}
