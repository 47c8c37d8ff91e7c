// Package opt has the compiler's passes that do not depend on the SPU's instructions.
package opt

import "github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"

// A Pass changes a function without changing what it does.
type Pass func(*ir.Func)

// passes run on each function, once its calls are inlined. Simplify runs after each.
var passes = []Pass{
	Forward,
	ThreadJumps,
	Prove,
	RotateLoops,
	MergeCounters,
	Unroll,
	Hoist,
	Forward,
	Hoist,
	Forward,
	MergePhis,
	Prove,
	PromoteIndexedVectors,
	ConvertBranches,
	Hoist,
	Forward,
	MergePhis,
	RemoveDeadStores,
	NoteObjects,
	ReduceStrength,
}

// Optimise returns the functions that some roots need, optimised, each after those that it calls unless they recurse.
func Optimise(roots []*ir.Func) []*ir.Func {
	in := inliner{state: map[*ir.Func]progress{}}
	for _, f := range roots {
		in.visit(f)
	}
	functions := Reachable(roots)
	FindPrivateVariables(functions)
	for _, f := range functions {
		Simplify(f)
		for _, pass := range passes {
			pass(f)
			Simplify(f)
		}
	}
	return Reachable(roots)
}

// Reachable returns the functions that some roots lead to, in postorder.
func Reachable(roots []*ir.Func) []*ir.Func {
	seen := map[*ir.Func]bool{}
	var order []*ir.Func
	var visit func(*ir.Func)
	visit = func(f *ir.Func) {
		if seen[f] {
			return
		}
		seen[f] = true
		for operand := range f.Operands {
			if (*operand).Op == ir.FuncAddr {
				visit((*operand).Func)
			}
		}
		order = append(order, f)
	}
	for _, f := range roots {
		visit(f)
	}
	return order
}
