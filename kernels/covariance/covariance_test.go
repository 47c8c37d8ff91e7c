package covariance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/cellbench/cellbench/kernels/gemm"
)

// sample returns a view whose columns range from constant to free of ties.
func sample(source *rand.Rand, samples, items int) gemm.Matrix {
	x := gemm.New(samples+1, items).Slice(1, samples+1, 0, items)
	for j := range items {
		values := 1 << source.IntN(24)
		for k := range samples {
			x.Set(k, j, 0.1+float64(source.IntN(values))/float64(values))
		}
	}
	return x
}

func TestPearson(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		x := sample(source, 2+source.IntN(200), 1+source.IntN(300))
		fast, plain := Pearson(x, source.IntN(4)), PearsonPlain(x)
		for j := range x.Cols {
			for i := range x.Cols {
				if want := stat.Covariance(x.Col(i), x.Col(j), nil); math.Abs(fast.At(i, j)-want) > 1e-14 || math.Abs(plain.At(i, j)-want) > 1e-14 {
					t.Fatalf("%d by %d: element (%d, %d) is %g and %g, not %g", x.Rows, x.Cols, i, j, fast.At(i, j), plain.At(i, j), want)
				}
			}
		}
	}
}

func TestKendall(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for _, samples := range []int{2, 3, 63, 64, 65, 511, 512, 513, 777, 4096} {
		x := sample(source, samples, min(12, 2+5000/samples))
		if got, want := Kendall(x, source.IntN(4)), KendallPlain(x); !slices.Equal(got.Data, want.Data) {
			t.Errorf("%d samples: got %v, want %v", samples, got.Data, want.Data)
		}
	}
}
