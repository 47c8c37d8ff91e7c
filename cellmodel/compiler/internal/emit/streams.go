package emit

import (
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/compiler/internal/ir"
	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A stream is a load or a store whose address changes by the same nonzero constant in every trip (iteration)
// of a loop.
type stream struct {
	*reference
	start  *ir.Value // the address in the first trip
	step   int       // bytes per trip
	stores bool      // true for a store, false for a load
}

// stride returns the distance in bytes between the stream's addresses in consecutive trips.
func (s stream) stride() int { return max(s.step, -s.step) }

// streams returns the streams among the loop's loads and stores.
func (c *tripCounter) streams() []stream {
	var streams []stream
	for _, v := range c.body.Values {
		if v.Access == nil {
			continue
		}
		address := c.Of(v.Args[0])
		if hasConstantStep(address) && address.Step.Int != 0 {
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
// records each pair in [reference.apart]. If that depends on addresses that are known only at run time, it adds a test
// to the preheader, so that no trips are overlapped when the streams are too close.
func (c *tripCounter) separateStreams() {
	// The limit on run-time tests is a choice. Each test frees the schedule, but costs time whenever the loop starts.
	const mostTests = 6
	streams := c.streams()
	tests := 0
	for i, x := range streams {
		for _, y := range streams[:i+1] { // includes x, since a store may conflict with itself in another trip
			mayConflict := (x.stores || y.stores) && x.MayShareType(y.Location)
			canCompare := x.step == y.step && !x.Raw && !y.Raw // a raw access may start below its address
			if !mayConflict || !canCompare {
				continue
			}
			knownDistance := x.SameBase(y.Location)
			switch {
			case knownDistance && fitOneStride(x, y):
				recordApart(x, y)
			case !knownDistance && tests < mostTests:
				tests++
				c.requireApart(x, y)
				recordApart(x, y)
			}
		}
	}
}

// recordApart adds each of two streams to the other's apart list.
func recordApart(x, y stream) {
	x.apart = append(x.apart, y.reference)
	y.apart = append(y.apart, x.reference)
}

// fitOneStride reports whether two streams with the same base and step together span no more than a stride. If so,
// different trips touch different bytes.
func fitOneStride(x, y stream) bool {
	start := min(x.Offset, y.Offset)
	end := max(x.End(), y.End())
	return end-start <= x.stride()
}

// requireApart lets trips be overlapped only if x and y start far apart, or start at the same address with accesses
// that each fit in a stride. In the second case they touch the same bytes only within one trip, where their order is
// kept. The two streams must have the same step.
func (c *tripCounter) requireApart(x, y stream) {
	stride := x.stride()
	// window is the most bytes that the trips in flight can span: a stride for each, and the widest access. No two
	// addresses are farther apart than the size of a local store, and that cap keeps 2*window from overflowing.
	window := int32(min(asm.MaxOverlap*stride+isa.Quadword, isa.MaxLocalStore))
	distance := c.Op(ir.Sub, x.start, y.start)
	biased := c.WithConst(ir.Add, distance, window)
	near := c.WithConst(ir.LessU, biased, 2*window) // -window <= distance < window
	apart := c.Not(near)
	if max(x.Size, y.Size) <= stride {
		apart = c.Op(ir.Or, apart, c.IsZero(distance))
	}
	c.require(apart)
}
