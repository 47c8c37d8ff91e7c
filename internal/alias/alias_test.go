package alias

import "testing"

func TestOverlap(t *testing.T) {
	s := make([]int32, 8)
	for _, c := range []struct {
		a, b []int32
		want bool
	}{{s, s, true}, {s[:4], s[3:], true}, {s[:4], s[4:], false}, {s, s[2:2], false}, {s, nil, false}} {
		if Overlap(c.a, c.b) != c.want || Overlap(c.b, c.a) != c.want {
			t.Errorf("slices of %d and %d elements: want %v", len(c.a), len(c.b), c.want)
		}
	}
}
