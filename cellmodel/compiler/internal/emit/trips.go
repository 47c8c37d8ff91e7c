package emit

import (
	"math/bits"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/opt"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// countTrips prepares simple counted loops for software pipelining. Before each, it computes how many trips are sure to
// be followed by another, to pass their bounds checks, and not to depend on each other through memory. Those may be
// overlapped.
func countTrips(f *ir.Func) {
	const largest = 150 // values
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
	count *ir.Value // so far
}

// tripsWhile returns a number of trips, from the first, in which a comparison surely has a result. It is nil if there
// is no way to tell.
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
	// One side must stand still and the other move towards it, so that neither wraps round.
	closing := low.Step.Int - high.Step.Int // by how much the gap shrinks per trip
	if closing <= 0 || (low.Step.Int != 0 && high.Step.Int != 0) {
		return nil
	}
	gap := c.Op(ir.Sub, high.Initial, low.Initial)
	shift := bits.Len32(uint32(closing - 1)) // divides by closing, rounded up to a power of two
	trips := c.WithConst(ir.Sar, gap, int32(shift))
	holdsAtFirst := c.Op(op, low.Initial, high.Initial)
	return c.Op(ir.And, trips, holdsAtFirst)
}

// foreseeChecks cuts the count down to the trips that pass each check that can be foreseen.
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

// A stream is a reference that moves by a constant in each trip.
type stream struct {
	*reference
	start  *ir.Value // its first address
	step   int       // bytes per trip
	stores bool      // it is a store, and not a load
}

// streams returns the loop's references that move by a constant.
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

// separateStreams notes which streams cannot meet while their trips are in flight together. Where only the addresses
// can tell, it requires them to be apart.
func (c *tripCounter) separateStreams() {
	const mostTests = 6 // of addresses, before the loop
	streams := c.streams()
	tests := 0
	for i, x := range streams {
		for _, y := range streams[:i+1] {
			if (!x.stores && !y.stores) || x.step != y.step || !x.MayShareType(y.Location) || x.Raw {
				continue
			}
			stride := max(x.step, -x.step)
			span := max(x.Offset+x.Size, y.Offset+y.Size) - min(x.Offset, y.Offset)
			related := x.SameBase(y.Location)
			switch {
			case related && span <= stride: // each trip stays within its own stride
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

// requireApart tests that two streams are far from each other, or else the very same.
func (c *tripCounter) requireApart(x, y stream, stride int) {
	// window is the most bytes that the trips in flight can span.
	window := int32(min(asm.MaxOverlap*stride+isa.Quadword, ir.MaxLength))
	distance := c.Op(ir.Sub, x.start, y.start)
	near := c.WithConst(ir.LessU, c.WithConst(ir.Add, distance, window), 2*window) // on either side
	apart := c.Not(near)
	if max(x.Size, y.Size) <= stride {
		apart = c.Op(ir.Or, apart, c.IsZero(distance))
	}
	c.require(apart)
}
