package bench

import (
	"testing"

	"golang.org/x/perf/benchfmt"
)

func TestNoValueReadsAsGOMAXPROCS(t *testing.T) {
	for _, name := range []string{
		"option/rate=-1", "option/spot=1e-06", "cdo/tranches=0-3-100", "cdo/tranches=0-2.5-7", "option/rate=-0.5",
		"option/eib.spe_order=1-0",
	} {
		want, err := Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		benchmark := Catalogue.BenchmarkName(want.FullName())[len("Benchmark"):]
		_, parts := benchfmt.Name(benchmark).Parts()
		last := parts[len(parts)-1]
		if last[0] != '/' {
			t.Errorf("%s ends in the GOMAXPROCS %s", benchmark, last)
		}
		got, err := Parse(benchmark)
		if err != nil || got.String() != want.String() {
			t.Errorf("%s reads back as %v, %v", benchmark, got, err)
		}
	}
}

func TestSharedName(t *testing.T) {
	for _, c := range []struct{ pattern, want string }{
		{
			"fft/variant=simd/n=16384/spes=1,2/memory.peak_gbs=1000",
			"fft/case=forward/variant=simd/machine=qs20/n=16384/memory.peak_gbs=1000",
		},
		// These values are the first point's defaults, but not the second's.
		{
			"rng/variant=simd/spes=1/machine=ps3,mercury-2.4/clock_ghz=3.2",
			"rng/case=mt19937/variant=simd/spes=1/clock_ghz=3.2",
		},
		{
			"covariance/case=kendall,pearson/variant=simd/spes=1/items=128",
			"covariance/variant=simd/spes=1/machine=qs20/items=128",
		},
	} {
		experiments, err := Expand(c.pattern, "")
		if err != nil {
			t.Fatal(err)
		}
		got := SharedName(experiments).String()
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.pattern, got, c.want)
		}
	}
}

func TestEveryParsedKeyStatesItsRange(t *testing.T) {
	for _, entry := range Catalogue {
		for _, key := range entry.Kernel.Keys {
			if key.Parse != nil && key.Range == "" {
				t.Errorf("%s's key %s has no Range for cellbench list to show", entry.Kernel.Name, key.Name)
			}
		}
	}
}
