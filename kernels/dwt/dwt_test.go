package dwt

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/simd"
	"github.com/cellbench/cellbench/internal/testenv"
)

// A path is one implementation of the two transforms.
type path[T Sample] struct {
	name             string
	forward, inverse func(dst, src Plane[T], levels int) error
}

func paths[T Sample]() []path[T] {
	all := []path[T]{{"reference", ForwardReference[T], InverseReference[T]}}
	for _, vectors := range simd.Levels() {
		for _, threads := range []int{1, 3} {
			run := func(dir direction) func(dst, src Plane[T], levels int) error {
				return func(dst, src Plane[T], levels int) error {
					return transform(dir, dst, src, levels, threads, vectors)
				}
			}
			name := fmt.Sprintf("%v on %d threads", vectors, threads)
			all = append(all, path[T]{name, run(forward), run(inverse)})
		}
	}
	return all
}

const sentinel = 12345

// padded returns a plane with a gap after each row, filled with sentinels.
func padded[T Sample](r image.Rectangle, gap int) Plane[T] {
	stride := r.Dx() + gap
	return Plane[T]{Pix: slices.Repeat([]T{sentinel}, stride*r.Dy()), Stride: stride, Rect: r}
}

// planeOf returns a plane whose rows follow each other in pix, with no gap.
func planeOf[T Sample](r image.Rectangle, pix []T) Plane[T] {
	return Plane[T]{Pix: pix, Stride: r.Dx(), Rect: r}
}

// randomLength returns a length of up to 2^(octaves-1). Short ones are the more likely.
func randomLength(rng *rand.Rand, octaves int) int {
	longest := 1 << rng.IntN(octaves)
	return 1 + rng.IntN(longest)
}

func noise[T Sample](rng *rand.Rand, r image.Rectangle, gap int) Plane[T] {
	p := padded[T](r, gap)
	for y := range r.Dy() {
		for x := range p.Row(y) {
			p.Row(y)[x] = T(rng.IntN(256) - 128)
		}
	}
	return p
}

