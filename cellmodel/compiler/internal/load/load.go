// Package load parses and type-checks a Go package for the SPU, the Cell's vector core, and builds its go/ssa form. The
// packages that it may import, together with the private packages runtime and machine, are called the library. They are
// embedded in this program as source, so no Go toolchain is needed.
package load

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"
)

// mainPath is the import path that the user's package is given.
const mainPath = "program"

// A Program is the go/ssa form of a user's package, together with the library packages that it needs.
type Program struct {
	*ssa.Program
	Main  *ssa.Package // the user's package, whatever its name
	Files []*ast.File  // the syntax trees of Main
	Info  *types.Info  // the type checker's results for Main

	loader *loader
}

// A loader adds packages to a program. It is the type checker's importer.
type loader struct {
	*ssa.Program
	imported map[string]*ssa.Package // by path
	named    nameSet                 // the identifiers in the user's files, which tell Import what it can leave out
}

// Load parses and type-checks files, of which there must be at least one, as one package. It leaves out each file whose
// build constraint fails when the only tags are "spu", "ignore" and the versions of Go.
func Load(files []File) (*Program, error) {
	// NaiveForm leaves local variables in memory. Package opt promotes them to registers after inlining, when it can
	// promote the fields of structs too.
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
	l.named = namesIn(syntax)
	p := &Program{Program: l.Program, Files: syntax, loader: l}
	p.Main, p.Info, err = l.check(mainPath, syntax)
	if err != nil {
		return nil, err
	}
	p.Build()
	return p, nil
}

// Runtime returns the named function of the library's package runtime. It loads that package on first use.
func (p *Program) Runtime(name string) *ssa.Function {
	if p.loader.imported[RuntimePath] == nil {
		_, err := p.loader.Import(RuntimePath)
		if err != nil {
			panic(err) // the runtime's source is embedded, so this is a bug in the compiler
		}
		p.Build()
	}
	return p.loader.imported[RuntimePath].Func(name)
}

// parse returns the syntax tree of each of files, with its comments.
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

// checkImports refuses an import of any package that a user's program may not import.
func (l *loader) checkImports(files []*ast.File) error {
	for _, f := range files {
		for _, spec := range f.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value) // cannot fail: the parser has checked the literal
			if slices.Contains(publicPaths, importPath) {
				continue
			}
			advice := ""
			if importPath == "fmt" {
				advice = "; print with println"
			}
			return fmt.Errorf("%v: the SPU has no package %s, only %s, %s and %s%s",
				l.Fset.Position(spec.Pos()), spec.Path.Value, MathPath, BitsPath, VectorPath, advice)
		}
	}
	return nil
}

// spuSizes tells the type checker that an int has 4 bytes, and that no basic type is aligned to more than 8.
var spuSizes = types.StdSizes{WordSize: 4, MaxAlign: 8}

// check type-checks files and adds them to the program as one package.
func (l *loader) check(importPath string, files []*ast.File) (*ssa.Package, *types.Info, error) {
	info := newInfo(files)
	config := types.Config{Importer: l, Sizes: &spuSizes}
	checked, err := config.Check(importPath, l.Fset, files, info)
	if err != nil {
		return nil, nil, err
	}
	const importable = true
	return l.CreatePackage(checked, files, info, importable), info, nil
}

// newInfo returns the empty tables that the type checker fills in for files.
func newInfo(files []*ast.File) *types.Info {
	// Count the nodes first, to allocate the two largest maps at their full size: growing them is slow.
	var otherExpressions, identifiers int
	for _, f := range files {
		for node := range ast.Preorder(f) {
			switch node.(type) {
			case *ast.Ident:
				identifiers++
			case ast.Expr:
				otherExpressions++
			}
		}
	}
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, identifiers+otherExpressions),
		Uses:         make(map[*ast.Ident]types.Object, identifiers),
		Defs:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		Instances:    map[*ast.Ident]types.Instance{},
		FileVersions: map[*ast.File]string{},
	}
}
