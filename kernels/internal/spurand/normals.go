package spurand

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/rng"
)

// pairBytes is the size of two words, or of the two variates that they make.
const pairBytes = 2 * kit.Word

// A transform is a method in a style.
type transform struct {
	method rng.Method
	style  kit.Style
}

// boxMuller has each method's code for a pair of variates.
var boxMuller = map[rng.Method]func(b spumath.Arithmetic, u, v asm.Reg) (x, y asm.Reg){
	rng.Cartesian:     spumath.Cartesian,
	rng.Polar:         spumath.Polar,
	rng.LowDistortion: spumath.LowDistortion,
}

// normals turns a block of uniform words into one of singles. For the polar
// method, the words are the head of a queue, and the rest of it moves up.
var normals = asm.Cached(func(t transform) *asm.Routine {
	s := t.style
	pair := boxMuller[t.method]
	return asm.Build(t.method.String()+"."+s.String(), func(b *asm.Builder) {
		if s != kit.Scalar { // whose two stores share a quadword
			b.Restrict()
		}
		words, out := b.Arg(), b.Arg()
		s.Each(b, Block/2, func() {
			u, v := s.LoadPairs(b, words)
			if t.method == rng.Polar {
				s.Store(b, s.Load(b, Block, words), 0, words)
				s.Store(b, s.Load(b, Block+s.Lanes(), words), s.Lanes(), words)
			}
			x, y := pair(b, u, v)
			s.StorePairs(b, x, y, out)
			s.Next(b, 2, words, out)
		})
	})
})

// sift appends the pairs of a block that fall in the unit disc to a queue, and
// returns its new end. The SPU cannot pack the chosen lanes of a vector, so each
// pair is stored as a scalar, and the end moves past it only if it is accepted.
// That chain through memory keeps the trips from overlapping. It is a fitted
// shape: it costs what the slides measured, and unpacked is quicker.
var sift = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("sift."+s.String(), func(b *asm.Builder) {
		b.Restrict()
		words, end := b.Arg(), b.Arg()
		unroll := 1
		if s == kit.Pipelined {
			unroll = 2
		}
		pairsPerTrip := s.Lanes() * unroll
		b.Times(Block/2/pairsPerTrip, func() {
			for range unroll {
				u, v := s.LoadPairs(b, words)
				_, _, square := spumath.Point(b, u, v)
				steps := b.Andi(b.Fcgt(b.Float(1), square), pairBytes) // or 0, outside the disc
				for lane := range s.Lanes() {
					step := steps
					if lane > 0 {
						step = b.Rotqbyi(steps, kit.Word*lane)
					}
					inV := kit.Vector.Lanes() + lane
					pair := b.Pick(u, v, lane, inV, lane, inV)
					b.StoreScalar(pair, pairBytes, end)
					b.To(end).A(end, step)
				}
				s.Next(b, 2, words)
			}
		})
		b.Result(end)
	})
})

// unpacked is the polar method with no queue. It works out every pair of a block,
// sets all the bits of those outside the unit disc, and returns the number of
// bytes that hold variates.
var unpacked = asm.Cached(func(s kit.Style) *asm.Routine {
	return asm.Build("polar.unpacked."+s.String(), func(b *asm.Builder) {
		if s != kit.Scalar { // whose two stores share a quadword
			b.Restrict()
		}
		words, out := b.Arg(), b.Arg()
		pairs := b.Il(0) // accepted in each lane
		s.Each(b, Block/2, func() {
			u, v := s.LoadPairs(b, words)
			x, y, square := spumath.Point(b, u, v)
			accepted := b.Fcgt(b.Float(1), square)
			b.To(pairs).Sf(accepted, pairs) // a mask is -1
			x, y = spumath.FromDisc(b, x, y, square)
			s.StorePairs(b, b.Orc(x, accepted), b.Orc(y, accepted), out)
			s.Next(b, 2, words, out)
		})
		total := pairs
		for lane := 1; lane < s.Lanes(); lane++ {
			total = b.A(total, b.Rotqbyi(pairs, kit.Word*lane))
		}
		b.Result(b.Shli(total, 3)) // times pairBytes
	})
})

// Accepted returns the mask of the words of z, from [Walker.Unpacked], that are variates.
func Accepted(b *asm.Builder, z asm.Reg) asm.Reg { return b.Clgt(b.Word(math.MaxUint32), z) }
