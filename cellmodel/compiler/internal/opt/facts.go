package opt

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
)

// facts holds what is known about a function's 32-bit values, taken as signed, at one point in the function. Each value
// has a range, and upper bounds in terms of other values. Changes are logged, so that Prove can undo them when it
// leaves the part of the dominator tree in which they hold.
type facts struct {
	ranges []ir.Range // indexed by Value.ID; an entry is valid only if isSet says so
	isSet  []bool     // indexed by Value.ID
	bounds [][]bound  // indexed by Value.ID
	undo   []change   // the log of changes, oldest first
}

// A bound on a value v says that v <= other + slack.
type bound struct {
	other *ir.Value
	slack int64
}

// A change is an entry of the undo log. It holds the facts about one value from before they were changed.
type change struct {
	id        int // the value's ID
	old       ir.Range
	wasSet    bool
	numBounds int
}

func newFacts(f *ir.Func) *facts {
	n := f.NumValues()
	return &facts{ranges: make([]ir.Range, n), isSet: make([]bool, n), bounds: make([][]bound, n)}
}

// remember logs the current facts about v. It must be called before each change to them.
func (k *facts) remember(v *ir.Value) {
	id := v.ID
	k.undo = append(k.undo, change{id: id, old: k.ranges[id], wasSet: k.isSet[id], numBounds: len(k.bounds[id])})
}

// forget undoes changes, newest first, until the log is back to the given length.
func (k *facts) forget(length int) {
	for _, c := range slices.Backward(k.undo[length:]) {
		k.ranges[c.id] = c.old
		k.isSet[c.id] = c.wasSet
		k.bounds[c.id] = k.bounds[c.id][:c.numBounds]
	}
	k.undo = k.undo[:length]
}

// recorded returns the narrowest range that has been recorded for v.
func (k *facts) recorded(v *ir.Value) ir.Range {
	if k.isSet[v.ID] {
		return k.ranges[v.ID]
	}
	return v.Range
}

// rangeOf is like recorded, but if v is a sum it also uses what has been learned about the terms since v was computed.
func (k *facts) rangeOf(v *ir.Value) ir.Range {
	if v.Op == ir.Add {
		return k.recorded(v).Meet(v.Bounds(k.recorded))
	}
	return k.recorded(v)
}

// narrow records that v lies in r.
func (k *facts) narrow(v *ir.Value, r ir.Range) {
	old := k.recorded(v)
	if !v.IsConstant() && !old.Within(r) {
		k.remember(v)
		k.ranges[v.ID] = old.Meet(r)
		k.isSet[v.ID] = true
	}
}

// split returns a base and an offset such that v = base + offset, and the sum cannot overflow. If there are none, it
// returns v and 0.
func (k *facts) split(v *ir.Value) (*ir.Value, int64) {
	if v.Op != ir.Add {
		return v, 0
	}
	base, n := v.SplitConstant()
	offset := int64(n)
	r := k.rangeOf(base)
	sum := ir.Range{Min: r.Min + offset, Max: r.Max + offset}
	if !sum.Within(ir.AnyWord) {
		return v, 0
	}
	return base, offset
}

// learnAtMost records that x <= y + slack. It stores the bound between the bases that split finds, so that the bound
// also serves for other offsets from them.
func (k *facts) learnAtMost(x, y *ir.Value, slack int64) {
	xBase, xOffset := k.split(x)
	yBase, yOffset := k.split(y)
	k.narrowPair(x, y, slack)
	baseSlack := slack + yOffset - xOffset // xBase <= yBase + baseSlack
	k.narrowPair(xBase, yBase, baseSlack)
	if !xBase.IsConstant() && !yBase.IsConstant() {
		k.remember(xBase)
		k.bounds[xBase.ID] = append(k.bounds[xBase.ID], bound{other: yBase, slack: baseSlack})
	}
}

// learnLess records that x < y.
func (k *facts) learnLess(x, y *ir.Value) { k.learnAtMost(x, y, -1) }

