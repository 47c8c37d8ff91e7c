package gemm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/simd"
)

// padded returns a matrix of small integers, whose sums are exact in any order,
// with NaN before it, after it and between its columns; and all that storage.
func padded(r *rand.Rand, rows, cols int) (Matrix, []float64) {
	const trail = 32
	gap := r.IntN(2) * r.IntN(9) // often none
	stride := max(rows+gap, 1)
	lead := r.IntN(9)
	all := slices.Repeat([]float64{math.NaN()}, lead+stride*cols+trail)
	length := max(stride*(cols-1)+rows, 0)
	m := Matrix{Rows: rows, Cols: cols, Stride: stride, Data: all[lead:][:length]}
	for j := range cols {
		col := m.Col(j)
		for i := range rows {
			col[i] = float64(r.IntN(201) - 100)
		}
	}
	return m, all
}

// productOf returns c = ab, or c = aᵀb, at one level of SIMD. It has its own copies of the matrices' headers.
func productOf(c, a, b Matrix, trans bool, level simd.Level) *product {
	return &product{c: &c, a: &a, b: &b, trans: trans, level: level}
}

// checkProduct holds every implementation to gonum's answer.
func checkProduct(t *testing.T, r *rand.Rand, m, n, k int, trans bool) {
	t.Helper()
	rows, cols := m, k
	op := blas.NoTrans
	plain := MulPlain
	if trans {
		rows, cols = k, m
		op = blas.Trans
		plain = MulTransPlain
	}
	a, _ := padded(r, rows, cols)
	b, _ := padded(r, k, n)
	c, all := padded(r, m, n)
	before := slices.Clone(all)
	// gonum is row-major, so it computes the transpose.
	const alpha, beta = 1, 0
	gonum.Implementation{}.Dgemm(blas.NoTrans, op, n, m, k,
		alpha, b.Data[:cap(b.Data)], b.Stride, a.Data[:cap(a.Data)], a.Stride,
		beta, c.Data, c.Stride)
	want := slices.Clone(all)

	try := func(name string, mul func()) {
		t.Helper()
		copy(all, before)
		mul()
		for i, w := range want {
			bothNaN := math.IsNaN(all[i]) && math.IsNaN(w)
			if all[i] != w && !bothNaN {
				t.Fatalf("%s, m=%d n=%d k=%d trans=%v: storage[%d] = %v, want %v", name, m, n, k, trans, i, all[i], w)
			}
		}
	}
	try("plain", func() { plain(c, a, b) })
	for _, level := range simd.Levels() {
		for _, threads := range []int{1, 2 + r.IntN(11)} {
			p := productOf(c, a, b, trans, level)
			try(fmt.Sprintf("%v on %d threads", level, threads), func() { p.compute(threads) })
		}
	}
}

func TestEveryEdgeOfATile(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for m := range 51 {
		for n := range 18 {
			checkProduct(t, r, m, n, r.IntN(21), false)
			checkProduct(t, r, m, n, r.IntN(21), true)
		}
		checkProduct(t, r, m, 1, 2, true)
	}
}

func TestBlocksAndThreads(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	type shape struct{ m, n, k int }
	shapes := []shape{
		{100, 100, 1950}, {1950, 100, 100}, {59, 1, 19500}, {19500, 1, 59},
		{1, 1, 100000}, {3, 700, 700}, {700, 700, 1}, {301, 33, 530},
	}
	side := func() int { return int(math.Exp2(12 * r.Float64())) }
	for len(shapes) < 60 {
		s := shape{side(), side(), side()}
		isQuick := s.m*s.n*s.k < 4e6 && s.m*s.n < 2e5
		if isQuick {
			shapes = append(shapes, s)
		}
	}
	for _, s := range shapes {
		checkProduct(t, r, s.m, s.n, s.k, false)
		checkProduct(t, r, s.m, s.n, s.k, true)
	}
}

func TestProductWithItself(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	shapes := [][2]int{{0, 49}, {9000, 9}, {3000, 30}, {700, 100}, {300, 120}, {290, 121}, {70, 270}, {33, 401}}
	for n := range 60 {
		shapes = append(shapes, [2]int{r.IntN(100), n})
	}
	for _, shape := range shapes {
		k, n := shape[0], shape[1]
		a, _ := padded(r, k, n)
		want := New(n, n)
		MulTransPlain(want, a, a)
		for _, level := range simd.Levels() {
			for _, threads := range []int{1, 2 + r.IntN(11)} {
				got, _ := padded(r, n, n)
				productOf(got, a, a, true, level).compute(threads)
				if !slices.Equal(got.clone().Data, want.Data) {
					t.Errorf("%v on %d threads: AᵀA is wrong for %dx%d", level, threads, k, n)
				}
			}
		}
	}
}

