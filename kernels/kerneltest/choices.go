package kerneltest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/kernels"
)

// Without checks a kernel's key "without" on one experiment. The key removes a fitted code shape: a detail of the
// code that was chosen to match a paper's time. having maps each shape to the variants that contain it. Removing a
// shape must change the time of exactly those variants, and every output must still verify.
func Without(t *testing.T, k *kernels.Kernel, keys string, having map[string][]string) {
	t.Helper()
	i := slices.IndexFunc(k.Keys, func(key kernels.Key) bool { return key.Name == "without" })
	if i < 0 {
		t.Fatalf(`%s has no key "without"`, k.Name)
	}
	shapes := k.Keys[i].Values // these include "none", which no variant has
	for _, variant := range k.Variants {
		name := keys + "/variant=" + variant
		with := Run(t, k, name, kernels.Options{}).Seconds
		for _, shape := range shapes {
			without := Run(t, k, name+"/without="+shape, kernels.Options{}).Seconds
			has := slices.Contains(having[shape], variant)
			changed := with != without
			if changed != has {
				t.Errorf("%s takes %g s, and %g s without %s; want a change: %t", name, with, without, shape, has)
			}
		}
	}
}

// storeSizes lists every size that the model allows for a local store, in KiB.
var storeSizes = []int{64, 128, 256, 512, 1024}

// InEveryStore checks that each variant of an experiment verifies with every size of local store.
func InEveryStore(t *testing.T, k *kernels.Kernel, keys string) {
	t.Helper()
	for _, variant := range k.Variants {
		for _, kib := range storeSizes {
			Run(t, k, fmt.Sprintf("%s/variant=%s/spu.local_store_kib=%d", keys, variant, kib), kernels.Options{})
		}
	}
}

// AnyChoices runs count random experiments. Each has the keys that draw returns, and a random size of local store.
// Each must either verify, or be refused because it does not fit the local store. At least half must verify.
func AnyChoices(t *testing.T, k *kernels.Kernel, count int, draw func(*rand.Rand) string) {
	t.Helper()
	const overfull = "do not fit a local store" // part of every error from kit.Overfull
	random := rand.New(rand.NewPCG(1, 2))
	refused := 0
	for range count {
		kib := storeSizes[random.IntN(len(storeSizes))]
		keys := fmt.Sprintf("%s/spu.local_store_kib=%d", draw(random), kib)
		_, err := try(t, k, keys, kernels.Options{})
		if err == nil {
			continue
		}
		if strings.Contains(err.Error(), overfull) {
			refused++
		} else {
			t.Error(err)
		}
	}
	if refused > count/2 {
		t.Errorf("%d of %d experiments do not fit", refused, count)
	}
}

// SecondBufferHidesDMA checks that double buffering works: with buffers=2, the fraction of the time spent waiting
// for DMA must be less than a quarter of the fraction with buffers=1.
func SecondBufferHidesDMA(t *testing.T, k *kernels.Kernel, keys string) {
	t.Helper()
	waiting := func(buffers int) float64 {
		r := Fast(t, k, fmt.Sprintf("%s/buffers=%d", keys, buffers))
		return r.Region.Total().Cycles.Share(trace.DMAWait)
	}
	one, two := waiting(1), waiting(2)
	if two >= one/4 {
		t.Errorf("%s waits for %.3f of its time with one buffer, and %.3f with two", keys, one, two)
	}
}

// NeverLoses checks that more SPEs or a larger local store never make an experiment more than 3% slower. It tries
// stores of 64, 256 and 1024 KiB with each number of SPEs in spes, which must be in increasing order.
func NeverLoses(t *testing.T, k *kernels.Kernel, keys string, spes ...int) {
	t.Helper()
	const tolerance = 1.03
	// fastest[i] is the shortest time so far with spes[i] SPEs, in seconds.
	fastest := slices.Repeat([]float64{math.Inf(1)}, len(spes))
	for _, kib := range []int{64, 256, 1024} {
		for i, count := range spes {
			r := Fast(t, k, fmt.Sprintf("%s/spes=%d/spu.local_store_kib=%d", keys, count, kib))
			best := slices.Min(fastest[:i+1]) // of the earlier runs with no more SPEs and no larger a store
			if r.Seconds > tolerance*best {
				t.Errorf("%v takes %g s, and %g s with fewer SPEs or a smaller store", r.Experiment, r.Seconds, best)
			}
			fastest[i] = min(fastest[i], r.Seconds)
		}
	}
}
