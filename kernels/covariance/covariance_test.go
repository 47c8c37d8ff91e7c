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
			fraction := float64(source.IntN(values)) / float64(values)
			x.Set(k, j, 0.1+fraction)
		}
	}
	return x
}

func TestPearson(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	shapes := [][2]int{{2, 513}, {11, 600}} // samples and items
	for range 8 {
		shapes = append(shapes, [2]int{2 + source.IntN(200), 1 + source.IntN(300)})
	}
	for _, shape := range shapes {
		x := sample(source, shape[0], shape[1])
		fast, plain := Pearson(x, source.IntN(4)), PearsonPlain(x)
		for j := range x.Cols {
			for i := range x.Cols {
				want := stat.Covariance(x.Col(i), x.Col(j), nil)
				if math.Abs(fast.At(i, j)-want) > 1e-14 || math.Abs(plain.At(i, j)-want) > 1e-14 {
					t.Fatalf("%d by %d: element (%d, %d) is %g and %g, not %g",
						x.Rows, x.Cols, i, j, fast.At(i, j), plain.At(i, j), want)
				}
				isConstant := plain.At(j, j) == 0
				if fast.At(i, j) != fast.At(j, i) || (isConstant && fast.At(i, j) != 0) {
					t.Fatalf("element (%d, %d) is unlike its mirror image, or not 0 for a constant", i, j)
				}
			}
		}
	}
}

func TestKendall(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for _, samples := range []int{2, 3, 63, 64, 65, 511, 512, 513, 777, 4096} {
		x := sample(source, samples, min(12, 2+5000/samples))
		got, want := Kendall(x, source.IntN(4)), KendallPlain(x)
		if !slices.Equal(got.Data, want.Data) {
			t.Errorf("%d samples: got %v, want %v", samples, got.Data, want.Data)
		}
	}
}

func TestKendallLeavesOutNaN(t *testing.T) {
	nan := math.NaN()
	x := gemm.Matrix{Rows: 4, Cols: 2, Stride: 4, Data: []float64{1, nan, 2, 3, 4, 0, 5, 1}}
	got, want := Kendall(x, 1).Data, []float64{6, -2, -2, 12}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	source := rand.New(rand.NewPCG(3, 4))
	oddities := []float64{nan, nan, math.Inf(1), math.Inf(-1)}
	for range 100 {
		x := sample(source, 1+source.IntN(100), 4)
		for range source.IntN(4 * x.Rows) {
			row := source.IntN(x.Rows)
			col := source.IntN(x.Cols - 1) // the last item stays finite
			x.Set(row, col, oddities[source.IntN(len(oddities))])
		}
		got, want := Kendall(x, 1), KendallPlain(x)
		if !slices.Equal(got.Data, want.Data) {
			t.Fatalf("%v: got %v, want %v", x, got.Data, want.Data)
		}
	}
}

func TestPearsonIsNaNForOneItemAlone(t *testing.T) {
	const items, bad = 150, 77
	for _, oddity := range []float64{math.NaN(), math.Inf(1)} {
		x := sample(rand.New(rand.NewPCG(5, 6)), 9, items)
		x.Set(8, bad, oddity)
		for _, c := range []gemm.Matrix{Pearson(x, 1), PearsonPlain(x)} {
			for at, v := range c.Data {
				i, j := at%items, at/items
				if math.IsNaN(v) != (i == bad || j == bad) {
					t.Fatalf("with %v, element (%d, %d) is %v", oddity, i, j, v)
				}
			}
		}
	}
	for samples := range 2 {
		for _, items := range []int{1, 600} {
			v := Pearson(gemm.New(samples, items), 1).At(0, 0)
			if !math.IsNaN(v) {
				t.Errorf("%d samples of %d items have the variance %v", samples, items, v)
			}
		}
	}
}
