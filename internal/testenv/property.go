package testenv

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check with a fixed seed, so that every run tests the same cases. The flag -rapid.seed overrides the
// seed.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seedOnce()
	rapid.Check(t, property)
}

// seedOnce fixes rapid's seed, which it takes only from a flag.
var seedOnce = sync.OnceFunc(func() {
	seed := flag.Lookup("rapid.seed")
	if seed.Value.String() == seed.DefValue {
		_ = seed.Value.Set("1") // cannot fail: the flag takes any whole number
	}
})
