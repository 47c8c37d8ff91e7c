package warp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/simd"
)

// A path is one implementation of the warp.
type path struct {
	name  string
	apply func(dst, src Plane, m Matrix) error
}

func paths() []path {
	all := []path{{"reference", Reference}}
	for _, vectors := range simd.Levels() {
		for _, threads := range []int{1, 3} {
			all = append(all, path{
				fmt.Sprintf("%v on %d threads", vectors, threads),
				func(dst, src Plane, m Matrix) error {
					j := job{dst: dst, src: src, m: m, vectors: vectors}
					return j.run(threads)
				},
			})
		}
	}
	return all
}

const (
	sentinel = 12345
	white    = math.MaxUint16
)

// padded returns a plane with a gap after each row, filled with sentinels.
func padded(width, height, gap int) Plane {
	stride := width + gap
	pix := slices.Repeat([]uint16{sentinel}, stride*height)
	return Plane{Pix: pix, Width: width, Height: height, Stride: stride}
}

func filled(width, height int, pixel func(x, y int) uint16) Plane {
	p := padded(width, height, width%3)
	for y := range height {
		for x := range width {
			p.Row(y)[x] = pixel(x, y)
		}
	}
	return p
}

// noise spans the whole range, where an error of position shows most.
func noise(width, height int) Plane {
	rng := rand.New(rand.NewPCG(uint64(width), uint64(height)))
	return filled(width, height, func(_, _ int) uint16 { return uint16(rng.Uint32()) })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkPaths requires every path to turn src into want, and to write nothing else.
func checkPaths(t *testing.T, want, src Plane, m Matrix, tolerance int) {
	t.Helper()
	for _, p := range paths() {
		got := padded(want.Width, want.Height, want.Height%3)
		must(t, p.apply(got, src, m))
		for i, v := range got.Pix {
			x, y := i%got.Stride, i/got.Stride
			w := sentinel
			slack := 0
			if x < got.Width {
				w = int(want.Row(y)[x])
				slack = tolerance
			}
			if int(v) < w-slack || int(v) > w+slack {
				t.Fatalf("%s, %d x %d from %d x %d by %v: pixel (%d, %d) is %d, want %d",
					p.name, got.Width, got.Height, src.Width, src.Height, m, x, y, v, w)
			}
		}
	}
}

func checkAgainstReference(t *testing.T, width, height int, src Plane, m Matrix) {
	t.Helper()
	want := NewPlane(width, height)
	must(t, Reference(want, src, m))
	checkPaths(t, want, src, m, 1)
}

func TestIdentityAtAnyScale(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {1, 40}, {40, 1}, {2, 2}, {17, 3}, {201, 75}, {70001, 3}, {17, 33000}} {
		src := noise(size[0], size[1])
		scales := []float64{-3, 1, 0.1, 49, 1e-300, 1e300, 5e-324}
		if len(src.Pix) > 1e5 {
			scales = scales[:1]
		}
		for _, s := range scales {
			checkPaths(t, src, src, Matrix{s, 0, 0, 0, s, 0, 0, 0, s}, 0)
		}
	}
}

func TestWholePixelMoves(t *testing.T) {
	const w, h = 203, 131
	src := noise(w, h)
	for _, m := range []Matrix{
		{-1, 0, w - 1, 0, 1, 0, 0, 0, 1}, // mirror
		{1, 0, 0, 0, -1, h - 1, 0, 0, 1}, // flip
		{0, 1, 0, 1, 0, 0, 0, 0, 1},      // transpose
		{1, 0, -70, 0, 1, 33, 0, 0, 1},   // shift
		{3, 0, 0, 0, 3, 0, 0, 0, 1},      // zoom out
		{1, 0, 1e12, 0, 1, 0, 0, 0, 1},   // wholly outside
	} {
		want := filled(w, h, func(j, i int) uint16 {
			x, y, _ := m.Project(float64(j), float64(i))
			return src.At(int(x), int(y))
		})
		checkPaths(t, want, src, m, 0)
	}
}

// Bilinear interpolation reproduces a ramp, which gives an answer that owes nothing to Reference.
func TestRamp(t *testing.T) {
	src := filled(300, 200, func(x, y int) uint16 { return uint16(100*x + 150*y) })
	want := filled(150, 90, func(j, i int) uint16 {
		u, v := float64(j), float64(i)
		x := 1.3*u - 0.2*v + 40
		y := 0.3*u + 1.1*v + 7
		w := 1 + u/900 + v/700
		ramp := (100*x + 150*y) / w
		return uint16(math.Round(ramp))
	})
	checkPaths(t, want, src, Matrix{1.3, -0.2, 40, 0.3, 1.1, 7, 1.0 / 900, 1.0 / 700, 1}, 1)
}

