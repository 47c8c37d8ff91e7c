package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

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
	f.Loops()         // for IsHeader
	var edges []edge
	for _, b := range f.Blocks {
		if len(b.Succs) != 2 || len(b.Values) > largest || b.Calls() || b.IsHeader() {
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

// RotateLoops moves each loop's exit test from the top of the loop to the bottom, and leaves a copy of the test before
// the loop. A trip then executes one branch instead of two.
func RotateLoops(f *ir.Func) {
	const largest = 24 // the most values in a header that is copied
	var edges []edge
	for _, l := range f.Loops() {
		if l.Exits(l.Header) && !l.Exits(l.Latch) && len(l.Header.Values) <= largest {
			edges = append(edges, edge{from: l.Latch, to: l.Header})
		}
	}
	duplicateTargets(f, edges)
}

// Unroll completely unrolls each innermost loop that has a small, constant number of trips. It then repeats, since the
// enclosing loops may have become innermost.
func Unroll(f *ir.Func) {
	const depth = 3 // the most levels of a loop nest that are unrolled
	for range depth {
		if !unrollInnermost(f) {
			return
		}
		Simplify(f)
		Promote(f) // an array's indexes may now be constants
		Simplify(f)
	}
}

// unrollInnermost unrolls the innermost loops that are small enough, and reports whether there were any.
func unrollInnermost(f *ir.Func) bool {
	const (
		mostTrips   = 16
		largestLoop = 320  // the most values in a loop after unrolling
		largestFunc = 5000 // the most values in the function after unrolling
	)
	var loops []*ir.Loop
	var blocks []*ir.Block
	trips := map[*ir.Loop]int{}
	size := f.Size()
	for _, l := range f.Loops() {
		n := countTrips(l, mostTrips)
		unrolled := n * l.Size()
		tooLarge := unrolled > largestLoop || size+unrolled > largestFunc
		if !l.Innermost || n == 0 || tooLarge || l.Calls() {
			continue
		}
		size += unrolled
		trips[l] = n
		loops = append(loops, l)
		blocks = append(blocks, l.Blocks...)
	}
	if len(loops) == 0 {
		return false
	}
	f.Isolate(blocks)
	for _, l := range loops {
		peel(f, l, trips[l])
	}
	f.BuildSSA()
	return true
}

// peel puts a copy of l's body before l for each of its first trips. The caller must have called Isolate on l's blocks.
// If the copies cover every trip, Simplify later removes the loop.
func peel(f *ir.Func, l *ir.Loop, trips int) {
	entry := edge{from: l.Preheader, to: l.Header} // the edge into the trips that are not yet peeled
	for range trips {
		copies := f.CopyBlocks(l.Blocks, identity)
		entry.from.Redirect(entry.to, copies[l.Header])
		entry = edge{from: copies[l.Latch], to: copies[l.Header]}
	}
	entry.from.Redirect(entry.to, l.Header)
}

// countTrips returns an upper bound on the number of trips that l makes, or 0 if the number is unknown or exceeds
// limit. It simulates the header's phis that start as constants, until the latch's test leaves the loop.
func countTrips(l *ir.Loop, limit int) int {
	if !l.Exits(l.Latch) {
		return 0
	}
	known := map[*ir.Value]int32{}
	for _, phi := range l.Header.Phis {
		initial := l.Initial(phi)
		if initial.Op == ir.Const && !phi.Wide {
			known[phi] = initial.Int
		}
	}
	for trips := 1; trips <= limit; trips++ {
		condition, ok := evaluate(l.Latch.Controls[0], known, 0)
		if !ok {
			return 0
		}
		repeatsIfTrue := l.Latch.Succs[0] == l.Header
		if (condition != 0) != repeatsIfTrue {
			return trips
		}
		next := map[*ir.Value]int32{}
		for phi := range known {
			n, ok := evaluate(l.Next(phi), known, 0)
			if ok {
				next[phi] = n
			}
		}
		known = next
	}
	return 0
}

// evaluate computes the word v from constants and from the values in known, and reports whether it could. The argument
// depth counts the levels of recursion, which are limited; callers pass zero.
func evaluate(v *ir.Value, known map[*ir.Value]int32, depth int) (int32, bool) {
	const deepest = 4
	switch {
	case v.Op == ir.Const:
		return v.Int, true
	case !v.Op.IsBinary() || v.Op == ir.Index || depth == deepest:
		n, ok := known[v]
		return n, ok
	}
	x, xKnown := evaluate(v.Args[0], known, depth+1)
	y, yKnown := evaluate(v.Args[1], known, depth+1)
	return ir.Evaluate(v.Op, x, y), xKnown && yKnown
}
