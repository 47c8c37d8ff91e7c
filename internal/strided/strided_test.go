package strided

import (
	"math"
	"testing"
)

func TestFits(t *testing.T) {
	for _, c := range []struct {
		name                          string
		length, width, height, stride int
		want                          bool
	}{
		{"the last row needs no padding", 23, 3, 3, 10, true},
		{"one element short", 22, 3, 3, 10, false},
		{"one row with any stride", 3, 3, 1, math.MaxInt, true},
		{"shorter than a row", 2, 3, 1, 3, false},
		{"the last row's start wraps to 0", 8, 1, 5, 1 << 62, false},
		{"the last row's start wraps to a negative int", 8, 1, 3, 1 << 62, false},
	} {
		if got := Fits(c.length, c.width, c.height, c.stride); got != c.want {
			t.Errorf("%s: Fits returns %t", c.name, got)
		}
	}
}
