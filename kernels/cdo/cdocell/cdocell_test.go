package cdocell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestVerifyCatchesASmallErrorOnTheHost(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "machine=host/paths=10000/names=10/threads=2", kernels.Options{}).(*problem)
	p.losses[1].Mean += p.losses[1].StandardError / 1000
	if p.Verify() == nil {
		t.Error("a thousandth of the standard error passes")
	}
}

func TestConforms(t *testing.T) {
	kerneltest.Conform(t, Kernel, "paths=1/names=1", "paths=1301/spes=1",
		"paths=40001/names=5/spes=3/default=0.3/tranches=10-20.5-60",
		"variant=unrolled/paths=9/spes=1/names=2000")
}

func TestAnyPool(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	// orAnEnd draws from 0 to most, and gives each of those ends one time in seven.
	orAnEnd := func(most float64) float64 {
		share := 1.4*source.Float64() - 0.2
		return most * min(max(share, 0), 1)
	}
	for i := range 60 {
		const fixed = "variant=simd/spes=1/paths=1999/tranches=0-0.01-20-50-50.01-100"
		keys := fmt.Sprintf("%s/seed=%d/names=%d/default=%g/correlation=%g/recovery=%g",
			fixed, i, 1+source.IntN(30), orAnEnd(1), orAnEnd(0.99), orAnEnd(1))
		kerneltest.Run(t, Kernel, keys, kernels.Options{})
	}
}

func file(t *testing.T, shape []int, data ...float64) []string {
	path := filepath.Join(t.TempDir(), "names.npy")
	if err := arrays.Write(path, arrays.Array[float64]{Shape: shape, Data: data}); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func TestFiles(t *testing.T) {
	out := filepath.Join(t.TempDir(), "losses.npy")
	in := file(t, []int{4}, 1, 0, 0.2, 0.4)
	r := kerneltest.Run(t, Kernel, "paths=20000/recovery=0/tranches=0-25-100", kernels.Options{In: in, Out: out})
	a, err := arrays.Read[float64](out)
	if err != nil || r.Experiment.Int("names") != 4 || !slices.Equal(a.Shape, []int{2, 4}) {
		t.Fatalf("%v wrote %v, %v", r.Experiment, a, err)
	}
	// The certain default takes the first tranche, and the others a third of the second each.
	if math.Abs(a.Data[2]-1) > 1e-6 || math.Abs(a.Data[6]-0.2) > 4*a.Data[7] {
		t.Errorf("the rows are %v", a.Data)
	}
}

func TestRefuses(t *testing.T) {
	for _, bounds := range []string{"3", "3-3", "7-3", "0-101", "-1-3", "0-nan", "0,3"} {
		kerneltest.Refuses(t, Kernel, "tranches="+bounds, kernels.Options{}, "as in 0-3-7-100")
	}
	kerneltest.Refuses(t, Kernel, "", kernels.Options{In: file(t, []int{2}, 0.1, 5)}, "element 1 is 5")
	kerneltest.Refuses(t, Kernel, "", kernels.Options{In: file(t, []int{2, 2}, 0, 0, 0, 0)}, "give a vector")
	kerneltest.Refuses(t, Kernel, "default=0.1", kernels.Options{In: file(t, []int{1}, 0.1)}, "leave one out")
}
