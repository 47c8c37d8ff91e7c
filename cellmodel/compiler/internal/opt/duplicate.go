package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// This file has the two passes that remove a branch from a path by giving that path its own copy of a block. Their
// limits on the block's size are choices, which trade the size of the code for the branches that it executes.

// An edge goes from one block to another.
type edge struct{ from, to *ir.Block }

// identity returns v. Passed to CopyBlocks, it leaves operands from outside the copied blocks unchanged.
func identity(v *ir.Value) *ir.Value { return v }

// duplicateTargets redirects each of edges to a private copy of the block that the edge leads to.
func duplicateTargets(f *ir.Func, edges []edge) {
	if len(edges) == 0 {
		return
	}
	var targets []*ir.Block
	for _, e := range edges {
		targets = append(targets, e.to)
	}
	f.Isolate(targets)
	for _, e := range edges {
		copies := f.CopyBlocks([]*ir.Block{e.to}, identity)
		e.from.Redirect(e.to, copies[e.to])
	}
	f.BuildSSA()
}

// ThreadJumps performs jump threading. If a small block's branch condition is a constant when the block is entered from
// some predecessor, that predecessor gets a copy of the block, in which Simplify then removes the branch. The returns
// of an inlined function often create such blocks.
func ThreadJumps(f *ir.Func) {
	const largest = 4 // the most values in a block that is copied
	f.Loops()         // finds the loops, which IsHeader needs
	var edges []edge
	for _, b := range f.Blocks {
		isCheap := len(b.Values) <= largest && !b.Calls()
		if !b.EndsInBranch() || !isCheap {
			continue
		}
		if b.IsHeader() { // a copy could give the loop a second entry
			continue
		}
		for i, p := range b.Preds {
			if isConstantFrom(b.Controls[0], b, i) {
				edges = append(edges, edge{from: p, to: b})
			}
		}
	}
	duplicateTargets(f, edges)
}

// isConstantFrom reports whether v is a constant when b is entered from b.Preds[predIndex].
func isConstantFrom(v *ir.Value, b *ir.Block, predIndex int) bool {
	switch {
	case v.Block != b:
		return v.Op == ir.Const
	case v.Op == ir.Phi:
		return v.Args[predIndex].Op == ir.Const
	}
	varies := func(arg *ir.Value) bool { return !isConstantFrom(arg, b, predIndex) }
	return v.IsPure() && !slices.ContainsFunc(v.Args, varies)
}

// RotateLoops moves each loop's exit test, unless it is long, from the top of the loop to the bottom, and leaves a copy
// of the test before the loop. A trip then executes one branch instead of two.
func RotateLoops(f *ir.Func) {
	const largest = 24 // the most values in a header that is copied
	var edges []edge
	for _, l := range f.Loops() {
		testsAtTop := l.Exits(l.Header) && !l.Exits(l.Latch)
		if testsAtTop && len(l.Header.Values) <= largest {
			edges = append(edges, edge{from: l.Latch, to: l.Header})
		}
	}
	duplicateTargets(f, edges)
}
