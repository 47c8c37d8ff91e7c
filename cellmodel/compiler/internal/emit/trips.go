package emit

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
	"github.com/cellbench/cellbench/cellmodel/isa"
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
		c.count = c.tripsWhile(b.Controls[0], b.Succs[0] == b)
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
// evaluates to result. The bound is computed in the preheader. tripsWhile returns nil if it cannot find a bound.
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
	op := test.Op
	if op == ir.Eq {
		op = ir.LessU
		if low.Step.Int < high.Step.Int {
			low, high = high, low
		}
	} else if !result {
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
	return c.Op(ir.And, trips, holdsAtFirst)
}

// foreseeChecks marks a check as Foreseen if the preheader can tell how many trips will pass it, and lowers the count
// to that number of trips.
func (c *tripCounter) foreseeChecks() {
	for _, v := range c.body.Values {
		if v.Op != ir.Check {
			continue
		}
		if v.Args[0].Block != c.body {
			c.require(v.Args[0])
			v.Foreseen = true
			continue
		}
		trips := c.tripsWhile(v.Args[0], true)
		if trips != nil {
			c.count = c.Select(c.Op(ir.Less, trips, c.count), trips, c.count)
			v.Foreseen = true
		}
	}
}

// require makes the count zero unless a condition holds.
func (c *tripCounter) require(condition *ir.Value) { c.count = c.Op(ir.And, c.count, condition) }

// A stream is a load or a store whose address changes by the same constant in every trip.
type stream struct {
	*reference
	start  *ir.Value // the address in the first trip
	step   int       // bytes per trip
	stores bool      // true for a store, false for a load
}

// streams returns the streams among the loop's loads and stores.
func (c *tripCounter) streams() []stream {
	var streams []stream
	for _, v := range c.body.Values {
		if v.Access == nil {
			continue
		}
		address := c.Of(v.Args[0])
		if address != nil && address.Step.Op == ir.Const && address.Step.Int != 0 {
			streams = append(streams, stream{
				reference: v.Access.(access).reference,
				start:     address.Initial,
				step:      int(address.Step.Int),
				stores:    v.Op == ir.Store,
			})
		}
	}
	return streams
}

// separateStreams finds the pairs of streams that cannot touch the same bytes in different overlapped trips, and
// records each pair in the apart lists. If that depends on addresses that are known only at run time, it adds a test to
// the preheader that makes the count zero when the streams are too close.
func (c *tripCounter) separateStreams() {
	const mostTests = 6 // the most run-time tests of addresses to put before one loop
	streams := c.streams()
	tests := 0
	for i, x := range streams {
		for _, y := range streams[:i+1] {
			mayConflict := (x.stores || y.stores) && x.MayShareType(y.Location)
			canCompare := x.step == y.step && !x.Raw
			if !mayConflict || !canCompare {
				continue
			}
			stride := max(x.step, -x.step)
			span := max(x.Offset+x.Size, y.Offset+y.Size) - min(x.Offset, y.Offset)
			related := x.SameBase(y.Location)
			switch {
			case related && span <= stride: // both accesses fit in one stride, so different trips are disjoint
			case related || tests == mostTests:
				continue
			default:
				tests++
				c.requireApart(x, y, stride)
			}
			x.apart = append(x.apart, y.reference)
			y.apart = append(y.apart, x.reference)
		}
	}
}

// requireApart makes the count zero unless x and y start far apart, or start at the same address. In the second case
// they overlap only within one trip, where their order is kept.
func (c *tripCounter) requireApart(x, y stream, stride int) {
	// window is the most bytes that the trips in flight can span.
	window := int32(min(asm.MaxOverlap*stride+isa.Quadword, ir.MaxLength))
	distance := c.Op(ir.Sub, x.start, y.start)
	near := c.WithConst(ir.LessU, c.WithConst(ir.Add, distance, window), 2*window) // -window <= distance < window
	apart := c.Not(near)
	if max(x.Size, y.Size) <= stride {
		apart = c.Op(ir.Or, apart, c.IsZero(distance))
	}
	c.require(apart)
}
