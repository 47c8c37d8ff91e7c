package dwtcell

import (
	"fmt"
	"math"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

// medium is large enough for the ends of the image to count for little.
const medium = "width=1024/height=768/planes=1/levels=1"

// Each rung's traffic, in times that the image is read or written.
func TestTransfers(t *testing.T) {
	const megabytes = 1024 * 768 * word / 1e6
	for keys, want := range map[string]float64{
		"case=lossless/variant=reference": 9,
		"case=lossless/variant=simd":      9,
		"case=lossy/variant=simd":         15,
		"case=lossy/variant=interleaved":  5,
		"case=lossy/variant=overlapped":   5,
		"case=lossy/variant=unrolled":     5,
		"case=lossy/variant=tuned":        2,
	} {
		got := metric(t, keys+"/spes=1/"+medium, "megabytes-moved") / megabytes
		if math.Abs(got/want-1) > 0.01 {
			t.Errorf("%s transfers the image %.3f times, want %g", keys, got, want)
		}
	}
}

func TestWithoutTransferChecks(t *testing.T) {
	slides := []string{"reference", "fixed", "simd", "interleaved", "overlapped"}
	kerneltest.Without(t, Kernel, "width=70/height=45/planes=1/spes=1", map[string][]string{transferChecks: slides})
}

// Each key has an effect, and in the direction that its name suggests.
func TestSmallerBuffersAreSlower(t *testing.T) {
	const image = "/spes=1/width=256/height=512/planes=1/levels=1"
	for variant, changes := range map[string][]string{
		"simd":     {"group=16", "buffers=1", "batch=4"},
		"unrolled": {"depth=5", "unroll=1"},
		"tuned":    {"buffers=1"},
	} {
		keys := "case=lossy/variant=" + variant + image
		usual := metric(t, keys, "seconds")
		for _, change := range changes {
			changed := metric(t, keys+"/"+change, "seconds")
			if changed < 1.02*usual {
				t.Errorf("%s takes %g s, and %g s with %s", variant, usual, changed, change)
			}
		}
	}
}

// The overlapped copy must be under way during the sweep, in both directions.
func TestOverlapHidesTheCopy(t *testing.T) {
	for _, direction := range directions {
		waiting := func(variant string) int64 {
			keys := fmt.Sprintf("variant=%s/direction=%s/spes=1/width=128/height=2000/planes=1/levels=1",
				variant, direction)
			return kerneltest.Fast(t, Kernel, keys).Region.Total().Cycles[trace.DMAWait]
		}
		before, after := waiting("interleaved"), waiting("overlapped")
		if after >= before {
			t.Errorf("%s: interleaved waits %d cycles for DMA, and overlapped %d", direction, before, after)
		}
	}
}

// A row of this width is cut into strips in all but the largest stores.
func TestStripsFollowTheLocalStore(t *testing.T) {
	const image = "width=40000/height=5/planes=1/levels=1/x0=1/spes=1"
	for _, variant := range []string{"reference", "overlapped", "unrolled", "tuned"} {
		for _, direction := range directions {
			for _, kib := range []int{64, 256, 1024} {
				keys := fmt.Sprintf("case=lossy/variant=%s/direction=%s/%s/spu.local_store_kib=%d",
					variant, direction, image, kib)
				used, _ := kerneltest.Run(t, Kernel, keys, kernels.Options{}).Metric("local-store-kilobytes")
				if used < float64(kib)/2 {
					t.Errorf("%s uses only %g kB", keys, used)
				}
			}
		}
	}
}

// However tightly the strips fit, routineRoom must hold the rest.
func TestRoutinesFitTheirRoom(t *testing.T) {
	const oneStrip = "width=64/height=2/levels=1/group=4/batch=4/depth=5/buffers=3"
	for _, v := range variants {
		for _, c := range cases {
			for _, direction := range directions {
				keys := fmt.Sprintf("case=%s/variant=%s/direction=%s/%s", c, v.name, direction, oneStrip)
				p, err := prepared(t, keys).(interface{ newTransform() (*transform, error) }).newTransform()
				must(t, err)
				buffers := p.rowBuffers() * rowBufferBytes(stripUnit)
				const otherMirrors = 1 << 10 // the copyWords for strips that have one end of a row
				rest := int(1e3*metric(t, keys, "local-store-kilobytes")) - buffers
				if rest+otherMirrors > routineRoom {
					t.Errorf("%s has %d bytes besides its buffers", keys, rest)
				}
			}
		}
	}
}

func TestTheHostRefusesTheCellsKeys(t *testing.T) {
	for _, key := range []string{"group=64", "buffers=4", "depth=6", "batch=32", "unroll=2"} {
		kerneltest.Refuses(t, Kernel, "machine=host/width=8/height=8/"+key, kernels.Options{}, "leave it out")
	}
}

func TestRefusesBuffersThatDoNotFit(t *testing.T) {
	kerneltest.Refuses(t, Kernel, "variant=overlapped/group=1024", kernels.Options{},
		"96 rows of a group of 1024 columns")
	kerneltest.Refuses(t, Kernel, "variant=tuned/buffers=8/spu.local_store_kib=64", kernels.Options{}, "fewer buffers")
	kerneltest.Check(t, Kernel, "variant=overlapped/group=1024/width=1500/height=40/planes=1/spu.local_store_kib=512")
}

// The allowance is for the memory's banks, whose conflicts vary with the SPEs' rows.
func TestTunedDoesNotLoseByMore(t *testing.T) {
	const allowance = 1.02
	spes := []string{"spes=1", "spes=2", "spes=4", "spes=6", "spes=8", "spes=9", "spes=13", "spes=16"}
	var stores []string
	for _, kib := range []string{"64", "128", "256", "1024"} {
		stores = append(stores, "spu.local_store_kib="+kib)
	}
	for image, more := range map[string][]string{
		"width=64/height=64":                           spes,
		"width=600/height=400/memory=first":            spes,
		"width=2400/height=600/spu.local_store_kib=64": spes,
		"width=9000/height=100/spes=1":                 stores,
		"width=4000/height=600/spes=16":                stores,
	} {
		best := math.Inf(1)
		for _, key := range more {
			seconds := metric(t, "case=lossy/variant=tuned/planes=1/levels=2/"+image+"/"+key, "seconds")
			if seconds > allowance*best {
				t.Errorf("%s takes %g s with %s, and %g s with less", image, seconds, key, best)
			}
			best = min(best, seconds)
		}
	}
}
