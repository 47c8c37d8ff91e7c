package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// variablesOf returns the variables that hold the parts of a phi.
func (l *lowerer) variablesOf(phi *ssa.Phi) []*ir.Variable {
	if l.phis[phi] == nil {
		for _, part := range l.partsOf(phi.Type()) {
			l.phis[phi] = append(l.phis[phi], &part)
		}
	}
	return l.phis[phi]
}

// lowerPhi returns the parts of phi, read from the variables that setPhis assigns. BuildSSA later turns those variables
// into the phis of package ir.
func (l *lowerer) lowerPhi(phi *ssa.Phi) []*ir.Value {
	// Package load leaves every variable in memory, so go/ssa makes a phi of addresses in only one case. If a loop
	// variable's address is taken, each trip gets a new variable, and the phi chooses between the first and the next.
	// Escape analysis has shown that none outlives its trip, so they can all share the first one's memory.
	if first, ok := phi.Edges[0].(*ssa.Alloc); ok {
		for _, next := range phi.Edges[1:] { // there is one, or none if the loop never repeats
			l.values[next] = l.values[first]
		}
		return l.values[first]
	}
	var parts []*ir.Value
	for _, x := range l.variablesOf(phi) {
		parts = append(parts, l.Get(x))
	}
	return parts
}

// setPhis prepares for the edge between two blocks. It sets the variables of each phi in the second block to the value
// that arrives along that edge.
func (l *lowerer) setPhis(from, to *ssa.BasicBlock) {
	for _, in := range to.Instrs {
		phi, ok := in.(*ssa.Phi)
		if !ok {
			return // a block's phis come first
		}
		arriving := phi.Edges[slices.Index(to.Preds, from)]
		for i, x := range l.variablesOf(phi) {
			l.Set(x, l.value(arriving)[i])
		}
	}
}
