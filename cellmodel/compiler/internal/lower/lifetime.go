package lower

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/escape"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// isStatic reports whether the local variable v gets a fixed address, like a package variable, instead of a place in
// the stack frame. That holds for every variable of the package's initialiser, and for an escaping variable that is
// created at most once: in main or an init function, and outside any loop.
func (p *Program) isStatic(v ssa.Value) bool {
	f := v.Parent()
	if isInitialiser(f) {
		return true
	}
	isMain := p.whole && f == p.source.Main.Func("main")
	isInit := f.Parent() == nil && strings.HasPrefix(f.Name(), "init#") // go/ssa names them init#1, init#2 and so on
	runsOnce := isInit || (isMain && p.uses[f] == 1)                    // the entry point is main's one use
	if !runsOnce || !p.escaping[v] {
		return false
	}
	inLoop := escape.Repeats(v, nil)
	return !inLoop
}

// unnamedLabels are the Comments that go/ssa gives to variables with no name. Any other Comment is the variable's name.
var unnamedLabels = []string{"complit", "new", "slicelit", "makeslice", "varargs", ""}

// refuseEscapes reports a compile error for the first variable in escaping that cannot have a fixed address.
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
			if !slices.Contains(unnamedLabels, v.Comment) {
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
