package gemmcell

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConformance(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"case=atb/m=1/n=1/k=1/spes=6", "case=ab/m=1/n=1/k=1/spes=1", "case=atx/k=1300/spes=4",
		"case=atb/m=103/n=3/k=257/spes=5", "case=atb/m=3/n=51/k=101/spes=16/machine=qs22",
		"case=ab/m=53/n=3/k=163/spes=2", "case=ab/m=3/n=101/k=99/spes=3",
		"case=ab/m=1/n=1/k=410001/spes=2/variant=simd", "case=atb/m=1/n=205001/k=1/spes=1/variant=simd",
		"case=ab/m=51/n=9001/k=1/spes=3/variant=tuned", "case=atb/m=1/n=3301/k=520/spes=2/variant=tuned",
		"case=atb/m=50/n=50/k=3001/spes=1/variant=tuned", "case=ab/m=2999/n=7/k=9/spes=2/variant=tuned",
	)
}

func TestRandomShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 40 {
		kerneltest.Check(t, Kernel, fmt.Sprintf("case=%s/variant=%s/m=%d/n=%d/k=%d/spes=%d",
			Kernel.Cases[i%2], Kernel.Variants[i%5],
			1+random.IntN(70), 1+random.IntN(12), 1+random.IntN(130), 1+random.IntN(6)))
	}
}

func TestWhatIf(t *testing.T) {
	ratio := func(keys, change string) float64 {
		return kerneltest.Fast(t, Kernel, keys+"/"+change).Seconds / kerneltest.Fast(t, Kernel, keys).Seconds
	}
	for _, c := range []struct {
		keys, change string
		least, most  float64
	}{
		{"variant=tuned/spes=1", "spu.dp_stall=0", 1.0 / 7, 1.0 / 5},
		{"variant=tuned/spes=1", "machine=qs22", 1.0 / 7, 1.0 / 5},
		{"variant=reference/spes=1", "spu.dp_stall=0", 0.95, 1}, // bound by latency
		{"variant=reference/spes=1", "machine=qs22", 0.8, 0.9},
		{"variant=reference/spes=1", "memory.peak_gbs=3.2", 1, 1.05},
		{"case=atx/variant=tuned", "memory.peak_gbs=3.2", 7, 8},
		{"variant=unrolled", "clock_ghz=6.4", 0.5, 0.52},
	} {
		got := ratio(c.keys, c.change)
		if got < c.least || got > c.most {
			t.Errorf("%s takes %.3f of its time with %s, want %.3f to %.3f", c.keys, got, c.change, c.least, c.most)
		}
	}
}

