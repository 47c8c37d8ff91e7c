package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// This file places branch hints (see [Hint]). It works on scheduled code, in which a bundle holds at most one
// instruction for each of the SPU's two pipes, even and odd.

// hintReach is the most bundles that may lie between a hint and its branch. A hint can name a branch up to 255
// instructions ahead, and a bundle has up to two. The remainder is a margin for padding.
const hintReach = 124

// hint inserts a branch hint for each likely branch, if there is room for one to work. The SPU remembers only one hint
// at a time, so a hint must come after the previous hinted branch. If the branch closes a loop of one block, or has a
// LoopHint, its hint goes before the loop if it can, and so runs only once.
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
	indirect := br.op == isa.Bi || br.op == isa.Bisl // the target is in a register
	if indirect {
		return &inst{op: isa.Hbr, hinted: block, ra: br.ra, site: br.site}
	}
	return &inst{op: isa.Hbrr, hinted: block, target: br.target, callee: br.callee, symbol: br.symbol, site: br.site}
}

// A hintSpan is the blocks from a hint to its branch.
type hintSpan struct {
	home     int // the index of the block that gets the hint
	branch   int // the index of the block that ends with the branch
	distance int // the number of bundles in the blocks after home, up to and including branch
	// loopTop is the index of the first block of the loop that the hint should go before. If there is no such loop, it
	// is branch+1, so that the loop is empty.
	loopTop int
}

func (s hintSpan) hasLoop() bool    { return s.loopTop <= s.branch }
func (s hintSpan) inLoop() bool     { return s.home >= s.loopTop }
func (s hintSpan) beforeLoop() bool { return s.hasLoop() && !s.inLoop() }

// findHintSpan chooses the block for the hint h, whose branch ends blocks[branch]. It walks backwards until the hint is
// outside the branch's loop and at least HintDelay bundles before the branch, or until it can go no earlier.
func (p *program) findHintSpan(h *inst, branch int) hintSpan {
	span := hintSpan{home: branch, branch: branch, loopTop: branch + 1}
	oneBlockLoop := h.target == p.blocks[branch]
	if oneBlockLoop || h.hinted.hintsLoop {
		span.loopTop = slices.Index(p.blocks, h.target)
	}
	for span.home > 0 && p.canHintEarlier(h, span) {
		fromStart := span.distance + len(p.blocks[span.home].bundles) // from the start of home to the branch
		earlyEnough := !span.inLoop() && fromStart >= p.timing.HintDelay
		if earlyEnough || fromStart >= hintReach {
			break
		}
		span.home--
		span.distance = fromStart
	}
	return span
}

// canHintEarlier reports whether the hint h may move from its home block to the block before.
func (p *program) canHintEarlier(h *inst, span hintSpan) bool {
	block := p.blocks[span.home]
	before := p.blocks[span.home-1]
	if before.likely {
		return false // the earlier block needs the SPU's one hint for its own branch
	}
	br := before.branch()
	if br != nil && br.form().Flow == isa.Jump {
		return false // after a jump, a call or a return, this block is not the next to run
	}
	if h.op == isa.Hbr {
		// An hbr reads its target from a register, so it cannot move above a write of that register. Unless the
		// register is a fixed one, it also stays out of the entry block, which may copy the return address to it.
		intoEntry := before == p.blocks[0]
		writtenHere := block.afterLastWrite(h.ra) > 0
		if writtenHere || (intoEntry && !p.isFixed(h.ra)) {
			return false
		}
	}
	switch {
	case !block.targeted:
		// In a Function, the only way into the block is from the one before. A routine from Build does not mark its
		// targets, so there a branch may bypass the hint, which costs only time.
		return true
	case span.inLoop():
		return true // the hint is still on its way out of the loop
	case span.hasLoop():
		return false // every way into the loop must pass its hint
	}
	// A branch to the block would bypass the hint, so the hint moves only if most of the block's runs fall into it.
	// The exact share is a choice: moving gives those runs an earlier hint, and leaves the others with none.
	const leastShare = 0.6
	return before.fallThroughFrequency() >= leastShare*block.frequency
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

// placeHint puts a hint early in the span's first block, in an idle slot of the odd pipe if one is more than HintDelay
// bundles before the branch, and otherwise in a new bundle.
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
	following := span.distance // a lower bound on the instructions after the hint, up to and including the branch
	for _, b := range home.bundles[first:] {
		following += b.size()
	}
	if following <= p.timing.HintGap && !span.beforeLoop() {
		inFunction := p.frame != nil
		if inFunction {
			p.padHint(h, span, first)
		}
		return
	}
	tooLate := toBranch - p.timing.HintDelay // the index of the first bundle that is within HintDelay of the branch
	end := min(tooLate, len(home.bundles))
	for i := first; i < end; i++ {
		b := &home.bundles[i]
		if b[oddPipe] == nil && !p.issuesAlone(b[evenPipe]) {
			b[oddPipe] = h
			return
		}
	}
	home.bundles = slices.Insert(home.bundles, first, bundle{oddPipe: h})
}

// padHint inserts a hint that is too close to its branch, at the given index among its block's bundles, and adds nops
// to make up the HintGap. It leaves the hint out on a single-issue chip, and where the code up to the branch takes so
// few cycles that padding does not pay.
func (p *program) padHint(h *inst, span hintSpan, first int) {
	// HintDelay is nearly as long as BranchMiss, so a hint saves only about the cycles from it to its branch. How many
	// are worth the space that the nops take is a choice.
	const fewestCycles = 4
	bundles := p.bundlesFrom(span, first)
	timer := p.newIssueTimer()
	for _, b := range bundles {
		timer.issue([]bundle{*b})
	}
	if timer.cycle < fewestCycles || p.timing.SingleIssue {
		return
	}
	missing := p.timing.HintGap + 1 // how many more instructions must follow the hint; the 1 is the branch itself
	for _, b := range bundles {
		missing -= b.size()
	}
	// A nop in an idle slot takes no time, so those slots are filled first.
	for _, b := range bundles {
		hasRoom := !b.full() && !p.issuesAlone(b[evenPipe])
		if missing > 0 && hasRoom {
			idle := slices.Index(b[:], nil)
			b[idle] = nops(h.site)[idle]
			missing--
		}
	}
	padding := []bundle{{oddPipe: h}}
	for missing > 0 {
		b := nops(h.site)
		padding = append(padding, b)
		missing -= b.size()
	}
	home := p.blocks[span.home]
	home.bundles = slices.Insert(home.bundles, first, padding...)
}

// bundlesFrom returns the bundles of a span, from the given index in its home block to the branch.
func (p *program) bundlesFrom(span hintSpan, first int) []*bundle {
	var all []*bundle
	for _, block := range p.blocks[span.home : span.branch+1] {
		for i := range block.bundles {
			all = append(all, &block.bundles[i])
		}
	}
	return all[first:]
}

// nops returns a bundle with a no-op for each pipe.
func nops(at *site) bundle {
	return bundle{evenPipe: {op: isa.Nop, site: at}, oddPipe: {op: isa.Lnop, site: at}}
}
