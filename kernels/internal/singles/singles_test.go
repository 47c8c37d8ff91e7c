package singles

import (
	"math"
	"testing"
)

// The kernels' tests compare this package with plain Go on random words. These
// are the words that random ones do not reach.
func TestExtremeWords(t *testing.T) {
	if !Available() {
		t.Skip("this processor has no AVX2")
	}
	ends := []uint32{0, 1, 1<<30 - 1, 1 << 30, 1<<31 - 1, 1 << 31, 3 << 30, 1<<32 - 1}
	var anywhere, inDisc [Length]uint32
	for i := range Length / 2 {
		anywhere[2*i], anywhere[2*i+1] = ends[i%8], ends[i/8%8]
		sin, cos := math.Sincos(float64(i))
		radius := float64(i%2) * (1<<31 - 2) // the centre, or the rim
		inDisc[2*i], inDisc[2*i+1] = uint32(int32(radius*cos)), uint32(int32(radius*sin))
	}
	var cartesian, low, polar Block
	Cartesian(&cartesian, &anywhere)
	LowDistortion(&low, &anywhere)
	Polar(&polar, &inDisc)
	for i := range Length {
		for _, z := range []float32{cartesian[i], low[i], polar[i]} {
			if !(z > -9.4 && z < 9.4) || i/2%2 == 1 && math.Abs(float64(polar[i])) > 2e-3 {
				t.Fatalf("variate %d is %g, %g and %g", i, cartesian[i], low[i], polar[i])
			}
		}
	}
}
