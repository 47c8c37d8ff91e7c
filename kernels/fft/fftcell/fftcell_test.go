package fftcell

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/kit"
)

// smooth lists the numbers up to a limit whose factors are 2, 3 and 5.
func smooth(limit int) (list []int) {
	for a := 1; a <= limit; a *= 5 {
		for b := a; b <= limit; b *= 3 {
			for n := b; n <= limit; n *= 2 {
				list = append(list, n)
			}
		}
	}
	slices.Sort(list)
	return list
}

func TestEveryVariant(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"n=16/spes=1", "n=64/spes=2/case=inverse", "n=256/spes=16", "n=1024/case=inverse",
		"n=8192/spes=1/case=inverse", // more than one pair of blocks
		"n=2048/spes=16/memory=interleaved",
		"n=512/variant=unrolled/barrier=central", "n=512/variant=simd/barrier=ppe", "n=32768/variant=unrolled")
}

func TestBlocksBuffersAndUnrolling(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 1))
	var names []string
	for range 24 {
		names = append(names, fmt.Sprintf("case=%s/variant=%s/n=1024/spes=%d/block=%d/buffers=%d/unroll=%d",
			Kernel.Cases[random.IntN(2)], Kernel.Variants[1+random.IntN(2)],
			1<<random.IntN(3), 4<<random.IntN(6), 1<<random.IntN(4), 1<<random.IntN(5)))
	}
	kerneltest.Conform(t, Kernel, names...)
}

// In each pair, the key's second value hides more latency than its first.
func TestEachKeyChangesTheTime(t *testing.T) {
	for slow, quick := range map[string]string{
		"block=16":            "block=256",
		"block=256/buffers=1": "block=256/buffers=2",
		"unroll=1":            "unroll=4",
	} {
		a, b := kerneltest.Fast(t, Kernel, "spes=1/"+slow), kerneltest.Fast(t, Kernel, "spes=1/"+quick)
		if a.Seconds < 1.1*b.Seconds {
			t.Errorf("%s takes %g s, and %s %g s", slow, a.Seconds, quick, b.Seconds)
		}
	}
}

func TestOtherLocalStores(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"variant=unrolled/spes=1/n=8192/spu.local_store_kib=64",
		"variant=unrolled/spes=2/n=131072/spu.local_store_kib=1024",
		"variant=tuned/spes=2/n=30000/spu.local_store_kib=64",
		"variant=tuned/spes=1/n=65536/spu.local_store_kib=1024")
}

func TestTunedNeverLosesByBeingGivenMore(t *testing.T) {
	check := func(format string, values ...int) {
		best := math.Inf(1)
		for _, value := range values {
			r := kerneltest.Fast(t, Kernel, fmt.Sprintf("variant=tuned/"+format, value))
			if r.Seconds > best {
				t.Errorf("%v takes %g s, and with less it took %g s", r.Experiment, r.Seconds, best)
			}
			best = min(best, r.Seconds)
		}
	}
	for _, n := range []string{"64", "1000", "8192", "19683"} {
		check("n="+n+"/spes=%d", 1, 2, 3, 4, 5, 7, 8, 9, 13, 16)
	}
	for _, keys := range []string{"n=16384/spes=1", "n=30000/spes=3", "n=131072/spes=8"} {
		check(keys+"/spu.local_store_kib=%d", 64, 128, 256, 512, 1024)
	}
}

// On eight SPEs, the authors' source has 8 gets and 4 puts per SPE and stage, 4
// more puts in the fifth stage from the end, and 16 signals per barrier.
func TestFFTCIssuesTheAuthorsCommands(t *testing.T) {
	const spes, stages = 8, 13
	want := int64(stages*(spes*(8+4)+16) + spes*4)
	got := kerneltest.Fast(t, Kernel, "variant=simd/n=8192").Region.Total().Commands
	if got != want {
		t.Errorf("a transform takes %d DMA commands, want %d", got, want)
	}
}

func TestTunedSizes(t *testing.T) {
	var names []string
	random := rand.New(rand.NewPCG(4, 2))
	for i, n := range smooth(6000) {
		if n <= 30 || i%5 == 0 {
			names = append(names, fmt.Sprintf("variant=tuned/n=%d/spes=%d/case=%s",
				n, 1+random.IntN(16), Kernel.Cases[random.IntN(2)]))
		}
	}
	kerneltest.Conform(t, Kernel, names...)
}

func TestTunedSpillsOnlyWhenItMust(t *testing.T) {
	for keys, want := range map[string]float64{
		"n=16384/spes=1": 1, "n=32768/spes=1": 2, "n=32768/spes=2": 1,
		"n=19683/spes=3/case=inverse": 1, "n=31250/spes=1": 2, "n=59049/spes=2/case=inverse": 2,
	} {
		got, _ := kerneltest.Check(t, Kernel, "variant=tuned/"+keys).Metric("memory-crossings")
		if got != want {
			t.Errorf("%s crosses memory %g times, want %g", keys, got, want)
		}
	}
}

