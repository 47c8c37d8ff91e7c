package spurand

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// A transform selects a routine for normal variates: the method that it computes, and the style of its loop.
type transform struct {
	method rng.Method
	style  kit.Style
}

// boxMuller maps each form of the Box-Muller transform to the function that emits its code for one pair of
// variates.
var boxMuller = map[rng.Method]func(b spumath.Arithmetic, u, v asm.Reg) (x, y asm.Reg){
	rng.Cartesian:     spumath.Cartesian,
	rng.Polar:         spumath.Polar,
	rng.LowDistortion: spumath.LowDistortion,
}

// normals returns the routine that turns a block of uniform words into a block of normal variates, in single
// precision. Its arguments are the addresses of the two blocks.
//
// For the polar method, the input is the first block of the two-block queue that [sift] fills. The routine also
// moves the queue's second block to the front.
var normals = asm.Cached(func(t transform) *asm.Routine {
	s := t.style
	pair := boxMuller[t.method]
	return asm.Build(t.method.String()+"."+s.String(), func(b *asm.Builder) {
		restrictUnlessScalar(b, s)
		words, out := b.Arg(), b.Arg()
		s.Each(b, blockPairs, func() {
			u, v := s.LoadPairs(b, words)
			if t.method == rng.Polar { // replace the words just read by those of the queue's second block
				for value := range pairWords {
					offset := value * s.Lanes()
					later := s.Load(b, Block+offset, words)
					s.Store(b, later, offset, words)
				}
			}
			x, y := pair(b, u, v)
			s.StorePairs(b, x, y, out)
			s.Next(b, pairWords, words, out)
		})
	})
})

// restrictUnlessScalar calls [asm.Builder.Restrict] for a routine that stores pairs, if its style allows. A scalar
// pair's two stores reach one quadword from different base registers, which Restrict forbids.
func restrictUnlessScalar(b *asm.Builder, s kit.Style) {
	if s != kit.Scalar {
		b.Restrict()
	}
}

// sift returns the routine for the polar method's rejection step. The routine takes the addresses of a block of
// uniform words and of the end of a queue. It appends the pairs that lie inside the unit disc to the queue, and
// returns the queue's new end.
//
// The SPU has no instruction that packs selected lanes together. So every pair is stored as a scalar at the end of
// the queue, and the end advances only if the pair is accepted. Each store depends on the previous one, which keeps
// the trips from overlapping. This design is a guess at the paper's lost code, and was chosen because its
// time matches the published one. [unpacked] is faster.
var sift = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("sift."+s.String(), func(b *asm.Builder) {
		b.Restrict()
		words, end := b.Arg(), b.Arg()
		unroll := 1
		if s == kit.Pipelined { // the trips cannot overlap, so this style only unrolls, by a factor that is a choice
			unroll = 2
		}
		pairsPerTrip := s.Lanes() * unroll
		b.Times(blockPairs/pairsPerTrip, func() {
			for range unroll {
				u, v := s.LoadPairs(b, words)
				appendAccepted(b, s, u, v, end)
				s.Next(b, pairWords, words)
			}
		})
		b.Result(end)
	})
})

// appendAccepted stores each lane's pair of words u, v at the address end, and advances end past it if the pair lies
// inside the unit disc.
func appendAccepted(b *asm.Builder, s kit.Style, u, v, end asm.Reg) {
	_, _, square := spumath.Point(b, u, v)
	steps := b.Andi(inDisc(b, square), pairBytes) // how far each lane's pair advances the end
	for lane := range s.Lanes() {
		step := steps
		if lane > 0 { // an address is taken from a register's first lane
			step = b.Rotqbyi(steps, kit.Word*lane)
		}
		inV := kit.Lanes + lane // Pick numbers the lanes of v after the lanes of u
		pair := b.Pick(u, v, lane, inV, lane, inV)
		b.StoreScalar(pair, pairBytes, end)
		b.To(end).A(end, step)
	}
}

// inDisc takes the squared distances of points from the origin. It returns a mask that is all ones in the lanes whose
// points are inside the unit disc, and zero in the others.
func inDisc(b *asm.Builder, square asm.Reg) asm.Reg { return b.Fcgt(b.Float(1), square) }

// unpacked returns the routine for the polar method without a queue. The routine transforms every pair of a block,
// and marks each rejected pair by setting all the bits of its two outputs. It returns the total size of the
// accepted pairs, in bytes.
var unpacked = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("polar.unpacked."+s.String(), func(b *asm.Builder) {
		restrictUnlessScalar(b, s)
		words, out := b.Arg(), b.Arg()
		pairs := b.Il(0) // each lane's count of accepted pairs
		s.Each(b, blockPairs, func() {
			u, v := s.LoadPairs(b, words)
			x, y, square := spumath.Point(b, u, v)
			accepted := inDisc(b, square)
			b.To(pairs).Sf(accepted, pairs) // a true mask is -1, so subtracting it adds one
			x, y = spumath.FromDisc(b, x, y, square)
			x = b.Orc(x, accepted) // x | ^accepted
			y = b.Orc(y, accepted)
			s.StorePairs(b, x, y, out)
			s.Next(b, pairWords, words, out)
		})
		total := pairs // its first lane gathers the counts of all the lanes
		for lane := 1; lane < s.Lanes(); lane++ {
			count := b.Rotqbyi(pairs, kit.Word*lane)
			total = b.A(total, count)
		}
		const pairShift = 3 // log₂ pairBytes
		b.Result(b.Shli(total, pairShift))
	})
})

// Accepted takes a vector z from a block that [Walker.Unpacked] filled. It returns a mask that is all ones in the
// lanes that hold a variate, and zero in the lanes of rejected pairs.
func Accepted(b *asm.Builder, z asm.Reg) asm.Reg {
	rejected := b.Word(math.MaxUint32)
	return b.Clgt(rejected, z) // as unsigned words, every other value is less
}
