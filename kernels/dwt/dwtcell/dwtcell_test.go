package dwtcell

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/dwt"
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

// With strips and two memories, the tuned variant shares out whole rows.
func TestTunedStripsOnTwoChips(t *testing.T) {
	for _, direction := range directions {
		const image = "width=1501/height=301/planes=2/levels=2/x0=1/y0=1"
		kerneltest.Conform(t, Kernel,
			"case=lossy/variant=tuned/"+image+"/spes=13/spu.local_store_kib=64/direction="+direction)
	}
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// randomShape names an experiment of any case, direction, variant, size and origin.
func randomShape(rng *rand.Rand) string {
	side := func(bits int) int { return 1 + rng.IntN(1<<rng.IntN(bits)) }
	return fmt.Sprintf("case=%s/direction=%s/variant=%s/spes=%d/width=%d/height=%d/planes=%d/levels=%d/x0=%d/y0=%d",
		pick(rng, cases...), pick(rng, directions...), pick(rng, variants...).name, 1+rng.IntN(4),
		side(10), side(9), 1+rng.IntN(2), rng.IntN(7), rng.IntN(9), rng.IntN(9))
}

func TestRandomShapes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		kerneltest.Conform(t, Kernel, randomShape(rng))
	}
}

func TestRandomBuffering(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		keys := fmt.Sprintf("%s/group=%d/buffers=%d/depth=%d/batch=%d/unroll=%d/spu.local_store_kib=%d",
			randomShape(rng), 4<<rng.IntN(5), 1+rng.IntN(5), minDepth+rng.IntN(maxDepth-minDepth+1),
			4+rng.IntN(1<<rng.IntN(7)), 1<<rng.IntN(4), pick(rng, 64, 256))
		t.Run(keys, func(t *testing.T) { kerneltest.Run(t, Kernel, keys, kernels.Options{}) })
	}
}

func metric(t *testing.T, keys, name string) float64 {
	t.Helper()
	value, ok := kerneltest.Fast(t, Kernel, keys).Metric(name)
	if !ok {
		t.Fatalf("%s has no %s", keys, name)
	}
	return value
}

// These are large enough for fast mode to extrapolate.
func TestFastModeFollowsExact(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"case=lossless/variant=simd/width=300/height=400/planes=1/levels=2/spes=3",
		"case=lossy/variant=overlapped/width=500/height=500/planes=2/levels=2/spes=8",
		"case=lossless/variant=unrolled/direction=inverse/width=500/height=500/planes=2/levels=2/spes=11",
		"case=lossy/variant=tuned/width=600/height=900/planes=3/levels=2/spes=8",
		"case=lossy/variant=tuned/direction=inverse/width=9000/height=70/planes=1/levels=2/spes=1")
}

func prepared(t *testing.T, keys string) kernels.Problem {
	t.Helper()
	e, err := Kernel.Parse("dwt/" + keys)
	must(t, err)
	_, p, err := kernels.Prepare(e, kernels.Options{})
	must(t, err)
	return p
}

func TestVerifyNoticesAWrongSample(t *testing.T) {
	for _, size := range []string{"width=9/height=7", "width=701/height=403/x0=3/planes=1"} {
		for _, direction := range []string{"forward", "inverse"} {
			keys := "machine=host/direction=" + direction + "/" + size
			noticesAWrongSample[int32](t, keys)
			noticesAWrongSample[float32](t, "case=lossy/"+keys)
		}
	}
}

func noticesAWrongSample[T dwt.Sample](t *testing.T, keys string) {
	p := prepared(t, keys).(*problem[T])
	native, _ := p.Native()
	native.Run()
	must(t, p.Verify())
	p.out[len(p.out)-1]++
	if p.Verify() == nil {
		t.Errorf("%s: it passed", keys)
	}
}

// The inverse 5/3 halves a lone odd row or column, so a round trip does not return arbitrary coefficients.
func TestVerifyChecksALargeInverseWithALoneOddLine(t *testing.T) {
	for _, shape := range []string{
		"width=1/height=300000/x0=1",
		"width=300000/height=1/y0=1",
		"width=701/height=403/x0=1/y0=1/levels=12",
	} {
		noticesAWrongSample[int32](t, "machine=host/variant=tuned/case=lossless/direction=inverse/planes=1/"+shape)
	}
}

// The inverse's halving would also hide an error in the last bit of a forward transform's output.
func TestVerifyChecksALargeForwardWithALoneOddLine(t *testing.T) {
	const keys = "machine=host/variant=tuned/case=lossless/planes=1/width=1/height=300000/x0=1"
	p := prepared(t, keys).(*problem[int32])
	native, _ := p.Native()
	native.Run()
	must(t, p.Verify())
	positive := slices.IndexFunc(p.out, func(v int32) bool { return v > 0 })
	p.out[positive]++
	if p.Verify() == nil {
		t.Error("a wrong coefficient passed")
	}
}
