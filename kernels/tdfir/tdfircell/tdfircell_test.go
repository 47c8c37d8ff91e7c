package tdfircell

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/testenv"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

func TestConformance(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"filters=1/samples=1/taps=1/spes=1",
		"filters=3/samples=5/taps=37/spes=2",
		"filters=5/samples=61/taps=7/spes=16",
		"filters=2/samples=9001/taps=3/spes=1",
		"filters=1/samples=4400/taps=301/spes=1/variant=unrolled",
		"filters=1/samples=4000/taps=4700/spes=1/variant=tuned",
		"filters=1/samples=4095/taps=257/spes=1/variant=unrolled",
	)
}

func TestRandomShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 12 {
		keys := fmt.Sprintf("variant=%s/filters=%d/samples=%d/taps=%d/spes=%d", Kernel.Variants[i%4],
			1+random.IntN(9), 1+random.IntN(150), 1+random.IntN(40), 1+random.IntN(3))
		kerneltest.Check(t, Kernel, keys)
	}
}

func TestOfficialDataSets(t *testing.T) {
	for _, set := range []string{"1", "2"} {
		path := func(part string) string { return testenv.Data(t, "hpec-tdfir/"+set+"-tdFir-"+part+".dat") }
		read := func(path string) tdfir.Matrix {
			m, err := readDat(path)
			if err != nil {
				t.Fatal(err)
			}
			return m
		}
		in := []string{path("input"), path("filter")}
		want := read(path("answer"))
		out := filepath.Join(t.TempDir(), "out.dat")
		for _, variant := range Kernel.Variants {
			r := kerneltest.Run(t, Kernel, "spes=1/variant="+variant, kernels.Options{In: in, Out: out})
			if err := tdfir.Verify(read(out), want, r.Experiment.Int("taps")); err != nil {
				t.Errorf("set %s, %s: %v", set, variant, err)
			}
		}
	}
}

func TestTunedNearsThePeak(t *testing.T) {
	const peak = 19.2e9
	for set, least := range map[string]float64{"set1": 0.95, "set2": 0.80} {
		share := kerneltest.Fast(t, Kernel, "variant=tuned/spes=1/case="+set).Rate() / peak
		if share < least || share > 1 {
			t.Errorf("%s reaches %.3f of the peak, want %.2f", set, share, least)
		}
	}
}

func TestArrays(t *testing.T) {
	file := func(data []complex64, shape ...int) string {
		path := filepath.Join(t.TempDir(), "in.npy")
		if err := arrays.Write(path, arrays.Array[complex64]{Shape: shape, Data: data}); err != nil {
			t.Fatal(err)
		}
		return path
	}
	signal := file([]complex64{1, -1, 2i}, 3)
	bank := file([]complex64{1, 1, 1i, 0}, 2, 2)
	out := filepath.Join(t.TempDir(), "out.npy")
	kerneltest.Run(t, Kernel, "", kernels.Options{In: []string{signal, bank}, Out: out})
	got, err := arrays.Read[complex64](out)
	if err != nil || !slices.Equal(got.Data, []complex64{1, 0, -1 + 2i, 2i, 1i, -1i, -2, 0}) {
		t.Errorf("got %v, %v", got, err)
	}
	huge, faint := file([]complex64{1e30}, 1), file([]complex64{1e-20}, 1)
	for want, in := range map[string][]string{
		"NaN":         {signal, file([]complex64{complex(float32(math.NaN()), 0)}, 1)},
		"one for all": {file(make([]complex64, 3), 3, 1), bank},
		"overflow":    {huge, huge},
		"underflow":   {huge, file([]complex64{1e-40}, 1)},
		"scale it up": {faint, faint},
		"is a column": {file(make([]complex64, 5), 5, 1), signal},
	} {
		kerneltest.Refuses(t, Kernel, "", kernels.Options{In: in}, want)
	}
}

func TestRefusals(t *testing.T) {
	kerneltest.Refuses(t, Kernel, "filters=1/samples=60000000/taps=60000000", kernels.Options{}, "x taps")
	kerneltest.Refuses(t, Kernel, "filters=4194304/samples=64", kernels.Options{}, "the output would have")
	for _, name := range []string{"out.dat", "out.npy"} {
		e, _ := Kernel.Parse("tdfir")
		out := filepath.Join(t.TempDir(), "absent", name)
		if _, _, err := kernels.Prepare(e, kernels.Options{Out: out}); err == nil {
			t.Errorf("%s in an absent folder is not refused before the run", name)
		}
	}
}

