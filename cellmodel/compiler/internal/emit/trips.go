package emit

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
)

// countTrips prepares counted loops of one block for software pipelining. In each loop's preheader it adds code that
// computes how many trips (iterations) may be overlapped, and an ir.Trips value that holds the count. A trip may be
// overlapped if all of these are certain:
//
//   - it is not the last;
//   - it passes the bounds checks that foreseeChecks marks;
//   - it does not depend through memory on a nearby trip.
func countTrips(f *ir.Func) {
	for _, l := range f.Loops() {
		if !canPipeline(l) {
			continue
		}
		b := l.Header
		c := tripCounter{Inductions: opt.NewInductions(f, l), body: b}
		repeatsIf := b.Succs[0] == b // the result of the loop's test that starts another trip
		c.count = c.tripsWhile(b.Controls[0], repeatsIf)
		if c.count == nil {
			continue
		}
		c.foreseeChecks()
		c.separateStreams()
		c.New(ir.Value{Op: ir.Trips, Args: []*ir.Value{c.count}})
	}
}

// canPipeline reports whether l is one block of moderate size that ends in an exit test, and has no call and no
// instruction with effects of its own, such as a channel's.
func canPipeline(l *ir.Loop) bool {
	// The limit is a choice. Pipelining copies the body several times, and a long body has parallel work of its own.
	const mostValues = 150
	b := l.Header
	if l.Latch != b || !l.Exits(b) || len(b.Values) > mostValues {
		return false
	}
	usesSystem := slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.System })
	return !b.Calls() && !usesSystem
}

// A tripCounter computes, in a loop's preheader, how many of its trips may be overlapped.
type tripCounter struct {
	*opt.Inductions
	body  *ir.Block
	count *ir.Value // the number of trips, or negative for none; each further condition may lower it
}

// tripsWhile returns a lower bound on the number of trips, counted from the first, in which the comparison test
// evaluates to result. The bound is computed in the preheader. A negative bound means no trips. tripsWhile returns nil
// if it cannot find a bound.
func (c *tripCounter) tripsWhile(test *ir.Value, result bool) *ir.Value {
	if test.Complemented() != nil {
		return c.tripsWhile(test.Complemented(), !result)
	}
	isOrdering := test.Op == ir.Less || test.Op == ir.LessU
	whileUnequal := test.Op == ir.Eq && !result
	if !isOrdering && !whileUnequal {
		return nil
	}
	x, y := c.Of(test.Args[0]), c.Of(test.Args[1])
	if !hasConstantStep(x) || !hasConstantStep(y) {
		return nil
	}
	// Each case counts the trips of a strict ordering that implies the condition.
	switch {
	case whileUnequal && x.Step.Int < y.Step.Int: // y is catching up with x
		return c.tripsWhileLess(ir.LessU, y, x)
	case whileUnequal:
		return c.tripsWhileLess(ir.LessU, x, y)
	case result:
		return c.tripsWhileLess(test.Op, x, y)
	}
	return c.tripsWhileLess(test.Op, y, x) // x < y is false if y < x
}

// hasConstantStep reports whether v, which may be nil, is an induction variable whose step is a constant.
func hasConstantStep(v *opt.Induction) bool { return v != nil && v.Step.Op == ir.Const }

// tripsWhileLess is like tripsWhile, for the condition low < high. The comparison less is ir.Less or ir.LessU.
func (c *tripCounter) tripsWhileLess(less ir.Op, low, high *opt.Induction) *ir.Value {
	// One side must be invariant and the other must step towards it, so that neither side can overflow.
	closing := low.Step.Int - high.Step.Int // by how much the gap shrinks per trip
	bothStep := low.Step.Int != 0 && high.Step.Int != 0
	if closing <= 0 || bothStep {
		return nil
	}
	gap := c.Op(ir.Sub, high.Initial, low.Initial) // a gap of 2^31 or more turns negative, which safely means no trips
	// A shift stands in for the division gap/closing. It rounds closing up to a power of two, which can only lower the
	// count.
	shift := bits.Len32(uint32(closing - 1))
	trips := c.WithConst(ir.Sar, gap, int32(shift))
	holdsAtFirst := c.Op(less, low.Initial, high.Initial)
	return c.Op(ir.And, trips, holdsAtFirst) // trips or zero, since true is all ones
}

// foreseeChecks marks a check as Foreseen if the preheader can tell how many trips will pass it, and lowers the count
// to that number of trips.
func (c *tripCounter) foreseeChecks() {
	for _, v := range c.body.Values {
		if v.Op != ir.Check {
			continue
		}
		condition := v.Args[0]
		if condition.Block != c.body { // it is the same in every trip
			c.require(condition)
			v.Foreseen = true
			continue
		}
		const passesIf = true
		trips := c.tripsWhile(condition, passesIf)
		if trips != nil {
			isFewer := c.Op(ir.Less, trips, c.count)
			c.count = c.Select(isFewer, trips, c.count)
			v.Foreseen = true
		}
	}
}

// require makes the count zero unless a condition holds.
func (c *tripCounter) require(condition *ir.Value) { c.count = c.Op(ir.And, c.count, condition) }
