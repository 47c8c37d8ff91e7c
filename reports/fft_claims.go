package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/plots"
)

// This file tests the claims made in words about FFTC, Bader and Agarwal's FFT for the Cell: its scaling, the cost of
// its first stages, and its barrier. They come from "the slides" on fast transforms, which docs/glossary.md identifies.

// An fftScaling holds the speed-ups of one variant on one machine.
type fftScaling struct {
	variant string
	curves  []plots.Curve // for each size, the speed-up over one SPE against the SPE count
	OnEight []float64     // for each size, the speed-up of eight SPEs over one
	// SecondChip is the speed-up of 16 SPEs over 8 at 16K points, with the data in the first chip's memory.
	// SecondChipSpread is the same with the data spread over both chips' memories in both runs.
	SecondChip, SecondChipSpread float64
}

// findFFTScaling measures a variant's speed-ups at the slides' sizes, on the preset machine with the given name.
func findFFTScaling(s *source, variant, machine string) fftScaling {
	keys := fmt.Sprintf("fft/variant=%s/machine=%s", variant, machine)
	scaling := fftScaling{variant: variant}
	for n := range strings.SplitSeq(fftSizes, ",") {
		results := s.Sweep("%s/n=%s/spes=1,2,4,8", keys, n)
		one, eight := results[0], results[len(results)-1]
		scaling.curves = append(scaling.curves, speedUpCurve(fftSize(one), results))
		scaling.OnEight = append(scaling.OnEight, one.Seconds/eight.Seconds)
	}
	secondChip := func(memory string) float64 {
		results := s.Sweep("%s/n=16384/memory=%s/spes=8,16", keys, memory)
		eight, sixteen := results[0], results[1]
		return eight.Seconds / sixteen.Seconds
	}
	scaling.SecondChip = secondChip("local")
	scaling.SecondChipSpread = secondChip("interleaved")
	return scaling
}

// These methods summarise OnEight: its least and greatest values, whether the greatest is near the ideal of 8, and
// whether the speed-up grows with the size.
func (sc fftScaling) Least() float64   { return slices.Min(sc.OnEight) }
func (sc fftScaling) Most() float64    { return slices.Max(sc.OnEight) }
func (sc fftScaling) NearLinear() bool { return scalesWell(sc.Most(), oneSPE, chipSPEs) }
func (sc fftScaling) Grows() bool      { return slices.IsSorted(sc.OnEight) }

// ScalesAcrossChips reports whether a second chip nearly doubles the rate, with at least one of the two placements of
// the data.
func (sc fftScaling) ScalesAcrossChips() bool {
	best := max(sc.SecondChip, sc.SecondChipSpread)
	return scalesWell(best, chipSPEs, bladeSPEs)
}

// fftStages holds the share of the transform's time that its first two stages take, in percent. Only those two
// stages must shuffle their results between the lanes of vectors, so the slides expect them to be slower than the rest.
type fftStages struct {
	Published      valueRange // the range that the slides state
	SIMD, Unrolled valueRange // the range over all the sizes
	Holds          bool       // whether the share in `simd` is in the published range at some size
	Plot           plots.Figure
}

// findFFTStages measures the first two stages on 8 SPEs of the QS20.
func findFFTStages(s *source) (f fftStages) {
	const metric = "first-stages-percent"
	// The two ends of the slides' range are published rows of their own.
	f.Published = valueRange{
		Least: s.Published(metric, "fft/limit=least"),
		Most:  s.Published(metric, "fft/limit=most"),
	}
	results := s.Sweep("fft/variant=simd,unrolled/n=%s", fftSizes)
	g := s.Grid(results, metric, "variant", "n")
	simd, unrolled := g.modelled[0], g.modelled[1]
	f.SIMD = rangeOf(simd)
	f.Unrolled = rangeOf(unrolled)
	f.Holds = slices.ContainsFunc(simd, func(percent float64) bool {
		return percent >= f.Published.Least && percent <= f.Published.Most
	})
	f.Plot = fftStagesPlot(g.Curves(), f.Published)
	return f
}

// fftStagesPlot plots the first two stages' share against the size. The curves must all cover the same sizes.
func fftStagesPlot(curves []plots.Curve, published valueRange) plots.Lines {
	const firstStages = 2
	equalStages := plots.Guide{Name: "if all stages were equal"}
	for _, point := range curves[0].Points {
		n := point.X
		stages := math.Log2(n)
		percent := 100 * firstStages / stages
		equalStages.Points = append(equalStages.Points, plots.XY{X: n, Y: percent})
	}
	return plots.Lines{
		Title:  "FFTC on 8 SPEs: share of the first two stages",
		X:      fftPoints,
		Y:      plots.Axis{Label: "Share of the time", Unit: "%"},
		Curves: curves,
		Guides: []plots.Guide{equalStages},
		Levels: []plots.Level{
			{Name: "slides, most", Value: published.Most},
			{Name: "slides, least", Value: published.Least},
		},
	}
}

// fftBarriers compares three kinds of barrier, with which the SPEs wait for each other at the end of a stage. The
// values describe `simd` on 8 SPEs. In FFTC's own barrier the SPEs signal each other along a tree, in the central one
// they all signal SPE 0, and in the third they exchange messages with the PPE.
type fftBarriers struct {
	Tree, Central, PPE    float64 // the seconds that one barrier of each kind takes in isolation
	ShareAt1K, ShareAt16K float64 // the fraction of the SPEs' time that the tree barrier takes, by size
	SignificantShare      float64 // [significantShare], for the template
	Plot                  plots.Figure
}

// significantShare is the least fraction of the SPEs' time in barriers that counts as a significant overhead. The value
// is our own choice, so the report prints it.
const significantShare = 0.1

// findFFTBarriers measures the barriers on the QS20.
func findFFTBarriers(s *source) fftBarriers {
	alone := func(barrier string) float64 {
		r := s.Run("fft/variant=simd/n=1024/barrier=%s", barrier)
		return s.Metric(r, "bare-barrier-seconds")
	}
	shareAt := func(n int) float64 {
		r := s.Run("fft/variant=simd/n=%d", n)
		return s.Fraction(r, "barrier-percent")
	}
	return fftBarriers{
		Tree:             alone("tree"),
		Central:          alone("central"),
		PPE:              alone("ppe"),
		ShareAt1K:        shareAt(1024),
		ShareAt16K:       shareAt(16384),
		SignificantShare: significantShare,
		Plot:             fftBarriersPlot(s),
	}
}

// fftBarriersPlot plots each kind of barrier's time in isolation, beside the transform's rate with that barrier.
func fftBarriersPlot(s *source) plots.Grid {
	bySPEs := s.Sweep("fft/variant=simd/n=1024/barrier=all/spes=2,4,8,16")
	alone := s.Grid(bySPEs, "bare-barrier-seconds", "barrier", "spes")
	alonePlot := plots.Bars{
		Title:  "One barrier alone",
		XLabel: "SPEs",
		Groups: alone.groups,
		Y:      plots.Axis{Label: "Time", Unit: "s"},
		Series: alone.Series(),
	}

	bySize := s.Sweep("fft/variant=simd/barrier=all/n=1024,2048,4096")
	whole := s.Grid(bySize, "gflops", "barrier", "n")
	wholePlot := plots.Bars{
		Title:  "The transform on 8 SPEs",
		XLabel: "Points",
		Groups: whole.groups,
		Y:      gflopsAxis,
		Series: whole.Series(),
	}
	return plots.Grid{Title: "FFTC (simd): three barriers", Figures: []plots.Figure{alonePlot, wholePlot}}
}
