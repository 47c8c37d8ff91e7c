package fft

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/internal/simd"
)

// A transformer is either kind of plan.
type transformer interface {
	Forward(dst, src []complex64) error
	Inverse(dst, src []complex64) error
}

// implementations returns every way to transform n points, by name.
func implementations(t testing.TB, n int) map[string]transformer {
	plain, err := NewPlainPlan(n)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]transformer{"plain": plain}
	for _, level := range simd.Levels() {
		plan, err := newPlan(n, 1, level)
		if err != nil {
			t.Fatal(err)
		}
		all[level.String()] = plan
	}
	return all
}

// sizesUpTo lists every valid size up to limit.
func sizesUpTo(limit int) (sizes []int) {
	for n := 1; n <= limit; n = sizeAbove(n) {
		sizes = append(sizes, n)
	}
	return sizes
}

func noise(n int) []complex64 {
	rng := rand.New(rand.NewPCG(uint64(n), 1))
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex(2*rng.Float32()-1, 2*rng.Float32()-1)
	}
	return x
}

func widen(x []complex64) []complex128 {
	wide := make([]complex128, len(x))
	for i, v := range x {
		wide[i] = complex128(v)
	}
	return wide
}

// checkClose compares got with scale·want. The root-mean-square error of a
// well-rounded FFT grows as √(log n), and is near 2⁻²³ at 2²⁴ points.
func checkClose(t *testing.T, what string, got []complex64, want []complex128, scale float64) {
	t.Helper()
	var errSum, sum float64
	for i, w := range want {
		w *= complex(scale, 0)
		d := complex128(got[i]) - w
		errSum += real(d)*real(d) + imag(d)*imag(d)
		sum += real(w)*real(w) + imag(w)*imag(w)
	}
	relativeError := math.Sqrt(errSum / sum)
	if !(relativeError < 3e-7) {
		t.Errorf("%s of %d points: relative error %.3g", what, len(got), relativeError)
	}
}

// checkAgainstGonum runs both directions of each implementation, on buffers
// that start offset points into an allocation and lie between sentinels.
func checkAgainstGonum(t *testing.T, n, offset int, all map[string]transformer) {
	t.Helper()
	const sentinel, margin = 7 + 7i, 32
	src := noise(offset + n)[offset:]
	saved := slices.Clone(src)
	oracle := fourier.NewCmplxFFT(n)
	forward := oracle.Coefficients(nil, widen(src))
	inverse := oracle.Sequence(nil, widen(src))
	for name, p := range all {
		buffer := slices.Repeat([]complex64{sentinel}, margin+offset+n+margin)
		dst := buffer[margin+offset:][:n]
		if err := p.Forward(dst, src); err != nil {
			t.Fatal(err)
		}
		checkClose(t, name+" forward", dst, forward, 1)
		if err := p.Inverse(dst, src); err != nil {
			t.Fatal(err)
		}
		checkClose(t, name+" inverse", dst, inverse, 1/float64(n))
		outside := slices.Delete(buffer, margin+offset, margin+offset+n)
		overran := slices.ContainsFunc(outside, func(x complex64) bool { return x != sentinel })
		if overran || !slices.Equal(src, saved) {
			t.Errorf("%s of %d points wrote outside its output", name, n)
		}
	}
}

func TestEverySmallSize(t *testing.T) {
	for i, n := range sizesUpTo(1 << 13) {
		checkAgainstGonum(t, n, i%3, implementations(t, n))
	}
}

// The planner favours some routines over others, so try the rest as well.
func TestEveryRoutine(t *testing.T) {
	for _, level := range simd.Levels() {
		all := routinesFor[level]
		check := func(leaf leafRoutine, merges ...mergeRoutine) {
			n := leaf.radix
			for _, m := range merges {
				n *= m.radix
			}
			factors := factorisation{lanes: all.lanes, leaf: leaf, merges: merges}
			p := &Plan{n: n, passes: newPasses(n, 1, factors)}
			name := fmt.Sprint(level, " leaf ", leaf.radix)
			checkAgainstGonum(t, n, 1, map[string]transformer{name: p})
		}
		for _, leaf := range all.leaves {
			for _, m := range all.merges {
				check(leaf, all.merges[2], m, m)
			}
		}
	}
}

// A transform of a few impulses is a sum of roots, which checks a size too large
// for gonum to be quick.
func TestLargeSizes(t *testing.T) {
	for _, n := range []int{1 << 20, 531441} {
		src, dst := make([]complex64, n), make([]complex64, n)
		want := make([]complex128, n)
		for _, j := range []int{n/3 + 1, n - 7} {
			src[j] = 1 + 2i
			for k := range want {
				want[k] += (1 + 2i) * root(j*k%n, n)
			}
		}
		p, err := NewPlan(n, 0)
		if err != nil {
			t.Fatal(err)
		}
		if err := p.Forward(dst, src); err != nil {
			t.Fatal(err)
		}
		checkClose(t, "forward", dst, want, 1)
	}
}