func TestEverySizeHasAPlan(t *testing.T) {
	for i, n := range smooth(maxCell) {
		experiment, err := Kernel.Parse(fmt.Sprintf("fft/variant=tuned/spes=%d", 1+i%16))
		if err != nil {
			t.Fatal(err)
		}
		plans, err := (&problem{Experiment: experiment, n: n}).candidates()
		if err != nil {
			t.Fatal(err)
		}
		p := plans[0]
		for _, r := range slices.Concat(p.firstPasses, p.secondPasses) {
			if r.Err() != nil {
				t.Fatal(r.Err())
			}
		}
	}
}

func TestAFewPassesStandForALongRun(t *testing.T) {
	const passes = 24
	for _, keys := range []string{"n=1024", "n=8192", "n=1024/variant=tuned", "n=8192/variant=tuned"} {
		few := kerneltest.Fast(t, Kernel, keys)
		options := cellmodel.Options{Mode: cellmodel.Fast}
		_, p, err := kernels.Prepare(few.Experiment, kernels.Options{Options: options})
		if err != nil {
			t.Fatal(err)
		}
		p.(*problem).repeats = passes
		chip := cellmodel.New(few.Experiment.Machine, options)
		offload, err := p.Plan(chip)
		if err != nil {
			t.Fatal(err)
		}
		run, err := kernels.Simulate(t.Context(), chip, offload)
		mean := run.Region.Cycles()
		if err != nil || math.Abs(float64(few.Region.Cycles())/float64(mean)-1) > 0.01 {
			t.Errorf("%s: a pass takes %d cycles, and the mean of %d is %d (%v)",
				keys, few.Region.Cycles(), passes, mean, err)
		}
	}
}

func TestTargets(t *testing.T) {
	const published = 18.6e9
	for _, n := range []int{8192, 16384} {
		keys := fmt.Sprintf("spes=8/n=%d", n)
		tuned := kerneltest.Fast(t, Kernel, keys+"/variant=tuned")
		fftc := kerneltest.Fast(t, Kernel, keys+"/variant=unrolled")
		if tuned.Rate() < 2*published {
			t.Errorf("%v runs at %.3g flop/s, under twice the published rate", tuned.Experiment, tuned.Rate())
		}
		once := int64(2 * n * pointBytes)
		got := tuned.Region.Total().MemoryBytes
		if got != once {
			t.Errorf("%v moves %d bytes through memory, want %d", tuned.Experiment, got, once)
		}
		got, want := fftc.Region.Total().MemoryBytes, once*int64(math.Log2(float64(n)))
		if got != want {
			t.Errorf("%v moves %d bytes through memory, want %d", fftc.Experiment, got, want)
		}
		bound := fftc.Experiment.Machine.Memory.PeakGBs * 1e9 * 5 / 16
		if fftc.Rate() > bound {
			t.Errorf("%v runs at %.3g flop/s, and one memory allows %.3g", fftc.Experiment, fftc.Rate(), bound)
		}
	}
}

