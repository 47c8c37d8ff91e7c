package ir

import "slices"

// Analyse drops the blocks that cannot be reached, puts the rest in reverse postorder, and finds their dominators.
func (f *Func) Analyse() {
	const unreached = -1
	for _, b := range f.Blocks {
		b.order = unreached
		b.Dominator = nil
		b.Dominated = b.Dominated[:0]
	}
	order := make([]*Block, 0, len(f.Blocks))
	var visit func(*Block)
	visit = func(b *Block) {
		b.order = 0 // any number but unreached
		for _, s := range slices.Backward(b.Succs) {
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
	f.findDominators()
}

// findDominators is the algorithm of Cooper, Harvey and Kennedy.
func (f *Func) findDominators() {
	entry := f.Blocks[0]
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var dominator *Block
			for _, p := range b.Preds {
				if p == entry || p.Dominator != nil {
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
	for x != nil && x != y {
		if x.order > y.order {
			x = x.Dominator
		} else {
			y = y.Dominator
		}
	}
	return y
}

// number sets enter and exit in a block's part of the dominator tree, from a time on. It returns the last that it used.
func (b *Block) number(time int) int {
	b.enter = time
	for _, d := range b.Dominated {
		time = d.number(time + 1)
	}
	b.exit = time
	return time
}

// Dominates reports whether every path to other passes b. A block dominates itself.
func (b *Block) Dominates(other *Block) bool { return b.enter <= other.enter && other.enter <= b.exit }

// Before reports whether b is earlier than other in reverse postorder.
func (b *Block) Before(other *Block) bool { return b.order < other.order }

// A Loop is a natural loop. Its header has two predecessors: the preheader, which leads nowhere else, and the latch.
type Loop struct {
	Header, Preheader, Latch *Block
	Blocks                   []*Block // with those of inner loops, in reverse postorder
	Parent                   *Loop    // the next that contains it, or nil
	Innermost                bool     // it contains no other
}

// IsHeader reports whether the block is the header of a loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// Contains reports whether a block is in the loop. The nil block of a constant is not.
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

// Exits reports whether a block of the loop can leave it.
func (l *Loop) Exits(b *Block) bool {
	return slices.ContainsFunc(b.Succs, func(s *Block) bool { return !l.Contains(s) })
}

// Initial returns the value of a header's phi in the first trip.
func (l *Loop) Initial(phi *Value) *Value { return phi.Args[l.Header.PredIndex(l.Preheader)] }

// Next returns the value of a header's phi in the next trip.
func (l *Loop) Next(phi *Value) *Value { return phi.Args[l.Header.PredIndex(l.Latch)] }

// Size is the number of values in the loop.
func (l *Loop) Size() int {
	n := 0
	for _, b := range l.Blocks {
		n += len(b.Values)
	}
	return n
}

// Calls reports whether the loop has a call.
func (l *Loop) Calls() bool { return slices.ContainsFunc(l.Blocks, (*Block).Calls) }

// Calls reports whether the block has a call.
func (b *Block) Calls() bool {
	return slices.ContainsFunc(b.Values, func(v *Value) bool { return v.Op == Call })
}

// Loops analyses the function, gives each loop a preheader and one latch, and estimates the frequencies of blocks. It
// returns the loops, each before any that contains it.
func (f *Func) Loops() []*Loop {
	f.Analyse()
	if f.normaliseLoops() {
		f.Analyse()
	}
	for _, b := range f.Blocks {
		b.Loop = nil
	}
	var loops []*Loop
	for _, header := range slices.Backward(f.Blocks) {
		entries, latches := header.splitPreds()
		if len(latches) > 0 {
			l := &Loop{Header: header, Preheader: entries[0], Latch: latches[0], Innermost: true}
			header.Loop = l
			l.claim(l.Latch)
			loops = append(loops, l)
		}
	}
	for _, b := range f.Blocks {
		for l := b.Loop; l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
		}
	}
	f.estimateFrequencies()
	return loops
}

// splitPreds returns the predecessors that a block does not dominate, and those that it does. It is a loop's header if
// there are any of the second kind.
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

// normaliseLoops adds the preheaders and latches that are missing, and reports whether there were any.
func (f *Func) normaliseLoops() bool {
	blocks := f.Blocks
	for _, header := range blocks {
		entries, latches := header.splitPreds()
		if len(latches) == 0 {
			continue
		}
		if len(entries) > 1 || len(entries[0].Succs) > 1 {
			f.Funnel(entries, header)
		}
		if len(latches) > 1 {
			f.Funnel(latches, header)
		}
	}
	return len(f.Blocks) > len(blocks)
}

// Funnel makes some predecessors of a block reach it through a new one, which it returns.
func (f *Func) Funnel(preds []*Block, to *Block) *Block {
	funnel := f.NewBlock()
	funnel.Pos = to.Pos
	args := make([]*Value, len(to.Phis))
	for i, phi := range to.Phis {
		args[i] = phi.Args[to.PredIndex(preds[0])]
		if len(preds) > 1 {
			args[i] = f.NewPhi(funnel, phi.Wide)
			for _, p := range preds {
				args[i].Args = append(args[i].Args, phi.Args[to.PredIndex(p)])
			}
		}
	}
	for _, p := range preds {
		p.Redirect(to, funnel)
	}
	funnel.AddEdge(to)
	for i, phi := range to.Phis {
		phi.Args = append(phi.Args, args[i])
	}
	return funnel
}

// claim adds a block to the loop, with all that lead to it from the header.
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
