package emit

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// A layout is the order of a function's blocks in the local store.
type layout struct {
	blocks []*ir.Block
	index  map[*ir.Block]int // in blocks
	// tight are the loops whose one hint runs before them.
	tight map[*ir.Loop]bool
}

// layOutBlocks lets each block fall into its likelier successor. A branch that is not taken costs nothing, and one that
// is costs 18 cycles unless it has the one hint that can be live.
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

// bestSuccessor returns the block to put after one, or nil.
func (l *layout) bestSuccessor(b *ir.Block) *ir.Block {
	var best *ir.Block
	for _, s := range b.Succs {
		if !l.isPlaced(s) && (best == nil || edgeWeight(b, s) > edgeWeight(b, best)) {
			best = s
		}
	}
	return best
}

// edgeWeight is an edge's probability, raised if it leads to the body of an if with no else. Out of line, that block
// would also need a branch back.
func edgeWeight(from, to *ir.Block) float64 {
	const ownBlock = 1.7 // the factor by which it is raised
	if len(to.Preds) == 1 && slices.Contains(to.Succs, from.Other(to)) {
		return ownBlock * from.Probability(to)
	}
	return from.Probability(to)
}

// next returns the block after one, or nil.
func (l *layout) next(b *ir.Block) *ir.Block {
	i := l.index[b] + 1
	if i < len(l.blocks) {
		return l.blocks[i]
	}
	return nil
}

// isTight reports whether a loop should have no hint but that of its latch, which can then run once, before the loop.
// In a longer loop, each trip has time to hint every likely branch.
func (l *layout) isTight(loop *ir.Loop) bool {
	const longest = 30 // instructions
	if !loop.Innermost || loop.Calls() || l.index[loop.Latch] < l.index[loop.Header] {
		return false
	}
	size := 0
	for _, b := range l.blocks[l.index[loop.Header] : l.index[loop.Latch]+1] {
		size += len(b.Values)
		if b != loop.Latch && !slices.Contains(b.Succs, l.next(b)) {
			return false
		}
	}
	return size <= longest || loop.Header == loop.Latch
}

// hint says how to announce a branch, which is taken with some probability.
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
	return asm.NoHint
}