func TestBarriersHoldEveryoneBack(t *testing.T) {
	e, err := Kernel.Parse("fft")
	if err != nil {
		t.Fatal(err)
	}
	const rounds = 6
	for name, meet := range map[string]func(s *cellmodel.SPE, round int){
		"tree":    func(s *cellmodel.SPE, round int) { treeBarrier(s, signalTag-cellmodel.Tag(round%2)) },
		"central": func(s *cellmodel.SPE, round int) { centralBarrier(s, signalTag-cellmodel.Tag(round%2)) },
		"all":     func(s *cellmodel.SPE, round int) { allToAllBarrier(s, s.SPEs, cellmodel.Signal(round%2)) },
	} {
		for _, spes := range []int{1, 2, 4, 8, 16} {
			var lastArrival [rounds]int64
			firstDeparture := slices.Repeat([]int64{math.MaxInt64}, rounds)
			random := rand.New(rand.NewPCG(1, 1))
			err := cellmodel.New(e.Machine, cellmodel.Options{}).Run(t.Context(), func(ppe *cellmodel.PPE) {
				ppe.Offload(spes, func(s *cellmodel.SPE) {
					for round := range rounds {
						s.Work("delay", random.Int64N(1<<random.IntN(14)))
						lastArrival[round] = max(lastArrival[round], s.Now())
						meet(s, round)
						firstDeparture[round] = min(firstDeparture[round], s.Now())
					}
				})
			})
			for round := range rounds {
				if err != nil || firstDeparture[round] < lastArrival[round] {
					t.Errorf("%s on %d SPEs: one leaves at %d, and one arrives at %d (%v)",
						name, spes, firstDeparture[round], lastArrival[round], err)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for keys, want := range map[string]string{
		"n=1000":                         "use variant=tuned",
		"n=64/variant=simd":              "from 128 points up",
		"n=65536":                        "262144 bytes of twiddles",
		"n=16384/spu.local_store_kib=64": "65536 bytes of twiddles",
		"n=32768/spes=1/block=2048":      "of buffers",
		"n=1024/block=128":               "the 64 butterflies",
		"variant=reference/unroll=2":     "no vectors",
		"variant=tuned/buffers=4":        "choice of buffers",
		"variant=tuned/n=4194304/spu.local_store_kib=64": "no tile",
		"spes=6":                    "variant=tuned runs on any number",
		"n=1001/variant=tuned":      "1000 and 1024",
		"n=8388608/variant=tuned":   "use machine=host",
		"n=0":                       "from 1 to",
		"variant=tuned/barrier=ppe": "leave it out",
	} {
		kerneltest.Refuses(t, Kernel, keys, kernels.Options{}, want)
	}
}

func save(t *testing.T, shape []int, data ...complex64) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "signal.npy")
	if err := arrays.Write(path, arrays.Array[complex64]{Shape: shape, Data: data}); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func TestFiles(t *testing.T) {
	for _, keys := range []string{"variant=tuned", "variant=unrolled/spes=2", "machine=host"} {
		const n, tone = 64, 5
		signal := make([]complex64, n)
		for j := range signal {
			signal[j] = complex64(cmplx.Rect(1, 2*math.Pi*tone*float64(j)/n))
		}
		spectrum := make([]complex64, n)
		spectrum[tone] = n
		in := save(t, []int{n, 1}, signal...)
		for i, want := range [][]complex64{spectrum, signal} {
			out := filepath.Join(t.TempDir(), "out.npy")
			kerneltest.Run(t, Kernel, keys+"/case="+Kernel.Cases[i], kernels.Options{In: in, Out: out})
			got, err := arrays.Read[complex64](out)
			near := func(x, y complex64) bool { return cmplx.Abs(complex128(x-y)) < 1e-4 }
			if err != nil || !slices.Equal(got.Shape, []int{n, 1}) || !slices.EqualFunc(got.Data, want, near) {
				t.Errorf("%s, %s: got %v, %v", keys, Kernel.Cases[i], got, err)
			}
			in = []string{out}
		}
	}
}

func TestSignalsAtTheEndsOfTheRange(t *testing.T) {
	const n = 256
	for _, scale := range []float32{0, 4 * n * 0x1p-100, math.MaxFloat32 / 6 / n} {
		signal := kit.ComplexNoise(n, 1, -1, 1)
		for i := range signal {
			signal[i] *= complex(scale, 0)
		}
		for _, keys := range []string{"variant=tuned", "variant=tuned/case=inverse", "case=inverse"} {
			kerneltest.Run(t, Kernel, keys, kernels.Options{In: save(t, []int{n}, signal...)})
		}
	}
}

func TestBadFiles(t *testing.T) {
	for want, in := range map[string][]string{
		"flatten":       save(t, []int{2, 2}, 1, 2, 3, 4),
		"NaN":           save(t, []int{2}, 1, complex(float32(math.NaN()), 0)),
		"scale it down": save(t, []int{2}, 3e38, 3e38),
		"scale it up":   save(t, []int{2}, 1e-40, 0),
		"6 and 8":       save(t, []int{7}, make([]complex64, 7)...),
		"empty":         save(t, []int{0}),
	} {
		kerneltest.Refuses(t, Kernel, "variant=tuned", kernels.Options{In: in}, want)
	}
	kerneltest.Refuses(t, Kernel, "n=1024", kernels.Options{Out: filepath.Join(t.TempDir(), "out.png")}, ".npy")
}

func TestVerifyCatchesOneWrongPoint(t *testing.T) {
	for _, keys := range []string{"n=4096", "n=32768", "n=19683/case=inverse"} {
		p := kerneltest.Solve(t, Kernel, "machine=host/"+keys, kernels.Options{}).(*problem)
		if !p.sampleAgrees() || !p.roundTrips() {
			t.Errorf("%s: the right result fails the quick tests", keys)
		}
		p.result[77] += complex(0.2*p.scale(), 0)
		if p.Verify() == nil {
			t.Errorf("%s: an error of 0.2 in one point passes", keys)
		}
	}
}

// A pair of transforms that undo each other need not be Fourier's.
func TestVerifyCatchesAnotherTransform(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "machine=host/n=32768", kernels.Options{}).(*problem)
	p.undo = func(dst, src []complex64) error {
		copy(dst, src)
		return nil
	}
	copy(p.result, p.signal)
	if p.Verify() == nil {
		t.Error("the identity passes")
	}
}
