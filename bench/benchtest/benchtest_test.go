package benchtest

import (
	"flag"
	"testing"

	"github.com/cellbench/cellbench/bench"
)

func TestOnlyStandardRowsRunUnlessMoreAreAskedFor(t *testing.T) {
	isLeftOut := func(name string) bool {
		e, err := bench.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		return excluded(e)
	}
	if !standardOnly() {
		t.Skip("the flags of this run ask for long benchmarks")
	}
	if isLeftOut("gemm/case=ab/variant=simd") || !isLeftOut("gemm/spes=1") || !isLeftOut("gemm/machine=host") {
		t.Error("a short run is not just the standard rows")
	}
	if err := flag.Set("long", "true"); err != nil {
		t.Fatal(err)
	}
	defer flag.Set("long", "false")
	if isLeftOut("gemm/spes=1") || isLeftOut("gemm/machine=host") {
		t.Error("-long leaves rows out")
	}
}