func TestFiles(t *testing.T) {
	file := func(data []float64, shape ...int) string {
		path := filepath.Join(t.TempDir(), "in.npy")
		if err := arrays.Write(path, arrays.Array[float64]{Shape: shape, Data: data}); err != nil {
			t.Fatal(err)
		}
		return path
	}
	a := file([]float64{1, 2, 3, 4, 5, 6}, 2, 3)
	out := filepath.Join(t.TempDir(), "c.npy")
	for _, c := range []struct {
		keys, b string
		shape   []int
		want    []float64
	}{
		{"case=ab/variant=tuned", file([]float64{1, 0, 0, 1, 1, 1}, 3, 2), []int{2, 2}, []float64{4, 5, 10, 11}},
		{"case=atb", file([]float64{1, 0, 1, 1}, 2, 2), []int{3, 2}, []float64{5, 4, 7, 5, 9, 6}},
		{"case=atx/machine=host", file([]float64{1, 10}, 2), []int{3}, []float64{41, 52, 63}},
		{"case=ab/variant=simd", file([]float64{1, math.Inf(1), 1}, 3), []int{2}, []float64{math.Inf(1), math.Inf(1)}},
	} {
		kerneltest.Run(t, Kernel, c.keys, kernels.Options{In: []string{a, c.b}, Out: out})
		got, err := arrays.Read[float64](out)
		if err != nil || !slices.Equal(got.Shape, c.shape) || !slices.Equal(got.Data, c.want) {
			t.Errorf("%s gives %v, %v", c.keys, got, err)
		}
	}
	row := file([]float64{1, 10}, 2)
	kerneltest.Run(t, Kernel, "case=ab", kernels.Options{In: []string{row, a}, Out: out})
	got, err := arrays.Read[float64](out)
	if err != nil || !slices.Equal(got.Shape, []int{3}) || !slices.Equal(got.Data, []float64{41, 52, 63}) {
		t.Errorf("a vector times a matrix gives %v, %v", got, err)
	}
	// Whether this overflows depends on the order of the sum.
	for _, keys := range []string{"variant=simd", "variant=tuned", "machine=host"} {
		in := []string{file([]float64{1e308, 1e308, -1e308, -1e308}, 4), file([]float64{1, 1, 1, 1}, 4)}
		kerneltest.Run(t, Kernel, "case=ab/"+keys, kernels.Options{In: in})
	}
	faint := kernels.Options{In: []string{file([]float64{1e-310}, 1), file([]float64{1e300}, 1)}}
	kerneltest.Refuses(t, Kernel, "", faint, "no denormals")
	kerneltest.Run(t, Kernel, "machine=host", faint)
	kerneltest.Refuses(t, Kernel, "m=4000/n=4000/k=4000", kernels.Options{}, "variant=tuned")
	kerneltest.Refuses(t, Kernel, "m=16384/n=16384/k=16384", kernels.Options{}, "machine=host")
	kerneltest.Refuses(t, Kernel, "case=ab", kernels.Options{In: []string{a, a}}, "case=atb fits them")
	kerneltest.Refuses(t, Kernel, "m=7", kernels.Options{In: []string{a, a}}, "the input has 3")
	kerneltest.Refuses(t, Kernel, "", kernels.Options{In: []string{a, a}, Out: a}, "overwrite")
	kerneltest.Refuses(t, Kernel, "", kernels.Options{Out: "c.png"}, ".npy")
	kerneltest.Refuses(t, Kernel, "case=atx/n=2", kernels.Options{}, "use case=atb")
	kerneltest.Refuses(t, Kernel, "m=100000/n=100000", kernels.Options{}, "smaller")
}

func TestVerifyNoticesAWrongElement(t *testing.T) {
	e, _ := Kernel.Parse("gemm/machine=host/m=5/n=4/k=300")
	_, prepared, _ := kernels.Prepare(e, kernels.Options{})
	p := prepared.(*problem)
	native, _ := p.Native()
	native.Run()
	right := slices.Clone(p.c.Data)
	for _, columns := range []int{4, 3, 1} {
		copy(p.c.Data, right)
		if p.verify(columns) != nil {
			t.Errorf("the right product fails in %d columns", columns)
		}
		for _, wrong := range []float64{right[7] + 1e-9, math.NaN()} {
			p.c.Data[7] = wrong
			if p.verify(columns) == nil {
				t.Errorf("%g passes in %d columns", wrong, columns)
			}
		}
		copy(p.c.Data, slices.Concat(right[5:10], right[:5]))
		if p.verify(columns) == nil {
			t.Errorf("swapped columns pass in %d columns", columns)
		}
	}
	huge, tiny := []float64{1e200, 1}, []float64{0, 1e200}
	if !plausible(1e200, huge, tiny, 0) || plausible(2e200, huge, tiny, 0) {
		t.Error("a sum that cannot overflow is misjudged")
	}
}

// The SPU's allowance for denormal numbers would hide the whole of these products.
func TestVerifyOnTheHostAllowsNoFlushing(t *testing.T) {
	for _, operands := range []struct{ a, b []float64 }{
		{a: []float64{1e-310, 1e-310}, b: []float64{1e300, 1e300}},
		{a: []float64{1e308, 1}, b: []float64{0, 3}},
	} {
		p := kerneltest.Solve(t, Kernel, "machine=host/m=1/n=1/k=2", kernels.Options{}).(*problem)
		copy(p.a.Data, operands.a)
		copy(p.b.Data, operands.b)
		p.c.Set(0, 0, floats.Dot(operands.a, operands.b))
		if err := p.Verify(); err != nil {
			t.Errorf("%v: the right product gives %v", operands, err)
		}
		p.c.Set(0, 0, 0)
		if p.Verify() == nil {
			t.Errorf("%v: 0 passes", operands)
		}
	}
}

