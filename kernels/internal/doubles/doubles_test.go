package doubles

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/cellbench/cellbench/internal/simd"
)

// guard is the NaNs on either side of a test's vectors.
const guard = 9

// guarded returns n small integers, whose sums are exact in any order, between NaNs.
func guarded[T float32 | float64](r *rand.Rand, n int) []T {
	x := slices.Repeat([]T{T(math.NaN())}, n+2*guard)
	for i := range n {
		x[guard+i] = T(r.IntN(201) - 100)
	}
	return x
}

func inner[T any](x []T) []T { return x[guard : len(x)-guard] }

func TestEveryLevelAndLength(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := range 80 {
		u, v := inner(guarded[float32](r, n)), inner(guarded[float32](r, n))
		a, b := inner(guarded[float64](r, n)), inner(guarded[float64](r, n))
		oldX, oldY := guarded[float64](r, n), guarded[float64](r, n)
		for _, level := range simd.Levels() {
			f := routinesFor(level)
			// check holds what run leaves in x and y, guards and all, to what want gives for each element.
			check := func(name string, run func(x, y []float64), want func(i int, x, y float64) (float64, float64)) {
				gotX, gotY := slices.Clone(oldX), slices.Clone(oldY)
				wantX, wantY := slices.Clone(oldX), slices.Clone(oldY)
				run(inner(gotX), inner(gotY))
				for i := guard; i < guard+n; i++ {
					wantX[i], wantY[i] = want(i-guard, oldX[i], oldY[i])
				}
				near := func(a, b float64) bool { return math.Abs(a-b) < 1e-13 || (math.IsNaN(a) && math.IsNaN(b)) }
				if !slices.EqualFunc(gotX, wantX, near) || !slices.EqualFunc(gotY, wantY, near) {
					t.Errorf("%s, %v, n=%d: got %v and %v, want %v and %v", name, level, n, gotX, gotY, wantX, wantY)
				}
			}
			check("addScaled", func(x, y []float64) { f.addScaled(x, y, 3) },
				func(_ int, x, y float64) (float64, float64) { return x + 3*y, y })
			check("addSingles", func(x, _ []float64) { f.addSingles(x, u) },
				func(i int, x, y float64) (float64, float64) { return x + float64(u[i]), y })
			check("scale", func(x, _ []float64) { f.scale(x, 3) },
				func(_ int, x, y float64) (float64, float64) { return 3 * x, y })
			check("divide", func(x, _ []float64) { f.divide(x, 3) },
				func(_ int, x, y float64) (float64, float64) { return x / 3, y })
			check("difference", func(x, _ []float64) { f.difference(x, u, v) },
				func(i int, _, y float64) (float64, float64) { return float64(u[i] - v[i]), y })
			check("centre", f.centre,
				func(_ int, _, y float64) (float64, float64) { return y - stat.Mean(inner(oldY), nil), y })
			check("rotate", func(x, y []float64) { f.rotate(x, y, 2, 3) },
				func(_ int, x, y float64) (float64, float64) { return 2*x + 3*y, 2*y - 3*x })
			check("rotate with itself", func(x, _ []float64) { f.rotate(x, x, 2, 3) },
				func(_ int, x, y float64) (float64, float64) { return 2*x - 3*x, y })

			x, y := inner(oldX), inner(oldY)
			squares := 0.0
			for i := range n {
				squares += x[i] * math.Pow(y[i]-a[i]-b[i], 2)
			}
			if f.dot(x, y) != floats.Dot(x, y) || f.weightedSquares(x, y, a, b) != squares {
				t.Errorf("%v, n=%d: a sum is wrong", level, n)
			}
		}
	}
}

func TestCentringAConstantGivesZeros(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, level := range simd.Levels() {
		for n := 1; n < 300; n++ {
			x := slices.Repeat([]float64{r.NormFloat64()}, n)
			routinesFor(level).centre(x, x)
			if slices.Min(x) != 0 || slices.Max(x) != 0 {
				t.Errorf("%v, n=%d: got %v", level, n, x[0])
			}
		}
	}
}

func TestFiniteSeesEachElement(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, level := range simd.Levels() {
		f := routinesFor(level)
		for n := range 50 {
			x, u := inner(guarded[float64](r, n)), inner(guarded[float32](r, n))
			for i := range n {
				x[i], u[i] = math.MaxFloat64, math.MaxFloat32
				if f.timesZero(x) != 0 || f.timesZero32(u) != 0 {
					t.Fatalf("%v, n=%d: finite numbers are refused", level, n)
				}
				x[i] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[r.IntN(3)]
				u[i] = float32(x[i])
				if f.timesZero(x) == 0 || f.timesZero32(u) == 0 {
					t.Fatalf("%v, n=%d: %v at %d is missed", level, n, x[i], i)
				}
				x[i], u[i] = 1, 1
			}
		}
	}
}

func TestShortSlicePanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Dot(make([]float64, 9), make([]float64, 8, 16))
}
