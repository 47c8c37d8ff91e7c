package coder

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/testenv"
)

// A sample is a block, with its rows Side apart, and room for whole tiles.
type sample struct {
	Shape
	coefficients []int32
}

func drawShape(t *rapid.T, side int) Shape {
	return Shape{
		Width:       rapid.IntRange(1, side).Draw(t, "width"),
		Height:      rapid.IntRange(1, side).Draw(t, "height"),
		Orientation: rapid.IntRange(0, 3).Draw(t, "orientation"),
	}
}

func drawSample(t *rapid.T, side int) sample {
	s := sample{Shape: drawShape(t, side), coefficients: make([]int32, Side*Side)}
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	bits := rapid.IntRange(0, 7).Draw(t, "bits")
	oneIn := rapid.IntRange(1, 20).Draw(t, "sparseness")
	for y := range s.Height {
		for x := range s.Width {
			if random.IntN(oneIn) == 0 {
				s.coefficients[y*Side+x] = random.Int32N(2<<bits) - (1 << bits)
			}
		}
	}
	return s
}

// A coded block is all that an encoder gives.
type coded struct {
	bitPlanes int
	code      []byte
	passes    []Pass
}

type variant struct {
	name       string
	quantise   func(from []int32, stride int, scale int32)
	encode     func(out []byte, passes *[MaxPasses]Pass) uint32
	decode     func(code []byte, bitPlanes, passes int)
	dequantise func(to []int32, stride int, step int32)
}

var (
	plain   = variant{"reference", QuantiseInts, EncodeReference, DecodeReference, DequantiseInts}
	vectors = []variant{
		{"simd", QuantiseIntsSIMD, EncodeSIMD, DecodeSIMD, DequantiseIntsSIMD},
		{"unrolled", QuantiseIntsSIMD, EncodeUnrolled, DecodeUnrolled, DequantiseIntsSIMD},
	}
)

func init() { InitialiseUnrolled() }

func (v variant) encoded(s sample) coded {
	SetBlock(s.Width, s.Height, s.Orientation)
	v.quantise(s.coefficients, Side, 1)
	code := make([]byte, Room(s.Width*s.Height))
	var passes [MaxPasses]Pass
	bitPlanes, n := Unpack(v.encode(code, &passes))
	return coded{bitPlanes, code[:n], passes[:Passes(bitPlanes)]}
}

func (v variant) decoded(shape Shape, code []byte, bitPlanes, passes int) []int32 {
	SetBlock(shape.Width, shape.Height, shape.Orientation)
	v.decode(code, bitPlanes, passes)
	coefficients := make([]int32, Side*Side)
	v.dequantise(coefficients, Side, 1)
	return coefficients
}

func TestEveryCutDecodesItsPasses(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		s := drawSample(t, Side)
		c := plain.encoded(s)
		if !slices.Equal(plain.decoded(s.Shape, c.code, c.bitPlanes, len(c.passes)), s.coefficients) {
			t.Fatal("the whole code gives other coefficients")
		}
		for n, pass := range c.passes {
			cut := c.code[:pass.Bytes]
			want := plain.decoded(s.Shape, c.code, c.bitPlanes, n+1)
			if cut[len(cut)-1] == Stuffing || !slices.Equal(plain.decoded(s.Shape, cut, c.bitPlanes, n+1), want) {
				t.Fatalf("pass %d is cut wrongly, after % x", n, cut)
			}
		}
	})
}

func TestGainsAreTheFallInError(t *testing.T) {
	shape := Shape{Side, Side, 1}
	random := rand.New(rand.NewPCG(1, 0))
	want, got := make([]float32, Side*Side), make([]float32, Side*Side)
	for i := range want {
		want[i] = float32(100 * random.NormFloat64())
	}
	var e Encoder
	var passes [MaxPasses]Pass
	code := make([]byte, MaxBytes)
	Quantise(&e, shape, want, Side, 1)
	bitPlanes, n := e.Encode(code, &passes)
	errorAfter := func(passes int) (squares float64) {
		var d Decoder
		d.Decode(shape, code[:n], bitPlanes, passes)
		Dequantise(&d, got, Side, 1)
		for i := range got {
			squares += math.Pow(float64(got[i]-want[i]), 2)
		}
		return squares
	}
	for n := range Passes(bitPlanes) {
		fall := errorAfter(n) - errorAfter(n+1)
		gain := float64(passes[n].GainInSteps(bitPlanes, n))
		if math.Abs(gain-fall) > 0.1*fall {
			t.Errorf("pass %d claims to gain %g, and gains %g", n, gain, fall)
		}
	}
}

func TestTheWidestNoiseFitsItsRoom(t *testing.T) {
	const limit = 1 << 27
	random := rand.New(rand.NewPCG(1, 0))
	for _, side := range []int{1, 2, Side} {
		s := sample{Shape{side, side, 0}, make([]int32, Side*Side)}
		for i := range side * side {
			y, x := i/side, i%side
			s.coefficients[y*Side+x] = random.Int32N(2*limit-1) - limit + 1
		}
		c := plain.encoded(s)
		got := plain.decoded(s.Shape, c.code, c.bitPlanes, len(c.passes))
		if 2*len(c.code) > Room(side*side) || !slices.Equal(got, s.coefficients) {
			t.Errorf("%d x %[1]d takes %d bytes, and comes back as %v", side, len(c.code), got[:side])
		}
	}
}

// smallSide is enough for a tile with neighbours all round. Vectors are slow on the host.
const smallSide = 10

func TestEveryVariantEncodesAlike(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		s := drawSample(t, smallSide)
		want := plain.encoded(s)
		for _, v := range vectors {
			got := v.encoded(s)
			if !bytes.Equal(got.code, want.code) || !slices.Equal(got.passes, want.passes) {
				t.Fatalf("%s gives %v, not %v", v.name, got, want)
			}
		}
	})
}

func TestEveryVariantDecodesAnyBytesAlike(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		shape := drawShape(t, smallSide)
		code := rapid.SliceOfN(rapid.OneOf(rapid.Byte(), rapid.ByteMin(0xfd)), 0, 80).Draw(t, "code")
		bitPlanes := rapid.IntRange(1, MaxBitPlanes).Draw(t, "bit planes")
		passes := rapid.IntRange(0, min(Passes(bitPlanes), 16)).Draw(t, "passes")
		want := plain.decoded(shape, code, bitPlanes, passes)
		for _, v := range vectors {
			if !slices.Equal(v.decoded(shape, code, bitPlanes, passes), want) {
				t.Fatalf("%s gives other coefficients", v.name)
			}
		}
	})
}
