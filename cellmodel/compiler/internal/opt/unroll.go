package opt

import "github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"

// The limits in this file are choices. Unrolling saves branches and indexing. It costs compile time, and it enlarges
// the code, which shares the SPU's small memory with the program's data.

// Unroll completely unrolls each innermost loop that has a small, constant number of trips. It then repeats, since the
// enclosing loops may have become innermost.
func Unroll(f *ir.Func) {
	const depth = 3 // the most levels of a loop nest that are unrolled
	for range depth {
		changed := unrollInnermost(f)
		if !changed {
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
		mostTrips   = 16   // enough for a loop over the bytes of a vector
		largestLoop = 320  // the most values in a loop after unrolling
		largestFunc = 5000 // the most values in the function after unrolling
	)
	var loops []*ir.Loop
	var blocks []*ir.Block
	trips := map[*ir.Loop]int{}
	size := f.Size()
	for _, l := range f.Loops() {
		if !l.Innermost || l.Calls() {
			continue
		}
		n, counted := countTrips(l, mostTrips)
		unrolled := n * l.Size()
		tooLarge := unrolled > largestLoop || size+unrolled > largestFunc
		if !counted || tooLarge {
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

// peel puts a number of copies of l's body before l, to run the loop's first trips. The caller must have called Isolate
// on l's blocks. If the copies cover every trip, Simplify later removes the loop.
func peel(f *ir.Func, l *ir.Loop, trips int) {
	entry := edge{from: l.Preheader, to: l.Header} // the edge into the trips that are not yet peeled
	for range trips {
		copies := f.CopyBlocks(l.Blocks, identity)
		entry.from.Redirect(entry.to, copies[l.Header])
		entry = edge{from: copies[l.Latch], to: copies[l.Header]}
	}
	entry.from.Redirect(entry.to, l.Header)
}

// countTrips returns an upper bound on the number of trips that l makes, and reports whether it found one that is at
// most limit. It simulates the header's phis that start as constants, until the latch's test leaves the loop.
func countTrips(l *ir.Loop, limit int) (int, bool) {
	const levels = 4 // the most levels of operations between a phi and the test, or a phi and its next value
	if !l.Exits(l.Latch) {
		return 0, false
	}
	known := map[*ir.Value]int32{} // the phis' values in the current trip
	for _, phi := range l.Header.Phis {
		initial := l.Initial(phi)
		if initial.Op == ir.Const && !phi.Wide {
			known[phi] = initial.Int
		}
	}
	repeatsIfTrue := l.Latch.Succs[0] == l.Header
	for trips := 1; trips <= limit; trips++ {
		condition, ok := evaluate(l.Latch.Controls[0], known, levels)
		if !ok {
			return 0, false
		}
		isTrue := condition != 0
		if isTrue != repeatsIfTrue {
			return trips, true
		}
		next := map[*ir.Value]int32{}
		for phi := range known {
			n, ok := evaluate(l.Next(phi), known, levels)
			if ok {
				next[phi] = n
			}
		}
		known = next
	}
	return 0, false
}

// evaluate computes the word v from constants and from the values in known, and reports whether it could. It looks
// through at most the given number of levels of operations.
func evaluate(v *ir.Value, known map[*ir.Value]int32, levels int) (int32, bool) {
	if v.Op == ir.Const {
		return v.Int, true
	}
	isArithmetic := v.Op.IsBinary() && v.Op != ir.Index
	if !isArithmetic || levels == 0 {
		n, ok := known[v]
		return n, ok
	}
	x, xKnown := evaluate(v.Args[0], known, levels-1)
	y, yKnown := evaluate(v.Args[1], known, levels-1)
	return ir.Evaluate(v.Op, x, y), xKnown && yKnown
}