func TestLargeSizesAreVectorised(t *testing.T) {
	// A factorisation for n extends to 2n, 3n and 5n, so the small sizes prove the rest.
	for _, level := range simd.Levels()[1:] {
		for _, n := range sizesUpTo(1 << 10) {
			if n > 128 && len(factorisations(n, routinesFor[simd.AVX2:level+1])) == 0 {
				t.Errorf("%v has no vector routines for %d points", level, n)
			}
		}
	}
}

func TestThreadsGiveTheSameBits(t *testing.T) {
	for _, n := range []int{1 << 15, 1 << 16, 48000, 59049, 78125} {
		all := make(map[string]transformer)
		for _, level := range simd.Levels() {
			src := noise(n)
			want, got := make([]complex64, n), make([]complex64, n)
			one, _ := newPlan(n, 1, level)
			many, _ := newPlan(n, 3, level)
			if err := one.Forward(want, src); err != nil {
				t.Fatal(err)
			}
			if err := many.Forward(got, src); err != nil {
				t.Fatal(err)
			}
			if many.passes.threads < 2 || !slices.Equal(got, want) {
				t.Errorf("%v, %d points: %d threads do not match one", level, n, many.passes.threads)
			}
			all[level.String()] = many
		}
		checkAgainstGonum(t, n, 0, all)
	}
}

func TestConcurrentCalls(t *testing.T) {
	const n = 1125 // needs scratch space
	p, _ := NewPlan(n, 0)
	var calls sync.WaitGroup
	for i := range 4 {
		src := noise(n + i)[:n]
		want, got := make([]complex64, n), make([]complex64, n)
		if err := p.Forward(want, src); err != nil {
			t.Fatal(err)
		}
		calls.Go(func() {
			for range 500 {
				err := p.Forward(got, src)
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("a concurrent call gave another answer (error %v)", err)
					return
				}
			}
		})
	}
	calls.Wait()
}

func TestSmallCallsDoNotAllocate(t *testing.T) {
	for _, n := range []int{1, 60, 625, 1000, 16384} {
		p, _ := NewPlan(n, 0)
		src, dst := noise(n), make([]complex64, n)
		allocs := testing.AllocsPerRun(100, func() { _ = p.Inverse(dst, src) })
		if allocs != 0 {
			t.Errorf("%d points: %v allocations a call", n, allocs)
		}
	}
}

func TestRefusedSizes(t *testing.T) {
	for n, want := range map[int]string{
		0:           "out of range",
		-8:          "out of range",
		2 * MaxSize: "out of range",
		7:           "are 6 and 8",
		MaxSize - 1: "and 134217728",
	} {
		_, err := NewPlan(n, 1)
		_, plainErr := NewPlainPlan(n)
		for _, err := range []error{err, plainErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("size %d: got error %v, want one with %q", n, err, want)
			}
		}
	}
}

func TestRefusedBuffers(t *testing.T) {
	const n = 64
	x := noise(2 * n)
	for name, p := range implementations(t, n) {
		for _, c := range []struct {
			dst, src []complex64
			want     string
		}{
			{nil, x[:n], "the output 0"},
			{x[:n], x[n+1:], "the input has 63"},
			{x[:n], x[:n], "overlap"},
			{x[:n], x[n-1:][:n], "overlap"},
			{x[n-1:][:n], x[:n], "overlap"},
		} {
			for _, err := range []error{p.Forward(c.dst, c.src), p.Inverse(c.dst, c.src)} {
				if err == nil || !strings.Contains(err.Error(), c.want) {
					t.Errorf("%s: got error %v, want one with %q", name, err, c.want)
				}
			}
		}
		if !slices.Equal(x, noise(2*n)) {
			t.Fatalf("%s wrote to a buffer that it refused", name)
		}
		y := noise(2 * n)
		if err := p.Forward(y[:n], y[n:]); err != nil {
			t.Errorf("%s refused adjacent buffers: %v", name, err)
		}
	}
}

func TestTwiddle(t *testing.T) {
	for k, want := range map[int]complex128{0: 1, 2: -1i, -2: 1i, 4: -1, 8e8 + 2: -1i} {
		checkClose(t, "twiddle", []complex64{Twiddle(k, 8)}, []complex128{want}, 1)
	}
}

func BenchmarkForward(b *testing.B) {
	longrun.Mark(b)
	for _, n := range []int{64, 1000, 1024, 4096, 16384, 1 << 20} {
		src, dst := noise(n), make([]complex64, n)
		all := implementations(b, n)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			b.Run(fmt.Sprintf("n=%d/path=%s", n, name), func(b *testing.B) {
				p := all[name]
				for b.Loop() {
					_ = p.Forward(dst, src)
				}
				b.ReportMetric(Flops(n)*float64(b.N)/b.Elapsed().Seconds(), "flop/s")
			})
		}
	}
}
