package gemmcell

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestWithoutFittedShapes(t *testing.T) {
	thesis := Kernel.Variants[:4]
	having := map[string][]string{columnWaits: thesis, unrolledIndices: thesis[2:], singleShuffle: thesis[1:]}
	kerneltest.Without(t, Kernel, "case=atb/m=5/n=3/k=163/spes=2", having)
	having[columnTable] = thesis[:1]
	having[indexMultiply] = thesis[1:]
	kerneltest.Without(t, Kernel, "case=ab/m=53/n=3/k=163/spes=2", having)
}

func TestTilesFollowTheStore(t *testing.T) {
	kerneltest.InEveryStore(t, Kernel, "case=atb/m=101/n=27/k=203/spes=1")
	kerneltest.InEveryStore(t, Kernel, "case=ab/m=27/n=101/k=203/spes=1")
	kerneltest.InEveryStore(t, Kernel, "case=atx/k=1100/spes=1")
	for kib, terms := range map[int]int{64: 50, 256: 100, 1024: 200} {
		keys := fmt.Sprint("k=400/spes=1/spu.local_store_kib=", kib)
		auto := kerneltest.Fast(t, Kernel, keys)
		chosen := kerneltest.Fast(t, Kernel, fmt.Sprint(keys, "/tile=", terms))
		if auto.Seconds != chosen.Seconds {
			t.Errorf("%d KiB do not give tiles of %d terms", kib, terms)
		}
	}
}

func TestAnyChoices(t *testing.T) {
	kerneltest.AnyChoices(t, Kernel, 40, func(r *rand.Rand) string {
		variant := Kernel.Variants[r.IntN(5)]
		keys := fmt.Sprintf("case=%s/variant=%s/spes=%d/buffers=%d",
			Kernel.Cases[r.IntN(2)], variant, 1+r.IntN(3), 1+r.IntN(8))
		keys += fmt.Sprintf("/m=%d/n=%d/k=%d", 1+r.IntN(70), 1+r.IntN(70), 1+r.IntN(250))
		if r.IntN(2) == 0 {
			keys += fmt.Sprint("/tile=", 2+2*r.IntN(60))
		}
		if variant != "tuned" {
			keys += fmt.Sprint("/unroll=", 1+r.IntN(40))
		}
		return keys
	})
}

func TestUnrollMakesOneVariantOfAnother(t *testing.T) {
	const keys = "case=ab/m=20/n=10/spes=1/variant="
	simd := kerneltest.Fast(t, Kernel, keys+"simd/unroll=25")
	unrolled := kerneltest.Fast(t, Kernel, keys+"unrolled")
	if simd.Seconds != unrolled.Seconds {
		t.Error("simd, unrolled 25 times, differs from unrolled")
	}
}

func TestASecondBufferHidesTheDMA(t *testing.T) {
	for _, variant := range []string{"unrolled", "tuned"} {
		kerneltest.SecondBufferHidesDMA(t, Kernel, "case=atx/spes=1/variant="+variant)
	}
}

func TestChoicesThatAreRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"tile=200":                         "tiles of 100 by 100 do not fit a local store of 256 KiB",
		"variant=tuned/tile=100":           "tiles of 100 by 100 do not fit a local store of 256 KiB",
		"tile=100/spu.local_store_kib=128": "tiles of 100 by 50 do not fit a local store of 128 KiB",
		"tile=7":                           "a multiple of 2",
		"variant=tuned/unroll=2":           "no unroll factor",
		"machine=host/buffers=2":           "leave it out",
	} {
		kerneltest.Refuses(t, Kernel, keys, kernels.Options{}, want)
	}
}

func TestTunedNeverLoses(t *testing.T) {
	kerneltest.NeverLoses(t, Kernel, "variant=tuned/machine=qs22/case=atb/k=4000", 8, 9, 13, 16)
	kerneltest.NeverLoses(t, Kernel, "variant=tuned/machine=qs22/case=ab/m=4000", 6, 9, 16)
	kerneltest.NeverLoses(t, Kernel, "variant=tuned/machine=qs20/case=atx", 5, 10, 16)
}
