package ir

import "slices"

// A Loop is a natural loop. Its header is the block at which every trip (iteration) starts, and has exactly two
// predecessors. The preheader runs once before the loop, and has no other successor. The latch is the block that
// branches back to the header.
type Loop struct {
	Header, Preheader, Latch *Block
	Blocks                   []*Block // includes the blocks of inner loops; in reverse postorder
	Parent                   *Loop    // the innermost loop around this loop, or nil
	Innermost                bool     // true if this loop contains no other loop
}

// IsHeader reports whether the block is the header of a loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// Contains reports whether b is in the loop or in a loop nested in it. It is false for nil, the Block of a constant.
func (l *Loop) Contains(b *Block) bool {
	if b == nil {
		return false
	}
	for inner := b.Loop; inner != nil; inner = inner.Parent {
		if inner == l {
			return true
		}
	}
	return false
}

// Exits reports whether b, a block of the loop, has a successor outside the loop.
func (l *Loop) Exits(b *Block) bool {
	return slices.ContainsFunc(b.Succs, func(s *Block) bool { return !l.Contains(s) })
}

// Initial returns the value that phi, a phi of the loop's header, has in the first trip.
func (l *Loop) Initial(phi *Value) *Value { return phi.ArgFrom(l.Preheader) }

// Next returns the value that phi, a phi of the loop's header, takes in the next trip.
func (l *Loop) Next(phi *Value) *Value { return phi.ArgFrom(l.Latch) }

// Size returns the number of values in the loop's blocks, not counting phis.
func (l *Loop) Size() int { return countValues(l.Blocks) }

// Calls reports whether the loop has a call.
func (l *Loop) Calls() bool { return slices.ContainsFunc(l.Blocks, (*Block).Calls) }

// Calls reports whether the block has a call.
func (b *Block) Calls() bool {
	return slices.ContainsFunc(b.Values, func(v *Value) bool { return v.Op == Call })
}

// Loops analyses the function, gives each loop a preheader and a single latch, and estimates the frequencies of blocks.
// It returns the loops, with each inner loop before the loops that contain it.
func (f *Func) Loops() []*Loop {
	f.Analyse()
	addedBlocks := f.normaliseLoops()
	if addedBlocks {
		f.Analyse()
	}
	loops := f.findLoops()
	f.estimateFrequencies()
	return loops
}

// findLoops returns the loops, inner ones first, and sets the Loop of each block. The function must have been analysed
// since normaliseLoops, which leaves each header exactly one entry and one latch.
func (f *Func) findLoops() []*Loop {
	for _, b := range f.Blocks {
		b.Loop = nil
	}
	var loops []*Loop
	for _, header := range slices.Backward(f.Blocks) { // an inner loop's header comes after the outer loop's
		entries, latches := header.splitPreds()
		if len(latches) > 0 {
			l := &Loop{Header: header, Preheader: entries[0], Latch: latches[0], Innermost: true}
			header.Loop = l // set first, so that claim stops at the header
			l.claim(l.Latch)
			loops = append(loops, l)
		}
	}
	for _, b := range f.Blocks {
		for l := b.Loop; l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
		}
	}
	return loops
}

// claim adds b to the loop, and then walks backwards to add every block on a path from the header to b. Inner loops
// have been found already; claim makes them children of l, and continues from their preheaders.
func (l *Loop) claim(b *Block) {
	if b.Loop == nil {
		b.Loop = l
		for _, p := range b.Preds {
			l.claim(p)
		}
		return
	}
	outermost := b.Loop
	for outermost.Parent != nil {
		outermost = outermost.Parent
	}
	if outermost != l {
		outermost.Parent = l
		l.Innermost = false
		l.claim(outermost.Preheader)
	}
}

// splitPreds divides b's predecessors into latches, which b dominates, and entries, which it does not. A block with at
// least one latch is the header of a loop.
func (b *Block) splitPreds() (entries, latches []*Block) {
	for _, p := range b.Preds {
		if b.Dominates(p) {
			latches = append(latches, p)
		} else {
			entries = append(entries, p)
		}
	}
	return entries, latches
}

// normaliseLoops adds a preheader to each loop that lacks one, and joins a loop's several latches into one. It reports
// whether it added any block.
func (f *Func) normaliseLoops() bool {
	original := f.Blocks // without the blocks that Funnel appends
	for _, header := range original {
		entries, latches := header.splitPreds()
		if len(latches) == 0 {
			continue
		}
		hasPreheader := len(entries) == 1 && len(entries[0].Succs) == 1
		if !hasPreheader {
			f.Funnel(entries, header)
		}
		if len(latches) > 1 {
			f.Funnel(latches, header)
		}
	}
	return len(f.Blocks) > len(original)
}

// Funnel inserts a new block between preds and their common successor, and returns the new block. It adds phis to the
// new block as needed.
func (f *Func) Funnel(preds []*Block, to *Block) *Block {
	funnel := f.NewBlock()
	funnel.Pos = to.Pos
	args := make([]*Value, len(to.Phis)) // for each phi of to, its argument for the edge from funnel
	for i, phi := range to.Phis {
		if len(preds) == 1 {
			args[i] = phi.ArgFrom(preds[0])
			continue
		}
		merged := f.NewPhi(funnel, phi.Wide)
		for _, p := range preds {
			merged.Args = append(merged.Args, phi.ArgFrom(p))
		}
		args[i] = merged
	}
	for _, p := range preds {
		p.Redirect(to, funnel) // also drops p's argument from each phi of to
	}
	funnel.AddEdgeWithArgs(to, args)
	return funnel
}
