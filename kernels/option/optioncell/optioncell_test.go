package optioncell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestVerifyCatchesASmallErrorOnTheHost(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "machine=host/paths=100000/threads=2", kernels.Options{}).(*problem)
	p.price.Mean += p.price.StandardError / 1000
	if p.Verify() == nil {
		t.Error("a thousandth of the standard error passes")
	}
}

func TestConforms(t *testing.T) {
	for _, c := range Kernel.Cases {
		kerneltest.Conform(t, Kernel, "paths=1/case="+c, "paths=20011/type=put/spes=3/case="+c)
	}
	kerneltest.Conform(t, Kernel, "case=polar/variant=unrolled/paths=400000/spes=2")
}

func TestAnyOption(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	between := func(lo, hi float64) float64 { return lo * math.Pow(hi/lo, source.Float64()) }
	types := []string{"call", "put"}
	pathCounts := []int{1, 10, 5000}
	for i := range 150 {
		spot, years := between(1e-3, 1e9), between(0.2, 50)
		paths := pathCounts[source.IntN(len(pathCounts))]
		strike := spot * math.Pow(between(0.1, 10), 3*source.Float64())
		rate := source.Float64()/2 - 0.2
		volatility := between(1e-3, 2) / math.Sqrt(years)
		run := fmt.Sprintf("case=%s/variant=simd/spes=1/paths=%d/seed=%d", Kernel.Cases[i%3], paths, i)
		terms := fmt.Sprintf("type=%s/spot=%g/strike=%g/rate=%g/volatility=%g/years=%g",
			types[i%2], spot, strike, rate, volatility, years)
		kerneltest.Run(t, Kernel, run+"/"+terms, kernels.Options{})
	}
}

// Each lane adds 2²³ payoffs, as many as leave a sum in single precision a third short.
func TestLongSumDoesNotDrift(t *testing.T) {
	r := kerneltest.Run(t, Kernel, "case=cartesian/spes=1/paths=33554436/volatility=0.001", kernels.Options{})
	price, _ := r.Metric("price")
	want, _ := r.Metric("black-scholes")
	se, _ := r.Metric("standard-error")
	if !(math.Abs(price-want) < 4*se && se < 2e-5) {
		t.Errorf("the price is %.8g ± %.2g, not %.8g", price, se, want)
	}
}

func TestRefuses(t *testing.T) {
	for keys, want := range map[string]string{
		"volatility=20":         "from 0.0001 to 5",
		"spot=nan":              "spot is nan",
		"rate=5%":               "rate is 5%",
		"volatility=1/years=25": "lower one of them",
	} {
		kerneltest.Refuses(t, Kernel, keys, kernels.Options{}, want)
	}
}

func TestWithoutFittedShapes(t *testing.T) {
	having := map[string][]string{overlap: {"unrolled"}}
	kerneltest.Without(t, Kernel, "case=cartesian/paths=5003/spes=2", having)
	having[packing] = Kernel.Variants
	kerneltest.Without(t, Kernel, "case=polar/paths=5003/spes=2", having)
	kerneltest.Check(t, Kernel, "case=polar/paths=400000/spes=2/without=packing")
}
