package main

import (
	"strings"
	"testing"
)

func TestPair(t *testing.T) {
	const results = `Unit cell-ns/op assume=exact
BenchmarkK/variant=simd/spes=1/n=4-2 1 20 cell-ns/op
BenchmarkK/variant=reference/spes=1/n=4-2 1 80 cell-ns/op
BenchmarkK/variant=reference/spes=1/n=4-2 1 81 cell-ns/op
BenchmarkK/variant=tuned/spes=2/n=4-2 1 5 cell-ns/op
BenchmarkPeak/spes=1-2 1 7 cell-ns/op
`
	const want = `Unit cell-ns/op assume=exact
problem: K/n=4
code: reference

BenchmarkK/variant=simd/spes=1 1 80 cell-ns/op
BenchmarkK/variant=simd/spes=1 1 81 cell-ns/op

problem: K/n=4, against tuned
code: tuned

BenchmarkK/variant=tuned/spes=2 1 5 cell-ns/op

problem: K/n=4
code: variant

BenchmarkK/variant=simd/spes=1 1 20 cell-ns/op
`
	var got strings.Builder
	err := pair(&got, strings.NewReader(results))
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
	if err := pair(&got, strings.NewReader("PASS\n")); err == nil {
		t.Error("no results are no error")
	}
}