func TestHorizon(t *testing.T) {
	// w is zero along row 64, and both sides of that row see the source.
	m := Matrix{8, 100, -7200, 0, 75, -4300, 0, 1, -64}
	src := filled(200, 150, func(_, _ int) uint16 { return white })
	dst := NewPlane(200, 150)
	must(t, Reference(dst, src, m))
	above, below := dst.Row(5)[100], dst.Row(140)[100]
	on := slices.Max(dst.Row(64))
	if above != white || on != 0 || below != white {
		t.Errorf("above, on and below the horizon: got %d, %d and %d, want 65535, 0 and 65535", above, on, below)
	}
	checkPaths(t, dst, src, m, 1)
	checkAgainstReference(t, 200, 150, noise(200, 150), m)
	checkAgainstReference(t, 200, 150, noise(200, 150), Matrix{100, 8, -7200, 75, 0, -4300, 1, 0, -64})
}

func TestHardFrames(t *testing.T) {
	src := noise(701, 503)
	checkAgainstReference(t, 701, 503, src, Frame(701, 503))
	for _, m := range []Matrix{
		{9.7, 0.4, -100, -0.4, 9.7, -50, 0, 0, 1},
		{1e-3, 0, 699.9, 0, 1e-3, 501.95, 0, 0, 1},
		{1e300, 0, 0, 0, 1e300, 0, 0, 0, 1},
		{1e307, -1e307, 3, 0, 1, 0, 0, 0, 1},
		{0, 0, 300, 200, 0, 0, 0, 1, 0},
		{2e-158, 90, 3e-158, 1e-158, 70, 9e-158, 0, 1, 1e-158},
	} {
		checkAgainstReference(t, 150, 100, src, m)
	}
	overflowing := Matrix{1, 15e50, 5.5, 0, 6e50, 5.5, 0, 1e50, 1} // in the next row, w is too large for a float32
	checkAgainstReference(t, 32, 1, src, overflowing)
	checkAgainstReference(t, 40000, 4, noise(70001, 9), Matrix{1.7501, 0, -3.3, 1e-4, 1, 0.4, 0, 0, 1})
	const far = 1 << 20 // a column
	checkAgainstReference(t, 300, 2, noise(far+100, 2), Matrix{1, 0, far - 150.25, 0, 0.5, 0.25, 0, 0, 1})
}

// On a chequerboard, an error of 2^-16 of a pixel in position is one grey level.
// The zooms lie either side of the largest that counts as compact.
func TestSteepestImage(t *testing.T) {
	src := filled(700, 700, func(x, y int) uint16 { return white * uint16((x+y)%2) })
	for zoom := 1.0; zoom < 2.3; zoom += 0.04 {
		sin, cos := math.Sincos(50 * zoom)
		checkAgainstReference(t, 128, 96, src, Matrix{
			zoom * cos, -zoom * sin, 350.3,
			zoom * sin, zoom * cos, 350.7,
			3e-5, -1e-4, 1,
		})
	}
}

func TestRandomFrames(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	size := func() int {
		largest := 2 << rng.IntN(8)
		return 1 + rng.IntN(largest)
	}
	for range 500 {
		src := noise(size(), size())
		zoom := math.Exp(rng.NormFloat64() - 1)
		tilt := math.Pow(10, -1-3*rng.Float64())
		checkAgainstReference(t, size(), size(), src, Matrix{
			zoom * rng.NormFloat64(), zoom * rng.NormFloat64(), rng.Float64() * float64(src.Width),
			zoom * rng.NormFloat64(), zoom * rng.NormFloat64(), rng.Float64() * float64(src.Height),
			tilt * rng.NormFloat64(), tilt * rng.NormFloat64(), 1,
		})
	}
}

