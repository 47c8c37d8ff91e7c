package warpcell

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/warp"
)

func TestWithoutFittedShapes(t *testing.T) {
	slides := Kernel.Variants[:4]
	kerneltest.Without(t, Kernel, "width=200/height=150/spes=1", map[string][]string{
		rowCommands:     slides,
		doubles:         slides[:2],
		libraryCall:     {"reference-gcc"},
		wideMultiplies:  slides[:2],
		reloads:         {"simd"},
		scalingMultiply: slides[2:],
		edgeMasks:       slides,
	})
}

func TestTilesFollowTheStore(t *testing.T) {
	kerneltest.InEveryStore(t, Kernel, "width=200/height=150/spes=1")
	for keys, want := range map[string]image.Point{
		"variant=simd/spu.local_store_kib=64":   {32, 32},
		"variant=simd":                          {64, 64},
		"variant=simd/spu.local_store_kib=1024": {128, 128},
		"variant=tuned/spu.local_store_kib=64":  {64, 32},
		"variant=tuned":                         {128, 64},
	} {
		d, err := newDesign(parse(t, keys), layout{warp.FrameWidth, warp.FrameHeight, 1})
		if err != nil || d.tile != want {
			t.Errorf("%s has tiles of %v, want %v; %v", keys, d.tile, want, err)
		}
	}
}

func TestAnyChoices(t *testing.T) {
	kerneltest.AnyChoices(t, Kernel, 40, func(r *rand.Rand) string {
		v := variants[r.IntN(len(variants))]
		keys := fmt.Sprintf("variant=%s/buffers=%d/spes=%d", v.name, 1+r.IntN(8), 1+r.IntN(4))
		keys += fmt.Sprintf("/width=%d/height=%d", 1+r.IntN(300), 1+r.IntN(150))
		if r.IntN(3) > 0 {
			keys += fmt.Sprint("/tile=", quadPixels*(1+r.IntN(12)))
		}
		if v.style == kit.Vector {
			keys += fmt.Sprint("/unroll=", 1<<r.IntN(4))
		}
		return keys
	})
}

// A horizon makes blocks of every shape, so all the routines are loaded together.
func TestAHorizonWithOtherTiles(t *testing.T) {
	eachVariant(t, func(t *testing.T, variant string) {
		for _, keys := range []string{
			"tile=8", "tile=24/buffers=3", "spu.local_store_kib=64", "tile=256/buffers=1/spu.local_store_kib=1024",
		} {
			simulate(t, variant+"/spes=1/width=280/height=140/"+keys, "150,130,-28000, 50,75,-11000, 1,1,-190.5")
		}
	})
}

func TestASecondBufferHidesTheDMA(t *testing.T) {
	kerneltest.SecondBufferHidesDMA(t, Kernel, "variant=tuned/width=640/height=480/spes=1")
}

func TestChoicesThatAreRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"tile=256":               "tiles of 256 x 256 do not fit a local store of 256 KiB",
		"tile=12":                "a multiple of 8",
		"variant=tuned/unroll=2": "no unroll factor",
		"machine=host/tile=32":   "leave it out",
	} {
		kerneltest.Refuses(t, Kernel, keys, kernels.Options{}, want)
	}
}

func TestTunedNeverLoses(t *testing.T) {
	kerneltest.NeverLoses(t, Kernel, "variant=tuned/ppe.frame_us=0/width=200/height=150", 5, 6, 13, 16)
	kerneltest.NeverLoses(t, Kernel, "variant=tuned/ppe.frame_us=0/width=1500/height=1500", 6, 16)
}
