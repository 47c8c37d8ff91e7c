package singles

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/internal/simd"
)

// The kernels' tests compare this package with plain Go on random words. These
// are the words that random ones do not reach.
func TestExtremeWords(t *testing.T) {
	eachWidth(t, func() { testExtremeWords(t) })
}

// eachWidth ends with the widest, which is the package's own choice.
func eachWidth(t *testing.T, test func()) {
	if !Available() {
		t.Skip("this processor has no AVX2")
	}
	for _, level := range simd.Levels()[simd.AVX2:] {
		wide = level == simd.AVX512
		test()
	}
}

func testExtremeWords(t *testing.T) {
	ends := []uint32{0, 1, 1<<30 - 1, 1 << 30, 1<<31 - 1, 1 << 31, 3 << 30, 1<<32 - 1}
	var anywhere, inDisc [Length]uint32
	for i := range Length / 2 {
		anywhere[2*i], anywhere[2*i+1] = ends[i%8], ends[i/8%8]
		sin, cos := math.Sincos(float64(i))
		radius := float64(i%2) * (math.MaxInt32 - 1) // the centre, or the rim
		inDisc[2*i], inDisc[2*i+1] = uint32(int32(radius*cos)), uint32(int32(radius*sin))
	}
	var cartesian, low, polar Block
	Cartesian(&cartesian, &anywhere)
	LowDistortion(&low, &anywhere)
	Polar(&polar, &inDisc)
	for i := range Length {
		for _, z := range []float32{cartesian[i], low[i], polar[i]} {
			inRange := z > -9.4 && z < 9.4
			onRim := (i/2)%2 == 1
			if !inRange || (onRim && math.Abs(float64(polar[i])) > 2e-3) {
				t.Fatalf("variate %d is %g, %g and %g", i, cartesian[i], low[i], polar[i])
			}
		}
	}
}

// The kernels' tests reach only the widest routines.
func TestWidthsAgree(t *testing.T) {
	var words [Length]uint32
	source := rand.New(rand.NewPCG(1, 2))
	for i := range words {
		words[i] = uint32(int32(source.Uint32()) / 2) // within the disc
	}
	var first []float64
	eachWidth(t, func() {
		var z [3]Block
		var counts [Length]int32
		Cartesian(&z[0], &words)
		Polar(&z[1], &words)
		LowDistortion(&z[2], &words)
		Defaults(&counts, &z[0], &z[1], 0.5, 0.25)
		sum, squares := Option{Scale: 0.3, Asset: 1, Cash: -0.9, Centre: 0.1}.Payoffs(&z[2])
		results := []float64{sum / Length, squares / Length}
		for i := range Length {
			results = append(results, float64(z[0][i]), float64(z[1][i]), float64(z[2][i]), float64(counts[i]))
		}
		if first == nil {
			first = results
		}
		for i, got := range results {
			if !(math.Abs(got-first[i]) < 2e-6) {
				t.Fatalf("result %d is %g, and %g under AVX2", i, got, first[i])
			}
		}
	})
}
