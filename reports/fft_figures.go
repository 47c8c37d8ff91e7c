package reports

import (
	"fmt"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// This file plots the rates and speed-ups of FFTC, the published FFT that [fftFindings] describes.

// fftcVariants lists the variants that are FFTC. The other variant, `tuned`, is our own design.
var fftcVariants = []string{"reference", "simd", "unrolled"}

// These are the horizontal axes of the plots.
var (
	fftPoints = plots.Axis{Label: "Points", Scale: plots.Log2}
	fftSPEs   = plots.Axis{Label: "SPEs", Min: 1}
)

// drawRates sets SizesPlot and RatesPlot, once Real and Ideal are measured. Each plot has a panel for each machine.
func (f *fftFindings) drawRates(s *source) {
	rate := gflopsAxis
	rate.Max = max(f.Published, f.Ideal.Unrolled.Best()) // so that all the panels share one scale
	bySize := plots.Grid{Title: "FFTC on 8 SPEs: rate against size"}
	bySPEs := plots.Grid{Title: "FFTC at 16K points: rate against SPEs"}
	for _, m := range []fftMachine{f.Real, f.Ideal} {
		sizePanel := plots.Lines{Title: m.title, X: fftPoints, Y: rate}
		spePanel := plots.Lines{Title: m.title, X: fftSPEs, Y: rate}
		for _, variant := range fftcVariants {
			keys := fmt.Sprintf("fft/variant=%s/machine=%s", variant, m.name)
			sizeSweep := s.Sweep("%s/n=%s", keys, fftSizes)
			speSweep := s.Sweep("%s/n=16384/spes=1,2,4,8", keys)
			sizePanel.Curves = append(sizePanel.Curves, fftCurve(s, sizeSweep, "n"))
			spePanel.Curves = append(spePanel.Curves, fftCurve(s, speSweep, "spes"))
		}
		if m.name == f.Real.name {
			sizePanel.Levels = []plots.Level{{Name: "memory bound", Value: f.Bound}}
			spePanel.Levels = sizePanel.Levels
		}
		bySize.Figures = append(bySize.Figures, sizePanel)
		bySPEs.Figures = append(bySPEs.Figures, spePanel)
	}
	f.SizesPlot = bySize
	f.RatesPlot = bySPEs
}

// fftCurve returns the curve of one variant's rate against a numeric key. The curve has markers for the authors' code
// on the same machine, and for the QS20's published rate whichever machine the results are from.
func fftCurve(s *source, results []*kernels.Result, key string) plots.Curve {
	c := s.Grid(results, "gflops", "variant", key).Curves()[0]
	c.Published = nil // the grid looks only at the results' own machine
	for _, r := range results {
		e := r.Experiment
		x := float64(e.Int(key))
		onQS20 := fmt.Sprintf("fft/variant=%s/machine=qs20/spes=%d/n=%d", e.Variant(), e.SPEs(), e.Int("n"))
		slides, ok := publishedRow(onQS20, "gflops")
		if ok && slides.Role == data.Suspect { // the role of the slides' rates, which exceed the memory's bound
			c.Published = append(c.Published, plots.XY{X: x, Y: slides.Value})
		}
	}
	return c
}

// drawSpeedUps sets SpeedUpsPlot from Real and Ideal. It has a panel for each machine and variant.
func (f *fftFindings) drawSpeedUps() {
	figure := plots.Grid{Title: "FFTC: speed-up over one SPE"}
	add := func(m fftMachine, scaling fftScaling) {
		figure.Figures = append(figure.Figures, plots.Lines{
			Title:  m.title + ": " + scaling.variant,
			X:      fftSPEs,
			Y:      plots.Axis{Label: "Speed-up"},
			Curves: scaling.curves,
			Guides: linearSpeedUp("linear", chipSPEs),
		})
	}
	add(f.Real, f.Real.SIMDScaling)
	add(f.Ideal, f.Ideal.SIMDScaling)
	add(f.Real, f.Real.UnrolledScaling)
	add(f.Ideal, f.Ideal.UnrolledScaling)
	f.SpeedUpsPlot = figure
}
