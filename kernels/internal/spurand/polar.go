package spurand

import (
	"math/bits"

	"github.com/cellbench/cellbench/kernels/rng"
)

// A polarTest repeats on the host an SPE's test of which pairs lie in the unit
// disc, so that control code knows each block's count with or without the data.
type polarTest struct {
	stream *rng.MT // the same as the SPE's
	words  [Block]uint32
}

// acceptedBytes returns the size of the accepted pairs in the stream's next block.
func (t *polarTest) acceptedBytes() int {
	t.stream.Fill(t.words[:])
	pairs := 0
	for i := 0; i < Block; i += 2 {
		pairs += accepted(t.words[i], t.words[i+1])
	}
	return pairBytes * pairs
}

// accepted is 1 if the SPU accepts a pair, and otherwise 0. It differs from
// rng.Accepted on the disc's very edge, since single precision truncates.
func accepted(u, v uint32) int {
	const ( // in the units of x² + y²
		one  = 1 << 62
		edge = 1 << 42 // how far outside the disc a point may be, and still be truncated into it
	)
	x, y := int64(int32(u|1)), int64(int32(v|1))
	beyond := uint64(x*x + y*y - one) // wraps round for a point inside
	if beyond < edge {
		x, y = single(max(x, -x)), single(max(y, -y))
		beyond = uint64(x*x + single(y*y) - one)
	}
	return int(beyond >> 63) // the sign bit
}

// single truncates a positive number to the 24 bits of single precision.
func single(n int64) int64 {
	const precision = 24
	dropped := max(bits.Len64(uint64(n))-precision, 0)
	return (n >> dropped) << dropped
}
