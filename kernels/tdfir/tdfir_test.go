package tdfir

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/finite"
	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/simd"
)

var nan = complex(float32(math.NaN()), float32(math.NaN()))

// A size is that of a problem, with one signal and one filter in each row.
type size struct{ rows, samples, taps int }

// guarded returns a matrix of small integers, whose sums are exact in any order,
// with NaN on both sides; and all that storage.
func guarded(r *rand.Rand, rows, cols int) (Matrix, []complex64) {
	lead := 100 + r.IntN(8)
	all := slices.Repeat([]complex64{nan}, 2*lead+rows*cols)
	m := Matrix{Rows: rows, Cols: cols, Data: all[lead:][:rows*cols]}
	for i := range m.Data {
		m.Data[i] = complex(float32(r.IntN(31)-15), float32(r.IntN(31)-15))
	}
	return m, all
}

// eachImplementation calls check after each way of computing out.
func eachImplementation(out, signals, filters Matrix, check func(name string)) {
	spoil := func() {
		for i := range out.Data {
			out.Data[i] = nan
		}
	}
	spoil()
	ConvolvePlain(out, signals, filters)
	check("plain")
	for _, level := range simd.Levels() {
		for _, threads := range []int{1, 3} {
			spoil()
			convolve(level, &out, &signals, &filters, threads)
			check(fmt.Sprintf("%v on %d threads", level, threads))
		}
	}
}

// convolutionAt returns output n of a signal and a filter, by the definition.
func convolutionAt(signal, filter []complex64, n int) (sum complex64) {
	first := max(n-len(signal)+1, 0)
	last := min(n, len(filter)-1)
	for k := first; k <= last; k++ {
		sum += filter[k] * signal[n-k]
	}
	return sum
}

func TestAnySize(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	sizes := []size{
		{0, 5, 5}, {1, 100000, 1}, {1, 1, 100000}, {1, 1000, 1000}, {7, 333, 901}, {500, 30, 9}, {2000, 13, 5},
	}
	for length := 1; length <= 200; length++ {
		for taps := 1 + length%3; taps <= 35; taps += 3 {
			sizes = append(sizes, size{rows: 2, samples: length, taps: taps})
		}
		sizes = append(sizes, size{rows: 1 + r.IntN(3), samples: 1 + r.IntN(500), taps: length})
	}
	isNaN := func(v complex64) bool { return math.IsNaN(float64(real(v))) }
	for _, s := range sizes {
		signals, _ := guarded(r, s.rows, s.samples)
		filters, _ := guarded(r, s.rows, s.taps)
		out, all := guarded(r, s.rows, s.samples+s.taps-1)
		for i := range out.Data {
			row, n := i/out.Cols, i%out.Cols
			out.Data[i] = convolutionAt(signals.Row(row), filters.Row(row), n)
		}
		want := slices.Clone(all)
		eachImplementation(out, signals, filters, func(name string) {
			for i, w := range want {
				got := all[i]
				bothNaN := isNaN(got) && isNaN(w)
				if got != w && !bothNaN {
					t.Fatalf("%s, size %v: storage[%d] = %v, want %v", name, s, i, got, w)
				}
			}
		})
	}
}

func TestShortRowAtTheStartOfAPage(t *testing.T) {
	signals, filters, out := randomProblem(1, shortWork/minTaps, minTaps)
	want := New(1, out.Cols)
	ConvolvePlain(want, signals, filters)
	signals.Data = append(make([]complex64, 0, 1<<14), signals.Data...) // this large, it starts on a page
	eachImplementation(out, signals, filters, func(name string) {
		if err := Verify(out, want, minTaps); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	})
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	signals, filters, one := randomProblem(3, 2000, 77)
	many := New(one.Rows, one.Cols)
	Convolve(one, signals, filters, 1)
	Convolve(many, signals, filters, 7)
	if !slices.Equal(one.Data, many.Data) {
		t.Error("the results differ")
	}
}

