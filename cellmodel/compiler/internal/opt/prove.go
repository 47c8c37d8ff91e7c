package opt

import (
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// Prove removes checks that cannot fail, branches and comparisons whose outcome is known, and masks and sign extensions
// that change nothing. It also makes a division unsigned if neither operand can be negative. It draws its facts from
// the branches and checks that dominate each value.
//
// Facts about a loop's variables are proved by induction. Prove assumes an invariant at the loop's header, and tests
// whether it holds again at the latch. If any invariant fails, Prove weakens it and repeats the walk of the whole
// function.
func Prove(f *ir.Func) {
	const walks = 8 // after this many walks have failed, the last walk assumes no invariants
	p := prover{Func: f, invariants: map[*ir.Value]*invariant{}}
	for _, l := range f.Loops() {
		for _, phi := range l.Header.Phis {
			if !phi.Wide {
				p.invariants[phi] = guessInvariant(l, phi)
			}
		}
	}
	p.facts = newFacts(f)
	for failures := 1; ; failures++ {
		held := p.walk()
		if held {
			break
		}
		if failures == walks {
			clear(p.invariants)
		}
	}
	for _, apply := range p.conclusions {
		apply()
	}
	f.Resolve()
}

// A prover walks the dominator tree with the facts that hold at each point.
type prover struct {
	*ir.Func
	*facts
	invariants map[*ir.Value]*invariant // the assumption about each phi of a loop header

	// Each walk resets the remaining fields.
	arrivals    map[*ir.Value][]ir.Range // the ranges of each phi's arguments so far, except on back edges
	conclusions []func()                 // the changes to make if every invariant holds
	refuted     bool                     // true if some invariant failed
}

// An invariant is what the prover assumes about a phi of a loop header.
type invariant struct {
	// The phi lies in the smallest range that contains both bounds and the range of its initial value. Failed walks
	// widen bounds. It starts inverted, with Min above Max, so that an end which has not been set adds nothing.
	bounds    ir.Range
	relations []relation
}

// A relation says that phi <= other + slack if atMost is set, and otherwise that phi >= other + slack. The value other
// is defined outside the phi's loop.
type relation struct {
	other  *ir.Value
	slack  int64
	atMost bool
}

// guessInvariant returns the strongest invariant that is worth trying for phi. It guesses that a counter stays on one
// side of its initial value, and within the limit that the latch compares it with.
func guessInvariant(l *ir.Loop, phi *ir.Value) *invariant {
	guess := &invariant{bounds: ir.Range{Min: math.MaxInt32, Max: math.MinInt32}}
	next := l.Next(phi)
	nextBase, step := next.SplitConstant()
	if nextBase == phi {
		guess.relations = append(guess.relations, relation{other: l.Initial(phi), atMost: step < 0})
		if step > 0 { // a counter is sure to leave its initial range at this end, so widen it from the start
			guess.bounds.Max = upperSteps[0]
		} else {
			guess.bounds.Min = lowerSteps[0]
		}
	}
	if len(l.Latch.Succs) < 2 {
		return guess
	}
	test := l.Latch.Controls[0]
	if test.Op != ir.Less && test.Op != ir.LessU {
		return guess
	}
	repeatsIfLess := l.Latch.Succs[0] == l.Header
	for i, limit := range test.Args {
		counter := test.Args[1-i]
		base, offset := counter.SplitConstant()
		if base != nextBase || l.Contains(limit.Block) {
			continue
		}
		limitIsRight := i == 1
		// The latch tests base+offset, and the phi's next value is base+step.
		r := relation{other: limit, slack: int64(step - offset), atMost: limitIsRight == repeatsIfLess}
		// A strict comparison keeps the counter one short of its limit.
		if repeatsIfLess && r.atMost {
			r.slack--
		} else if repeatsIfLess {
			r.slack++
		}
		guess.relations = append(guess.relations, r)
	}
	return guess
}

// These are the thresholds to which the ends of an invariant's range are widened, in turn. Several stop short of the
// limits of int32, because a counter within them can take another step without overflow.
var (
	upperSteps = []int64{1 << 30, math.MaxInt32 - 1, math.MaxInt32}
	lowerSteps = []int64{0, -1, -1 << 30, math.MinInt32}
)

// walk visits the whole function under the current invariants, and reports whether they all held.
func (p *prover) walk() bool {
	p.arrivals = map[*ir.Value][]ir.Range{}
	p.conclusions = nil
	p.refuted = false
	p.visit(p.Blocks[0])
	return !p.refuted
}

// visit processes b and then the blocks that b dominates. It forgets the facts that it learned there before it returns.
func (p *prover) visit(b *ir.Block) {
	defer p.forget(len(p.undo))
	if len(b.Preds) == 1 {
		p.learnEdge(b.Preds[0], b)
	}
	for _, phi := range b.Phis {
		p.definePhi(phi)
		r := p.recorded(phi)
		if !r.Empty() {
			p.conclude(func() { phi.Range = r })
		}
	}
	for _, v := range b.Values {
		p.visitValue(v)
	}
	if len(b.Succs) == 2 {
		holds, known := p.decide(b.Controls[0])
		if known {
			p.conclude(func() { b.Controls[0] = p.Bool(holds) })
		}
	}
	for _, s := range b.Succs {
		p.visitEdge(b, s)
	}
	for _, d := range b.Dominated {
		p.visit(d)
	}
}

// conclude queues a change to the function, which is applied only if this walk confirms every invariant.
func (p *prover) conclude(apply func()) { p.conclusions = append(p.conclusions, apply) }

// learnEdge records the outcome of the branch, if any, that leads along the edge between two blocks.
func (p *prover) learnEdge(from, to *ir.Block) {
	if len(from.Succs) == 2 {
		p.learn(from.Controls[0], from.Succs[0] == to)
	}
}

// definePhi records the facts about phi that follow from the ranges of its arguments and from its invariant.
func (p *prover) definePhi(phi *ir.Value) {
	arrivals, assumed := p.arrivals[phi], p.invariants[phi]
	someUnseen := len(arrivals) < len(phi.Args) // an invariant can stand in for the arguments on back edges
	if len(arrivals) == 0 || (someUnseen && assumed == nil) {
		return
	}
	r := arrivals[0]
	for _, other := range arrivals[1:] {
		r = r.Join(other)
	}
	if assumed == nil {
		p.narrow(phi, r)
		return
	}
	p.narrow(phi, r.Join(assumed.bounds))
	for _, related := range assumed.relations {
		if related.atMost {
			p.learnAtMost(phi, related.other, related.slack)
		} else {
			p.learnAtMost(related.other, phi, -related.slack)
		}
	}
}

// visitEdge records the range of the argument that each phi of the block to receives along an edge, and weakens any
// invariant that the argument does not satisfy.
func (p *prover) visitEdge(from, to *ir.Block) {
	if len(to.Phis) == 0 {
		return
	}
	defer p.forget(len(p.undo))
	p.learnEdge(from, to)
	for _, phi := range to.Phis {
		arg := phi.Args[to.PredIndex(from)]
		assumed := p.invariants[phi]
		r := p.rangeOf(arg)
		isBackEdge := assumed != nil && to.Dominates(from)
		if isBackEdge {
			initial := p.arrivals[phi][0] // from the preheader, which is the header's only other predecessor
			p.testRange(assumed, initial.Join(assumed.bounds), r)
		} else {
			p.arrivals[phi] = append(p.arrivals[phi], r)
		}
		if assumed != nil {
			before := len(assumed.relations)
			fails := func(related relation) bool { return !p.holds(related, arg) }
			assumed.relations = slices.DeleteFunc(assumed.relations, fails)
			// A relation that fails on entry to the loop has not been assumed yet, so the walk can go on without it.
			p.refuted = p.refuted || (isBackEdge && len(assumed.relations) < before)
		}
	}
}

// holds reports whether a value is known to satisfy a relation.
func (p *prover) holds(r relation, v *ir.Value) bool {
	if r.atMost {
		return p.atMost(v, r.other, r.slack)
	}
	return p.atMost(r.other, v, -r.slack)
}

// testRange widens assumed.bounds, and fails the walk, unless next lies within was. The range next is that of the phi's
// value in the next trip, and was is the range that this walk assumed.
func (p *prover) testRange(assumed *invariant, was, next ir.Range) {
	next = next.Meet(ir.AnyWord)
	if next.Empty() {
		return // the latch is never reached
	}
	if next.Max > was.Max {
		i := slices.IndexFunc(upperSteps, func(step int64) bool { return step >= next.Max })
		assumed.bounds.Max = upperSteps[i]
		p.refuted = true
	}
	if next.Min < was.Min {
		i := slices.IndexFunc(lowerSteps, func(step int64) bool { return step <= next.Min })
		assumed.bounds.Min = lowerSteps[i]
		p.refuted = true
	}
}

// visitValue queues a simplification of v if the facts allow one, and records the facts that v implies.
func (p *prover) visitValue(v *ir.Value) {
	replace := func(by *ir.Value) { p.conclude(func() { v.ReplaceWith(by) }) }
	switch v.Op {
	case ir.Check:
		holds, known := p.decide(v.Args[0])
		if holds && known {
			replace(v.Args[0]) // a check has no uses, so replacing it just removes it
		}
		p.learn(v.Args[0], true)
	case ir.Eq, ir.Less, ir.LessU:
		holds, known := p.decide(v)
		if known {
			p.conclude(func() { v.ReplaceWith(p.Bool(holds)) })
		}
	case ir.And:
		mask := v.Args[1]
		if mask.Op == ir.Const && ir.KeepsAllOf(mask.Int, p.rangeOf(v.Args[0])) {
			replace(v.Args[0])
		}
	case ir.SignExtend:
		if p.rangeOf(v.Args[0]).Within(v.Range) {
			replace(v.Args[0])
		}
	case ir.Div, ir.Rem:
		if p.rangeOf(v.Args[0]).Natural() && p.rangeOf(v.Args[1]).Natural() {
			p.conclude(func() { v.Op = unsignedOps[v.Op] })
		}
	}
	p.define(v)
}

var unsignedOps = map[ir.Op]ir.Op{ir.Div: ir.DivU, ir.Rem: ir.RemU}
