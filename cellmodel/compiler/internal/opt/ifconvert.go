package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// These are the most instructions that may be executed speculatively to avoid a branch. They are choices, which trade
// work that is thrown away against the 18 cycles that a mispredicted branch costs the SPU. A branch whose direction the
// program states with Expect is seldom mispredicted, so its budget is small.
const (
	armsBudget     = 26 // for the two sides of a branch together
	testBudget     = 9  // for a second test, such as b in a && b
	expectedBudget = 2  // for a branch whose direction the program predicts with Expect
)

// A converter turns branches into selects.
type converter struct {
	*ir.Func
	scratch *ir.Object // a spare quadword, which takes the accesses of an arm that would not have run
}

// ConvertBranches performs if-conversion: it replaces a short branch with code that runs both sides and selects between
// their results. In this file, the block that branches is called the head, and a block that makes up one whole side is
// called an arm.
func ConvertBranches(f *ir.Func) {
	NoteObjects(f) // before guardAccess hides the addresses in selects
	f.Analyse()
	scratch := ir.NewStatic(".scratch", isa.Quadword)
	scratch.Private = true // selects use its address, but that is harmless, since its contents never matter
	c := converter{Func: f, scratch: scratch}
	for _, b := range slices.Backward(f.Blocks) {
		for b.EndsInBranch() {
			converted := c.convert(b)
			if !converted {
				break
			}
			absorbSuccessor(b)
		}
	}
	f.Analyse()
	f.Resolve()
}

// convert applies the first conversion that suits head's branch, and reports whether there was one.
func (c *converter) convert(head *ir.Block) bool {
	return c.joinArms(head) || c.joinReturns(head) || c.joinTests(head)
}