func TestSmallCallsAllocateNothing(t *testing.T) {
	signals, filters, out := randomProblem(2, 100, 5)
	allocs := testing.AllocsPerRun(100, func() { Convolve(out, signals, filters, 0) })
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestBadShapes(t *testing.T) {
	for want, in := range map[string]struct{ signals, filters Matrix }{
		"2 signals but 3 filters": {New(2, 5), New(3, 2)},
		"0 taps":                  {New(2, 5), New(2, 0)},
		"do not make a 2x5":       {Matrix{Rows: 2, Cols: 5}, New(2, 2)},
	} {
		_, err := NewOutput(in.signals, in.filters)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	defer func() {
		got := recover()
		if got != "tdfir: the output is 2x5, not 2x6" {
			t.Errorf("got panic %v", got)
		}
	}()
	Convolve(New(2, 5), New(2, 5), New(2, 2), 1)
}

// oneRow returns a matrix that shares its storage with values.
func oneRow(values ...complex64) Matrix { return Matrix{Rows: 1, Cols: len(values), Data: values} }

func TestVerify(t *testing.T) {
	const taps = 100 // a tolerance of 1.19e-4
	for _, c := range []struct {
		got, want complex64
		ok        bool
	}{
		{300.05 + 400.05i, 300 + 400i, true},
		{300.07 + 400i, 300 + 400i, false},
		{300 + 399.93i, 300 + 400i, false},
		{1e-4, 0, true},
		{2e-4i, 0, false},
		{complex(1, imag(nan)), 1, false},
		{1, nan, false},
		{1, complex(float32(math.Inf(1)), 0), false},
	} {
		err := Verify(oneRow(c.got), oneRow(c.want), taps)
		if (err == nil) != c.ok {
			t.Errorf("%v against %v: got %v", c.got, c.want, err)
		}
	}
	if Verify(New(2, 3), New(3, 2), taps) == nil {
		t.Error("a wrong shape passes")
	}
	err := Verify(Matrix{Rows: 2, Cols: 3}, New(2, 3), taps)
	if err == nil || err.Error() != "0 elements do not make a 2x3 matrix" {
		t.Errorf("a result without its elements: got %v", err)
	}
}

func randomProblem(rows, samples, taps int) (signals, filters, out Matrix) {
	r := rand.New(rand.NewPCG(2, 2))
	signals, filters = New(rows, samples), New(rows, taps)
	for _, data := range [][]complex64{signals.Data, filters.Data} {
		for i := range data {
			data[i] = complex(r.Float32(), r.Float32())
		}
	}
	return signals, filters, New(rows, samples+taps-1)
}

func BenchmarkConvolve(b *testing.B) {
	longrun.Mark(b)
	for _, s := range []size{{64, 4096, 128}, {20, 1024, 12}, {1, 16, 3}} {
		signals, filters, out := randomProblem(s.rows, s.samples, s.taps)
		for _, threads := range []int{1, 2} {
			name := fmt.Sprintf("filters=%d/samples=%d/taps=%d/threads=%d", s.rows, s.samples, s.taps, threads)
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					Convolve(out, signals, filters, threads)
				}
				b.ReportMetric(Flops(s.rows, s.samples, s.taps)*float64(b.N)/b.Elapsed().Seconds(), "flop/s")
			})
		}
	}
}

func TestNaNAndInfinityReachOnlyTheirOwnOutputs(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	oddities := []complex64{nan, complex(float32(math.Inf(1)), 1)}
	length := func(octaves int) int {
		longest := 1 << r.IntN(octaves)
		return 1 + r.IntN(longest)
	}
	for trial := range 400 {
		signals, _ := guarded(r, 3, length(10))
		filters, _ := guarded(r, 3, length(8))
		spoilt, clean := signals, filters
		if trial%2 == 0 {
			spoilt, clean = filters, signals
		}
		at := r.IntN(spoilt.Cols)
		spoilt.Row(1)[at] = oddities[r.IntN(2)]
		out, _ := NewOutput(signals, filters)
		eachImplementation(out, signals, filters, func(name string) {
			for i := range out.Data {
				row, n := i/out.Cols, i%out.Cols
				reached := row == 1 && n >= at && n < at+clean.Cols
				if finite.Is(out.Data[i]) == reached {
					t.Fatalf("%s, %d samples and %d taps, spoilt at %d: output %d is %v",
						name, signals.Cols, filters.Cols, at, i, out.Data[i])
				}
			}
		})
	}
}

func TestOutputMayOverlapAnInput(t *testing.T) {
	tuned := func(out, signals, filters Matrix) { Convolve(out, signals, filters, 1) }
	for _, convolve := range []func(out, signals, filters Matrix){ConvolvePlain, tuned} {
		out := oneRow(1, 2, 3, 0)
		convolve(out, oneRow(out.Data[:3]...), oneRow(out.Data[:2]...))
		if want := []complex64{1, 4, 7, 6}; !slices.Equal(out.Data, want) {
			t.Errorf("got %v, want %v", out.Data, want)
		}
	}
}