// narrowPair narrows the ranges of x and y, given that x <= y + slack.
func (k *facts) narrowPair(x, y *ir.Value, slack int64) {
	k.narrow(x, ir.Range{Min: ir.AnyWord.Min, Max: k.rangeOf(y).Max + slack})
	k.narrow(y, ir.Range{Min: k.rangeOf(x).Min - slack, Max: ir.AnyWord.Max})
}

// These limit the search for a proof, whose time grows as mostTried to the power of longestChain. Both are choices: a
// proof that lies beyond them is missed, which leaves a needless check or branch but changes no result.
const (
	longestChain = 3 // the most bounds that one proof may chain together
	mostTried    = 5 // only this many of a value's bounds are tried, the most recent
)

// atMost reports whether x <= y + slack is known.
func (k *facts) atMost(x, y *ir.Value, slack int64) bool {
	return k.followBounds(x, y, slack, longestChain)
}

// less reports whether x < y is known.
func (k *facts) less(x, y *ir.Value) bool { return k.atMost(x, y, -1) }

// followBounds reports whether x <= y + slack follows from the ranges and from a chain of at most steps bounds.
func (k *facts) followBounds(x, y *ir.Value, slack int64, steps int) bool {
	byRanges := k.rangeOf(x).Max <= k.rangeOf(y).Min+slack
	byIdentity := x == y && slack >= 0
	if byRanges || byIdentity {
		return true
	}
	xBase, xOffset := k.split(x)
	yBase, yOffset := k.split(y)
	if xBase == yBase {
		return xOffset <= yOffset+slack
	}
	if steps == 0 {
		return false
	}
	bounds := k.bounds[xBase.ID]
	latest := bounds[max(len(bounds)-mostTried, 0):]
	return slices.ContainsFunc(latest, func(b bound) bool {
		excess := xOffset + b.slack // x <= b.other + excess
		return k.followBounds(b.other, y, slack-excess, steps-1)
	})
}

var (
	naturals  = ir.Range{Min: 0, Max: ir.AnyWord.Max} // the words that are not negative
	positives = ir.Range{Min: 1, Max: ir.AnyWord.Max} // the words above zero
	truth     = ir.Range{Min: -1, Max: -1}            // the value true, which is all ones
	falsehood = ir.Range{Min: 0, Max: 0}              // the value false
)

// learn records that condition has the truth value holds, and what follows for the condition's operands.
func (k *facts) learn(condition *ir.Value, holds bool) {
	outcome := falsehood
	if holds {
		outcome = truth
	}
	if k.recorded(condition) == outcome {
		return
	}
	k.narrow(condition, outcome)
	op := condition.Op
	switch {
	case condition.Complemented() != nil:
		k.learn(condition.Complemented(), !holds)
	case op == ir.And && holds, op == ir.Or && !holds:
		k.learn(condition.Args[0], holds)
		k.learn(condition.Args[1], holds)
	case op == ir.Less || op == ir.LessU:
		k.learnOrder(condition, holds)
	case op == ir.Eq:
		k.learnEquality(condition.Args[0], condition.Args[1], holds)
	}
}

// learnOrder records that comparison, a Less or a LessU, has the truth value holds. An unsigned comparison says
// something about signed values only if its greater side is known not to be negative.
func (k *facts) learnOrder(comparison *ir.Value, holds bool) {
	low := comparison.Args[0]
	high := comparison.Args[1]
	slack := int64(-1) // low < high is low <= high - 1
	if !holds {
		low, high = high, low
		slack = 0
	}
	if comparison.Op == ir.LessU {
		if !k.rangeOf(high).NonNegative() {
			return
		}
		k.narrow(low, naturals)
	}
	k.learnAtMost(low, high, slack)
}

// learnEquality records that x == y if holds is set, and otherwise that x != y. The latter is useful only if x <= y
// or y <= x is already known, and then it makes that order strict.
func (k *facts) learnEquality(x, y *ir.Value, holds bool) {
	switch {
	case holds:
		k.learnAtMost(x, y, 0)
		k.learnAtMost(y, x, 0)
	case k.atMost(x, y, 0):
		k.learnLess(x, y)
	case k.atMost(y, x, 0):
		k.learnLess(y, x)
	}
}

