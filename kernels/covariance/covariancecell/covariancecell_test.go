package covariancecell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/covariance"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConforms(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for _, c := range Kernel.Cases {
		kerneltest.Conform(t, Kernel, "items=1/samples=2/case="+c,
			fmt.Sprintf("case=%s/items=%d/samples=%d/spes=%d/machine=qs22",
				c, 1+source.IntN(12), 2+source.IntN(70), 1+source.IntN(16)))
	}
	kerneltest.Conform(t, Kernel,
		"items=3/samples=16385", // three chunks
		"items=40/samples=999/spes=2",
		"items=2/samples=90000/variant=unrolled",          // eleven chunks
		"items=203/samples=9/variant=tuned",               // two panels
		"case=kendall/items=2/samples=259",                // four tiles
		"case=kendall/items=2/samples=4099/variant=tuned", // two chunks
		"case=kendall-inline/items=1/samples=4099/variant=unrolled",
		"case=kendall/items=2/samples=70000/machine=host/variant=tuned")
}

func TestBuffersFollowTheLocalStore(t *testing.T) {
	kerneltest.InEveryStore(t, Kernel, "case=pearson/items=3/samples=9001/spes=2")
	kerneltest.InEveryStore(t, Kernel, "case=kendall/items=2/samples=15")
	const small = "spu.local_store_kib=64"
	kerneltest.Check(t, Kernel, "items=259/samples=5/"+small) // two strips
	// Each kind of tile needs a routine of its own, and all must fit beside the buffers.
	for _, variant := range Kernel.Variants {
		kerneltest.Fast(t, Kernel, "case=kendall/items=1/samples=2559/spu.local_store_kib=128/variant="+variant)
	}
	kerneltest.Check(t, Kernel, "case=kendall/variant=tuned/items=2/samples=1279/"+small) // three chunks
}

func TestKendallBySortingIsTheDefinition(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for samples := range 60 {
		x := gemm.New(samples, 4)
		for i := range x.Data {
			levels := 1 + 7*(i/samples) // few, so that there are ties
			x.Data[i] = float64(source.IntN(levels))
		}
		for at, want := range covariance.KendallPlain(x).Data {
			got := 2 * float64(concordance(x.Col(at%4), x.Col(at/4)))
			if got != want {
				t.Fatalf("%d samples give %v, not %v", samples, got, want)
			}
		}
	}
}

func file(t *testing.T, items int, data ...float64) []string {
	path := filepath.Join(t.TempDir(), "x.npy")
	array := arrays.Array[float64]{Shape: []int{len(data) / items, items}, Data: data}
	if err := arrays.Write(path, array); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

// The answers are those of R 4.6.1. The columns have ties, a constant, a large mean, and zeros of both signs.
func TestAgreesWithR(t *testing.T) {
	in := file(t, 4,
		1, 0.1, 1e9+4, 0,
		2, 0.1, 1e9+4, math.Copysign(0, -1),
		2, 0.1, 1e9+1, -3,
		6, 0.1, 1e9+7, 0.5,
		4, 0.1, 1e9+2, 0)
	kendall := []float64{18, 0, 4, 8, 0, 0, 0, 0, 4, 0, 18, 14, 8, 0, 14, 14}
	for c, want := range map[string][]float64{
		"pearson": {4, 0, 2.5, 1.125, 0, 0, 0, 0, 2.5, 0, 5.3, 2.375, 1.125, 0, 2.375, 2},
		"kendall": kendall, "kendall-inline": kendall,
	} {
		onHost := []string{"reference/machine=host", "tuned/machine=host"}
		for _, variant := range slices.Concat(Kernel.Variants, onHost) {
			out := filepath.Join(t.TempDir(), "c.npy")
			kerneltest.Run(t, Kernel, "case="+c+"/variant="+variant, kernels.Options{In: in, Out: out})
			got, err := arrays.Read[float64](out)
			near := func(x, y float64) bool { return math.Abs(x-y) <= 1e-13*y }
			if err != nil || !slices.EqualFunc(got.Data, want, near) {
				t.Errorf("%s, %s: got %v, %v", c, variant, got, err)
			}
		}
	}
}

func TestVerifyCatchesAWrongElement(t *testing.T) {
	for _, keys := range []string{
		"samples=50/case=pearson/variant=reference",
		"samples=50/case=pearson",
		"samples=50/case=kendall/variant=reference",
		"samples=50/case=kendall",
		"samples=70000/case=kendall",
	} {
		p := kerneltest.Solve(t, Kernel, "machine=host/items=3/"+keys, kernels.Options{}).(*problem)
		p.c.Data[6] *= 1 + 1e-11
		if p.Verify() == nil {
			t.Errorf("%s passes", keys)
		}
	}
}

func TestVerifyLooksAtEveryElement(t *testing.T) {
	for _, c := range []string{"pearson", "kendall"} {
		p := kerneltest.Solve(t, Kernel, "machine=host/items=12/samples=40/case="+c, kernels.Options{}).(*problem)
		for at, right := range p.c.Data {
			p.c.Data[at] += 1e-9
			if p.Verify() == nil {
				t.Fatalf("%s passes with element %d wrong", c, at)
			}
			p.c.Data[at] = right
		}
		if c == "kendall" {
			p.c.Set(0, p.items-1, 1)
			if p.checkBySorting() == nil {
				t.Error("sorting agrees with a wrong element")
			}
		}
	}
}

// The tuned variant divides the data by √(n-1) before it multiplies them. Every product here is then a denormal, which
// the SPU loses.
func TestVerifyAllowsForUnderflowInEveryTerm(t *testing.T) {
	const samples = 5 << 20
	magnitude := math.Sqrt(0.9 * leastNormal * samples)
	in := file(t, 1, slices.Repeat([]float64{magnitude, -magnitude}, samples/2)...)
	kerneltest.Run(t, Kernel, "case=pearson/variant=tuned", kernels.Options{In: in})
}

func TestRefuses(t *testing.T) {
	for want, in := range map[string][]string{
		"element [1, 0] is NaN": file(t, 2, 1, 2, math.NaN(), 4),
		"may overflow":          file(t, 1, 1, 1e200),
		"denormal":              file(t, 1, 1, 1e-320),
		"samples is 1":          file(t, 3, 1, 2, 3),
	} {
		kerneltest.Refuses(t, Kernel, "", kernels.Options{In: in}, want)
	}
	kerneltest.Refuses(t, Kernel, "samples=1000000", kernels.Options{}, "use smaller sizes")
	kerneltest.Refuses(t, Kernel, "case=kendall/samples=70000", kernels.Options{}, "use machine=host")
}
