package si

import (
	"math"
	"testing"
)

func TestEachPrefixStartsAtItsFactor(t *testing.T) {
	for i, want := range []string{"p", "n", "µ", "m", "", "k", "M", "G", "T", "P"} {
		wantFactor := math.Pow10(3*i - 12)
		for _, times := range []float64{1, 10, 999} {
			prefix, factor := Prefix(times*wantFactor, "B")
			if prefix != want || factor != wantFactor {
				t.Errorf("%g has the prefix %q for %g; want %q", times*wantFactor, prefix, factor, want)
			}
		}
	}
}

func TestEnds(t *testing.T) {
	for _, c := range []struct {
		magnitude  float64
		unit, want string
	}{
		{0, "B", ""}, {1e-20, "s", "p"}, {1e30, "B", "P"}, {5000, "s", ""}, {0.5, "s", "m"},
	} {
		if got, _ := Prefix(c.magnitude, c.unit); got != c.want {
			t.Errorf("%g %s has the prefix %q; want %q", c.magnitude, c.unit, got, c.want)
		}
	}
}