func TestQuickCheckNoticesAWrongElement(t *testing.T) {
	for _, keys := range []string{"case=atb/m=70/n=50/k=300", "case=ab/m=9000/n=5/k=9", "case=atx/m=59/k=5000"} {
		p := kerneltest.Solve(t, Kernel, "machine=host/threads=2/"+keys, kernels.Options{}).(*problem)
		last := p.n - 1
		floats.Scale(0x1p-60, p.b.Col(last)) // a faint column must not hide behind the others
		floats.Scale(0x1p-60, p.c.Col(last))
		if CheckSums(p.c, p.a, p.b, p.transposed, 2) != nil {
			t.Errorf("%s: the right product fails", keys)
		}
		for _, wrong := range []float64{p.c.At(p.m-1, last) * (1 + 1e-6), math.NaN()} {
			p.c.Set(p.m-1, last, wrong)
			if p.Verify() == nil {
				t.Errorf("%s: %g passes", keys, wrong)
			}
		}
	}
}

func TestCheckSumsIsAsStrictOnAWideProduct(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "machine=host/case=ab/m=2/n=1000000/k=2", kernels.Options{}).(*problem)
	if err := CheckSums(p.c, p.a, p.b, false, 2); err != nil {
		t.Fatal(err)
	}
	last := p.n - 1
	p.c.Set(1, last, p.c.At(1, last)+1e-5)
	if CheckSums(p.c, p.a, p.b, false, 2) == nil {
		t.Error("a wrong element passes")
	}
}

func TestCheckSumsOnAnyNumberOfThreads(t *testing.T) {
	for _, keys := range []string{"case=atb/m=7/n=5/k=30", "case=ab/m=30/n=5/k=7"} {
		p := kerneltest.Solve(t, Kernel, "machine=host/"+keys, kernels.Options{}).(*problem)
		right := p.c.At(3, 2)
		for _, threads := range []int{-1, 0, 1, 3, 100} {
			p.c.Set(3, 2, right)
			if err := CheckSums(p.c, p.a, p.b, p.transposed, threads); err != nil {
				t.Errorf("%s on %d threads: the right product gives %v", keys, threads, err)
			}
			p.c.Set(3, 2, right+1)
			err := CheckSums(p.c, p.a, p.b, p.transposed, threads)
			if err == nil || errors.Is(err, ErrCannotTell) {
				t.Errorf("%s on %d threads: a wrong product gives %v", keys, threads, err)
			}
		}
	}
}

func TestSizesComeFromTheHeaders(t *testing.T) {
	path := filepath.Join(t.TempDir(), "complex.npy")
	if err := arrays.Write(path, arrays.Array[complex64]{Shape: []int{2, 3}, Data: make([]complex64, 6)}); err != nil {
		t.Fatal(err)
	}
	// The elements would be refused, if they were read.
	options := kernels.Options{In: []string{path, path}}
	kerneltest.Refuses(t, Kernel, "", options, "real part")
	kerneltest.Refuses(t, Kernel, "case=atx", options, "use case=atb")
	options.Mode = cellmodel.Fast
	e := kerneltest.Run(t, Kernel, "", options).Experiment
	if e.Int("m") != 3 || e.Int("k") != 2 {
		t.Errorf("fast mode runs %v", e)
	}
}

func Example() {
	e, _ := Kernel.Parse("gemm/case=atx/variant=tuned")
	r, err := kernels.Run(context.Background(), e, kernels.Options{})
	fmt.Printf("%v: %.2f ms, %v\n", r.Experiment, 1e3*r.Seconds, err)
	// Output: gemm/case=atx/variant=tuned/spes=6/machine=ps3: 0.45 ms, <nil>
}
