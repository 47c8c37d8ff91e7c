package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// hintReach is how many bundles may lie between a hint and its branch: the
// field holds 255 words.
const hintReach = 124

// hint announces each likely branch. Only one hint is live at a time, so a
// hint goes after the last branch that has its own. That of a short loop goes
// before the loop, where it runs once.
func (p *program) hint() {
	for i, block := range p.blocks {
		if !block.likely {
			continue
		}
		h := hintFor(block)
		p.placeHint(h, p.findHintSpan(h, i))
	}
}

// hintFor returns the instruction that announces a block's branch.
func hintFor(block *Label) *inst {
	br := block.branch()
	if br.op == isa.Bi || br.op == isa.Bisl {
		return &inst{op: isa.Hbr, hinted: block, ra: br.ra, site: br.site}
	}
	return &inst{op: isa.Hbrr, hinted: block, target: br.target, callee: br.callee, symbol: br.symbol, site: br.site}
}

// A hintSpan is the blocks from a hint to its branch.
type hintSpan struct {
	home, branch int  // the indexes of the hint's block and of the branch's
	distance     int  // in bundles, from the end of the hint's block to the branch
	beforeLoop   bool // the branch closes a loop, and the hint is outside it
}

// findHintSpan goes back from the block of a branch until a hint would be early enough, or can be no earlier.
func (p *program) findHintSpan(h *inst, branch int) hintSpan {
	loopTop := branch + 1 // no block is in a loop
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

// canHintEarlier reports whether a hint would still work in the block before home. The other numbers are indexes of
// blocks too.
func (p *program) canHintEarlier(h *inst, home, loopTop, branch int) bool {
	block, before := p.blocks[home], p.blocks[home-1]
	br := before.branch()
	jumps := br != nil && br.form().Flow == isa.Jump
	if before.likely || jumps {
		return false
	}
	if h.op == isa.Hbr {
		// A routine that calls others moves its link in the first block.
		linkMoves := home == 1 && !p.isFixed(h.ra)
		if linkMoves || block.afterLastWrite(h.ra) > 0 {
			return false
		}
	}
	switch {
	case !block.targeted || home >= loopTop:
		return true
	case loopTop <= branch:
		return false // every way into the loop must pass its hint
	}
	const mostly = 0.6 // the share of the block's runs that must pass the hint
	return before.fallThroughFrequency() >= mostly*block.frequency
}

// afterLastWrite returns the index of the first bundle after all that write r.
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

// placeHint puts a hint early in its block, in an idle slot if one is early enough. The SPU ignores a hint that too few
// instructions part from its branch. Such a one is left out, unless it is before a loop or a function's padHint finds
// it worth padding.
func (p *program) placeHint(h *inst, span hintSpan) {
	home := p.blocks[span.home]
	toBranch := len(home.bundles) + span.distance // in bundles, from the start of the block
	first := max(0, toBranch-hintReach)
	if h.op == isa.Hbr {
		first = max(first, home.afterLastWrite(h.ra))
	}
	following := span.distance // instructions, at least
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

// padHint places a hint that too few instructions would follow, at bundle first of its block, with nops to make up the
// number. That pays if the instructions wait for each other, since the hint's delay then passes while they do.
func (p *program) padHint(h *inst, span hintSpan, first int) {
	const fewestCycles = 4 // from the hint to the branch, for padding to pay
	home := p.blocks[span.home]
	timer := p.newIssueTimer()
	missing := p.timing.HintGap + 1 // instructions
	var idle []*bundle              // with one instruction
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
	for ; missing > 0; missing -= len(bundle{}) {
		padding = append(padding, nops())
	}
	home.bundles = slices.Insert(home.bundles, first, padding...)
}
