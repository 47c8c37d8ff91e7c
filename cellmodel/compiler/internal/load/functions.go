package load

import (
	"iter"

	"golang.org/x/tools/go/ssa"
)

// PackagePath returns the import path of the package that declares f, or "" if f is a wrapper that go/ssa generated.
func PackagePath(f *ssa.Function) string {
	for f.Parent() != nil {
		f = f.Parent()
	}
	if f.Origin() != nil {
		f = f.Origin() // an instance of a generic function has no package of its own
	}
	if f.Pkg == nil {
		return ""
	}
	return f.Pkg.Pkg.Path()
}

// InLibrary reports whether f is declared in the library, and not in the user's package.
func (p *Program) InLibrary(f *ssa.Function) bool {
	path := PackagePath(f)
	return path != "" && path != p.Main.Pkg.Path()
}

// Reachable returns the functions outside the library that can be reached from roots. It also returns how many times
// those functions refer to each function, with one more for a root.
func (p *Program) Reachable(roots ...*ssa.Function) ([]*ssa.Function, map[*ssa.Function]int) {
	uses := map[*ssa.Function]int{}
	var reached []*ssa.Function
	reach := func(f *ssa.Function) {
		uses[f]++
		firstUse := uses[f] == 1
		if firstUse && !p.InLibrary(f) {
			reached = append(reached, f)
		}
	}
	for _, f := range roots {
		reach(f)
	}
	var operands []*ssa.Value
	for i := 0; i < len(reached); i++ { // reached grows during the loop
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
