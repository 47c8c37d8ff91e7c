// Package opt has the compiler's optimisation passes, which work on package ir's form before instructions are selected.
// Sizes of code are counted in ir values. A trip is one iteration of a loop.
package opt

import "github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"

// A Pass transforms a function without changing its behaviour.
type Pass func(*ir.Func)

// passes lists the passes that run on each function after inlining, in order. Simplify runs after each.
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

// Optimise inlines calls, runs the passes, and returns the functions that are still reachable from roots. Each function
// comes after those that it calls, except where they recurse.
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

// Reachable returns roots and every function that they refer to, directly or indirectly, in postorder.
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
