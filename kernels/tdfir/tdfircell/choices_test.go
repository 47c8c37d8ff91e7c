package tdfircell

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestWithoutFittedShapes(t *testing.T) {
	having := map[string][]string{twoIndices: {"unrolled"}, conversion: {"reference", "simd", "unrolled"}}
	kerneltest.Without(t, Kernel, "filters=2/samples=301/taps=9/spes=1", having)
	kerneltest.Without(t, Kernel, "filters=1/samples=301/taps=9/spes=1/block=112", having)
}

func TestBlocksFollowTheStore(t *testing.T) {
	kerneltest.InEveryStore(t, Kernel, "filters=1/samples=4500/taps=7/spes=1")
	small := kerneltest.Fast(t, Kernel, "filters=2/spes=1/spu.local_store_kib=64")
	usual := kerneltest.Fast(t, Kernel, "filters=2/spes=1")
	if small.Seconds <= usual.Seconds {
		t.Errorf("short blocks take %g s, and whole signals %g s", small.Seconds, usual.Seconds)
	}
}

func TestAnyChoices(t *testing.T) {
	kerneltest.AnyChoices(t, Kernel, 24, func(r *rand.Rand) string {
		variant := Kernel.Variants[r.IntN(4)]
		step := passTaps[variant].step
		keys := fmt.Sprintf("variant=%s/unroll=%d/buffers=%d", variant, step*(1+r.IntN(16/step)), 1+r.IntN(8))
		keys += fmt.Sprintf("/filters=2/samples=%d/taps=%d/spes=1", 1+r.IntN(900), 1+r.IntN(70))
		if r.IntN(2) == 0 {
			keys += fmt.Sprint("/block=", perLine*(1+r.IntN(30)))
		}
		return keys
	})
}

func TestASecondBufferHidesTheDMA(t *testing.T) {
	kerneltest.SecondBufferHidesDMA(t, Kernel, "case=set2/spes=1")
}

func TestChoicesThatAreRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"block=4096/spu.local_store_kib=64": "do not fit a local store of 64 KiB",
		"unroll=6":                          "a multiple of 4",
		"block=100":                         "a multiple of 16",
		"machine=host/block=128":            "leave it out",
	} {
		kerneltest.Refuses(t, Kernel, keys, kernels.Options{}, want)
	}
}

func TestTunedNeverLoses(t *testing.T) {
	kerneltest.NeverLoses(t, Kernel, "variant=tuned/case=set2", 6, 8, 9, 16)
	kerneltest.NeverLoses(t, Kernel, "variant=tuned/filters=1/samples=50000/taps=64", 13, 16)
}
