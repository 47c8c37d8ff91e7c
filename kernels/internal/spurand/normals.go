package spurand

import (
	"math"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/kernels/internal/spumath"
	"github.com/cellbench/cellbench/kernels/rng"
)

// A transform is a method in a style.
type transform struct {
	method rng.Method
	style  spumath.Style
}

// normals turns a block of uniform words into one of singles. For the polar
// method, the words are the head of a queue, and the rest of it moves up.
var normals = asm.Cached(func(t transform) *asm.Routine {
	s := t.style
	pair := [...]func(*asm.Builder, asm.Reg, asm.Reg) (x, y asm.Reg){rng.Cartesian: cartesian, rng.Polar: polar, rng.LowDistortion: lowDistortion}[t.method]
	return asm.Build(t.method.String()+"."+s.String(), func(b *asm.Builder) {
		if s != spumath.Scalar { // whose two stores share a quadword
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

// signed takes a word to a single between -1 and 1 that is never zero.
func signed(b *asm.Builder, word asm.Reg) asm.Reg { return b.Csflt(b.Ori(word, 1), 31) }

func cartesian(b *asm.Builder, u, v asm.Reg) (x, y asm.Reg) {
	radius := spumath.Sqrt(b, spumath.Log(b, b.Cuflt(b.Ori(u, 1), 32), -2))
	// Doubling the word drops half a turn from an angle on the left of the
	// circle, which a negative radius puts back.
	doubled := b.A(v, v)
	radius = b.Selb(radius, b.Xor(v, doubled), b.Word(spumath.SignBit))
	sin, cos := spumath.SinCos(b, b.Csflt(doubled, 31), math.Pi/2)
	return b.Fm(radius, cos), b.Fm(radius, sin)
}

// point returns a point in the square, with its squared distance from the centre.
func point(b *asm.Builder, u, v asm.Reg) (x, y, s asm.Reg) {
	x, y = signed(b, u), signed(b, v)
	return x, y, b.Fma(x, x, b.Fm(y, y))
}

func polar(b *asm.Builder, u, v asm.Reg) (x, y asm.Reg) {
	x, y, s := point(b, u, v)
	square := spumath.Log(b, s, -2)
	scale := spumath.OverSqrt(b, square, b.Fm(square, s))
	return b.Fm(x, scale), b.Fm(y, scale)
}

func lowDistortion(b *asm.Builder, u, v asm.Reg) (x, y asm.Reg) {
	x, y = signed(b, u), signed(b, v)
	steep := b.Fcmgt(y, x)
	long, short := b.Selb(x, y, steep), b.Selb(y, x, steep)
	radius := b.Selb(spumath.Sqrt(b, spumath.Log(b, b.Fm(long, long), -2)), long, b.Word(spumath.SignBit))
	sin, cos := spumath.SinCos(b, spumath.Divide(b, short, long), math.Pi/4)
	return b.Fm(radius, b.Selb(cos, sin, steep)), b.Fm(radius, b.Selb(sin, cos, steep))
}

// sift appends the pairs of a block that fall in the unit disc to a queue, and
// returns its new end. The SPU cannot pack the chosen lanes of a vector, so each
// pair is stored as a scalar, and the end moves past it only if it is accepted.
// That chain through memory keeps the trips from overlapping.
var sift = asm.Cached(func(s spumath.Style) *asm.Routine {
	return asm.Build("sift."+s.String(), func(b *asm.Builder) {
		b.Restrict()
		words, end := b.Arg(), b.Arg()
		unroll := 1
		if s == spumath.Pipelined {
			unroll = siftUnroll
		}
		b.Times(Block/2/s.Lanes()/unroll, func() {
			for range unroll {
				u, v := s.LoadPairs(b, words)
				_, _, square := point(b, u, v)
				steps := b.Andi(b.Fcgt(b.Float(1), square), 8)
				for lane := range s.Lanes() {
					step := steps
					if lane > 0 {
						step = b.Rotqbyi(steps, 4*lane)
					}
					b.StoreScalar(b.Pick(u, v, lane, 4+lane, lane, 4+lane), 8, end)
					b.To(end).A(end, step)
				}
				s.Next(b, 2, words)
			}
		})
		b.Result(end)
	})
})

const siftUnroll = 2
