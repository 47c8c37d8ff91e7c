package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Profile puts the cycles of some pipelines down to instructions. A stall goes to the instruction to blame: the one
// that waits for an operand, but the branch or double-precision instruction before one that is held back.
//
// Tables of [Transitions] only count how often each is taken. Their share is missing from the words until Settle.
type Profile struct {
	words  []trace.Sample
	base   uint32         // the address of the first word
	times  int64          // how many issues each one stands for
	tables []*Transitions // those that have counted for it
}

// NewProfile returns a profile that adds to one sample for each word from an address. The last also takes every
// instruction that has none.
func NewProfile(words []trace.Sample, address uint32) *Profile {
	return &Profile{words: words, base: address, times: 1}
}

// At returns the sample of the instruction at pc.
func (p *Profile) At(pc uint32) *trace.Sample {
	word := int((pc - p.base) / isa.InstSize)
	return &p.words[min(word, len(p.words)-1)]
}

// Settle brings the words up to date.
func (p *Profile) Settle() {
	for _, t := range p.tables {
		t.settle()
	}
}

// add records the issue of the instruction at pc, after that at lastPC, and what it added to its pipeline's cycles.
func (p *Profile) add(pc, lastPC uint32, cycles *trace.Breakdown) {
	this, last := p.At(pc), p.At(lastPC)
	this.Instructions += p.times
	if cycles[trace.DualIssue] > 0 {
		last.Cycles[trace.SingleIssue] -= p.times
		last.Cycles[trace.DualIssue] += p.times
		return
	}
	this.Cycles[trace.SingleIssue] += p.times
	this.Cycles[trace.Dependency] += p.times * cycles[trace.Dependency]
	last.Cycles[trace.Branch] += p.times * cycles[trace.Branch]
	last.Cycles[trace.DPStall] += p.times * cycles[trace.DPStall]
}
