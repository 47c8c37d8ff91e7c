// Package load parses and checks a package for the SPU, and builds its go/ssa form. What the package imports comes from
// source that is part of this program, so no Go toolchain is needed.
package load

import (
	"embed"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/spu"
)

//go:embed _library/*/*.go
var library embed.FS

// The paths of the library's packages. A program can import all but the last two.
const (
	VectorPath  = "github.com/cellbench/cellbench/cellmodel/spu"
	MathPath    = "math"
	BitsPath    = "math/bits"
	RuntimePath = "runtime"
	MachinePath = "machine"
)

// A File is Go source.
type File struct {
	Name   string
	Source []byte
}

// A Program is a user's package and the library.
type Program struct {
	*ssa.Program
	Main  *ssa.Package
	Files []*ast.File // of Main
	Info  *types.Info // of Main

	loader *loader
}

// A loader adds packages to a program. It is the type checker's importer.
type loader struct {
	*ssa.Program
	imported map[string]*ssa.Package // by path
	named    nameSet                 // the identifiers in the user's files
}

// Load returns the program that some files make. It leaves out a file whose build constraint fails when "spu" is the
// only tag.
func Load(files []File) (*Program, error) {
	// Local variables stay in memory: the compiler lifts them later, with the fields of structs, after inlining.
	const mode = ssa.NaiveForm | ssa.InstantiateGenerics | ssa.BareInits | ssa.BuildSerially
	l := &loader{Program: ssa.NewProgram(token.NewFileSet(), mode), imported: map[string]*ssa.Package{}}
	syntax, err := l.parse(files)
	if err != nil {
		return nil, err
	}
	syntax = slices.DeleteFunc(syntax, excluded)
	if len(syntax) == 0 {
		return nil, fmt.Errorf("%s:1: its build constraint leaves the SPU no file to compile", files[0].Name)
	}
	if err := l.checkImports(syntax); err != nil {
		return nil, err
	}
	l.named = nameSet{}
	for _, f := range syntax {
		l.named.addAll(f)
	}
	p := &Program{Program: l.Program, Files: syntax, loader: l}
	p.Main, p.Info, err = l.check("program", syntax)
	if err != nil {
		return nil, err
	}
	p.Build()
	return p, nil
}

// Runtime returns a function of the library's package runtime, which is loaded when it is first needed.
func (p *Program) Runtime(name string) *ssa.Function {
	if p.loader.imported[RuntimePath] == nil {
		if _, err := p.loader.Import(RuntimePath); err != nil {
			panic(err) // its source is part of the compiler
		}
		p.Build()
	}
	return p.loader.imported[RuntimePath].Func(name)
}

func (l *loader) parse(files []File) ([]*ast.File, error) {
	var syntax []*ast.File
	for _, f := range files {
		tree, err := parser.ParseFile(l.Fset, f.Name, f.Source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		syntax = append(syntax, tree)
	}
	return syntax, nil
}

// excluded reports whether a file's build constraint leaves it out on the SPU.
func excluded(f *ast.File) bool {
	for _, group := range f.Comments {
		for _, c := range group.List {
			if c.Pos() > f.Package || !constraint.IsGoBuild(c.Text) {
				continue
			}
			expression, err := constraint.Parse(c.Text)
			// "ignore" marks a program that is run by naming its file.
			return err == nil && !expression.Eval(func(tag string) bool { return tag == "spu" || tag == "ignore" })
		}
	}
	return false
}

// checkImports refuses an import of any package that the SPU lacks.
func (l *loader) checkImports(files []*ast.File) error {
	for _, f := range files {
		for _, spec := range f.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			if name == VectorPath || name == MathPath || name == BitsPath {
				continue
			}
			advice := ""
			if name == "fmt" {
				advice = "; print with println"
			}
			return fmt.Errorf("%v: the SPU has no package %s, only %s, %s and %s%s",
				l.Fset.Position(spec.Pos()), spec.Path.Value, MathPath, BitsPath, VectorPath, advice)
		}
	}
	return nil
}

// spuSizes are those of a word and of the widest scalar, in bytes.
var spuSizes = types.StdSizes{WordSize: 4, MaxAlign: 8}

// check type-checks some files, and makes a package of them.
func (l *loader) check(importPath string, files []*ast.File) (*ssa.Package, *types.Info, error) {
	var expressions, identifiers int // which size the largest maps, since growing them is slow
	for _, f := range files {
		for node := range ast.Preorder(f) {
			switch node.(type) {
			case *ast.Ident:
				identifiers++
			case ast.Expr:
				expressions++
			}
		}
	}
	info := &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, expressions+identifiers),
		Uses:         make(map[*ast.Ident]types.Object, identifiers),
		Defs:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		Instances:    map[*ast.Ident]types.Instance{},
		FileVersions: map[*ast.File]string{},
	}
	config := types.Config{Importer: l, Sizes: &spuSizes}
	checked, err := config.Check(importPath, l.Fset, files, info)
	if err != nil {
		return nil, nil, err
	}
	return l.CreatePackage(checked, files, info, true), info, nil
}

// Import returns a package of the library. To save time, it leaves out the larger parts that the program cannot use.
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
	p, _, err := l.check(importPath, syntax)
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
	mayPrint := l.named.has("print") || l.named.has("println")
	if importPath == RuntimePath && !mayPrint {
		files = slices.DeleteFunc(files, func(f File) bool { return strings.HasPrefix(f.Name, "print") })
	}
	for i := range files {
		files[i].Name = path.Join(name, files[i].Name)
	}
	return files, err
}

// ReadFiles returns the Go files of a folder, less its tests.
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

// PackagePath returns the path of the package in which a function was written, or "" for one that go/ssa made up.
func PackagePath(f *ssa.Function) string {
	for f.Parent() != nil {
		f = f.Parent()
	}
	if f.Origin() != nil {
		f = f.Origin()
	}
	if f.Pkg == nil {
		return ""
	}
	return f.Pkg.Pkg.Path()
}

// InLibrary reports whether a function is one of the library's.
func (p *Program) InLibrary(f *ssa.Function) bool {
	in := PackagePath(f)
	return in != "" && in != p.Main.Pkg.Path()
}

// Reachable returns the functions outside the library that some roots lead to, and how often each function is named.
func (p *Program) Reachable(roots ...*ssa.Function) ([]*ssa.Function, map[*ssa.Function]int) {
	uses := map[*ssa.Function]int{}
	var reached []*ssa.Function
	reach := func(f *ssa.Function) {
		uses[f]++
		if uses[f] == 1 && !p.InLibrary(f) {
			reached = append(reached, f)
		}
	}
	for _, f := range roots {
		reach(f)
	}
	var operands []*ssa.Value
	for i := 0; i < len(reached); i++ {
		for in := range Instructions(reached[i]) {
			operands = in.Operands(operands[:0])
			for _, operand := range operands {
				if f, ok := (*operand).(*ssa.Function); ok {
					reach(f)
				}
			}
		}
	}
	return reached, uses
}

// Instructions yields a function's instructions, block by block.
func Instructions(f *ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, b := range f.Blocks {
			for _, in := range b.Instrs {
				if !yield(in) {
					return
				}
			}
		}
	}
}
