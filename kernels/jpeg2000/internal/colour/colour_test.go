package colour

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/testenv"
)

const length = 8

type functions[T int32 | float32] struct {
	shift      func(to []T, from []uint16, depth int)
	unshift    func(to []uint16, from []T, depth int)
	mix, unmix func(first, second, third []T)
}

// check compares a transform with the standard's formula, and then undoes it.
func (f functions[T]) check(t *testing.T, formula func(red, green, blue float64) [3]float64, tolerance float64) {
	testenv.Check(t, func(t *rapid.T) {
		depth := rapid.IntRange(1, 16).Draw(t, "depth")
		half := math.Ldexp(1, depth-1)
		var samples [3][]uint16
		var planes [3][]T
		for i := range planes {
			brightest := uint16((1 << depth) - 1)
			samples[i] = rapid.SliceOfN(rapid.Uint16Max(brightest), length, length).Draw(t, "samples")
			planes[i] = make([]T, length)
			f.shift(planes[i], samples[i], depth)
		}
		f.mix(planes[0], planes[1], planes[2])
		for x := range length {
			shifted := func(i int) float64 { return float64(samples[i][x]) - half }
			for i, want := range formula(shifted(0), shifted(1), shifted(2)) {
				if math.Abs(float64(planes[i][x])-want) > tolerance*half {
					t.Fatalf("plane %d has %v, not %v", i, planes[i][x], want)
				}
			}
		}
		f.unmix(planes[0], planes[1], planes[2])
		got := make([]uint16, length)
		for i := range planes {
			f.unshift(got, planes[i], depth)
			if !slices.Equal(got, samples[i]) {
				t.Fatalf("%v comes back as %v", samples[i], got)
			}
		}
	})

	got := make([]uint16, length)
	f.unshift(got, []T{-1 << 30, -129, -128, -1, 0, 127, 128, 1 << 30}, 8)
	want := []uint16{0, 0, 0, 127, 128, 255, 255, 255}
	if !slices.Equal(got, want) {
		t.Errorf("clipping gives %v, not %v", got, want)
	}
}

func TestReversible(t *testing.T) {
	formula := func(r, g, b float64) [3]float64 { return [3]float64{math.Floor((r + 2*g + b) / 4), b - g, r - g} }
	functions[int32]{ShiftInts, UnshiftInts, MixInts, UnmixInts}.check(t, formula, 0)
	functions[int32]{ShiftIntsSIMD, UnshiftIntsSIMD, MixIntsSIMD, UnmixIntsSIMD}.check(t, formula, 0)
}

func TestIrreversible(t *testing.T) {
	formula := func(r, g, b float64) [3]float64 {
		return [3]float64{0.299*r + 0.587*g + 0.114*b, -0.16875*r - 0.33126*g + 0.5*b, 0.5*r - 0.41869*g - 0.08131*b}
	}
	const printedDigits = 3e-5
	functions[float32]{ShiftFloats, UnshiftFloats, MixFloats, UnmixFloats}.check(t, formula, printedDigits)
	vectors := functions[float32]{ShiftFloatsSIMD, UnshiftFloatsSIMD, MixFloatsSIMD, UnmixFloatsSIMD}
	vectors.check(t, formula, printedDigits)
}
