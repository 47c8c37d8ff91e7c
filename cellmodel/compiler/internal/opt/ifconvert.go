package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// The most instructions to run needlessly, rather than branch. A branch that goes the wrong way costs 18 cycles.
const (
	armsBudget     = 26 // of both sides of a branch
	testBudget     = 9  // of a second test, as in a && b
	expectedBudget = 2  // where the program says which way it goes
)

// A converter turns branches into selects.
type converter struct {
	*ir.Func
	scratch *ir.Object // takes the loads and stores of an arm that is not to run
}

// ConvertBranches runs both sides of a short branch, and selects between their results. The block that branches is
// called the head, and a block that is one whole side is an arm.
func ConvertBranches(f *ir.Func) {
	NoteObjects(f)
	f.Analyse()
	scratch := &asm.Symbol{Name: ".scratch", Size: isa.Quadword}
	c := converter{Func: f, scratch: &ir.Object{Size: scratch.Size, Symbol: scratch, Private: true}}
	for _, b := range slices.Backward(f.Blocks) {
		for len(b.Succs) == 2 {
			joined := c.joinArms(b) || c.joinReturns(b) || c.joinTests(b)
			if !joined {
				break
			}
			absorbSuccessor(b)
		}
	}
	f.Analyse()
	f.Resolve()
}

// cost estimates the instructions in a block, or returns a huge number if it cannot be run speculatively.
func cost(arm *ir.Block) int {
	const (
		never          = 1 << 20
		division       = 20
		multiplication = 4
		guarded        = 2 // an access or a check, with what keeps it from having an effect
		partOfQuadword = 3 // besides, for a scalar that must be rotated or merged
		doubleStall    = 6 // besides, for the cycles that double precision blocks
	)
	if len(arm.Preds) != 1 || len(arm.Phis) > 0 || arm.Halts {
		return never
	}
	total := 0
	for _, v := range arm.Values {
		switch v.Op {
		case ir.Call, ir.System:
			return never
		case ir.Div, ir.DivU, ir.Rem, ir.RemU, ir.MulHigh:
			total += division
		case ir.Mul:
			total += multiplication
		case ir.Load, ir.Store:
			total += guarded
			if !v.Memory.Whole {
				total += partOfQuadword
			}
		case ir.Check, ir.NilCheck:
			total += guarded
		default:
			total++
			if v.Inst.Info().Class == isa.Double {
				total += doubleStall
			}
		}
	}
	return total
}

// budget returns the most instructions to speculate for a branch: few if the program says which way it goes.
func budget(head *ir.Block, unbiased int) int {
	if head.Expected != 0 {
		return expectedBudget
	}
	return unbiased
}

// joinArms converts a branch whose sides meet again at once.
func (c *converter) joinArms(head *ir.Block) bool {
	var ends [2]*ir.Block // where each side leads
	var last [2]*ir.Block // the block before that
	var arms []*ir.Block
	total := 0
	for i, s := range head.Succs {
		ends[i] = s
		last[i] = head
		if len(s.Preds) == 1 && len(s.Succs) == 1 {
			ends[i] = s.Succs[0]
			last[i] = s
			arms = append(arms, s)
			total += cost(s)
		}
	}
	join := ends[0]
	if join != ends[1] || join == head || total+differing(join, last) > budget(head, armsBudget) {
		return false
	}
	for _, arm := range arms {
		c.speculate(head, arm)
	}
	args := c.selectArgs(head, join, last)
	for _, from := range last {
		join.DropPred(from)
	}
	for _, arm := range arms {
		arm.Preds, arm.Succs = nil, nil
	}
	head.Succs = nil
	head.Controls = nil
	head.Expected = 0
	addEdge(head, join, args)
	return true
}

// differing counts the phis of a block that tell two of its predecessors apart.
func differing(join *ir.Block, preds [2]*ir.Block) int {
	n := 0
	for _, phi := range join.Phis {
		if phi.Args[join.PredIndex(preds[0])] != phi.Args[join.PredIndex(preds[1])] {
			n++
		}
	}
	return n
}

