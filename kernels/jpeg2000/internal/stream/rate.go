package stream

import (
	"math"

	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/colour"
)

// Rate control truncates the blocks' codes so that they fit a size, with nearly the least squared error. This is the
// post-compression rate-distortion optimisation (PCRD) of ITU-T T.800, section J.14.
//
// A block is coded in passes, each of which refines it, and its code may end after any pass. A pass's gain is the error
// that it removes. A block is worth truncating only at the corners of the convex hull of its gain against its bytes,
// which PCRD calls the feasible truncation points. The stretches between corners are then taken from all the blocks,
// the steepest first, for as long as they fit.

// A stretch is the passes of a block from one corner of its convex hull to the next.
type stretch struct {
	block    int32   // an index in Stream.Blocks
	from, to uint8   // the block's number of passes before the stretch, and after it
	bytes    float32 // the size that the passes add; a block's first stretch also counts headerGuess
	gain     float32 // the squared error that they remove from the image's samples
}

// headerGuess is roughly how many bytes of a packet header describe a block that has any passes.
const headerGuess = 3

// fit truncates the blocks so that the packets take at most the given bytes, which must be enough for empty packets.
func (s *Stream) fit(bytes int) {
	stretches := steepestFirst(s.stretches())
	// The headers' true size is known only once they are written. So each trial corrects the room for the stretches by
	// the amount that the last trial was over or under. A trial that is over leaves less room than it took, so the loop
	// ends, at worst with empty packets.
	const corrections = 2      // after this many, any result that fits is accepted
	const bytesPerSpare = 1000 // one byte in this many may stay unused without a correction
	room := bytes
	for trial := 0; ; trial++ {
		taken, tookAll := s.take(stretches, room)
		spare := bytes - s.packetBytes()
		fits := spare >= 0
		fullEnough := tookAll || spare <= bytes/bytesPerSpare || trial >= corrections
		if fits && fullEnough {
			return
		}
		room = taken + spare
	}
}

// take truncates the blocks to the stretches that fit in room bytes, trying them in order. It returns the bytes of the
// stretches that it took, and whether it took them all.
func (s *Stream) take(stretches []stretch, room int) (taken int, tookAll bool) {
	passes := make([]uint8, len(s.Blocks)) // taken so far, of each block
	tookAll = true
	for _, st := range stretches {
		followsOn := passes[st.block] == st.from
		fits := taken+int(st.bytes) <= room
		if !followsOn || !fits {
			tookAll = false
			continue
		}
		passes[st.block] = st.to
		taken += int(st.bytes)
	}
	for i, n := range passes {
		s.Blocks[i].cut(int(n))
	}
	return taken, tookAll
}

// cut truncates a block to the given number of passes. It can restore passes that an earlier cut removed.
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

// appendHull appends the stretches of the i'th block. Each pass starts as a stretch, and is merged with the stretch
// before it until that one is steeper.
func (s *Stream) appendHull(all []stretch, i int) []stretch {
	b := &s.Blocks[i]
	weight := float32(b.Band.energy)  // converts squared steps of the quantiser to squared error in the samples
	if s.Mixed && b.Plane < Colours { // the error also passes through the inverse colour transform
		weight *= float32(colour.Energy(b.Plane))
	}
	first := len(all)                  // where this block's stretches start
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
	// The flattest stretches are last. Drop those that gain nothing.
	for len(all) > first && all[len(all)-1].gain <= 0 {
		all = all[:len(all)-1]
	}
	return all
}

// isSteeperThan reports whether st gains more per byte than next. It is false if next has a gain but no bytes, so that
// such a stretch is merged with the one before.
func (st stretch) isSteeperThan(next stretch) bool { return st.gain*next.bytes > next.gain*st.bytes }

// steepestFirst returns the stretches in order of falling gain per byte. It is a counting sort on the leading bits of
// that slope, so stretches that are within about 6% of each other may keep their order. It is stable, so a block's
// stretches stay in order, as take requires.
func steepestFirst(stretches []stretch) []stretch {
	const rankBits = 12 // the exponent of a float32, and four bits more
	rank := func(st stretch) uint32 {
		slope := st.gain / st.bytes
		rising := math.Float32bits(slope) << 1 // without the sign; positive floats sort as their bits do
		falling := ^rising
		return falling >> (32 - rankBits)
	}
	var counts [1 << rankBits]int32
	for _, st := range stretches {
		counts[rank(st)]++
	}
	var places [1 << rankBits]int32 // the index in sorted of each rank's next stretch
	for r := 1; r < len(places); r++ {
		places[r] = places[r-1] + counts[r-1]
	}
	sorted := make([]stretch, len(stretches))
	for _, st := range stretches {
		r := rank(st)
		sorted[places[r]] = st
		places[r]++
	}
	return sorted
}