// cost estimates the number of instructions needed to run arm speculatively. If that is impossible, it returns a number
// above every budget.
func cost(arm *ir.Block) int {
	const (
		never          = 1 << 20
		division       = 20 // a rough figure for the sequences into which package emit expands a division or a MulHigh
		multiplication = 4  // likewise: the SPU multiplies only halfwords, so a product takes up to five instructions
		guarded        = 2  // an access or a check, plus the instruction that disables it
		partOfQuadword = 3  // extra for a scalar that shares its quadword, and must be rotated or merged
		doubleStall    = 6  // extra for the cycles in which double precision blocks issue: the PS3's spu.dp_stall
	)
	isJoin := len(arm.Preds) != 1
	if isJoin || len(arm.Phis) > 0 || arm.Halts {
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

// budget returns the most instructions to speculate for head's branch: expectedBudget if the branch is predicted, and
// otherwise usual.
func budget(head *ir.Block, usual int) int {
	if isPredicted(head) {
		return expectedBudget
	}
	return usual
}

// isPredicted reports whether the program or the compiler has stated which way b's branch usually goes.
func isPredicted(b *ir.Block) bool { return b.Expected != ir.Unstated }

// joinArms converts head's branch if its two sides meet again after at most one block each, and reports whether it did.
func (c *converter) joinArms(head *ir.Block) bool {
	var ends [2]*ir.Block // for each side, the block that it leads to
	var last [2]*ir.Block // for each side, the predecessor of its end: the arm, or head if there is no arm
	var arms []*ir.Block
	total := 0
	for i, s := range head.Succs {
		ends[i] = s
		last[i] = head
		isArm := len(s.Preds) == 1 && len(s.Succs) == 1
		if isArm {
			ends[i] = s.Succs[0]
			last[i] = s
			arms = append(arms, s)
			total += cost(s)
		}
	}
	join := ends[0]
	if join != ends[1] || join == head {
		return false
	}
	if total+selectsNeeded(join, last) > budget(head, armsBudget) {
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
	head.Expected = ir.Unstated
	head.AddEdgeWithArgs(join, args)
	return true
}

// selectsNeeded counts the phis of join that have different arguments for the two preds.
func selectsNeeded(join *ir.Block, preds [2]*ir.Block) int {
	n := 0
	for _, phi := range join.Phis {
		if phi.ArgFrom(preds[0]) != phi.ArgFrom(preds[1]) {
			n++
		}
	}
	return n
}

// selectArgs appends a select to head for each phi of join, and returns the selects. Each chooses the phi's argument
// for preds[0] if head's condition is true, and otherwise its argument for preds[1].
func (c *converter) selectArgs(head, join *ir.Block, preds [2]*ir.Block) []*ir.Value {
	var args []*ir.Value
	for _, phi := range join.Phis {
		ifTrue := phi.ArgFrom(preds[0])
		ifFalse := phi.ArgFrom(preds[1])
		choice := c.At(head).SelectAny(head.Controls[0], ifTrue, ifFalse, phi.Wide)
		args = append(args, choice)
	}
	return args
}

// joinReturns converts head's branch if both of its sides return, and reports whether it did.
func (c *converter) joinReturns(head *ir.Block) bool {
	first, second := head.Succs[0], head.Succs[1]
	bothReturn := first.Returns() && second.Returns()
	if !bothReturn || cost(first)+cost(second) > budget(head, armsBudget) {
		return false
	}
	c.speculate(head, first)
	c.speculate(head, second)
	var results []*ir.Value
	for i, x := range first.Controls {
		y := second.Controls[i]
		// A Const has its number in all four words and is not marked Wide, so two constants may stand for vectors.
		wide := x.Wide || y.Wide || (x.IsConstant() && y.IsConstant())
		choice := c.At(head).SelectAny(head.Controls[0], x, y, wide)
		results = append(results, choice)
	}
	first.Preds, second.Preds = nil, nil
	head.Succs = nil
	head.Controls = results
	return true
}

// joinTests merges head's branch with the branch of a successor, if the two branches share a target, as in a && b. It
// reports whether it did.
func (c *converter) joinTests(head *ir.Block) bool {
	for side, test := range head.Succs {
		shared := head.Other(test)
		sharesTarget := test.EndsInBranch() && slices.Contains(test.Succs, shared)
		if !sharesTarget || isPredicted(test) {
			continue
		}
		preds := [2]*ir.Block{head, head} // for each side of head's branch, the block from which shared is entered
		preds[side] = test
		if cost(test)+selectsNeeded(shared, preds) > budget(head, testBudget) {
			continue
		}
		c.mergeTest(head, test, preds)
		return true
	}
	return false
}

// mergeTest moves test into head, and leaves one branch in place of their two. That branch goes to the target that
// only test had if both conditions lead there, and otherwise to the target that they shared. For each side of head's
// old branch, preds has the block from which the shared target was entered.
func (c *converter) mergeTest(head, test *ir.Block, preds [2]*ir.Block) {
	shared := head.Other(test)
	onward := test.Other(shared)

	c.speculate(head, test)
	args := c.selectArgs(head, shared, preds)
	b := c.At(head)
	reachesTest := leadsTo(b, head, test)
	passesTest := leadsTo(b, test, onward)
	goesOnward := b.Op(ir.And, reachesTest, passesTest)

	shared.DropPred(head)
	shared.DropPred(test)
	onward.Preds[onward.PredIndex(test)] = head
	test.Preds, test.Succs = nil, nil
	head.Succs = []*ir.Block{onward}
	head.Controls = []*ir.Value{goesOnward}
	head.Expected = ir.Unstated
	head.AddEdgeWithArgs(shared, args)
}

// leadsTo returns the condition under which a block branches to the given successor.
func leadsTo(b *ir.Builder, from, to *ir.Block) *ir.Value {
	if from.Succs[0] == to {
		return from.Controls[0]
	}
	return b.Not(from.Controls[0])
}

// speculate moves arm's values to the end of head, and guards the checks, loads and stores so that they have no effect
// unless arm would have run.
func (c *converter) speculate(head, arm *ir.Block) {
	b := c.At(head)
	runs := leadsTo(b, head, arm)
	for _, v := range arm.Values {
		b.Pos = v.Pos
		switch v.Op {
		case ir.NilCheck: // becomes a check that the pointer is not zero, which can be guarded
			v.Op = ir.Check
			v.Args[0] = b.Not(b.IsZero(v.Args[0]))
			fallthrough
		case ir.Check:
			v.Args[0] = b.Op(ir.Or, v.Args[0], b.Not(runs)) // passes if the arm would not have run
		case ir.Load, ir.Store:
			c.guardAccess(b, v, runs)
		}
		head.Append(v)
	}
	arm.Values = nil
}

// guardAccess makes the load or store v harmless when the condition runs is false. If isSafe accepts the location, a
// load needs no guard and a store writes back the old contents, unless that could damage other data. Otherwise the
// access is redirected to the scratch quadword.
func (c *converter) guardAccess(b *ir.Builder, v, runs *ir.Value) {
	safe := isSafe(v.Location(), b.Block) && !mayDamageOtherData(v)
	switch {
	case safe && v.Op == ir.Store:
		old := b.Load(v.Args[0], v.Memory)
		v.Args[1] = b.SelectAny(runs, v.Args[1], old, v.Memory.Wide())
	case !safe:
		offset := 0
		if v.Memory.Whole { // such an access relies on its position in the quadword
			offset = ir.PreferredOffset(v.Memory.Size)
		}
		v.Args[0] = b.Select(runs, v.Args[0], b.Address(c.scratch, offset))
	}
}

// mayDamageOtherData reports whether v is a store that must not write back the old contents. A scalar that has its own
// quadword is written back with garbage in the rest of that quadword. If the scalar belongs to an element beyond the
// end of a slice, the garbage lands on other data. The only such scalars in elements are the words of a slice, a string
// or a function value, because package lower never gives the fields of an element a quadword each.
func mayDamageOtherData(v *ir.Value) bool {
	m := v.Memory
	isPointerOrLength := m.Class == ir.Pointer || m.Class == ir.Length
	mayBeInElement := isPointerOrLength && m.Place != ir.InVariable
	return v.Op == ir.Store && m.Whole && mayBeInElement
}
