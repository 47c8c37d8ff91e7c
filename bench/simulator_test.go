package bench

import (
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel"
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

// BenchmarkSimulator times exact mode, with its DMA but without making inputs or
// checking outputs. chip-instr/s is the rate of the SPE that it models.
func BenchmarkSimulator(b *testing.B) {
	if *modelled {
		b.Skip()
	}
	for _, name := range computeBound {
		e, err := Parse(name)
		if err != nil {
			b.Fatal(err)
		}
		for _, by := range []string{"translated", "interpreted"} {
			b.Run("kernel="+strings.Split(name, "/")[0]+"/variant="+e.Variant()+"/code="+by, func(b *testing.B) {
				var instructions, seconds, chip float64
				for b.Loop() {
					r, err := kernels.Run(b.Context(), e, kernels.Options{Options: cellmodel.Options{Interpret: by == "interpreted"}})
					if err != nil {
						b.Fatal(err)
					}
					instructions, seconds = instructions+float64(r.Instructions), seconds+r.HostSeconds
					chip = float64(r.Region.Total().Instructions) / r.Seconds
				}
				b.ReportMetric(1e9*seconds/float64(b.N), "ns/op")
				b.ReportMetric(instructions/seconds, "instr/s")
				b.ReportMetric(chip, "chip-instr/s")
			})
		}
	}
}

func BenchmarkSweep(b *testing.B) {
	if *modelled {
		b.Skip()
	}
	for b.Loop() {
		experiments, err := Expand("gemm/case=atb,ab/variant=all/spes=1,2,4,6/memory.peak_gbs=2..50..2", "")
		if err == nil {
			_, err = NewRunner(b.Context(), cellmodel.Fast).Results(experiments)
		}
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(experiments)), "points")
	}
}
