package reports

import (
	"context"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels/warp"
	"github.com/cellbench/cellbench/kernels/warp/warpcell"
	"github.com/cellbench/cellbench/plots"
)

// warpSizesSPEs is the number of SPEs on which the sizes are compared: all those of one chip.
const warpSizesSPEs = chipSPEs

// warpSizes shows how a frame's time grows with the frame's size.
type warpSizes struct {
	Plot  plots.Grid
	Table table.Table

	// These fields describe the variant `simd`.
	Full      warpTimes // the largest frame
	Slope     float64   // seconds per megapixel
	Deviation float64   // the times' greatest departure from a straight line, as a fraction
}

// warpTimes holds the size of one frame, and its times in seconds.
type warpTimes struct {
	Megapixels float64
	Total      float64
	Overhead   float64 // the part of Total that is the same for any size
	// Compute and Transfer are the times of the computation and of the DMA transfers when each runs alone. In a real
	// run the two overlap.
	Compute, Transfer float64
}

// Hidden returns the fraction of the transfer time that is hidden by overlapping with computation.
func (t warpTimes) Hidden() float64 {
	exposed := t.Total - t.Overhead - t.Compute // the transfer time that lengthens the frame
	return 1 - exposed/t.Transfer
}

func findWarpSizes(s *source) warpSizes {
	simd := timeWarps(s, "simd")
	tuned := timeWarps(s, "tuned")
	f := warpSizes{Full: simd[len(simd)-1]}
	f.Slope, f.Deviation = lineThrough(simd)

	f.Table.Header = []string{
		"Variant", "Megapixels", "Time", "Computation alone", "Transfers alone", "Transfers hidden",
	}
	f.tabulate("simd", simd)
	f.tabulate("tuned", tuned)

	fullFrame := runWarp(s, "simd", warpSizesSPEs)
	published := plots.XY{X: f.Full.Megapixels, Y: warpPublishedSeconds(s, fullFrame)}
	longest := max(published.Y, f.Full.Total)
	f.Plot = plots.Grid{
		Title: fmt.Sprintf("Projective transform on %d SPEs: time against image size", warpSizesSPEs),
		Figures: []plots.Figure{
			warpSizeLines("simd", simd, longest, published),
			warpSizeLines("tuned", tuned, longest),
		},
	}
	return f
}

// timeWarps times frames of the default aspect ratio. They grow from an eighth of the default width to the default
// size, which comes last. The sizes between show how far the times depart from a straight line.
func timeWarps(s *source, variant string) (times []warpTimes) {
	for _, eighths := range []int{1, 3, 4, 6, 8} {
		width := warp.FrameWidth * eighths / 8
		height := warp.FrameHeight * eighths / 8
		r := s.Run("warp/variant=%s/spes=%d/width=%d/height=%d", variant, warpSizesSPEs, width, height)
		t := warpTimes{
			Megapixels: warpPixels(r) / mega,
			Total:      r.Seconds,
			Overhead:   s.Metric(r, "overhead-seconds"),
			Compute:    s.Metric(r, "compute-seconds"),
		}
		s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
			t.Transfer, err = warpcell.TransferSeconds(ctx, r.Experiment)
			return err
		})
		times = append(times, t)
	}
	return times
}

// lineThrough draws a straight line through the times of the first and last frames. It returns the line's slope in
// seconds per megapixel, and the line's greatest relative error on any frame.
func lineThrough(times []warpTimes) (slope, deviation float64) {
	first, last := times[0], times[len(times)-1]
	slope = (last.Total - first.Total) / (last.Megapixels - first.Megapixels)
	for _, t := range times {
		onLine := first.Total + slope*(t.Megapixels-first.Megapixels)
		deviation = max(deviation, math.Abs(onLine/t.Total-1))
	}
	return slope, deviation
}

// tabulate adds a row to f.Table for each of a variant's frames.
func (f *warpSizes) tabulate(variant string, times []warpTimes) {
	for _, t := range times {
		f.Table.Add(variant, table.Digits(t.Megapixels, 3), table.Seconds(t.Total), table.Seconds(t.Compute),
			table.Seconds(t.Transfer), table.Percent(t.Hidden()))
	}
}

// warpSizeLines plots one variant's times against the frame's size. The Y axis extends to longest, so that the
// variants' plots can share a scale. published holds the published times for whole frames, if any.
func warpSizeLines(variant string, times []warpTimes, longest float64, published ...plots.XY) plots.Lines {
	whole := plots.Curve{Name: "whole frame", Published: published}
	compute := plots.Curve{Name: "computation alone"}
	transfer := plots.Curve{Name: "transfers alone"}
	for _, t := range times {
		whole.Points = append(whole.Points, plots.XY{X: t.Megapixels, Y: t.Total})
		compute.Points = append(compute.Points, plots.XY{X: t.Megapixels, Y: t.Compute})
		transfer.Points = append(transfer.Points, plots.XY{X: t.Megapixels, Y: t.Transfer})
	}
	return plots.Lines{
		Title:  variant,
		X:      plots.Axis{Label: "Image size", Unit: "megapixels"},
		Y:      plots.Axis{Label: "Time", Unit: "s", Max: longest},
		Curves: []plots.Curve{whole, compute, transfer},
		Levels: []plots.Level{{Name: "overhead", Value: times[0].Overhead}}, // the same for every frame
	}
}