// selectArgs returns, for each phi of a join, its argument from the first of two predecessors if head's control is
// true, and otherwise from the second.
func (c *converter) selectArgs(head, join *ir.Block, preds [2]*ir.Block) []*ir.Value {
	var args []*ir.Value
	for _, phi := range join.Phis {
		x := phi.Args[join.PredIndex(preds[0])]
		y := phi.Args[join.PredIndex(preds[1])]
		args = append(args, c.At(head).SelectAny(head.Controls[0], x, y, phi.Wide))
	}
	return args
}

// addEdge adds an edge, with an argument for each phi that it leads to.
func addEdge(from, to *ir.Block, args []*ir.Value) {
	from.AddEdge(to)
	for i, phi := range to.Phis {
		phi.Args = append(phi.Args, args[i])
	}
}

// joinReturns converts a branch whose sides both return.
func (c *converter) joinReturns(head *ir.Block) bool {
	first, second := head.Succs[0], head.Succs[1]
	if !first.Returns() || !second.Returns() || cost(first)+cost(second) > budget(head, armsBudget) {
		return false
	}
	c.speculate(head, first)
	c.speculate(head, second)
	var results []*ir.Value
	for i, x := range first.Controls {
		y := second.Controls[i]
		// A constant fills a register, so two of them may be a vector.
		wide := x.Wide || y.Wide || (x.IsConstant() && y.IsConstant())
		results = append(results, c.At(head).SelectAny(head.Controls[0], x, y, wide))
	}
	first.Preds, second.Preds = nil, nil
	head.Succs = nil
	head.Controls = results
	return true
}

// joinTests makes one branch of two that share a target.
func (c *converter) joinTests(head *ir.Block) bool {
	for side, test := range head.Succs {
		shared := head.Other(test)
		if len(test.Succs) != 2 || !slices.Contains(test.Succs, shared) || test.Expected != 0 {
			continue
		}
		preds := [2]*ir.Block{head, head}
		preds[side] = test
		if cost(test)+differing(shared, preds) > budget(head, testBudget) {
			continue
		}
		c.speculate(head, test)
		args := c.selectArgs(head, shared, preds)
		onward := test.Other(shared)
		b := c.At(head)
		both := b.Op(ir.And, leadsTo(b, head, test), leadsTo(b, test, onward))
		shared.DropPred(head)
		shared.DropPred(test)
		onward.Preds[onward.PredIndex(test)] = head
		test.Preds, test.Succs = nil, nil
		head.Succs = []*ir.Block{onward}
		head.Controls = []*ir.Value{both}
		head.Expected = 0
		addEdge(head, shared, args)
		return true
	}
	return false
}

// leadsTo returns whether a block goes on to one of its two successors.
func leadsTo(b *ir.Builder, from, to *ir.Block) *ir.Value {
	if from.Succs[0] == to {
		return from.Controls[0]
	}
	return b.Not(from.Controls[0])
}

// speculate moves an arm's values to the end of its head, where they have no effect unless the arm would have run.
func (c *converter) speculate(head, arm *ir.Block) {
	b := c.At(head)
	runs := leadsTo(b, head, arm)
	for _, v := range arm.Values {
		b.Pos = v.Pos
		switch v.Op {
		case ir.NilCheck:
			v.Op = ir.Check
			v.Args[0] = b.Not(b.IsZero(v.Args[0]))
			fallthrough
		case ir.Check:
			v.Args[0] = b.Op(ir.Or, v.Args[0], b.Not(runs))
		case ir.Load, ir.Store:
			c.guardAccess(b, v, runs)
		}
		head.Append(v)
	}
	arm.Values = nil
}

// guardAccess makes a load or a store harmless unless runs is true. A store that is safe then writes back what was
// there, and an access that is not safe goes to the scratch quadword.
func (c *converter) guardAccess(b *ir.Builder, v, runs *ir.Value) {
	safe := isSafe(v.Location(), b.Block)
	switch {
	case safe && v.Op == ir.Store:
		old := b.Load(v.Args[0], v.Memory)
		v.Args[1] = b.SelectAny(runs, v.Args[1], old, v.Memory.Wide())
	case !safe:
		offset := 0
		if v.Memory.Whole {
			offset = ir.PreferredOffset(v.Memory.Size)
		}
		v.Args[0] = b.Select(runs, v.Args[0], b.Address(c.scratch, offset))
	}
}