func TestTheTwoAnswersAgree(t *testing.T) {
	for _, size := range [][2]int{{65, 65}, {2000, 100}, {70, 1000}, {157, 100}} {
		samples, taps := size[0], size[1]
		p := &problem{
			samples: samples, taps: taps,
			signals: noise(2, samples, 1), bank: noise(2, taps, 2), out: tdfir.New(2, samples+taps-1),
		}
		tdfir.ConvolvePlain(p.out, p.signals, p.bank)
		if err := p.Verify(); err != nil {
			t.Error(size, err)
		}
		p.out.Data[99] *= 1.01
		if p.Verify() == nil {
			t.Error(size, "a wrong sample passed")
		}
	}
}

func TestZerosFailForTheLongestFilters(t *testing.T) {
	const taps = 900_000 // HPEC's own tolerance for this many exceeds the wanted value
	for _, samples := range []int{1, taps} {
		p := &problem{filters: 1, samples: samples, taps: taps}
		if err := p.Load(); err != nil {
			t.Fatal(err)
		}
		if p.Verify() == nil {
			t.Errorf("%d samples, %d taps: an output of zeros passes", p.samples, p.taps)
		}
	}
}

// The terms of white noise cancel by chance, and those of an alternating filter on a constant signal cancel in pairs.
func TestLongFiltersWhoseTermsCancel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	white := func(int) complex64 { return complex64(complex(random.NormFloat64(), random.NormFloat64())) }
	constant := func(int) complex64 { return 1000.1 - 300.7i }
	alternating := func(i int) complex64 { return complex(float32(1-i%2*2), 0) * (0.3 + 0.7i) }
	file := func(n int, sample func(i int) complex64) string {
		data := make([]complex64, n)
		for i := range data {
			data[i] = sample(i)
		}
		path := filepath.Join(t.TempDir(), "in.npy")
		if err := arrays.Write(path, arrays.Array[complex64]{Shape: []int{n}, Data: data}); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for _, keys := range []string{"variant=reference", "variant=simd", "variant=tuned", "machine=host"} {
		kerneltest.Run(t, Kernel, keys, kernels.Options{In: []string{file(700, white), file(600, white)}})
		kerneltest.Run(t, Kernel, keys, kernels.Options{In: []string{file(700, constant), file(601, alternating)}})
		// With equal terms, the rounding errors add up instead.
		kerneltest.Run(t, Kernel, keys, kernels.Options{In: []string{file(700, constant), file(600, constant)}})
	}
	long := kernels.Options{In: []string{file(40_000, white), file(30_000, white)}}
	p := kerneltest.Solve(t, Kernel, "machine=host", long).(*problem)
	if err := p.Verify(); err != nil {
		t.Fatal(err)
	}
	clear(p.out.Data)
	if p.Verify() == nil {
		t.Error("an output of zeros passes")
	}
}

func TestQuickCheckNoticesAWrongSample(t *testing.T) {
	for _, keys := range []string{
		"case=set1", "case=set2", "filters=1/samples=100000/taps=1", "filters=1000/samples=32/taps=4",
		"filters=9/samples=10/taps=3000", "filters=3/samples=4000/taps=4000",
	} {
		p := kerneltest.Solve(t, Kernel, "machine=host/threads=2/"+keys, kernels.Options{}).(*problem)
		if !p.foldsAgree() {
			t.Errorf("%s: the right output fails", keys)
		}
		p.out.Row(p.filters - 1)[p.out.Cols/2] *= 1.01
		if p.Verify() == nil {
			t.Errorf("%s: a wrong sample passes", keys)
		}
	}
}

func Example() {
	e, _ := Kernel.Parse("tdfir/case=set2/spes=1")
	r, err := kernels.Run(context.Background(), e, kernels.Options{})
	fmt.Printf("%.1f GFLOP/s, %v\n", r.Rate()/1e9, err)
	// Output: 10.5 GFLOP/s, <nil>
}

// These sizes are near maxTerms, and give even the first and the last spot over half a million terms.
func TestSpotsRejectZerosFromTheLongestFilters(t *testing.T) {
	const samples, taps = 8_000_000, 540_000
	white := func(n int, seed uint64) tdfir.Matrix {
		return tdfir.Matrix{Rows: 1, Cols: n, Data: kit.ComplexNoise(n, seed, -1, 1)}
	}
	p := &problem{
		filters: 1, samples: samples, taps: taps,
		signals: white(samples, 1), bank: white(taps, 2), out: tdfir.New(1, samples+taps-1),
	}
	if p.checkSpots() == nil {
		t.Error("an output of zeros passes")
	}
}
