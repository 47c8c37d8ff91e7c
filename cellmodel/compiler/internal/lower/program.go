// Package lower turns go/ssa's form of a program into package ir's.
//
// A value of Go becomes a list of parts, each of which fits a register: one for most scalars, two for an integer of 64
// bits, three for a slice, and those of its fields for a small struct. Every check that the language requires becomes
// explicit. A function is lowered when its blocks are first needed, so only code that can run must keep to the subset.
package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/escape"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
)

// A Program is a package on its way to package ir.
type Program struct {
	// Entries has a function for each that was asked for. It initialises the package if need be.
	Entries []*ir.Func
	// Stored are the functions to which package variables point from the start.
	Stored []*ir.Func

	source    *load.Program
	shapes    shapes
	uses      map[*ssa.Function]int // how often each is named
	functions map[*ssa.Function]*ir.Func
	statics   map[ssa.Value]*ir.Object // the variables that have a fixed address
	strings   map[string]*ir.Object    // the bytes of each constant
	// escaping are the variables of main and init that outlive the call. They are made once, and so can be static.
	escaping map[ssa.Value]bool
	// rounded are the products that a conversion keeps from being fused with a sum.
	rounded     map[token.Pos]bool
	whole       bool       // it is a whole program, and not routines for control code
	initialised *ir.Object // a word that says whether a routine has initialised the package
}

// Main returns the program whose one entry runs main.
func Main(source *load.Program) *Program {
	main := source.Main.Func("main")
	if main == nil || source.Main.Pkg.Name() != "main" {
		ir.Refuse(position(source.Fset, source.Files[0].Package), "a program needs package main, with a function main")
	}
	return newProgram(source, []*ssa.Function{main}, true)
}

// Routines returns the program whose entries let control code call some functions.
func Routines(source *load.Program, names []string) *Program {
	var functions []*ssa.Function
	for _, name := range names {
		f := source.Main.Func(name)
		if f == nil || f.TypeParams().Len() > 0 || name == "init" {
			ir.Refuse(position(source.Fset, source.Files[0].Package), "the package has no plain function %s", name)
		}
		functions = append(functions, f)
	}
	return newProgram(source, functions, false)
}

func newProgram(source *load.Program, entries []*ssa.Function, whole bool) *Program {
	p := &Program{
		source:    source,
		whole:     whole,
		functions: map[*ssa.Function]*ir.Func{},
		statics:   map[ssa.Value]*ir.Object{},
		strings:   map[string]*ir.Object{},
		escaping:  map[ssa.Value]bool{},
		rounded:   map[token.Pos]bool{},
	}
	initialiser := source.Main.Func("init")
	var reachable []*ssa.Function
	reachable, p.uses = source.Reachable(append([]*ssa.Function{initialiser}, entries...)...)
	p.chooseLayouts(entries)
	p.findRoundedProducts()
	escaping := escape.Find(reachable)
	for _, v := range escaping {
		p.escaping[v] = true
	}
	// Lowering refuses what is outside the subset, which might otherwise be reported as an escape.
	for _, f := range reachable {
		p.function(f).Prepare()
	}
	p.refuseEscapes(escaping)
	for _, f := range entries {
		p.Entries = append(p.Entries, p.entry(f, p.function(initialiser)))
	}
	return p
}

// chooseLayouts keeps a struct compact if there may be many of it, or if control code sees it.
func (p *Program) chooseLayouts(entries []*ssa.Function) {
	p.shapes.compact = map[*types.Struct]bool{}
	for _, f := range entries {
		for _, param := range f.Params {
			p.shapes.keepCompact(param.Type(), true)
		}
	}
	seen := map[types.Type]bool{}
	for _, typed := range p.source.Info.Types {
		if seen[typed.Type] {
			continue
		}
		seen[typed.Type] = true
		switch t := typed.Type.(type) {
		case *types.Array, *types.Slice:
			p.shapes.keepCompact(elementOf(t), false)
		}
	}
}

