package ir

import "slices"

// Analyse drops the blocks that cannot be reached, puts the rest in reverse postorder, and finds their dominators.
func (f *Func) Analyse() {
	f.orderBlocks()
	f.findDominators()
}

// orderBlocks drops the blocks that cannot be reached, puts the rest in reverse postorder, and sets their order fields.
func (f *Func) orderBlocks() {
	const unreached, reached = -1, 0 // the values of Block.order until the blocks are numbered
	for _, b := range f.Blocks {
		b.order = unreached
	}
	order := make([]*Block, 0, len(f.Blocks))
	var visit func(*Block)
	visit = func(b *Block) {
		b.order = reached
		for _, s := range slices.Backward(b.Succs) { // backwards, so that reversing puts the first successor first
			if s.order == unreached {
				visit(s)
			}
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	for _, b := range f.Blocks {
		if b.order == unreached {
			for _, s := range b.Succs {
				s.DropPred(b)
			}
		}
	}
	slices.Reverse(order)
	for i, b := range order {
		b.order = i
	}
	f.Blocks = order
}

// findDominators builds the dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy. The blocks must
// be in reverse postorder.
func (f *Func) findDominators() {
	for _, b := range f.Blocks {
		b.Dominator = nil
		b.Dominated = b.Dominated[:0]
	}
	entry := f.Blocks[0]
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var dominator *Block
			for _, p := range b.Preds {
				processed := p == entry || p.Dominator != nil
				if processed {
					dominator = commonDominator(dominator, p)
				}
			}
			changed = changed || dominator != b.Dominator
			b.Dominator = dominator
		}
	}
	for _, b := range f.Blocks[1:] {
		b.Dominator.Dominated = append(b.Dominator.Dominated, b)
	}
	entry.number(0)
}

// commonDominator returns the nearest block that dominates both x and y, or y if x is nil.
func commonDominator(x, y *Block) *Block {
	if x == nil {
		return y
	}
	for x != y {
		if x.order > y.order {
			x = x.Dominator
		} else {
			y = y.Dominator
		}
	}
	return y
}

// number numbers b's subtree of the dominator tree in preorder, starting at first. It sets each block's enter and exit,
// which let Dominates answer in constant time.
func (b *Block) number(first int) {
	b.enter = first
	b.exit = first
	for _, d := range b.Dominated {
		d.number(b.exit + 1)
		b.exit = d.exit
	}
}

// Dominates reports whether every path from the entry to other passes through b. A block dominates itself.
func (b *Block) Dominates(other *Block) bool { return b.enter <= other.enter && other.enter <= b.exit }

// Before reports whether b is earlier than other in reverse postorder.
func (b *Block) Before(other *Block) bool { return b.order < other.order }
