package spu

import (
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Profile attributes the cycles of one or more pipelines to instructions. A wait for an operand goes to the
// instruction that waits. A stall after a branch or a double-precision instruction goes to that earlier instruction.
//
// A table of [Transitions] only counts how often each transition is taken. Settle adds those cycles to the samples.
type Profile struct {
	words  []trace.Sample // one for each instruction word
	base   uint32         // the address of the first word
	times  int64          // how many issues each call of add stands for: 1, except in Transitions.settle
	tables []*Transitions // the tables whose Counts belong to this profile
}

// NewProfile returns a profile that adds to words, which has one sample for each instruction word from address on.
// Instructions outside that range all go to the last sample.
func NewProfile(words []trace.Sample, address uint32) *Profile {
	return &Profile{words: words, base: address, times: 1}
}

// At returns the sample of the instruction at pc.
func (p *Profile) At(pc uint32) *trace.Sample {
	word := int((pc - p.base) / isa.InstSize) // a pc below base wraps round to a large number
	return &p.words[min(word, len(p.words)-1)]
}

// Settle brings the samples up to date.
func (p *Profile) Settle() {
	for _, t := range p.tables {
		t.settle()
	}
}

// add records one issue of the instruction at pc. previousPC is the address of the one that issued before it, and
// cycles is what the issue added to the pipeline's Cycles.
func (p *Profile) add(pc, previousPC uint32, cycles *trace.Breakdown) {
	this, previous := p.At(pc), p.At(previousPC)
	this.Instructions += p.times
	if cycles[trace.DualIssue] > 0 {
		// The two issued together. Their cycle belongs to the first, which has already counted it as a single issue.
		previous.Cycles[trace.SingleIssue] -= p.times
		previous.Cycles[trace.DualIssue] += p.times
		return
	}
	this.Cycles[trace.SingleIssue] += p.times
	this.Cycles[trace.Dependency] += p.times * cycles[trace.Dependency]
	previous.Cycles[trace.Branch] += p.times * cycles[trace.Branch]
	previous.Cycles[trace.DPStall] += p.times * cycles[trace.DPStall]
}
