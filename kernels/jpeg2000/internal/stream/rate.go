package stream

import (
	"math"

	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/colour"
)

// Rate control cuts the blocks' codes so that they fit a size, with the least squared error. This is the
// post-compression rate-distortion optimisation (PCRD) of section J.14. A pass's gain is the error that it removes. A
// block is worth cutting only at the corners of the convex hull of its gain against its bytes. The stretches between
// corners are then taken from all the blocks, the steepest first, while they fit.

// A stretch is the passes of a block from one corner to the next.
type stretch struct {
	block       int32
	from, to    uint8 // passes
	bytes, gain float32
}

// headerGuess is roughly the bytes of a packet header that a block with any passes takes.
const headerGuess = 3

// fit cuts the blocks so that their packets have at most some bytes, which must be enough for empty ones.
func (s *Stream) fit(bytes int) {
	stretches := steepestFirst(s.stretches())
	// The headers' true size shows only when they are written, so the room for the stretches is corrected by it.
	const corrections = 2 // after which any cut that fits will do
	room := bytes
	for trial := 0; ; trial++ {
		taken, all := s.take(stretches, room)
		spare := bytes - s.packetBytes()
		closeEnough := spare <= bytes/1000 // 0.1%
		if spare >= 0 && (all || closeEnough || trial >= corrections) {
			return
		}
		room = taken + spare
	}
}

// take gives the blocks the stretches that fit some room, and returns their bytes and whether that is all of them.
func (s *Stream) take(stretches []stretch, room int) (taken int, all bool) {
	passes := make([]uint8, len(s.Blocks))
	all = true
	for _, st := range stretches {
		followsOn := passes[st.block] == st.from
		if !followsOn || taken+int(st.bytes) > room {
			all = false
			continue
		}
		passes[st.block] = st.to
		taken += int(st.bytes)
	}
	for i, n := range passes {
		s.Blocks[i].cut(int(n))
	}
	return taken, all
}

// cut leaves a block some of the passes that were coded, which may be more than an earlier cut left.
func (b *Block) cut(passes int) {
	b.Passes = passes
	b.Code = b.Code[:0]
	if passes > 0 {
		b.Code = b.Code[:b.cuts[passes-1].Bytes]
	}
}

// stretches lists the stretches of all the blocks, each block's in order.
func (s *Stream) stretches() []stretch {
	passes := 0
	for i := range s.Blocks {
		passes += len(s.Blocks[i].cuts)
	}
	all := make([]stretch, 0, passes)
	for i := range s.Blocks {
		all = s.appendHull(all, i)
	}
	return all
}

// appendHull appends the stretches of the i'th block. Each pass starts as a stretch, and is merged with those before
// it that are no steeper.
func (s *Stream) appendHull(all []stretch, i int) []stretch {
	b := &s.Blocks[i]
	weight := float32(b.Band.energy)
	if s.Mixed && b.Plane < Colours {
		weight *= float32(colour.Energy(b.Plane))
	}
	first := len(all)
	bytesBefore := int32(-headerGuess) // so that the first pass pays for the header
	for n, pass := range b.cuts {
		next := stretch{
			block: int32(i),
			from:  uint8(n),
			to:    uint8(n + 1),
			bytes: float32(pass.Bytes - bytesBefore),
			gain:  weight * pass.GainInSteps(b.BitPlanes, n),
		}
		bytesBefore = pass.Bytes
		for len(all) > first && !all[len(all)-1].isSteeperThan(next) {
			last := all[len(all)-1]
			all = all[:len(all)-1]
			next.from = last.from
			next.bytes += last.bytes
			next.gain += last.gain
		}
		all = append(all, next)
	}
	for len(all) > first && all[len(all)-1].gain <= 0 {
		all = all[:len(all)-1]
	}
	return all
}

// isSteeperThan compares gains per byte. A stretch with no bytes is joined to the one before it.
func (st stretch) isSteeperThan(next stretch) bool { return st.gain*next.bytes > next.gain*st.bytes }

// steepestFirst sorts by counting, on the leading bits of the slopes. Stretches that are within about 6% of each other
// may keep their order.
func steepestFirst(stretches []stretch) []stretch {
	const rankBits = 12 // the exponent of a float32, and four bits more
	rank := func(st stretch) uint32 {
		unsigned := math.Float32bits(st.gain/st.bytes) << 1
		return ^unsigned >> (32 - rankBits) // the steepest has the least
	}
	var places [(1 << rankBits) + 1]int32 // of each rank's next stretch, once the counts are summed
	for _, st := range stretches {
		places[rank(st)+1]++
	}
	for r := range 1 << rankBits {
		places[r+1] += places[r]
	}
	sorted := make([]stretch, len(stretches))
	for _, st := range stretches {
		place := &places[rank(st)]
		sorted[*place] = st
		*place++
	}
	return sorted
}
