package spurand

import (
	"math/bits"

	"github.com/cellbench/cellbench/internal/boolean"
	"github.com/cellbench/cellbench/kernels/rng"
)

// A polarTest repeats on the host an SPE's test of which pairs lie in the unit disc. So the control code knows how
// many pairs of each block are accepted, even in fast mode, where the SPE computes no data.
type polarTest struct {
	stream *rng.MT // produces the same words as the SPE's generator
	words  [Block]uint32
}

// acceptedBytes returns the size of the accepted pairs in the stream's next block.
func (t *polarTest) acceptedBytes() int {
	t.stream.Fill(t.words[:])
	pairs := 0
	for i := 0; i < Block; i += pairWords {
		pairs += accepted(t.words[i], t.words[i+1])
	}
	return pairBytes * pairs
}

// accepted returns 1 if the SPU accepts the pair u, v, and otherwise 0. It differs from rng.Accepted only for
// points just outside the disc, which the SPU's truncating single precision moves inside. The result is a number so
// that the caller can avoid a branch, which would often be mispredicted.
func accepted(u, v uint32) int {
	const ( // x and y are scaled by 2³¹, so these values of x² + y² are scaled by 2⁶²
		one = 1 << 62
		// Truncating x, y and y² each loses under 2⁻²³ of the value, so x² + y² loses under 3·2⁻²³ of its own. A point
		// whose x² + y² exceeds one by edge, which is more than that, stays outside.
		edge = one >> 20
	)
	x, y := rng.Coordinate(u), rng.Coordinate(v)
	squaredRadius := x*x + y*y
	justOutside := uint64(squaredRadius-one) < edge // one unsigned comparison tests both ends of the range
	if justOutside {
		// Truncate as the SPU does. Its fused multiply-add keeps x² exact.
		x = truncate(max(x, -x))
		y = truncate(max(y, -y))
		squaredRadius = x*x + truncate(y*y)
	}
	return boolean.OneIf(squaredRadius < one)
}

// truncate rounds a positive number down to the 24 bits of single precision.
func truncate(n int64) int64 {
	const precision = 24
	dropped := max(bits.Len64(uint64(n))-precision, 0)
	return (n >> dropped) << dropped
}
