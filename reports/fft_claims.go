package reports

import (
	"fmt"
	"math"
	"slices"

	"github.com/cellbench/cellbench/plots"
)

// This file tests the claims that the slides make about FFTC in words: its scaling, the cost of its first stages, and
// its barrier.

// An fftScaling holds the speed-ups of one variant on one machine.
type fftScaling struct {
	title   string
	curves  []plots.Curve // for each size, the speed-up over one SPE against the SPE count
	OnEight []float64     // for each size, the speed-up of eight SPEs over one
	// SecondChip is the speed-up of 16 SPEs over 8 at 16K points, with the data in the first chip's memory.
	// SecondChipSpread is the same with the data spread over both chips' memories in both runs.
	SecondChip, SecondChipSpread float64
}

func findFFTScaling(s *section, variant, machine string) fftScaling {
	keys := fmt.Sprintf("fft/variant=%s/machine=%s", variant, machine)
	scaling := fftScaling{title: variant}
	// The last key of a sweep varies fastest, so each chunk holds one size on 1, 2, 4 and 8 SPEs.
	const speCounts = 4
	sweep := s.Sweep("%s/n=%s/spes=1,2,4,8", keys, fftSizes)
	for results := range slices.Chunk(sweep, speCounts) {
		curve := speedUpCurve(fftSize(results[0]), results)
		scaling.curves = append(scaling.curves, curve)
		onEight := curve.Points[speCounts-1]
		scaling.OnEight = append(scaling.OnEight, onEight.Y)
	}
	secondChip := func(memory string) float64 {
		results := s.Sweep("%s/n=16384/memory=%s/spes=8,16", keys, memory)
		return results[0].Seconds / results[1].Seconds
	}
	scaling.SecondChip = secondChip("local")
	scaling.SecondChipSpread = secondChip("interleaved")
	return scaling
}

// These methods summarise OnEight: its least and greatest values, whether the greatest is near the ideal of 8, and
// whether the speed-up grows with the size.
func (sc fftScaling) Least() float64   { return slices.Min(sc.OnEight) }
func (sc fftScaling) Most() float64    { return slices.Max(sc.OnEight) }
func (sc fftScaling) NearLinear() bool { return sc.Most() >= 8*fftNearLinear }
func (sc fftScaling) Grows() bool      { return slices.IsSorted(sc.OnEight) }

// ScalesAcrossChips reports whether a second chip nearly doubles the rate, with at least one of the two placements of
// the data.
func (sc fftScaling) ScalesAcrossChips() bool {
	return max(sc.SecondChip, sc.SecondChipSpread) >= 2*fftNearLinear
}

// drawSpeedUps sets SpeedUpsPlot, which has a panel for each machine and variant.
func (f *fftFindings) drawSpeedUps() {
	figure := plots.Grid{Title: "FFTC: speed-up over one SPE"}
	add := func(m fftMachine, scaling fftScaling) {
		figure.Figures = append(figure.Figures, plots.Lines{
			Title:  m.title + ": " + scaling.title,
			X:      plots.Axis{Label: "SPEs", Min: 1},
			Y:      plots.Axis{Label: "Speed-up"},
			Curves: scaling.curves,
			Guides: linearSpeedUp("linear", 8),
		})
	}
	add(f.Real, f.Real.SIMDScaling)
	add(f.Ideal, f.Ideal.SIMDScaling)
	add(f.Real, f.Real.UnrolledScaling)
	add(f.Ideal, f.Ideal.UnrolledScaling)
	f.SpeedUpsPlot = figure
}

// fftStages holds the share of the transform's time that its first two stages take, in percent.
type fftStages struct {
	Published, SIMD, Unrolled valueRange // the range over all the sizes
	Holds                     bool       // whether the share in `simd` is in the published range at some size
	Plot                      plots.Figure
}

func findFFTStages(s *section) (f fftStages) {
	const metric = "first-stages-percent"
	f.Published = valueRange{
		Least: s.Published(metric, "fft/limit=least"),
		Most:  s.Published(metric, "fft/limit=most"),
	}
	g := s.Grid(s.Sweep("fft/variant=simd,unrolled/n=%s", fftSizes), metric, "variant", "n")
	simd, unrolled := g.modelled[0], g.modelled[1]
	f.SIMD = rangeOf(simd)
	f.Unrolled = rangeOf(unrolled)
	f.Holds = slices.ContainsFunc(simd, func(percent float64) bool {
		return percent >= f.Published.Least && percent <= f.Published.Most
	})

	curves := g.Curves()
	even := plots.Guide{Name: "if all stages were equal"}
	for _, point := range curves[0].Points {
		const firstStages = 2
		stages := math.Log2(point.X)
		even.Points = append(even.Points, plots.XY{X: point.X, Y: 100 * firstStages / stages})
	}
	f.Plot = plots.Lines{
		Title:  "FFTC on 8 SPEs: share of the first two stages",
		X:      fftPoints,
		Y:      plots.Axis{Label: "Share of the time", Unit: "%"},
		Curves: curves,
		Guides: []plots.Guide{even},
		Levels: []plots.Level{
			{Name: "slides, most", Value: f.Published.Most},
			{Name: "slides, least", Value: f.Published.Least},
		},
	}
	return f
}

// fftBarriers compares three kinds of barrier, with which the SPEs wait for each other at the end of a stage. The
// values describe `simd` on 8 SPEs.
type fftBarriers struct {
	Tree, Central, PPE    float64 // the seconds that one barrier of each kind takes in isolation
	ShareAt1K, ShareAt16K float64 // the fraction of the SPEs' time that the tree barrier takes, by size
	SignificantShare      float64 // the least such fraction that counts as significant
	Plot                  plots.Figure
}

func findFFTBarriers(s *section) fftBarriers {
	const metric = "bare-barrier-seconds"
	bare := s.Grid(s.Sweep("fft/variant=simd/n=1024/barrier=all/spes=2,4,8,16"), metric, "barrier", "spes")
	whole := s.Grid(s.Sweep("fft/variant=simd/barrier=all/n=1024,2048,4096"), "gflops", "barrier", "n")
	alone := func(barrier string) float64 {
		return s.Metric(s.Run("fft/variant=simd/n=1024/barrier=%s", barrier), metric)
	}
	shareAt := func(n int) float64 { return s.Fraction(s.Run("fft/variant=simd/n=%d", n), "barrier-percent") }
	barePlot := plots.Bars{
		Title:  "One barrier alone",
		XLabel: "SPEs",
		Groups: bare.groups,
		Y:      plots.Axis{Label: "Time", Unit: "s"},
		Series: bare.Series(),
	}
	wholePlot := plots.Bars{
		Title:  "The transform on 8 SPEs",
		XLabel: "Points",
		Groups: whole.groups,
		Y:      gflopsAxis,
		Series: whole.Series(),
	}
	plot := plots.Grid{Title: "FFTC (simd): three barriers", Figures: []plots.Figure{barePlot, wholePlot}}
	return fftBarriers{
		Tree:             alone("tree"),
		Central:          alone("central"),
		PPE:              alone("ppe"),
		ShareAt1K:        shareAt(1024),
		ShareAt16K:       shareAt(16384),
		SignificantShare: 0.1,
		Plot:             plot,
	}
}
