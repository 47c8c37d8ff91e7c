package emit

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
)

// countTrips prepares counted loops of one block for software pipelining. In each loop's preheader it adds code that
// computes how many trips may be overlapped, and an ir.Trips value that holds the count. A trip may be overlapped if it
// is certain not to be the last, to pass its Foreseen bounds checks, and not to depend through memory on a nearby trip.
func countTrips(f *ir.Func) {
	const largest = 150 // the most values in a loop that is pipelined
	for _, l := range f.Loops() {
		b := l.Header
		usesSystem := slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.System })
		if l.Latch != b || len(b.Succs) != 2 || b.Calls() || usesSystem || len(b.Values) > largest {
			continue
		}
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

// A tripCounter computes, in a loop's preheader, how many of its trips may be overlapped.
type tripCounter struct {
	*opt.Inductions
	body  *ir.Block
	count *ir.Value // the number of trips; each further condition lowers it
}

// tripsWhile returns a lower bound on the number of trips, counted from the first, in which the comparison test
// evaluates to result. The bound is computed in the preheader. A negative bound means no trips. tripsWhile returns nil
// if it cannot find a bound.
func (c *tripCounter) tripsWhile(test *ir.Value, result bool) *ir.Value {
	if test.Negated() != nil {
		return c.tripsWhile(test.Negated(), !result)
	}
	if test.Op != ir.Less && test.Op != ir.LessU && (test.Op != ir.Eq || result) {
		return nil
	}
	low, high := c.Of(test.Args[0]), c.Of(test.Args[1])
	if low == nil || high == nil || low.Step.Op != ir.Const || high.Step.Op != ir.Const {
		return nil
	}
	// Replace the condition by low < high, which implies it.
	op := test.Op
	if op == ir.Eq { // the sides must differ, and low is the one with the greater step
		op = ir.LessU
		if low.Step.Int < high.Step.Int {
			low, high = high, low
		}
	} else if !result { // x < y is false if y < x
		low, high = high, low
	}
	// One side must be invariant and the other must step towards it, so that neither side can overflow.
	closing := low.Step.Int - high.Step.Int // by how much the gap shrinks per trip
	if closing <= 0 || (low.Step.Int != 0 && high.Step.Int != 0) {
		return nil
	}
	gap := c.Op(ir.Sub, high.Initial, low.Initial)
	// A shift stands in for the division gap/closing. It rounds closing up to a power of two, which can only lower the
	// count.
	shift := bits.Len32(uint32(closing - 1))
	trips := c.WithConst(ir.Sar, gap, int32(shift))
	holdsAtFirst := c.Op(op, low.Initial, high.Initial)
	return c.Op(ir.And, trips, holdsAtFirst) // trips or zero, since true is all ones
}

// foreseeChecks marks a check as Foreseen if the preheader can tell how many trips will pass it, and lowers the count
// to that number of trips.
func (c *tripCounter) foreseeChecks() {
	for _, v := range c.body.Values {
		if v.Op != ir.Check {
			continue
		}
		if v.Args[0].Block != c.body { // the condition is the same in every trip
			c.require(v.Args[0])
			v.Foreseen = true
			continue
		}
		trips := c.tripsWhile(v.Args[0], true)
		if trips != nil {
			c.count = c.Select(c.Op(ir.Less, trips, c.count), trips, c.count) // the minimum
			v.Foreseen = true
		}
	}
}

// require makes the count zero unless a condition holds.
func (c *tripCounter) require(condition *ir.Value) { c.count = c.Op(ir.And, c.count, condition) }
