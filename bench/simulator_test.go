package bench_test

import (
	"testing"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/bench/benchtest"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/longrun"
	"github.com/cellbench/cellbench/kernels"
)

// computeBound has a variant of each of the five kernels whose time is the
// SPU's. Each is one SPE at a size that the interpreter finishes in seconds.
var computeBound = []string{
	"gemm/variant=reference/spes=1/k=1000",
	"tdfir/variant=unrolled/spes=1",
	"warp/variant=simd/spes=1",
	"fft/variant=reference/spes=1/n=32768",
	"dwt/case=lossy/variant=reference/spes=1/width=1900/height=1300/planes=1",
}

// timesTheSimulator skips a benchmark unless such long runs are wanted.
func timesTheSimulator(b *testing.B) {
	selected = true
	if benchtest.KernelsOnly() {
		b.Skip("times the simulator")
	}
	longrun.Mark(b)
}

// BenchmarkSimulator times exact mode, with its DMA but without making inputs or
// checking outputs. chip-instr/s is the rate of the SPE that it models.
func BenchmarkSimulator(b *testing.B) {
	timesTheSimulator(b)
	for _, name := range computeBound {
		e, err := bench.Parse(name)
		if err != nil {
			b.Fatal(err)
		}
		row := "kernel=" + e.Kernel.Name
		b.Run(row+"/code=translated", func(b *testing.B) { simulate(b, e, cellmodel.Options{}) })
		b.Run(row+"/code=interpreted", func(b *testing.B) { simulate(b, e, cellmodel.Options{Interpret: true}) })
	}
}

func simulate(b *testing.B, e kernels.Experiment, options cellmodel.Options) {
	var instructions, seconds, chipRate float64
	for b.Loop() {
		r, err := kernels.Run(b.Context(), e, kernels.Options{Options: options})
		if err != nil {
			b.Fatal(err)
		}
		instructions += float64(r.Instructions)
		seconds += r.HostSeconds
		chipRate = float64(r.Region.Total().Instructions) / r.Seconds
	}
	b.ReportMetric(1e9*seconds/float64(b.N), "ns/op")
	b.ReportMetric(instructions/seconds, "instr/s")
	b.ReportMetric(chipRate, "chip-instr/s")
}

func BenchmarkSweep(b *testing.B) {
	timesTheSimulator(b)
	for b.Loop() {
		experiments, err := bench.Expand("gemm/case=atb,ab/variant=all/spes=1,2,4,6/memory.peak_gbs=2..50..2", "")
		if err != nil {
			b.Fatal(err)
		}
		if _, err := bench.NewRunner(b.Context(), cellmodel.Fast).Results(experiments); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(experiments)), "points")
	}
}
