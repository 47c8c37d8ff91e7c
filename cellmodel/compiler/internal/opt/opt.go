// Package opt has the compiler's optimisation passes, which work on package ir's form before instructions are selected.
//
// Sizes of code are counted in ir values. A trip is one iteration of a loop. A check is a value that ends the run if
// its test fails, such as a bounds check.
//
// The target is the Cell's SPU, whose registers, loads and stores are all one quadword of 16 bytes. It exchanges data
// with main memory by DMA transfers, which run at the same time as the program.
package opt

import "github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"

// A Pass transforms a function without changing its behaviour.
type Pass func(*ir.Func)

// passes lists the passes that run on each function after inlining, in order. Simplify runs after each.
var passes = []Pass{
	// Clear away the loads, branches and checks that inlining has made redundant.
	Forward,
	ThreadJumps,
	Prove,

	// Reshape the loops.
	RotateLoops,
	MergeCounters,
	Unroll,

	// Move invariants out of the loops. A hoisted address lets Forward move its load, whose value may be part of
	// another address, so the pair runs twice. Prove then sees equal loads as one value.
	Hoist,
	Forward,
	Hoist,
	Forward,
	MergePhis,
	Prove,

	// Replace variable indexes with rotations and branches with selects, and clean up the longer blocks that result.
	PromoteIndexedVectors,
	ConvertBranches,
	Hoist,
	Forward,
	MergePhis,
	RemoveDeadStores,

	// ReduceStrength comes last, because it turns addresses into phis, from which no object can be derived.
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
		for _, other := range referredTo(f) {
			visit(other)
		}
		order = append(order, f)
	}
	for _, f := range roots {
		visit(f)
	}
	return order
}

// referredTo returns the functions that f calls or uses as values, once for each use.
func referredTo(f *ir.Func) []*ir.Func {
	var functions []*ir.Func
	for operand := range f.Operands {
		if isFunction(*operand) {
			functions = append(functions, (*operand).Func)
		}
	}
	return functions
}

// isFunction reports whether v is the address of a known function.
func isFunction(v *ir.Value) bool { return v.Op == ir.FuncAddr }