// decide evaluates condition from the facts. The result holds is meaningful only if known is true.
func (k *facts) decide(condition *ir.Value) (holds, known bool) {
	r := k.recorded(condition)
	if r.IsSingle() {
		return r.Min != 0, true
	}
	if condition.Complemented() != nil {
		holds, known = k.decide(condition.Complemented())
		return !holds, known
	}
	switch condition.Op {
	case ir.Eq, ir.Less, ir.LessU:
		return k.decideComparison(condition.Op, condition.Args[0], condition.Args[1])
	}
	return false, false
}

// decideComparison is like decide, for the comparison op of x with y. It tries their ranges first, and then bounds.
func (k *facts) decideComparison(op ir.Op, x, y *ir.Value) (holds, known bool) {
	holds, known = ir.Decide(op, k.rangeOf(x), k.rangeOf(y))
	if known {
		return holds, true
	}
	if op == ir.Eq {
		differ := k.less(x, y) || k.less(y, x)
		return false, differ
	}
	// The facts give the signed order. The unsigned order is the same if the lesser side is not negative.
	orderApplies := func(lesser *ir.Value) bool { return op == ir.Less || k.rangeOf(lesser).NonNegative() }
	switch {
	case orderApplies(x) && k.less(x, y):
		return true, true
	case orderApplies(y) && k.atMost(y, x, 0):
		return false, true
	}
	return false, false
}

// define records the facts that follow from v's operation and the facts about its arguments.
func (k *facts) define(v *ir.Value) {
	if v.Wide {
		return
	}
	k.narrow(v, v.Bounds(k.rangeOf))
	switch v.Op {
	case ir.Sub:
		k.defineDifference(v)
	case ir.And: // clearing bits cannot increase a number that is not negative
		k.learnAtMostIfNonNegative(v, v.Args[0])
		k.learnAtMostIfNonNegative(v, v.Args[1])
	case ir.Shr:
		k.learnAtMostIfNonNegative(v, v.Args[0])
	case ir.DivU:
		if v.Args[1].Op == ir.Const { // any other divisor may be zero, which gives an arbitrary quotient
			k.learnAtMostIfNonNegative(v, v.Args[0])
		}
	case ir.Select:
		k.defineExtreme(v)
	}
}

// learnAtMostIfNonNegative records that x <= y, provided that y is known not to be negative.
func (k *facts) learnAtMostIfNonNegative(x, y *ir.Value) {
	if k.rangeOf(y).NonNegative() {
		k.learnAtMost(x, y, 0)
	}
}

// defineDifference handles v = high - low where 0 <= low <= high, as in the length of s[low:high]. It records that v is
// not negative, that it is positive if low < high, and that it is at most high minus the least value of low.
func (k *facts) defineDifference(v *ir.Value) {
	high, low := v.Args[0], v.Args[1]
	if !k.rangeOf(low).NonNegative() || !k.atMost(low, high, 0) {
		return
	}
	k.narrow(v, naturals)
	if k.less(low, high) {
		k.narrow(v, positives)
	}
	leastLow := k.rangeOf(low).Min
	k.learnAtMost(v, high, -leastLow)
}

// defineExtreme handles a Select that computes a minimum or a maximum. It records that a minimum is at most each of its
// operands, and that a maximum is at least each of them.
func (k *facts) defineExtreme(v *ir.Value) {
	test := v.Args[0]
	if test.Op != ir.Less {
		return
	}
	ifTrue, ifFalse := v.Args[1], v.Args[2]
	isMinimum := ifTrue == test.Args[0] && ifFalse == test.Args[1]
	isMaximum := ifTrue == test.Args[1] && ifFalse == test.Args[0]
	for _, arg := range test.Args {
		if isMinimum {
			k.learnAtMost(v, arg, 0)
		} else if isMaximum {
			k.learnAtMost(arg, v, 0)
		}
	}
}
