// Package lower translates a program from the form of package go/ssa into the intermediate representation of package
// ir.
//
// A Go value becomes a list of parts, each of which fits one register. Most scalars have one part, a 64-bit integer has
// two, a slice has three, and a small struct has the parts of its fields. A value that is too big for registers is
// called large: it stays in memory, and its only part is its address.
//
// The SPU's registers, loads and stores are all one quadword of 16 bytes. A word has 32 bits, and a trip is one
// iteration of a loop. Package ir describes values in registers, and docs/glossary.md has the other terms of the Cell.
//
// Every run-time check that the language requires becomes explicit. A function is lowered only when its blocks are
// first needed, so only reachable code must keep to the SPU's subset of Go.
//
// The result is either a whole program or a set of routines for control code. Control code is the Go code on the host
// that drives a modelled SPE, and it passes its arguments as 32-bit words.
package lower

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/escape"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/load"
)

// A Program holds the state for lowering one package, and the entry points that result.
type Program struct {
	// Entries has a wrapper for each function that can be called from outside. A wrapper initialises the package, if
	// necessary, before it calls its function.
	Entries []*ir.Func
	// Stored lists the functions whose addresses are in the initial values of package variables.
	Stored []*ir.Func

	source    *load.Program
	shapes    shapes
	uses      map[*ssa.Function]int // how many times the reachable code refers to each function
	functions map[*ssa.Function]*ir.Func
	statics   map[ssa.Value]*ir.Object // the variables that have a fixed address
	strings   map[string]*ir.Object    // the object that holds each string constant
	// escaping is the set of local variables that may outlive their call or their trip of a loop. Each must be given a
	// fixed address, or else be refused; see isStatic.
	escaping map[ssa.Value]bool
	// rounded has the position of each operator whose result is explicitly converted, as in float64(x*y). Go forbids
	// fusing such a product with an addition.
	rounded     map[token.Pos]bool
	whole       bool       // true for a whole program, and false for routines that control code calls
	initialised *ir.Object // a word that says whether a routine has initialised the package
}

// Main lowers a whole program. Its only entry point runs the function main.
func Main(source *load.Program) *Program {
	main := source.Main.Func("main")
	if main == nil || source.Main.Pkg.Name() != "main" {
		ir.Refuse(packageClause(source), "a program needs package main, with a function main")
	}
	p := newProgram(source)
	p.whole = true
	p.lowerFrom([]*ssa.Function{main})
	return p
}

// Routines lowers the named functions, with an entry point for each, through which control code calls it.
func Routines(source *load.Program, names []string) *Program {
	var functions []*ssa.Function
	for _, name := range names {
		f := source.Main.Func(name)
		isPlain := f != nil && f.TypeParams().Len() == 0 && !isInitialiser(f)
		if !isPlain {
			ir.Refuse(packageClause(source), "the package has no plain function %s", name)
		}
		functions = append(functions, f)
	}
	p := newProgram(source)
	p.lowerFrom(functions)
	return p
}

func newProgram(source *load.Program) *Program {
	return &Program{
		source:    source,
		functions: map[*ssa.Function]*ir.Func{},
		statics:   map[ssa.Value]*ir.Object{},
		strings:   map[string]*ir.Object{},
		escaping:  map[ssa.Value]bool{},
		rounded:   map[token.Pos]bool{},
	}
}

// lowerFrom analyses and lowers the user's functions that are reachable from entries or from the package's
// initialiser, and then builds a wrapper for each of entries.
func (p *Program) lowerFrom(entries []*ssa.Function) {
	initialiser := p.source.Main.Func("init")
	roots := append([]*ssa.Function{initialiser}, entries...)
	reachable, uses := p.source.Reachable(roots...)
	p.uses = uses
	p.chooseLayouts(entries, reachable)
	p.findRoundedOperators()
	escaping := escape.Find(reachable)
	for _, v := range escaping {
		p.escaping[v] = true
	}
	// Lower the functions before refusing any escape. A construct outside the subset may also look like an escape, and
	// lowering gives the better message.
	for _, f := range reachable {
		p.function(f).Prepare()
	}
	p.refuseEscapes(escaping)
	for _, f := range entries {
		p.Entries = append(p.Entries, p.entry(f, p.function(initialiser)))
	}
}

// isInitialiser reports whether f is the function that go/ssa makes to give a package's variables their first values.
func isInitialiser(f *ssa.Function) bool { return f.Synthetic == "package initializer" }

// position returns the file and line of pos, and ignores //line directives.
func position(files *token.FileSet, pos token.Pos) asm.Position {
	at := files.PositionFor(pos, false)
	return asm.Position{File: at.Filename, Line: at.Line}
}

// packageClause returns the position of the first file's package clause. It stands in for a position in the source
// where there is none.
func packageClause(source *load.Program) asm.Position {
	return position(source.Fset, source.Files[0].Package)
}

// dropPunctuation turns a method name such as (*T).M into the symbol T.M.
var dropPunctuation = strings.NewReplacer("(", "", ")", "", "*", "", " ", "")

// function returns the ir.Func for original, and creates it on first use. The function's body is not lowered until its
// Prepare method is called.
func (p *Program) function(original *ssa.Function) *ir.Func {
	if f := p.functions[original]; f != nil {
		return f
	}
	pos := packageClause(p.source)
	if original.Pos().IsValid() {
		pos = position(p.source.Fset, original.Pos())
	}
	f := &ir.Func{Pos: pos, Library: p.source.InLibrary(original), Uses: p.uses[original]}
	f.Symbol.Name = dropPunctuation.Replace(original.RelString(p.source.Main.Pkg))
	switch {
	case hasDirective(original, "//go:noinline"):
		f.Inlining = ir.InlineNever
	case hasDirective(original, "//go:inline"), load.PackagePath(original) == load.VectorPath:
		f.Inlining = ir.InlineAlways
	}
	f.Lower = func(f *ir.Func) { p.newLowerer(f).lowerFunction(original) }
	p.functions[original] = f
	return f
}

// hasDirective reports whether directive is a line of f's doc comment.
func hasDirective(f *ssa.Function, directive string) bool {
	declaration, ok := f.Syntax().(*ast.FuncDecl)
	if !ok || declaration.Doc == nil {
		return false
	}
	return slices.ContainsFunc(declaration.Doc.List, func(c *ast.Comment) bool { return c.Text == directive })
}

// stringObject returns the read-only object that holds the bytes of text. Equal strings share one object.
func (p *Program) stringObject(text string) *ir.Object {
	if p.strings[text] == nil {
		o := ir.NewStatic(".string", len(text))
		o.Symbol.Data = []byte(text)
		o.ReadOnly = true
		p.strings[text] = o
	}
	return p.strings[text]
}
