package peak

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestReachesThePeak(t *testing.T) {
	for keys, gflops := range map[string]float64{
		"case=sp/spes=8": 204.8, "case=dp/spes=8": 14.6, "case=dp/spes=16": 29.2,
		"case=dp/spes=16/machine=qs22": 204.8, "case=sp/spes=16/machine=mercury-2.4": 307.2,
	} {
		got := kerneltest.Check(t, Kernel, keys).Rate() / 1e9
		if math.Abs(got/gflops-1) > 0.01 {
			t.Errorf("%s reaches %.1f GFLOP/s, want %.1f", keys, got, gflops)
		}
	}
}

func TestConforms(t *testing.T) { kerneltest.Conform(t, Kernel, "case=sp/spes=1", "case=dp/spes=2") }

func TestVerifyNamesTheWrongLane(t *testing.T) {
	for precision, want := range map[string]string{
		"sp": "lane 3 of sum 1 on SPE 1 is 0, not 32000",
		"dp": "lane 1 of sum 3 on SPE 2 is 0, not 32000",
	} {
		p := kerneltest.Solve(t, Kernel, "spes=3/case="+precision, kernels.Options{}).(*problem)
		p.sums[71] = 0
		if err := p.Verify(); err == nil || err.Error() != want {
			t.Errorf("%s gives %v, want %s", precision, err, want)
		}
	}
}

func Example() {
	e, _ := Kernel.Parse("peak/case=dp/spes=1")
	r, _ := kernels.Run(context.Background(), e, kernels.Options{})
	fmt.Printf("%.2f GFLOP/s\n", r.Rate()/1e9)
	// Output: 1.83 GFLOP/s
}
