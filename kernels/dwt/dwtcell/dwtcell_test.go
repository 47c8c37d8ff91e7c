package dwtcell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

var (
	cases      = Kernel.Cases
	directions = []string{"forward", "inverse"}
)

func TestConformance(t *testing.T) {
	for _, c := range cases {
		for _, direction := range directions {
			for _, size := range []string{
				"width=70/height=45/planes=3/levels=3/spes=3",
				"width=1/height=9/planes=1/levels=9/x0=1/spes=2",
				"width=33/height=1/planes=2/levels=9/y0=3/spes=1",
				"width=1/height=1/planes=1/spes=1",
				"width=4131/height=3/planes=1/levels=1/x0=1/y0=1/spes=3",
			} {
				kerneltest.Conform(t, Kernel, fmt.Sprintf("case=%s/direction=%s/%s", c, direction, size))
			}
		}
	}
}

func TestRandomShapes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		kerneltest.Conform(t, Kernel, fmt.Sprintf("case=%s/direction=%s/variant=%s/spes=%d/width=%d/height=%d/planes=%d/levels=%d/x0=%d/y0=%d",
			cases[rng.IntN(2)], directions[rng.IntN(2)], variants[rng.IntN(len(variants))].name, 1+rng.IntN(4),
			1+rng.IntN(1<<rng.IntN(10)), 1+rng.IntN(1<<rng.IntN(7)), 1+rng.IntN(2), rng.IntN(7), rng.IntN(9), rng.IntN(9)))
	}
}

// results keeps the fast runs that several tests look at, by their keys.
var results = map[string]*kernels.Result{}

func metric(t *testing.T, keys, name string) float64 {
	t.Helper()
	if results[keys] == nil {
		results[keys] = kerneltest.Fast(t, Kernel, keys)
	}
	value, ok := results[keys].Metric(name)
	if !ok {
		t.Fatalf("%s has no %s", keys, name)
	}
	return value
}

// These are large enough for fast mode to extrapolate.
func TestFastModeFollowsExact(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"case=lossless/variant=simd/width=300/height=400/planes=1/levels=2/spes=3",
		"case=lossy/variant=unrolled/width=500/height=500/planes=2/levels=2/spes=8",
		"case=lossless/variant=unrolled/direction=inverse/width=500/height=500/planes=2/levels=2/spes=11",
		"case=lossy/variant=tuned/width=600/height=900/planes=3/levels=2/spes=8",
		"case=lossy/variant=tuned/direction=inverse/width=9000/height=70/planes=1/levels=2/spes=1")
}

// Each rung's traffic, in trips of the image through memory at each level.
func TestTrips(t *testing.T) {
	const megabytes = 3800 * 2600 * 3 * 4 * (1 + 1./4 + 1./16 + 1./64) / 1e6
	for keys, trips := range map[string]float64{
		"case=lossless/variant=simd":     8,
		"case=lossy/variant=simd":        13,
		"case=lossy/variant=interleaved": 7,
		"case=lossy/variant=unrolled":    5,
		"case=lossy/variant=tuned":       2,
	} {
		if got := metric(t, keys+"/spes=1", "megabytes-moved") / megabytes; got < trips || got > 1.01*trips {
			t.Errorf("%s makes %.3f trips, want %g", keys, got, trips)
		}
	}
}

func TestTunedIsTwiceUnrolled(t *testing.T) {
	for _, c := range cases {
		unrolled, tuned := metric(t, "variant=unrolled/case="+c, "seconds"), metric(t, "variant=tuned/case="+c, "seconds")
		if bound := metric(t, "variant=tuned/case="+c, "memory-bound-seconds"); tuned > unrolled/2 || tuned < bound {
			t.Errorf("%s: tuned takes %g s, unrolled %g s, and the bound is %g s", c, tuned, unrolled, bound)
		}
	}
}

func TestEachRungIsFaster(t *testing.T) {
	before := math.Inf(1)
	for _, v := range variants {
		seconds := metric(t, "case=lossy/variant="+v.name+"/spes=1", "seconds")
		if seconds >= before {
			t.Errorf("%s takes %g s, and the rung before it %g s", v.name, seconds, before)
		}
		before = seconds
	}
}

func TestLocalStoreUseIsFixed(t *testing.T) {
	for _, v := range variants {
		keys := "case=lossy/spes=1/planes=1/levels=1/variant=" + v.name
		small, large := metric(t, keys+"/width=8/height=8", "local-store-kilobytes"), metric(t, keys+"/width=50000/height=300", "local-store-kilobytes")
		if math.Abs(large-small) > 1 { // a strip has fewer ends to mirror, and less code for them
			t.Errorf("%s uses %g kB for a small image, and %g kB for a large one", v.name, small, large)
		}
	}
}

func TestVerifyNoticesAWrongSample(t *testing.T) {
	e, _ := Kernel.Parse("dwt/machine=host/width=9/height=7")
	_, prepared, _ := kernels.Prepare(e, kernels.Options{})
	p := prepared.(*problem[int32])
	native, _ := p.Native()
	native.Run()
	must(t, p.Verify())
	if p.out[len(p.out)-1]++; p.Verify() == nil {
		t.Error("it passed")
	}
}
