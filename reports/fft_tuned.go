package reports

import (
	"cmp"
	"slices"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// fftTuned compares `tuned`, our own FFT, with FFTC and with the other FFTs that the slides cite. The machine is the
// QS20, and rates are in GFLOP/s.
type fftTuned struct {
	At8K, At16K float64 // the rates on 8 SPEs, at 8,192 and 16,384 points
	OneSPE      float64 // the rate on one SPE, at 8,192 points
	Best        float64 // the highest rate at any size
	BestSize    string  // the size that gives Best
	// SpillSize is the smallest size that does not fit in the local stores, so that the data pass through main memory
	// twice. It is "" if every size fits. SpillRate is the rate at that size.
	SpillSize  string
	SpillRate  float64
	Chow, Cico float64 // the published rates of two other FFTs for the Cell, named after their authors

	Rates            table.Table
	Plot, CyclesPlot plots.Figure
}

// findFFTTuned measures `tuned`. bound is the highest rate that memory bandwidth allows FFTC, for the plot.
func findFFTTuned(s *source, bound float64) fftTuned {
	atSlidesSizes := s.Sweep("fft/variant=all/n=%s", fftSizes)
	tuned := s.Sweep("fft/variant=tuned/n=%s,32768,65536,131072,262144,524288,1048576", fftSizes)
	best := slices.MaxFunc(tuned, func(a, b *kernels.Result) int { return cmp.Compare(a.Rate(), b.Rate()) })

	f := fftTuned{
		At8K:       fftGflops(s.Run("fft/variant=tuned/n=8192")),
		At16K:      fftGflops(s.Run("fft/variant=tuned/n=16384")),
		OneSPE:     fftGflops(s.Run("fft/variant=tuned/n=8192/spes=1")),
		Best:       fftGflops(best),
		BestSize:   fftSize(best),
		Chow:       s.Published("gflops", "fft/n=16777216/variant=chow/spes=8"),
		Cico:       s.Published("gflops", "fft/n=8192/variant=cico/spes=1"),
		Rates:      s.Grid(atSlidesSizes, "gflops", "variant", "n").Table("Variant", "n=%s"),
		Plot:       fftTunedPlot(s, tuned, bound),
		CyclesPlot: breakdown("FFT: where the cycles go", s.Sweep("fft/variant=all"), "variant"),
	}
	spill := slices.IndexFunc(tuned, func(r *kernels.Result) bool { return s.Metric(r, "memory-crossings") > 1 })
	if spill >= 0 {
		f.SpillSize = fftSize(tuned[spill])
		f.SpillRate = fftGflops(tuned[spill])
	}
	return f
}

// fftTunedPlot plots the rate against the size, for FFTC's variants and for the results of `tuned`.
func fftTunedPlot(s *source, tuned []*kernels.Result, bound float64) plots.Lines {
	rate := gflopsAxis
	rate.Scale = plots.Log2
	lines := plots.Lines{
		Title:  "FFT on 8 SPEs: rate against size",
		X:      fftPoints,
		Y:      rate,
		Levels: []plots.Level{{Name: "FFTC's memory bound", Value: bound}},
	}
	const largestFFTC = 32768 // points; beyond this, FFTC's table of twiddle factors does not fit a local store
	for _, variant := range fftcVariants {
		results := s.Sweep("fft/variant=%s/n=%s,%d", variant, fftSizes, largestFFTC)
		lines.Curves = append(lines.Curves, fftCurve(s, results, "n"))
	}
	lines.Curves = append(lines.Curves, fftCurve(s, tuned, "n"))
	return lines
}