// expect compares two planes, and checks that got's sentinels are intact. The
// 5/3 filter must agree exactly, and 9/7 to float32 rounding on 8-bit samples.
func expect[T Sample](t *testing.T, what string, got, want Plane[T]) {
	t.Helper()
	for i, v := range got.Pix {
		x, y := i%got.Stride, i/got.Stride
		w := T(sentinel)
		if x < got.Rect.Dx() {
			w = want.Row(y)[x]
		}
		if !(math.Abs(float64(v)-float64(w)) <= 2e-3) {
			t.Fatalf("%s of %T %v: column %d, row %d is %v, want %v", what, v, got.Rect, x, y, v, w)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkPaths runs every path from samples to bands and back, into another plane and in place.
func checkPaths[T Sample](t *testing.T, samples, bands Plane[T], levels, gap int) {
	t.Helper()
	for _, p := range paths[T]() {
		got := padded[T](samples.Rect, gap)
		must(t, p.forward(got, samples, levels))
		expect(t, p.name+" forward", got, bands)
		must(t, p.inverse(got, got, levels))
		expect(t, p.name+" inverse in place", got, samples)
		must(t, p.forward(got, got, levels))
		expect(t, p.name+" forward in place", got, bands)
		must(t, p.inverse(got, bands, levels))
		expect(t, p.name+" inverse", got, samples)
	}
}

func TestOpenJPEGVectors(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "dwt/dwt_vectors.json"))
	must(t, err)
	var vectors []struct {
		X0, Y0, W, H, Levels int
		In, Out53            []int32
		Out97                []float32
	}
	must(t, json.Unmarshal(text, &vectors))
	if len(vectors) == 0 {
		t.Fatal("no vectors")
	}
	for _, v := range vectors {
		r := image.Rect(v.X0, v.Y0, v.X0+v.W, v.Y0+v.H)
		floats := NewPlane[float32](r)
		for i, s := range v.In {
			floats.Pix[i] = float32(s)
		}
		checkPaths(t, planeOf(r, v.In), planeOf(r, v.Out53), v.Levels, 0)
		checkPaths(t, floats, planeOf(r, v.Out97), v.Levels, 0)
	}
}

// The worked example of T.800, Annex J.10, after its level shift.
func TestStandardExample(t *testing.T) {
	r := image.Rect(0, 0, 1, 9)
	samples := planeOf(r, []int32{-27, -25, -24, -23, -32, -31, -32, -26, -19})
	bands := planeOf(r, []int32{-26, -22, -30, -32, -19, 1, 5, 1, 0})
	checkPaths(t, samples, bands, 1, 0)
}

// The 9/7 low-pass filter has gain 1 on a constant, and the high-pass gain 2 on an alternating line.
func TestLossyGains(t *testing.T) {
	r := image.Rect(0, 0, 6, 1)
	samples := planeOf(r, []float32{7, 13, 7, 13, 7, 13})
	bands := planeOf(r, []float32{10, 10, 10, 6, 6, 6})
	checkPaths(t, samples, bands, 1, 0)
}

func TestShapes(t *testing.T) {
	t.Run("lossless", testShapes[int32])
	t.Run("lossy", testShapes[float32])
}

func testShapes[T Sample](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	sizes := []image.Point{{531, 517}, {9001, 21}, {3, 3000}, {20, 2100}, {700, 3}, {1, 9001}, {9001, 1}}
	for i := range 24 { // the last block of a narrow level has a row or two
		wholeBlocks := 1 + i%2
		lastRows := 1 + i%3
		sizes = append(sizes, image.Pt(2+i, wholeBlocks*blockHeight+lastRows))
	}
	for i := range 4 { // in place, these go in waves
		sizes = append(sizes, image.Pt(minWavesSide+i, minWavesSide+i))
	}
	for width := maxShortLine; width < maxShortLine+64; width++ { // a sweep's last vector ends in each lane
		sizes = append(sizes, image.Pt(width, 1), image.Pt(width, 2+width%3))
	}
	for range 400 {
		sizes = append(sizes, image.Pt(randomLength(rng, 8), randomLength(rng, 7)))
	}
	for _, size := range sizes {
		origin := image.Pt(rng.IntN(16)-4, rng.IntN(16)-4)
		r := image.Rectangle{Max: size}.Add(origin)
		choices := []int{0, 1, 2, 3, 5, math.MaxInt}
		levels := choices[rng.IntN(len(choices))]
		if size.X*size.Y > 8192 {
			levels = 4
		}
		checkShape[T](t, rng, r, levels)
	}
	for n := 1; n <= maxShortLine+1; n++ {
		lo := rng.IntN(8) - 4
		checkShape[T](t, rng, image.Rect(lo, 0, lo+n, 1), rng.IntN(7))
		checkShape[T](t, rng, image.Rect(0, lo, 1, lo+n), rng.IntN(7))
	}
	checkShape[T](t, rng, image.Rect(0, 1, minWavesSide, 3*minWavesSide), 1) // LL lies in the plane too
}

func checkShape[T Sample](t *testing.T, rng *rand.Rand, r image.Rectangle, levels int) {
	t.Helper()
	samples := noise[T](rng, r, rng.IntN(3))
	bands := NewPlane[T](r)
	must(t, ForwardReference(bands, samples, levels))
	checkPaths(t, samples, bands, levels, rng.IntN(3))
}

// A plane this large is written past the cache.
func TestLargePlane(t *testing.T) {
	testLargePlane[int32](t, image.Rect(1, 0, 2050, minStreamSamples/2048))
	testLargePlane[float32](t, image.Rect(0, 1, tileWidth+41, minStreamSamples/tileWidth))
}

func testLargePlane[T Sample](t *testing.T, r image.Rectangle) {
	const levels, threads = 3, 2
	samples := noise[T](rand.New(rand.NewPCG(9, 10)), r, 0)
	want := NewPlane[T](r)
	must(t, transform(forward, want, samples, levels, 1, simd.Portable))
	for _, vectors := range simd.Levels()[1:] {
		got := padded[T](r, 2)
		must(t, transform(forward, got, samples, levels, threads, vectors))
		expect(t, vectors.String()+" forward", got, want)
		must(t, transform(inverse, got, got, levels, threads, vectors))
		expect(t, vectors.String()+" inverse in place", got, samples)
		must(t, transform(forward, got, got, levels, threads, vectors))
		expect(t, vectors.String()+" forward in place", got, want)
	}
}

// Scratch space is reused, and NaNs left in it must not reach a later result.
func TestStaleScratch(t *testing.T) {
	r := image.Rect(0, 0, 90, 40)
	nan := float32(math.NaN())
	poison := planeOf(r, slices.Repeat([]float32{nan}, r.Dx()*r.Dy()))
	samples := noise[float32](rand.New(rand.NewPCG(11, 12)), r.Inset(3), 0)
	want := NewPlane[float32](samples.Rect)
	must(t, ForwardReference(want, samples, 3))
	must(t, Forward(poison, poison, 3, 1))
	checkPaths(t, samples, want, 3, 0)
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	samples := noise[float32](rand.New(rand.NewPCG(13, 14)), image.Rect(1, 1, 302, 411), 0)
	one, many := NewPlane[float32](samples.Rect), NewPlane[float32](samples.Rect)
	for _, run := range []func(dst, src Plane[float32], levels, threads int) error{Forward[float32], Inverse[float32]} {
		must(t, run(one, samples, 3, 1))
		must(t, run(many, samples, 3, 5))
		if !slices.Equal(one.Pix, many.Pix) {
			t.Error("one thread and five give different coefficients")
		}
	}
}

func TestSmallCallsDoNotAllocate(t *testing.T) {
	for _, size := range []image.Point{{50, 50}, {100, 20}, {200, 1}, {9, 1}} {
		r := image.Rectangle{Max: size}
		a, b := NewPlane[float32](r), NewPlane[float32](r)
		least := math.Inf(1)
		for range 20 { // the race detector empties pools at random
			allocs := testing.AllocsPerRun(1, func() {
				must(t, Forward(b, a, 3, 0))
				must(t, Inverse(b, b, 3, 0))
			})
			least = min(least, allocs)
		}
		if least != 0 {
			t.Errorf("%v: %v allocations, want none", size, least)
		}
	}
}

func TestLosslessOverWholeRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	r := image.Rect(0, 0, 75, 41)
	samples, bands := NewPlane[int32](r), NewPlane[int32](r)
	for i := range samples.Pix {
		samples.Pix[i] = int32(rng.Uint32())
	}
	must(t, ForwardReference(bands, samples, 9))
	checkPaths(t, samples, bands, 9, 0)
}

