package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// Simplify folds constants, eliminates common subexpressions and dead code, and simplifies the control-flow graph.
func Simplify(f *ir.Func) {
	// Removing a branch may decide another, which takes another round. The limit is a choice, which bounds the time of
	// one call. Any branches that remain are left for a later call.
	const rounds = 20
	for range rounds {
		f.Rewrite(nil) // with no rule of its own, this only folds and shares values
		decided := false
		for _, b := range f.Blocks {
			removedEdge := simplifyBranch(b)
			decided = decided || removedEdge
		}
		if decided {
			f.Analyse()
		}
		f.RemoveTrivialPhis()
		f.RemoveDeadValues()
		tidyBlocks(f)
		if !decided {
			return
		}
	}
}

// expectedBias is the probability given to the outcome that a program predicts with Expect. It is a guess at
// "nearly always". It steers the order of blocks and the branch hints, and changes no result.
const expectedBias = 0.97

// simplifyBranch removes the edges from b that can never be taken, and reports whether it changed b in that way. It
// also strips negations and Expect from b's condition.
func simplifyBranch(b *ir.Block) bool {
	cut := cutAtFailure(b)
	if cut {
		return true
	}
	for b.EndsInBranch() {
		control := b.Controls[0]
		ifTrue, ifFalse := b.Succs[0], b.Succs[1]
		switch {
		case control.Is(0):
			b.RemoveEdge(ifTrue)
			return true
		case control.Op == ir.Const:
			b.RemoveEdge(ifFalse)
			return true
		case control.Complemented() != nil:
			b.Invert(control.Complemented())
		case control.Op == ir.Expect:
			b.Controls[0] = control.Args[0]
			b.Expected = expectedBias
			if control.Int == 0 { // the program expects false
				b.Expected = 1 - expectedBias
			}
		default:
			return false
		}
	}
	return false
}

// alwaysFails reports whether v is a check of the constant false, or a nil check of the constant nil.
func alwaysFails(v *ir.Value) bool {
	return v.IsCheck() && v.Args[0].Is(0)
}

// cutAtFailure makes b halt at its first check that always fails, and reports whether that changed b.
func cutAtFailure(b *ir.Block) bool {
	i := slices.IndexFunc(b.Values, alwaysFails)
	alreadyCut := b.Halts && i == len(b.Values)-1
	if i < 0 || alreadyCut {
		return false
	}
	for _, s := range b.Succs {
		s.DropPred(b)
	}
	b.Values = b.Values[:i+1]
	b.Succs = nil
	b.Controls = nil
	b.Halts = true
	return true
}

// tidyBlocks bypasses empty blocks, turns each branch to a panic into a check, and merges blocks that always run one
// after the other.
func tidyBlocks(f *ir.Func) {
	for _, b := range slices.Backward(f.Blocks) {
		if len(b.Preds) == 0 && b != f.Blocks[0] {
			continue // skipEmpty has made b unreachable
		}
		for _, s := range slices.Clone(b.Succs) {
			skipEmpty(b, s)
		}
		branchToCheck(f, b)
	}
	f.Analyse()
	for _, b := range f.Blocks {
		for absorbed := true; absorbed; {
			absorbed = absorbSuccessor(b)
		}
	}
	f.Analyse()
	f.RemoveTrivialPhis()
}

// jumpTarget returns the other block to which b jumps. It returns nil if b does not end in a jump, or jumps to itself.
func jumpTarget(b *ir.Block) *ir.Block {
	if len(b.Succs) != 1 || b.Succs[0] == b {
		return nil
	}
	return b.Succs[0]
}

// absorbSuccessor merges b's only successor into b, if that successor has no other predecessor, and reports whether it
// did.
func absorbSuccessor(b *ir.Block) bool {
	next := jumpTarget(b)
	if next == nil || len(next.Preds) != 1 {
		return false
	}
	for _, phi := range next.Phis {
		phi.ReplaceWith(phi.Args[0])
	}
	b.Append(next.Values...)
	b.TakeTerminator(next)
	next.Phis = nil
	next.Values = nil
	next.Preds = nil
	return true
}

// skipEmpty makes b go directly to the target of its successor empty, if that successor contains nothing but a jump. If
// b has an edge to that target already, it does so only if the target's phis need not tell the two paths apart.
func skipEmpty(b, empty *ir.Block) {
	to := jumpTarget(empty)
	isEmpty := len(empty.Phis) == 0 && len(empty.Values) == 0
	if to == nil || !isEmpty {
		return
	}
	through := to.PredIndex(empty)
	direct := to.PredIndex(b) // negative unless b already has an edge to the same target
	differs := func(phi *ir.Value) bool { return phi.Args[direct] != phi.Args[through] }
	if direct < 0 {
		b.Redirect(empty, to)
		for _, phi := range to.Phis {
			phi.Args = append(phi.Args, phi.Args[through])
		}
	} else if !slices.ContainsFunc(to.Phis, differs) {
		b.RemoveEdge(empty)
	}
	if len(empty.Preds) == 0 {
		to.DropPred(empty)
		empty.Succs = nil
	}
}

// branchToCheck replaces b's branch with a check, if one of b's successors does nothing but halt.
func branchToCheck(f *ir.Func, b *ir.Block) {
	if !b.EndsInBranch() {
		return
	}
	for i, s := range b.Succs {
		onlyHalts := s.Halts && len(s.Values) == 1
		if !onlyHalts {
			continue
		}
		failure := s.Values[0] // the check at which s halts
		builder := f.At(b)
		builder.Pos = failure.Pos
		survives := b.Controls[0]
		haltsIfTrue := i == 0
		if haltsIfTrue {
			survives = builder.Not(survives)
		}
		builder.Check(survives, failure.Fault)
		b.RemoveEdge(s)
		return
	}
}
