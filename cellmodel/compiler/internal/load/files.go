package load

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A File is the name and text of a Go source file.
type File struct {
	Name   string
	Source []byte
}

// ReadFiles returns the Go files in a folder of source, except for test files.
func ReadFiles(source fs.FS, folder string) ([]File, error) {
	entries, err := fs.ReadDir(source, folder)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasSuffix(name, "_test.go") || path.Ext(name) != ".go" {
			continue
		}
		text, err := fs.ReadFile(source, path.Join(folder, name))
		if err != nil {
			return nil, err
		}
		files = append(files, File{Name: name, Source: text})
	}
	return files, nil
}

// hasTag reports whether a build tag holds for the SPU. "ignore" does, since it marks a program that is run by naming
// its file. So does each version of Go, such as "go1.22", up to the one that the type checker implements.
func hasTag(tag string) bool {
	return tag == "spu" || tag == "ignore" || slices.Contains(build.Default.ReleaseTags, tag)
}

// excluded reports whether f has a build constraint that fails for the SPU.
func excluded(f *ast.File) bool {
	for _, group := range f.Comments {
		for _, c := range group.List {
			afterPackageClause := c.Pos() > f.Package
			if afterPackageClause || !constraint.IsGoBuild(c.Text) {
				continue
			}
			expression, err := constraint.Parse(c.Text)
			if err != nil {
				return false // a malformed constraint excludes nothing
			}
			return !expression.Eval(hasTag)
		}
	}
	return false
}