// findRoundedProducts reads the syntax, since go/ssa drops a conversion that changes no type.
func (p *Program) findRoundedProducts() {
	for _, file := range p.source.Files {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok || len(call.Args) != 1 || !p.source.Info.Types[call.Fun].IsType() {
				continue
			}
			if product, ok := ast.Unparen(call.Args[0]).(*ast.BinaryExpr); ok {
				p.rounded[product.OpPos] = true
			}
		}
	}
}

// isStatic reports whether a local variable is kept among the package's.
func (p *Program) isStatic(v ssa.Value) bool {
	f := v.Parent()
	if f.Synthetic == "package initializer" {
		return true
	}
	isMain := p.whole && f == p.source.Main.Func("main") && p.uses[f] == 1
	runsOnce := isMain || (f.Parent() == nil && strings.HasPrefix(f.Name(), "init#"))
	return p.escaping[v] && runsOnce && !escape.Repeats(v, nil)
}

// refuseEscapes refuses the first of some escaping variables that cannot be static.
func (p *Program) refuseEscapes(escaping []ssa.Value) {
	for _, v := range escaping {
		if p.isStatic(v) {
			continue
		}
		what := "a value that is made here"
		pos := v.Pos()
		switch v := v.(type) {
		case *ssa.MakeClosure:
			what = "this function"
			pos = v.Fn.Pos()
		case *ssa.Alloc:
			// The comment is the variable's name, or go/ssa's word for one that has none.
			if !slices.Contains([]string{"complit", "new", "slicelit", "makeslice", "varargs", ""}, v.Comment) {
				what = v.Comment
			}
		}
		if !pos.IsValid() {
			pos = v.Parent().Pos()
		}
		ir.Refuse(position(p.source.Fset, pos), "%s may outlive the call or the trip of a loop that makes it, "+
			"and the SPU has no heap; declare it further out, or in the package", what)
	}
}

func position(files *token.FileSet, pos token.Pos) asm.Position {
	at := files.PositionFor(pos, false)
	return asm.Position{File: at.Filename, Line: at.Line}
}

// dropPunctuation makes T.M of (*T).M.
var dropPunctuation = strings.NewReplacer("(", "", ")", "", "*", "", " ", "")

// function returns the counterpart of a function, which may not be lowered yet.
func (p *Program) function(source *ssa.Function) *ir.Func {
	if f := p.functions[source]; f != nil {
		return f
	}
	pos := source.Pos()
	if !pos.IsValid() {
		pos = p.source.Files[0].Package
	}
	f := &ir.Func{Pos: position(p.source.Fset, pos), Library: p.source.InLibrary(source), Uses: p.uses[source]}
	f.Symbol.Name = dropPunctuation.Replace(source.RelString(p.source.Main.Pkg))
	switch {
	case hasDirective(source, "//go:noinline"):
		f.Inlining = ir.InlineNever
	case hasDirective(source, "//go:inline") || load.PackagePath(source) == load.VectorPath:
		f.Inlining = ir.InlineAlways
	}
	f.Lower = func(f *ir.Func) { p.newLowerer(f).lowerFunction(source) }
	p.functions[source] = f
	return f
}

func hasDirective(f *ssa.Function, directive string) bool {
	declaration, ok := f.Syntax().(*ast.FuncDecl)
	return ok && declaration.Doc != nil &&
		slices.ContainsFunc(declaration.Doc.List, func(c *ast.Comment) bool { return c.Text == directive })
}

// newStatic returns an object that has a fixed address.
func newStatic(name string, size int) *ir.Object {
	return &ir.Object{Size: size, Symbol: &asm.Symbol{Name: name, Size: size}}
}

// stringObject returns the bytes of a constant.
func (p *Program) stringObject(text string) *ir.Object {
	if p.strings[text] == nil {
		o := newStatic(".string", len(text))
		o.Symbol.Data = []byte(text)
		o.ReadOnly = true
		p.strings[text] = o
	}
	return p.strings[text]
}
