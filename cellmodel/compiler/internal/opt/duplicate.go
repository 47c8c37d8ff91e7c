package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// An edge goes from one block to another.
type edge struct{ from, to *ir.Block }

func itself(v *ir.Value) *ir.Value { return v }

// duplicateTargets gives each edge a copy of the block that it leads to.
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
		copies := f.CopyBlocks([]*ir.Block{e.to}, itself)
		e.from.Redirect(e.to, copies[e.to])
	}
	f.BuildSSA()
}

// ThreadJumps copies a small block for each predecessor that makes its branch's condition a constant, as the returns of
// an inlined function often do.
func ThreadJumps(f *ir.Func) {
	const largest = 4 // values
	f.Loops()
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

// isConstantFrom reports whether a value is a constant when a block is entered from one of its predecessors.
func isConstantFrom(v *ir.Value, b *ir.Block, pred int) bool {
	switch {
	case v.Block != b:
		return v.Op == ir.Const
	case v.Op == ir.Phi:
		return v.Args[pred].Op == ir.Const
	}
	varies := func(arg *ir.Value) bool { return !isConstantFrom(arg, b, pred) }
	return v.IsPure() && !slices.ContainsFunc(v.Args, varies)
}

// RotateLoops moves each loop's test from its top to its bottom, leaving a copy before the loop, so that a trip takes
// one branch.
func RotateLoops(f *ir.Func) {
	const largest = 24 // values
	var edges []edge
	for _, l := range f.Loops() {
		if l.Exits(l.Header) && !l.Exits(l.Latch) && len(l.Header.Values) <= largest {
			edges = append(edges, edge{from: l.Latch, to: l.Header})
		}
	}
	duplicateTargets(f, edges)
}

// Unroll replaces each innermost loop that has a few trips by copies of its body, and then the loops around those.
func Unroll(f *ir.Func) {
	const depth = 3 // of nested loops
	for range depth {
		if !unrollInnermost(f) {
			return
		}
		Simplify(f)
		Promote(f) // an array's indexes may now be constants
		Simplify(f)
	}
}

// unrollInnermost reports whether it unrolled any loop.
func unrollInnermost(f *ir.Func) bool {
	const (
		mostTrips   = 16
		largestLoop = 320  // values, once unrolled
		largestFunc = 5000 // likewise
	)
	var loops []*ir.Loop
	var blocks []*ir.Block
	trips := map[*ir.Loop]int{}
	size := f.Size()
	for _, l := range f.Loops() {
		n := countTrips(l, mostTrips)
		unrolled := n * l.Size()
		if !l.Innermost || n == 0 || unrolled > largestLoop || size+unrolled > largestFunc || l.Calls() {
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

// peel puts copies of an isolated loop's first trips before it.
func peel(f *ir.Func, l *ir.Loop, trips int) {
	entry := edge{from: l.Preheader, to: l.Header} // into what is left of the loop
	for range trips {
		copies := f.CopyBlocks(l.Blocks, itself)
		entry.from.Redirect(entry.to, copies[l.Header])
		entry = edge{from: copies[l.Latch], to: copies[l.Header]}
	}
	entry.from.Redirect(entry.to, l.Header)
}

// countTrips returns the most trips that a loop makes, by following the constants that its latch tests, or 0 if that is
// unknown or over a limit.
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
			if n, ok := evaluate(l.Next(phi), known, 0); ok {
				next[phi] = n
			}
		}
		known = next
	}
	return 0
}

// evaluate computes a word from constants and known values, if it can in a few steps. Its depth starts as zero.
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
