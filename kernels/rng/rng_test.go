package rng

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/simd"
	"github.com/cellbench/cellbench/internal/testenv"
)

func draw(next func() uint32, n int) []uint32 {
	words := make([]uint32, n)
	for i := range words {
		words[i] = next()
	}
	return words
}

func TestKnownOutputs(t *testing.T) {
	w := draw(NewMT(DefaultSeed).Uint32, 10000)
	if w[0] != 3499211612 || w[9999] != 4123659995 {
		t.Errorf("the default seed gives %d, and %d as output 10,000", w[0], w[9999])
	}
	w = draw(NewMTKey(0x123, 0x234, 0x345, 0x456).Uint32, 1000)
	if w[0] != 1067595299 || w[999] != 3460025646 {
		t.Errorf("the authors' key gives %d, and %d as output 1000", w[0], w[999])
	}
}

func TestOutsideOutputs(t *testing.T) {
	for name, mt := range map[string]*MT{
		"seed5489_first1300.txt":              NewMT(DefaultSeed),
		"array_123_234_345_456_first1000.txt": NewMTKey(0x123, 0x234, 0x345, 0x456),
	} {
		text, err := os.ReadFile(testenv.Data(t, "mt19937/"+name))
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range strings.Fields(string(text)) {
			got := strconv.Itoa(int(mt.Uint32()))
			if got != want {
				t.Fatalf("%s: output %d is %s, not %s", name, i, got, want)
			}
		}
	}
}

func TestFillEqualsOneAtATime(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for _, level := range simd.Levels() {
		mt, plainMT := NewMT(7), NewMT(7)
		lcg, plainLCG := LCG(7), LCG(7)
		for range 40 {
			limit := 1 << source.IntN(14)
			got := make([]uint32, source.IntN(limit))
			mt.fill(level, got)
			if !slices.Equal(got, draw(plainMT.Uint32, len(got))) {
				t.Fatalf("%v: the Twister differs in a fill of %d", level, len(got))
			}
			lcg.Fill(got)
			if !slices.Equal(got, draw(plainLCG.Uint32, len(got))) {
				t.Fatalf("the LCG differs in a fill of %d", len(got))
			}
		}
	}
}

func TestEveryLevelAcceptsTheSamePairs(t *testing.T) {
	words := [StateWords]uint32(draw(NewMT(7).Uint32, StateWords))
	const diagonal = 1518500249 // the last odd number within 2³¹/√2
	copy(words[:], []uint32{
		1 << 31, 0,
		math.MaxInt32, 0,
		1 << 31, 1 << 31,
		diagonal, diagonal,
		diagonal, diagonal + 1,
	})
	var want []uint32
	for pair := range slices.Chunk(words[:], 2) {
		if Accepted(pair[0], pair[1]) == 1 {
			want = append(want, pair...)
		}
	}
	for _, level := range simd.Levels() {
		got := words
		kept := keepAccepted(level, &got)
		if !slices.Equal(got[:kept], want) {
			t.Errorf("%v keeps other pairs: %d words, not %d", level, kept, len(want))
		}
	}
}

func TestLeap(t *testing.T) {
	g := LCG(1)
	for n := range 300 {
		if got := LCG(1).After(LeapOf(n)); got != g {
			t.Fatalf("a leap of %d gives %d, not %d", n, got, g)
		}
		g.Uint32()
	}
}

func TestNeighbouringSeedsShareNoStream(t *testing.T) {
	seen := map[uint32]bool{}
	for i := range 256 {
		seed, stream := uint32(i/16), i%16
		first := Stream(seed, stream).Uint32()
		seen[first] = true
	}
	if len(seen) != 256 {
		t.Errorf("256 streams begin in %d ways", len(seen))
	}
}

func TestHammersley(t *testing.T) {
	// Each of 16 by 16 cells holds one of 256 points.
	const cellShift = 28 // leaves a coordinate's top four bits
	words := make([]uint32, 512)
	cells := map[[2]uint32]bool{}
	Hammersley(256).Fill(words, 0)
	for point := range slices.Chunk(words, 2) {
		cell := [2]uint32{point[0] >> cellShift, point[1] >> cellShift}
		cells[cell] = true
	}
	if len(cells) != 256 {
		t.Errorf("256 points fall in %d cells", len(cells))
	}
	const points, first = 1000, 700
	Hammersley(points).Fill(words, first)
	for i := range 256 {
		n := first + i
		filled := words[2*i:][:2]
		x, y := Hammersley(points).Point(n)
		wantX := (n << 32) / points
		if filled[0] != x || filled[1] != y || int(x) != wantX {
			t.Fatalf("point %d is %v, and alone (%d, %d)", n, filled, x, y)
		}
	}
}

// The Kolmogorov-Smirnov statistic passes 1.95 once in a thousand samples.
func TestNormalsAreNormal(t *testing.T) {
	for method := range Method(len(Methods)) {
		var z []float64
		var block Block
		normals := NewNormals(NewMT(3), method)
		for len(z) < 100_000 {
			normals.Fill(&block)
			z = append(z, block[:]...)
		}
		n := float64(len(z))
		var product, distance float64
		for pair := range slices.Chunk(z, 2) {
			product += pair[0] * pair[1]
		}
		slices.Sort(z)
		for i, x := range z {
			distance = max(distance, math.Abs(NormalCDF(x)-float64(i)/n))
		}
		statistic := distance * math.Sqrt(n)
		isCorrelated := math.Abs(product) > 3.3*math.Sqrt(n/2) // as rare by chance
		if statistic > 1.95 || isCorrelated {
			t.Errorf("%v: distance %g from the normal, and correlation %g in a pair", method, distance, product/(n/2))
		}
	}
}

func TestSinglesEqualDoubles(t *testing.T) {
	for method := range Method(len(Methods)) {
		var got [StateWords]float32
		var want Block
		fast, plain := NewNormals(NewMT(5), method), NewNormals(NewMT(5), method)
		for range 100 {
			fast.Fill32(&got)
			plain.Fill(&want)
			for i, z := range want {
				partner := want[i^1] // the other variate of its pair
				radius := math.Hypot(z, partner)
				// A small radius is the root of a difference from 1, so it has few correct digits.
				tolerance := 1e-6 * (radius + 1/radius)
				if !(math.Abs(float64(got[i])-z) < tolerance) {
					t.Fatalf("%v: variate %d is %g, not %g", method, i, got[i], z)
				}
			}
		}
	}
}

func TestMoments(t *testing.T) {
	var m Moments
	for _, part := range [][]float64{{1e9 + 1}, {}, {1e9 + 2, 1e9 + 3, 1e9 + 6}} {
		m.Add(part)
	}
	const count, variance = 4, 14.0 / 3
	want := Estimate{Mean: 1e9 + 3, StandardError: math.Sqrt(variance / count)}
	e := m.Estimate()
	if math.Abs(e.Mean-want.Mean) > 1e-6 || math.Abs(e.StandardError-want.StandardError) > 1e-6 {
		t.Errorf("got %+v", e)
	}
}

func TestTooSmallASampleGivesNaN(t *testing.T) {
	var m Moments
	if e := m.Estimate(); !math.IsNaN(e.Mean) {
		t.Errorf("no values give %+v", e)
	}
	m.Add([]float64{3})
	if e := m.Estimate(); e.Mean != 3 || !math.IsNaN(e.StandardError) {
		t.Errorf("one value gives %+v", e)
	}
	m.Add([]float64{5})
	if e := m.Estimate(); e != (Estimate{Mean: 4, StandardError: 1}) {
		t.Errorf("two values give %+v", e)
	}
}
