package codec

import (
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

// exactDCT transforms each row of a block, in double precision, and transposes it. Twice over, that is the whole
// transform.
func exactDCT(in *[8][8]float64, basis *[8][8]float64) (out [8][8]float64) {
	for i := range in {
		for k := range basis {
			for j, x := range in[i] {
				out[k][i] += basis[k][j] * x
			}
		}
	}
	return out
}

// The test is that of IEEE 1180-1990, with its generator, its ranges and its limits.
func TestInverseDCTMeetsIEEE1180(t *testing.T) {
	const blocks = 10_000
	var forward, inverse [8][8]float64
	for k := range forward {
		for j := range forward[k] {
			forward[k][j] = math.Cos(math.Pi*float64(k*(2*j+1))/16) / 2
			if k == 0 {
				forward[k][j] /= math.Sqrt2
			}
			inverse[j][k] = forward[k][j]
		}
	}
	clip := func(x, limit float64) float64 { return min(max(math.Floor(x+0.5), -limit), limit-1) }
	both := func(in, basis *[8][8]float64, limit float64) [8][8]float64 {
		half := exactDCT(in, basis)
		out := exactDCT(&half, basis)
		for i := range 64 {
			out[i/8][i%8] = clip(out[i/8][i%8], limit)
		}
		return out
	}
	for _, c := range []struct{ low, high, sign float64 }{
		{256, 255, 1}, {5, 5, 1}, {300, 300, 1}, {256, 255, -1}, {5, 5, -1}, {300, 300, -1},
	} {
		state := uint32(1)
		var sums, squares [64]float64
		peak := 0.0
		for range blocks {
			var samples [8][8]float64
			for i := range 64 {
				state = state*1103515245 + 12345
				uniform := float64(state&0x7ffffffe) / 0x7fffffff
				samples[i/8][i%8] = c.sign * (math.Floor(uniform*(c.low+c.high+1)) - c.low)
			}
			coefficients := both(&samples, &forward, 2048)
			want := both(&coefficients, &inverse, 256)
			var got Block
			for i := range 64 {
				got[i%8][i/8] = int16(coefficients[i/8][i%8])
			}
			transform(&got)
			for i := range 64 {
				e := clip(float64(got[i/8][i%8]), 256) - want[i/8][i%8]
				peak = max(peak, math.Abs(e))
				sums[i] += e / blocks
				squares[i] += e * e / blocks
			}
		}
		var worstMean, worstSquare, mean, square float64
		for i := range 64 {
			worstMean = max(worstMean, math.Abs(sums[i]))
			worstSquare = max(worstSquare, squares[i])
			mean += sums[i] / 64
			square += squares[i] / 64
		}
		t.Logf("%+v: peak error %g; mean square %.4f at worst and %.4f overall; mean %.4f at worst and %.5f overall",
			c, peak, worstSquare, square, worstMean, mean)
		if peak > 1 || worstSquare > 0.06 || square > 0.02 || worstMean > 0.015 || math.Abs(mean) > 0.0015 {
			t.Error("that is beyond the limits")
		}
	}
	var zeros Block
	transform(&zeros)
	if zeros != (Block{}) {
		t.Errorf("zeros give %v", zeros)
	}
}

// randomBatch has work of every form for one tile. Some of its blocks overflow the transform.
func randomBatch(r *rand.Rand) *Batch {
	b := &Batch{predictionCount: 2, blockCount: 2}
	for i := range b.predictionCount {
		plane, step := r.IntN(2), 1+r.IntN(2)
		b.predictions[i] = prediction{
			left:   uint16(r.IntN(FetchQuads - Side)),
			right:  uint16(r.IntN(FetchQuads - Side)),
			to:     uint16(plane*Side + r.IntN(step)),
			height: Side >> plane,
			step:   uint16(step),
			shift:  uint16(r.IntN(QuadBytes>>plane) << plane),
			across: uint16(r.IntN(2) << plane),
			down:   uint8(r.IntN(2) * step),
			second: r.IntN(2) == 0,
		}
	}
	for i := range b.blockCount {
		b.places[i] = place{
			to:       uint16(r.IntN(9)),
			step:     uint16(1 + r.IntN(2)),
			halfQuad: uint16(r.IntN(halfQuads)),
			intra:    r.IntN(2) == 0,
		}
		largest := 1 << r.IntN(12)
		for range 1 << r.IntN(8) {
			b.blocks[i][r.IntN(8)][r.IntN(8)] = int16(r.IntN(2*largest) - largest)
		}
	}
	return b
}

// onHost gives some loops what has been fetched as one piece, which does not start their frames.
func onHost(loops HostLoops) func(*Batch, *Fetched, *Tiles) {
	const before = 3 * cacheLineQuads
	return func(b *Batch, fetched *Fetched, tiles *Tiles) {
		frames := append(make([]Quad, before), fetched[:]...)
		loops.Reconstruct(b, frames, []Piece{{At: before * QuadBytes, Bytes: FetchQuads * QuadBytes}}, tiles)
	}
}

func TestPaint(t *testing.T) {
	var tile Tile
	source := rand.NewChaCha8([32]byte{})
	for i := range tile {
		source.Read(tile[i][:])
	}
	const column, row = 2, 1 // the last macroblock
	newImage := func() *image.YCbCr {
		return image.NewYCbCr(image.Rect(0, 0, (column+1)*Side, (row+1)*Side), image.YCbCrSubsampleRatio420)
	}
	want := newImage()
	for y := range Side {
		for x := range Side {
			want.Y[want.YOffset(column*Side+x, row*Side+y)] = tile[y][x]
			at := want.COffset(column*Side+x, row*Side+y)
			want.Cb[at] = tile[Side+y/2][x&^1]
			want.Cr[at] = tile[Side+y/2][x|1]
		}
	}
	for _, loops := range []HostLoops{NewPlainLoops(), NewNativeLoops()} {
		got := newImage()
		loops.Paint(got, column, row, &tile)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%T paints %v, want %v", loops, got, want)
		}
	}
}

func TestEveryVariantGivesThePlainBytes(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	var fetched Fetched
	for i := range fetched {
		source.Read(fetched[i][:])
	}
	for range 200 {
		b := randomBatch(rand.New(source))
		tilesOf := func(reconstruct func(*Batch, *Fetched, *Tiles)) Tiles {
			spoilt, tiles := *b, Tiles(fetched[:])
			reconstruct(&spoilt, &fetched, &tiles)
			return tiles
		}
		want := tilesOf(reconstruct[reference])
		for name, variant := range map[string]func(*Batch, *Fetched, *Tiles){
			"simd":     reconstruct[simd],
			"unrolled": reconstruct[unrolled],
			"plain":    onHost(NewPlainLoops()),
			"native":   onHost(NewNativeLoops()),
		} {
			if tilesOf(variant) != want {
				t.Fatalf("%s differs on %+v, %+v, %v", name, b.predictions[:2], b.places[:2], b.blocks[:2])
			}
		}
	}
}
