package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// hintReach is the most bundles that may lie between a hint and its branch. A hint can name a branch up to 255
// instructions ahead, and a bundle has up to two. The remainder is a margin for padding.
const hintReach = 124

// hint inserts a branch hint for each likely branch. The SPU remembers only one hint at a time, so a hint must come
// after the previous hinted branch. The hint for a short loop's branch goes before the loop, where it runs only once.
func (p *program) hint() {
	for i, block := range p.blocks {
		if !block.likely {
			continue
		}
		h := hintFor(block)
		p.placeHint(h, p.findHintSpan(h, i))
	}
}

// hintFor returns the hint instruction for a block's branch.
func hintFor(block *Label) *inst {
	br := block.branch()
	if br.op == isa.Bi || br.op == isa.Bisl {
		return &inst{op: isa.Hbr, hinted: block, ra: br.ra, site: br.site}
	}
	return &inst{op: isa.Hbrr, hinted: block, target: br.target, callee: br.callee, symbol: br.symbol, site: br.site}
}

// A hintSpan is the blocks from a hint to its branch.
type hintSpan struct {
	home       int  // the index of the block that gets the hint
	branch     int  // the index of the block that ends with the branch
	distance   int  // in bundles, from the end of the hint's block to the branch
	beforeLoop bool // the branch closes a loop, and the hint is outside it
}

// findHintSpan chooses the block for the hint h, whose branch ends blocks[branch]. It walks backwards until the hint is
// outside the branch's loop and at least HintDelay bundles before the branch, or until it can go no earlier.
func (p *program) findHintSpan(h *inst, branch int) hintSpan {
	loopTop := branch + 1 // the index of the loop's first block; past the branch if the branch closes no loop
	if h.target == p.blocks[branch] || h.hinted.hintsLoop {
		loopTop = slices.Index(p.blocks, h.target)
	}
	span := hintSpan{home: branch, branch: branch}
	for span.home > 0 && p.canHintEarlier(h, span.home, loopTop, branch) {
		fromStart := span.distance + len(p.blocks[span.home].bundles)
		earlyEnough := span.home < loopTop && fromStart >= p.timing.HintDelay
		if earlyEnough || fromStart >= hintReach {
			break
		}
		span.home--
		span.distance = fromStart
	}
	span.beforeLoop = loopTop <= branch && span.home < loopTop
	return span
}

// canHintEarlier reports whether the hint h would still work if it moved from blocks[home] to the block before. LoopTop
// and branch are indexes of blocks, as in findHintSpan.
func (p *program) canHintEarlier(h *inst, home, loopTop, branch int) bool {
	block := p.blocks[home]
	before := p.blocks[home-1]
	br := before.branch()
	jumps := br != nil && br.form().Flow == isa.Jump
	if before.likely || jumps {
		return false // the earlier block needs the SPU's one hint for its own branch, or does not run on into this one
	}
	if h.op == isa.Hbr {
		// An hbr reads its target from a register, so it cannot move above a write of that register. A routine that
		// calls others writes its return address to a new register in the entry block.
		linkMoves := home == 1 && !p.isFixed(h.ra)
		if linkMoves || block.afterLastWrite(h.ra) > 0 {
			return false
		}
	}
	switch {
	case !block.targeted:
		return true // the only way into the block is from the one before
	case home >= loopTop:
		return true // the hint is still on its way out of the loop
	case loopTop <= branch:
		return false // every way into the loop must pass its hint
	}
	// A branch to the block would bypass the hint.
	const mostly = 0.6 // the share of the block's runs that must pass the hint
	return before.fallThroughFrequency() >= mostly*block.frequency
}

// afterLastWrite returns the index just past the block's last bundle that writes r, or 0 if no bundle writes r.
func (l *Label) afterLastWrite(r Reg) int {
	for i, b := range slices.Backward(l.bundles) {
		for _, in := range b {
			if in != nil && in.result() == r {
				return i + 1
			}
		}
	}
	return 0
}

// placeHint puts a hint early in the span's first block, in an idle slot of the odd pipe if one is early enough.
//
// The SPU ignores a hint unless HintGap instructions lie between the hint and its branch. A hint that would be too
// close is left out, with two exceptions: a hint before a loop is kept, and in a Function, padHint may make up the
// distance with nops.
func (p *program) placeHint(h *inst, span hintSpan) {
	home := p.blocks[span.home]
	toBranch := len(home.bundles) + span.distance // in bundles, from the start of the block
	first := max(0, toBranch-hintReach)           // the index of the earliest bundle that can take the hint
	if h.op == isa.Hbr {
		first = max(first, home.afterLastWrite(h.ra))
	}
	following := span.distance // a lower bound on the instructions between the hint and the branch
	for _, b := range home.bundles[first:] {
		following += b.size()
	}
	if following <= p.timing.HintGap && !span.beforeLoop {
		if p.frame != nil {
			p.padHint(h, span, first)
		}
		return
	}
	for i := first; i < len(home.bundles) && toBranch-i > p.timing.HintDelay; i++ {
		b := &home.bundles[i]
		if b[oddPipe] == nil && !p.alone(b[evenPipe]) {
			b[oddPipe] = h
			return
		}
	}
	home.bundles = slices.Insert(home.bundles, first, bundle{oddPipe: h})
}

// padHint inserts a hint that is too close to its branch, at index first of its block's bundles, and adds nops to make
// up the HintGap. Padding pays only if the instructions before the branch stall on each other, since the hint's delay
// then passes during the stalls. If they do not, padHint leaves the hint out.
func (p *program) padHint(h *inst, span hintSpan, first int) {
	const fewestCycles = 4 // from the hint to the branch, for padding to pay
	home := p.blocks[span.home]
	timer := p.newIssueTimer()
	missing := p.timing.HintGap + 1 // how many more instructions must follow the hint
	var idle []*bundle              // the bundles that have a free slot for a nop
	for i, block := range p.blocks[span.home : span.branch+1] {
		bundles := block.bundles
		if i == 0 {
			bundles = bundles[first:]
		}
		timer.issue(bundles)
		for j := range bundles {
			missing -= bundles[j].size()
			if !bundles[j].full() && !p.alone(bundles[j][evenPipe]) {
				idle = append(idle, &bundles[j])
			}
		}
	}
	if timer.cycle < fewestCycles || p.timing.SingleIssue {
		return
	}
	nops := func() bundle {
		return bundle{evenPipe: {op: isa.Nop, site: h.site}, oddPipe: {op: isa.Lnop, site: h.site}}
	}
	for _, b := range idle {
		if missing <= 0 {
			break
		}
		pipe := slices.Index(b[:], nil)
		b[pipe] = nops()[pipe]
		missing--
	}
	padding := []bundle{{oddPipe: h}}
	for ; missing > 0; missing -= nops().size() {
		padding = append(padding, nops())
	}
	home.bundles = slices.Insert(home.bundles, first, padding...)
}
