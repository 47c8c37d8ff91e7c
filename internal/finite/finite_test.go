package finite

import (
	"math"
	"testing"
)

func TestIs(t *testing.T) {
	for _, test := range []struct {
		v    float32
		want bool
	}{
		{0, true},
		{math.SmallestNonzeroFloat32, true},
		{-math.MaxFloat32, true},
		{float32(math.Inf(1)), false},
		{float32(math.Inf(-1)), false},
		{float32(math.NaN()), false},
	} {
		for form, got := range map[string]bool{
			"single":         Is(test.v),
			"double":         Is(float64(test.v)),
			"real part":      Is(complex(test.v, 1)),
			"imaginary part": Is(complex(1, test.v)),
			"last of three":  All([]float32{1, 2, test.v}),
		} {
			if got != test.want {
				t.Errorf("%v as the %s: finite is %v, want %v", test.v, form, got, test.want)
			}
		}
	}
}
