package opt

import "github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"

// Prove removes checks that cannot fail, branches and comparisons whose outcome is known, and masks and sign extensions
// that change nothing. It also makes a division unsigned if neither operand can be negative. It draws its facts from
// the branches and checks that dominate each value.
//
// Facts about a loop's variables are proved by induction. Prove assumes an invariant at the loop's header, and tests
// whether it holds again on the back edge. If any invariant fails, Prove weakens it and repeats the walk of the whole
// function.
func Prove(f *ir.Func) {
	// After this many walks have failed, one more walk assumes no invariants, and so cannot fail. The number is a
	// choice, which trades the compiler's time against the checks that stay in a function's loops.
	const maxFailures = 8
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
		if failures == maxFailures {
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
	arrivals    map[*ir.Value][]ir.Range // for each phi, the ranges that visitEdge has recorded so far
	conclusions []func()                 // the changes to make if every invariant holds
	refuted     bool                     // true if some invariant failed
}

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
		if !r.Empty() { // a range is empty only in code that never runs
			p.conclude(func() { phi.Range = r })
		}
	}
	for _, v := range b.Values {
		p.visitValue(v)
	}
	if b.EndsInBranch() {
		holds, known := p.decide(b.Controls[0])
		if known {
			p.conclude(func() { b.Controls[0] = p.Bool(holds) })
		}
	}
	for _, s := range b.Succs {
		p.visitEdge(b, s)
	}
	for _, d := range b.Dominated { // in reverse postorder, so that a block comes after the forward edges into it
		p.visit(d)
	}
}

// conclude queues a change to the function, which is applied only if this walk confirms every invariant.
func (p *prover) conclude(apply func()) { p.conclusions = append(p.conclusions, apply) }

// learnEdge records the outcome of the branch, if any, that leads along the edge between two blocks.
func (p *prover) learnEdge(from, to *ir.Block) {
	if from.EndsInBranch() {
		conditionHolds := from.Succs[0] == to
		p.learn(from.Controls[0], conditionHolds)
	}
}

// definePhi records the facts about phi that follow from the ranges of its arguments and from its invariant.
func (p *prover) definePhi(phi *ir.Value) {
	arrivals := p.arrivals[phi]
	assumed := p.invariants[phi]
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
	p.narrow(phi, r.Join(assumed.extent))
	for _, related := range assumed.relations {
		p.learnRelation(phi, related)
	}
}

// visitEdge records the range of each argument that an edge passes to a phi, and weakens any invariant that the
// argument does not satisfy. On a back edge, the invariant stands in for the range.
func (p *prover) visitEdge(from, to *ir.Block) {
	if len(to.Phis) == 0 {
		return
	}
	defer p.forget(len(p.undo))
	p.learnEdge(from, to)
	isBackEdge := to.Dominates(from)
	for _, phi := range to.Phis {
		arg := phi.ArgFrom(from)
		assumed := p.invariants[phi]
		if assumed != nil && isBackEdge {
			initial := p.arrivals[phi][0] // from the preheader, which is the header's only other predecessor
			widened := assumed.widen(initial, p.rangeOf(arg))
			dropped := assumed.dropRelations(p.facts, arg)
			p.refuted = p.refuted || widened || dropped
			continue
		}
		p.arrivals[phi] = append(p.arrivals[phi], p.rangeOf(arg))
		if assumed != nil {
			// A relation that fails on entry to the loop has not been assumed yet, so the walk can go on without it.
			assumed.dropRelations(p.facts, arg)
		}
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
		p.learn(v.Args[0], true) // the code after a check runs only if its condition holds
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
		alreadyFits := p.rangeOf(v.Args[0]).Within(v.Range)
		if alreadyFits {
			replace(v.Args[0])
		}
	case ir.Div, ir.Rem:
		if p.rangeOf(v.Args[0]).NonNegative() && p.rangeOf(v.Args[1]).NonNegative() {
			p.conclude(func() { v.Op = unsignedOps[v.Op] })
		}
	}
	p.define(v)
}

// unsignedOps maps each signed division to its unsigned counterpart.
var unsignedOps = map[ir.Op]ir.Op{ir.Div: ir.DivU, ir.Rem: ir.RemU}
