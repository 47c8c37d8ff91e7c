package cellsscell

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
	"github.com/cellbench/cellbench/kernels/kit"
)

func TestConform(t *testing.T) {
	kerneltest.Conform(t, Kernel,
		"case=matmul/blocks=2/spes=3",
		"case=sparselu/blocks=4/spes=2",
		"case=scratch/blocks=2/spes=4",
		"case=sparselu/blocks=7/spes=16/variant=tuned/window=9/task=3us",
		"case=sparselu/blocks=5/spes=1/variant=unrolled/locality=off",
		"case=scratch/blocks=3/spes=2/variant=tuned/renaming=off/doublebuffering=off",
		"case=matmul/blocks=3/spes=5/variant=tuned/bundling=off/machine=ps3",
	)
}

func metric(t *testing.T, keys, name string) float64 {
	value, _ := kerneltest.Fast(t, Kernel, keys).Metric(name)
	return value
}

func TestTunedRoutineNearsThePeak(t *testing.T) {
	chip := cellmodel.New(kerneltest.Fast(t, Kernel, "blocks=1").Experiment.Machine, cellmodel.Options{})
	var cycles int64
	err := chip.Run(t.Context(), func(ppe *cellmodel.PPE) {
		cycles = ppe.Offload(1, func(spe *cellmodel.SPE) {
			a, b := spe.Alloc(blockBytes), spe.Alloc(blockBytes)
			spe.Call(blockRoutine(routineKey{multiplyAdd, "tuned"}), a, b, spe.Alloc(blockBytes))
		}).Cycles()
	})
	share := side * side * rowVectors / float64(cycles)
	if err != nil || share < 0.98 {
		t.Errorf("%d cycles are %.1f%% of the peak; %v", cycles, 100*share, err)
	}
}

func TestThePlateauIsTheMasters(t *testing.T) {
	const keys = "task=21.86us/blocks=12/spes=8"
	plateau := kerneltest.Fast(t, Kernel, keys)
	idle, _ := plateau.Metric("master-wait-percent")
	if idle > 5 {
		t.Errorf("the master waits %.1f%% of the time", idle)
	}
	faster := kerneltest.Fast(t, Kernel, keys+"/cellss.add_us=1")
	if faster.Rate() < 1.5*plateau.Rate() {
		t.Errorf("a quicker master raises %g flop/s only to %g", plateau.Rate(), faster.Rate())
	}
}

func TestEachFeatureHelps(t *testing.T) {
	for feature, keys := range map[string]string{
		"renaming":        "case=scratch/variant=simd/spes=4",
		"bundling":        "spes=2",
		"locality":        "spes=2",
		"doublebuffering": "spes=2",
	} {
		on := metric(t, keys+"/blocks=6", "gflops")
		off := metric(t, keys+"/blocks=6/"+feature+"=off", "gflops")
		if on < 1.02*off {
			t.Errorf("%g GFLOP/s with %s, and %g without", on, feature, off)
		}
	}
}

func TestSparseLUCounts(t *testing.T) {
	for n, want := range map[int][4]int{8: {8, 16, 16, 44}, 16: {16, 64, 64, 344}, 64: {64, 1024, 1024, 21856}} {
		present := make([]bool, n*n)
		calls := map[operation]int{}
		for i := range present {
			present[i] = inDefaultPattern(i/n, i%n)
		}
		eachLUTask(n, present, func(op operation, _ ...int) { calls[op]++ })
		got := [4]int{calls[lu0], calls[fwd], calls[bdiv], calls[bmod]}
		if got != want {
			t.Errorf("%d blocks a side make %v tasks, want %v", n, got, want)
		}
	}
}