func TestShiftedOverlap(t *testing.T) {
	r := image.Rect(0, 0, 40, 30)
	samples := noise[int32](rand.New(rand.NewPCG(5, 6)), r, 0)
	want := NewPlane[int32](r)
	must(t, ForwardReference(want, samples, 2))
	for _, p := range paths[int32]() {
		const shift = 50 // samples
		both := slices.Concat(samples.Pix, make([]int32, shift))
		got := planeOf(r, both[shift:])
		must(t, p.forward(got, planeOf(r, both), 2))
		expect(t, p.name, got, want)
	}
}

func TestRefusals(t *testing.T) {
	r := image.Rect(0, 0, 4, 4)
	good := NewPlane[int32](r)
	vast := Plane[int32]{good.Pix, 4, image.Rect(math.MinInt, 0, 5, 4)}
	for _, p := range paths[int32]() {
		for _, c := range []struct {
			dst, src Plane[int32]
			levels   int
			want     string
		}{
			{good, good, -1, "-1 levels"},
			{good, Plane[int32]{good.Pix, 4, r.Add(image.Pt(1, 0))}, 1, "same rectangle"},
			{good, Plane[int32]{good.Pix, 3, r}, 1, "src has a stride of 3"},
			{Plane[int32]{good.Pix[1:], 4, r}, good, 1, "dst has 15 samples"},
			{Plane[int32]{good.Pix, math.MaxInt, r}, good, 1, "dst has 16 samples"},
			{vast, vast, 1, "overflows"},
		} {
			for _, err := range []error{p.forward(c.dst, c.src, c.levels), p.inverse(c.dst, c.src, c.levels)} {
				if err == nil || !strings.Contains(err.Error(), c.want) {
					t.Errorf("%s: got error %v, want %q", p.name, err, c.want)
				}
			}
		}
		must(t, p.forward(Plane[int32]{}, Plane[int32]{}, 3))
		must(t, p.inverse(Plane[int32]{}, Plane[int32]{}, 3))
	}
}