func TestSmallCallsAllocateNothing(t *testing.T) {
	a, b := New(13, 13), New(13, 13)
	c := New(13, 13)
	allocs := testing.AllocsPerRun(10, func() {
		Mul(c, a, b, 0)
		MulTrans(c, a, b, 0)
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestBadShapesPanic(t *testing.T) {
	for name, a := range map[string]Matrix{
		"wrong shape":  New(4, 3),
		"short data":   {Rows: 4, Cols: 4, Stride: 4, Data: make([]float64, 15)},
		"short stride": {Rows: 4, Cols: 4, Stride: 3, Data: make([]float64, 16)},
		"huge stride":  {Rows: 4, Cols: 4, Stride: math.MaxUint/3 + 1, Data: make([]float64, 16)},
	} {
		for _, mul := range []func(c, a, b Matrix, threads int){Mul, MulTrans} {
			func() {
				defer func() {
					msg, _ := recover().(string)
					if !strings.HasPrefix(msg, "gemm: ") {
						t.Errorf("%s: got panic %q", name, msg)
					}
				}()
				mul(New(4, 4), a, New(4, 4), 1)
			}()
		}
	}
}

func BenchmarkProducts(b *testing.B) {
	longrun.Mark(b)
	for _, s := range []struct {
		name    string
		m, n, k int
	}{
		{"atb", 100, 100, 19500}, {"ab", 19500, 100, 100}, {"atx", 59, 1, 19500},
		{"ab", 4, 4, 4}, {"ab", 48, 48, 48}, {"ab", 1024, 1024, 1024},
	} {
		x := New(s.m, s.k)
		mul := Mul
		if s.name != "ab" {
			x = New(s.k, s.m)
			mul = MulTrans
		}
		y, z := New(s.k, s.n), New(s.m, s.n)
		for _, data := range [][]float64{x.Data, y.Data} {
			for i := range data {
				data[i] = rand.Float64()
			}
		}
		for _, threads := range []int{1, 2} {
			name := fmt.Sprintf("case=%s/m=%d/n=%d/k=%d/threads=%d", s.name, s.m, s.n, s.k, threads)
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					mul(z, x, y, threads)
				}
				flops := 2 * float64(s.m*s.n*s.k)
				b.ReportMetric(flops*float64(b.N)/b.Elapsed().Seconds(), "flop/s")
			})
		}
	}
}

func TestProductMayOverwriteItsOperands(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	a, _ := padded(r, 70, 70)
	want := New(70, 70)
	MulPlain(want, a, a)
	tuned := func(c, a, b Matrix) { Mul(c, a, b, 2) }
	for _, mul := range []func(c, a, b Matrix){MulPlain, tuned} {
		c := a.clone()
		mul(c, c, c)
		if !slices.Equal(c.Data, want.Data) {
			t.Error("squaring a matrix in place gives another result")
		}
	}
	MulTransPlain(want, a, a)
	c := a.clone()
	MulTrans(c, c, c, 2)
	if !slices.Equal(c.Data, want.Data) {
		t.Error("AᵀA in place gives another result")
	}
}

func TestNaNReachesOnlyItsRowAndColumn(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for trial := range 300 {
		m, n := 1+r.IntN(40), 1+r.IntN(20)
		k := 1 + r.IntN(30)
		row, col := r.IntN(m), r.IntN(n)
		trans := trial%2 == 0
		a, b := New(m, k), New(k, n)
		c := New(m, n)
		if trans {
			a = New(k, m)
			a.Set(r.IntN(k), row, math.NaN())
		} else {
			a.Set(row, r.IntN(k), math.NaN())
		}
		b.Set(r.IntN(k), col, math.Inf(1)) // which meets zeros
		for _, level := range simd.Levels() {
			productOf(c, a, b, trans, level).compute(1)
			for at, v := range c.Data {
				i, j := at%m, at/m
				if math.IsNaN(v) != (i == row || j == col) {
					t.Fatalf("%v, m=%d n=%d k=%d trans=%v: element (%d, %d) is %v", level, m, n, k, trans, i, j, v)
				}
			}
		}
	}
}

func TestAViewCannotReachPastItsLastColumn(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("column 2 of a view of two columns can be set")
		}
	}()
	New(4, 4).Slice(0, 4, 0, 2).Set(0, 2, 1)
}