// Whatever the matrix, a source of one grey in a border of white gives nothing brighter than that grey.
func TestNoReadOutsideTheSource(t *testing.T) {
	const (
		grey          = 1000
		width, height = 100, 60
		border        = 20
	)
	rng := rand.New(rand.NewPCG(3, 4))
	framed := filled(width+2*border, height+2*border, func(x, y int) uint16 {
		if x < border || x >= border+width || y < border || y >= border+height {
			return white
		}
		return grey
	})
	corner := border*framed.Stride + border
	src := Plane{Pix: framed.Pix[corner:], Width: width, Height: height, Stride: framed.Stride}
	rowScales := []float64{50, 50, 1}
	for range 2000 {
		// Some entries of a shift are replaced by numbers of any magnitude.
		m := Matrix{1, 0, 30 * rng.Float64(), 0, 1, 30 * rng.Float64(), 0, 0, 1}
		first := rng.IntN(len(m))
		step := 1 + rng.IntN(4)
		magnitude := math.Pow(10, 25*rng.NormFloat64())
		for i := first; i < len(m); i += step {
			m[i] = magnitude * (rng.Float64() - 0.1) * rowScales[i/3]
		}
		if _, err := m.Normalise(); err != nil {
			continue
		}
		dst := NewPlane(16+rng.IntN(20), 1+rng.IntN(4))
		for _, p := range paths() {
			must(t, p.apply(dst, src, m))
			if most := slices.Max(dst.Pix); most > grey {
				t.Fatalf("%s by %v: got a pixel of %d", p.name, m, most)
			}
		}
	}
}

func TestInPlace(t *testing.T) {
	want := NewPlane(90, 60)
	m := Frame(90, 60)
	for _, p := range paths() {
		both := noise(90, 60)
		must(t, p.apply(want, both, m))
		must(t, p.apply(both, both, m))
		if !slices.Equal(both.Pix, want.Pix) {
			t.Errorf("%s: warping in place gives another image", p.name)
		}
	}
}

func TestSmallCallsDoNotAllocate(t *testing.T) {
	dst, src := NewPlane(100, 100), noise(100, 100)
	m := Frame(100, 100)
	allocs := testing.AllocsPerRun(10, func() { must(t, Apply(dst, src, m, 0)) })
	if allocs != 0 {
		t.Errorf("%v allocations, want none", allocs)
	}
}

func TestEmpty(t *testing.T) {
	checkPaths(t, NewPlane(40, 5), Plane{Width: 7}, Identity(), 0)
	for _, p := range paths() {
		must(t, p.apply(Plane{Height: 3, Stride: 5}, noise(4, 4), Identity()))
	}
}

func TestFrame(t *testing.T) {
	m := Frame(FrameWidth, FrameHeight)
	cx, cy := (FrameWidth-1)/2.0, (FrameHeight-1)/2.0
	x, y, w := m.Project(cx+1000, cy)
	dx, dy := x/w-cx, y/w-cy
	radius := math.Hypot(dx, dy)
	degrees := math.Atan2(dy, dx) * 180 / math.Pi
	if math.Abs(radius-1000) > 1e-9 || math.Abs(degrees-10) > 1e-9 {
		t.Errorf("1000 pixels right of the centre maps to (%g, %g) from it, want a turn of 10 degrees", dx, dy)
	}
	for _, n := range []int{0, 1, 2, 1 << 20} {
		_, err := Frame(n, n).Normalise()
		must(t, err)
	}
}

func TestRefusals(t *testing.T) {
	good := NewPlane(4, 4)
	for _, p := range paths() {
		for _, c := range []struct {
			dst, src Plane
			m        Matrix
			want     string
		}{
			{good, good, Matrix{}, "singular"},
			{good, good, Matrix{1, 0, 0, 0, 1, 0, 0, 0, 0}, "singular"},
			{good, good, Matrix{0, 0, 0, 0, 1, 0, 0, 0, 1}, "singular"},
			{good, good, Matrix{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}, "singular"},
			{good, good, Matrix{1, 0, math.NaN(), 0, 1, 0, 0, 0, 1}, "finite"},
			{good, good, Matrix{1, 0, 0, 0, 1, 0, 0, 0, math.Inf(-1)}, "finite"},
			{good, Plane{good.Pix, -4, 4, 4}, Identity(), "src is -4 x 4"},
			{good, Plane{good.Pix, 4, 4, 3}, Identity(), "src has a stride of 3"},
			{Plane{good.Pix[1:], 4, 4, 4}, good, Identity(), "dst has 15 pixels"},
			{Plane{good.Pix, 4, 4, math.MaxInt}, good, Identity(), "dst has 16 pixels"},
		} {
			err := p.apply(c.dst, c.src, c.m)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s, %v: got error %v, want %q", p.name, c.m, err, c.want)
			}
		}
	}
}

func BenchmarkApply(b *testing.B) {
	longrun.Mark(b)
	for _, size := range [][2]int{{32, 32}, {640, 480}, {FrameWidth, FrameHeight}} {
		w, h := size[0], size[1]
		b.Run(fmt.Sprintf("size=%dx%d", w, h), func(b *testing.B) {
			dst, src := NewPlane(w, h), noise(w, h)
			m := Frame(w, h)
			b.SetBytes(int64(2 * w * h))
			for b.Loop() {
				must(b, Apply(dst, src, m, 0))
			}
		})
	}
}