func TestBandsTileThePlane(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		size := image.Pt(1+rng.IntN(20), 1+rng.IntN(20))
		origin := image.Pt(rng.IntN(9), rng.IntN(9))
		r := image.Rectangle{Max: size}.Add(origin)
		levels := rng.IntN(8)
		cover := NewPlane[int32](r) // counts the bands that hold each sample
		bands := Bands(r, levels)
		for _, b := range bands {
			cover.eachFinite(b.Rect, func(x, y int, _ float64) { cover.Row(y)[x]++ })
		}
		if slices.Min(cover.Pix) != 1 || slices.Max(cover.Pix) != 1 {
			t.Fatalf("%v, %d levels: %v do not tile it", r, levels, bands)
		}
		low := bands[len(bands)-1].Rect.Size()
		if low != Resolution(r, levels).Size() {
			t.Fatalf("%v, %d levels: LL is %v, but the resolution is %v", r, levels, low, Resolution(r, levels))
		}
	}
}

func TestPicture(t *testing.T) {
	nan := float32(math.NaN())
	bands := planeOf(image.Rect(2, 2, 6, 6), []float32{
		-10, 30, 0, -8,
		0, nan, 0, 0,
		0, 0, 1, 1,
		0, 0, -1, 1,
	})
	pic, err := Picture(bands, 1)
	must(t, err)
	want := []uint8{
		0, 255, 0, 170,
		64, 0, 0, 0,
		0, 0, 85, 85,
		0, 0, 85, 85,
	}
	if !slices.Equal(pic.Pix, want) {
		t.Errorf("got %v, want %v", pic.Pix, want)
	}
}

func TestNaNSpreadsNoFurtherThanInTheReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	isNaN := func(v float32) bool { return math.IsNaN(float64(v)) }
	for range 300 {
		size := image.Pt(randomLength(rng, 9), randomLength(rng, 7))
		r := image.Rectangle{Max: size}.Add(image.Pt(rng.IntN(4), rng.IntN(4)))
		src := noise[float32](rng, r, 0)
		levels := rng.IntN(4)
		src.Pix[rng.IntN(len(src.Pix))] = float32(math.NaN())
		var want []float32 // from the first path, which is the reference
		for _, p := range paths[float32]() {
			bands, samples := NewPlane[float32](r), NewPlane[float32](r)
			must(t, p.forward(bands, src, levels))
			must(t, p.inverse(samples, src, levels))
			got := slices.Concat(bands.Pix, samples.Pix)
			if want == nil {
				want = got
			}
			if !slices.EqualFunc(got, want, func(a, b float32) bool { return isNaN(a) == isNaN(b) }) {
				t.Fatalf("%s, %d levels of %v: the NaNs lie elsewhere", p.name, levels, r)
			}
		}
	}
}

func TestALoneOddLineNeverLosesABit(t *testing.T) {
	r := image.Rect(2, 0, 4, 1) // its low band is one column, at x = 1
	for _, p := range paths[int32]() {
		bands := NewPlane[int32](r)
		largest := planeOf(r, []int32{MaxLossless, MaxLossless})
		must(t, p.forward(bands, largest, 2))
		vast := planeOf(r, []int32{1 << 30, 1 << 30})
		must(t, p.forward(bands, vast, 1))
		err := p.forward(bands, vast, 2)
		if err == nil || !strings.Contains(err.Error(), "could be lost") {
			t.Errorf("%s: got %v and %v", p.name, bands.Pix, err)
		}
	}
}