func TestVerifySeesOneWrongElement(t *testing.T) {
	for _, name := range []string{"blocks=2", "case=sparselu/blocks=4"} {
		p := kerneltest.Solve(t, Kernel, name, kernels.Options{})
		c := p.(*problem).c
		c.set(70, 100, c.at(70, 100)+0.002)
		if p.Verify() == nil {
			t.Errorf("%s passes with a wrong element", name)
		}
	}
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	file := func(name string, rows int, values ...float32) string {
		path := filepath.Join(dir, name+".npy")
		if err := kit.Save(path, values, rows, len(values)/rows); err != nil {
			t.Fatal(err)
		}
		return path
	}
	a := file("a", 2, 2, 3, 4, 7)
	out := filepath.Join(dir, "out.npy")
	graph := filepath.Join(dir, "tasks.dot")
	for keys, test := range map[string]struct {
		in   []string
		want []float32
	}{
		"case=matmul":   {[]string{a, file("b", 2, 1, 1, 0, 2)}, []float32{2, 8, 4, 18}},
		"case=sparselu": {[]string{a}, []float32{2, 3, 2, 1}},
	} {
		kerneltest.Run(t, Kernel, keys, kernels.Options{In: test.in, Out: out})
		got, err := arrays.Read[float32](out)
		near := func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-5 }
		if err != nil || !slices.EqualFunc(got.Data, test.want, near) {
			t.Errorf("%s gives %v, %v; want %v", keys, got, err, test.want)
		}
	}
	for _, mode := range []cellmodel.Mode{cellmodel.Exact, cellmodel.Fast} {
		os.Remove(graph)
		options := kernels.Options{Options: cellmodel.Options{Mode: mode}, Extras: map[string]string{"graph": graph}}
		kerneltest.Run(t, Kernel, "case=sparselu/blocks=2", options)
		text, err := os.ReadFile(graph)
		if !strings.HasSuffix(string(text), "\t1 -> 2;\n\t1 -> 3;\n\t2 -> 4;\n\t3 -> 4;\n\t4 -> 5;\n}\n") {
			t.Errorf("in %v mode the graph is %s%v", mode, text, err)
		}
	}

	huge := file("huge", 1, 1e30)
	for want, in := range map[string][]string{
		"square": {file("row", 1, 1, 2), a}, "one size": {a, huge}, "overflows": {huge, huge}, "takes 2 --in": {a},
		"NaN": {file("nan", 1, float32(math.NaN())), huge},
	} {
		kerneltest.Refuses(t, Kernel, "", kernels.Options{In: in}, want)
	}
	matrix := func(values ...float32) kernels.Options {
		return kernels.Options{In: []string{file("lu", 2, values...)}}
	}
	kerneltest.Refuses(t, Kernel, "case=sparselu", matrix(0, 1, 1, 0), "pivot 1 is zero")
	kerneltest.Refuses(t, Kernel, "case=sparselu", matrix(1e-9, 1, 1, 1), "pivot 1 is only 1e-09")
	kerneltest.Run(t, Kernel, "case=sparselu", matrix(2e-9, 1e-9, 1e9, 3e9))
	kerneltest.Refuses(t, Kernel, "", kernels.Options{Extras: map[string]string{"graph": "tasks.svg"}}, ".dot")
	for _, task := range []string{"117.47", "-1us", "1h", "soon"} {
		kerneltest.Refuses(t, Kernel, "task="+task, kernels.Options{}, "with its unit")
	}
}

func Example() {
	e, err := Kernel.Parse("cellss/case=sparselu/blocks=8/task=0.1ms")
	if err != nil {
		panic(err)
	}
	r, err := kernels.Run(context.Background(), e, kernels.Options{})
	if err != nil {
		panic(err)
	}
	tasks, _ := r.Metric("tasks")
	fmt.Println(r.Experiment, tasks, r.Verified)
	// Output: cellss/case=sparselu/variant=unrolled/spes=8/machine=qs20/blocks=8/task=100us 84 true
}

func TestSmallLocalStores(t *testing.T) {
	for _, c := range Kernel.Cases {
		keys := "blocks=2/case=" + c
		kerneltest.Check(t, Kernel, keys+"/variant=tuned/spu.local_store_kib=128")
		kerneltest.Check(t, Kernel, keys+"/variant=simd/spu.local_store_kib=64")
		kerneltest.Refuses(t, Kernel, keys+"/variant=tuned/spu.local_store_kib=64", kernels.Options{},
			"one task's blocks do not fit a local store of 64 KiB")
	}
}
