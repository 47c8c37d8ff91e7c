// Package longrun keeps "go test -bench ." short. A long benchmark runs only with the flag -long, or with a pattern
// that is narrower than ".". A pattern with a second part, such as "./spes=6", counts as narrower.
package longrun

import (
	"flag"
	"regexp"
	"testing"
)

var long = flag.Bool("long", false, "also run the long benchmarks that -bench . leaves out")

// Pattern returns the value of go test's -bench flag.
func Pattern() string { return flag.Lookup("test.bench").Value.String() }

// Wanted reports whether long benchmarks are to run.
func Wanted() bool { return *long || !selectsAll(Pattern()) }

// selectsAll reports whether pattern selects every benchmark, as "." does. It tests the pattern against "Benchmark",
// the prefix of every benchmark's name.
func selectsAll(pattern string) bool {
	matched, _ := regexp.MatchString(pattern, "Benchmark") // go test itself reports an invalid pattern
	return matched
}

// Mark skips a benchmark unless long ones are wanted.
func Mark(b *testing.B) {
	b.Helper()
	if !Wanted() {
		b.Skip("a long run; name it in -bench, or add -long")
	}
}
