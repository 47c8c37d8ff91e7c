package scratch

import "testing"

func TestBuffersAreLongEnoughAndApart(t *testing.T) {
	var pool Pool[float64]
	for _, n := range []int{0, 1, 3 * leastLength, 5, 4 * leastLength} {
		a, b := pool.Get(n), pool.Get(n)
		if len(*a) < n || len(*b) < n || &(*a)[0] == &(*b)[0] {
			t.Errorf("asked twice for %d elements, and got %d at %p and %d at %p", n, len(*a), *a, len(*b), *b)
		}
		pool.Put(a)
		pool.Put(b)
	}
}
