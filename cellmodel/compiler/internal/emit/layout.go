package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// A layout is the order of a function's blocks in the local store.
type layout struct {
	blocks []*ir.Block
	index  map[*ir.Block]int // each block's position in blocks
	// tight is true of the loops in which only the backward branch is hinted. That hint runs once, before the loop.
	tight map[*ir.Loop]bool
}

// layOutBlocks orders the blocks so that each falls through to its likelier successor where possible. A branch that is
// not taken costs nothing. A taken branch costs 18 cycles unless a hint instruction has announced it, and the SPU
// remembers only the latest hint.
func layOutBlocks(f *ir.Func) *layout {
	l := &layout{index: map[*ir.Block]int{}, tight: map[*ir.Loop]bool{}}
	for _, seed := range f.Blocks {
		for b := seed; b != nil && !l.isPlaced(b); b = l.bestSuccessor(b) {
			l.index[b] = len(l.blocks)
			l.blocks = append(l.blocks, b)
		}
	}
	for _, b := range f.Blocks {
		if b.IsHeader() {
			l.tight[b.Loop] = l.isTight(b.Loop)
		}
	}
	return l
}

func (l *layout) isPlaced(b *ir.Block) bool {
	_, placed := l.index[b]
	return placed
}

// bestSuccessor returns the successor of b that has the heaviest edge and is not yet placed, or nil if there is none.
func (l *layout) bestSuccessor(b *ir.Block) *ir.Block {
	var best *ir.Block
	for _, s := range b.Succs {
		if l.isPlaced(s) {
			continue
		}
		if best == nil || edgeWeight(b, s) > edgeWeight(b, best) {
			best = s
		}
	}
	return best
}

// edgeWeight returns the benefit of placing succ directly after b. It is the edge's probability, raised if succ is the
// body of an if with no else: placed elsewhere, the body would also need a branch back. The block b must have two
// successors.
func edgeWeight(b, succ *ir.Block) float64 {
	// The factor is a choice. It puts the body next if its probability p has 1.7p > 1-p, which is from about 37%.
	const ifBodyBonus = 1.7
	isIfBody := len(succ.Preds) == 1 && slices.Contains(succ.Succs, b.Other(succ))
	if isIfBody {
		return ifBodyBonus * b.Probability(succ)
	}
	return b.Probability(succ)
}

// next returns the block that is placed after b, or nil if b is the last.
func (l *layout) next(b *ir.Block) *ir.Block {
	i := l.index[b] + 1
	if i < len(l.blocks) {
		return l.blocks[i]
	}
	return nil
}

// isTight reports whether only the branch of the loop's latch should be hinted, so that the hint can run once, before
// the loop. That suits an innermost loop with no calls that is short or is a single block, and whose blocks fall
// through to each other. In a longer loop, each trip has time to hint every likely branch.
func (l *layout) isTight(loop *ir.Loop) bool {
	const maxShortSize = 30 // the most IR values in a loop that counts as short; the number is a choice
	first, last := l.index[loop.Header], l.index[loop.Latch]
	if !loop.Innermost || loop.Calls() || last < first {
		return false
	}
	size := 0
	for _, b := range l.blocks[first : last+1] {
		size += len(b.Values)
		if b != loop.Latch && !slices.Contains(b.Succs, l.next(b)) {
			return false
		}
	}
	return size <= maxShortSize || loop.Header == loop.Latch
}

// hint chooses the kind of hint for the branch between two blocks, given the probability that the branch is taken.
func (l *layout) hint(from, to *ir.Block, taken float64) asm.Hint {
	loop := from.Loop
	switch {
	case taken <= ir.EvenOdds:
		return asm.NoHint
	case !l.tight[loop] || !loop.Contains(to):
		return asm.NearHint
	case from == loop.Latch:
		return asm.LoopHint
	}
	return asm.NoHint // a hint within a tight loop would displace the latch's
}
