package reports

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// fftTuned is our own variant on the QS20, beside FFTC and the slides' rivals. Rates are in GFLOP/s.
type fftTuned struct {
	At8K, At16K float64 // on 8 SPEs, at so many points
	OneSPE      float64 // at 8K points
	Best        float64 // at any size
	BestSize    string
	// SpillSize is the first size whose data cross memory twice, or "".
	SpillSize  string
	SpillRate  float64
	Chow, Cico float64 // the published rates of two other FFTs for the Cell

	Rates            table.Table
	Plot, CyclesPlot plots.Figure
}

func findFFTTuned(s *section, bound float64) fftTuned {
	slides := s.Sweep("fft/variant=all/n=%s", fftSizes)
	tuned := s.Sweep("fft/variant=tuned/n=%s,32768,65536,131072,262144,524288,1048576", fftSizes)
	best := slices.MaxFunc(tuned, func(a, b *kernels.Result) int { return cmp.Compare(a.Rate(), b.Rate()) })
	rate := gflopsAxis
	rate.Scale = plots.Log2
	lines := plots.Lines{
		Title:  "FFT on 8 SPEs: rate against size",
		X:      fftPoints,
		Y:      rate,
		Levels: []plots.Level{{Name: "FFTC's memory bound", Value: bound}},
	}
	for _, variant := range []string{"reference", "simd", "unrolled"} {
		results := s.Sweep("fft/variant=%s/n=%s,32768", variant, fftSizes)
		lines.Curves = append(lines.Curves, fftCurve(results, "n"))
	}
	lines.Curves = append(lines.Curves, fftCurve(tuned, "n"))

	f := fftTuned{
		At8K:       fftGflops(s.Run("fft/variant=tuned/n=8192")),
		At16K:      fftGflops(s.Run("fft/variant=tuned/n=16384")),
		OneSPE:     fftGflops(s.Run("fft/variant=tuned/n=8192/spes=1")),
		Best:       fftGflops(best),
		BestSize:   fftSize(best),
		Chow:       s.Published("gflops", "fft/n=16777216/variant=chow/spes=8"),
		Cico:       s.Published("gflops", "fft/n=8192/variant=cico/spes=1"),
		Rates:      s.Grid(slides, "gflops", "variant", "n").Table("Variant", "n=%s"),
		Plot:       lines,
		CyclesPlot: breakdown("FFT: where the cycles go", s.Sweep("fft/variant=all"), "variant"),
	}
	spill := slices.IndexFunc(tuned, func(r *kernels.Result) bool { return s.Metric(r, "memory-crossings") > 1 })
	if spill >= 0 {
		f.SpillSize = fftSize(tuned[spill])
		f.SpillRate = fftGflops(tuned[spill])
	}
	return f
}
