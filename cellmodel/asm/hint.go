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

func hintFor(block *Label) *inst {
	br := block.branch()
	if br.op == isa.Bi {
		return &inst{op: isa.Hbr, hinted: block, ra: br.ra, site: br.site}
	}
	return &inst{op: isa.Hbrr, hinted: block, target: br.target, callee: br.callee, site: br.site}
}

// A hintSpan is the blocks from a hint to its branch.
type hintSpan struct {
	home       int  // the index of the block that gets the hint
	distance   int  // in bundles, from the end of that block to the branch
	beforeLoop bool // the branch closes a loop, and the hint is outside it
}

// findHintSpan goes back from the block of a branch until a hint would be early enough, or can be no earlier.
func (p *program) findHintSpan(h *inst, branch int) hintSpan {
	loopTop := branch + 1 // no block is in a loop
	if h.target == p.blocks[branch] {
		loopTop = branch
	}
	span := hintSpan{home: branch}
	for span.home > 0 && !p.blocks[span.home-1].likely {
		fromStart := span.distance + len(p.blocks[span.home].bundles)
		earlyEnough := span.home < loopTop && fromStart >= p.timing.HintDelay
		// A routine that calls others moves its link in the first block.
		linkNotReady := span.home == 1 && h.op == isa.Hbr && !p.isFixed(h.ra)
		if earlyEnough || linkNotReady || fromStart >= hintReach {
			break
		}
		span.home--
		span.distance = fromStart
	}
	span.beforeLoop = loopTop <= branch && span.home < loopTop
	return span
}

// placeHint puts a hint early in its block, in an idle slot if one is early enough. A hint that would be too close to
// work is left out, unless its branch loops.
func (p *program) placeHint(h *inst, span hintSpan) {
	home := p.blocks[span.home]
	toBranch := len(home.bundles) + span.distance // in bundles, from the start of the block
	first := max(0, toBranch-hintReach)
	following := span.distance // instructions, at least
	for _, b := range home.bundles[first:] {
		following += len(b.insts())
	}
	if following <= p.timing.HintGap && !span.beforeLoop {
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
