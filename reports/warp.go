package reports

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/warp"
	"github.com/cellbench/cellbench/kernels/warp/warpcell"
	"github.com/cellbench/cellbench/plots"
)

func writeWarp(s *section) {
	s.Text("Sacco et al. (HPEC 2007) warp a 16-bit image of 10 megapixels on a Mercury blade, and count %d operations a pixel. "+
		"The slides do not give their matrix; here a frame of %d x %d is turned 10 degrees with a mild keystone. "+
		"Every time includes the slides' overhead of %s a frame. All four published rates were in view when the code's shape was chosen, so none is a prediction.",
		warpcell.OpsPerPixel, warp.FrameWidth, warp.FrameHeight, table.Seconds(s.Metric(s.warp("simd", 8), "overhead-seconds")))
	warpRates(s)
	warpSizes(s)
	warpCompilers(s)
	warpEffort(s)
	warpNudge(s)
}

var warpRate = plots.Axis{Label: "Rate", Unit: "GOPS", Scale: plots.Log, Min: 0.1, Max: 100}

// warp is the default frame's result.
func (s *section) warp(variant string, spes int) *kernels.Result {
	return s.Run("warp/variant=%s/spes=%d", variant, spes)
}

func warpPixels(r *kernels.Result) float64 { return r.Work.Amount / warpcell.OpsPerPixel }

// warpPublishedSeconds is the time that the slides' rate for an experiment stands for.
func warpPublishedSeconds(s *section, r *kernels.Result) float64 {
	return r.Work.Amount / 1e9 / s.Published("gops", "%v", r.Experiment)
}

func warpRates(s *section) {
	const pattern = "warp/spes=1,8/variant=all"
	results := s.Sweep(pattern)
	s.CompareTable("Published beside modelled", "warp")
	simd, unrolled, tuned := s.warp("simd", 1), s.warp("unrolled", 1), s.warp("tuned", 1)
	eight := s.warp("simd", 8)
	implied := (8*warpPublishedSeconds(s, eight) - warpPublishedSeconds(s, simd)) / 7
	s.Explain("warp/variant=simd/spes=8", "The slides' rates on 1 and 8 SPEs imply %s that SPEs do not share; the model charges the %s that they state.",
		table.Seconds(implied), table.Seconds(s.Metric(eight, "overhead-seconds")))

	rates := s.Grid(results, "gops", "variant", "spes")
	s.Figure("warp-variants", "One frame in each variant. The slides have no `unrolled` or `tuned`.",
		plots.Bars{Title: "Projective transform: rate by variant", XLabel: "SPEs", Groups: rates.groups, Y: warpRate, Series: rates.Series()})

	t := table.Table{Header: []string{"Variant", "SPEs", "Time", "GOPS", "SPE cycles a pixel", "Dual issue", "Waiting for DMA"}}
	for _, r := range results {
		cycles := r.Region.Total().Cycles
		t.Add(r.Experiment.Variant(), strconv.Itoa(r.Experiment.SPEs()), table.Seconds(r.Seconds), Spell("gops", s.Metric(r, "gops")),
			table.Digits(float64(cycles.Total()-cycles[trace.Idle])/warpPixels(r), 3), table.Percent(share(r, trace.DualIssue)), table.Percent(share(r, trace.DMAWait)))
	}
	s.Table("One frame", "sweep "+pattern, t)
	s.Text("Unrolling the slides' SIMD C makes it only %s as fast, since most of its instructions fetch pixels one at a time. "+
		"`tuned` shuffles pixels from their quadwords straight into lanes and overlaps the rows: it runs %s instructions a pixel where `simd` runs %s, "+
		"and on one SPE it reaches %s the slides' best rate.",
		table.Times(simd.Seconds/unrolled.Seconds), table.Digits(float64(tuned.Region.Total().Instructions)/warpPixels(tuned), 3),
		table.Digits(float64(simd.Region.Total().Instructions)/warpPixels(simd), 3), table.Times(s.Metric(tuned, "gops")/s.Published("gops", "%v", simd.Experiment)))
	s.Claim("Assembly code would be the next optimisation of the projective transform.", holdsIf(tuned.Seconds < unrolled.Seconds/1.5),
		"Scheduled code is %s as fast as the SIMD C on one SPE; unrolling alone gives %s.", table.Times(simd.Seconds/tuned.Seconds), table.Times(simd.Seconds/unrolled.Seconds))

	const plannedPixels, plannedSeconds = 4 * 11e6, 0.062
	planned := func(r *kernels.Result) float64 { return s.Metric(r, "compute-seconds") * plannedPixels / warpPixels(r) }
	s.Claim("By the first estimate, one SPE warps four frames of 11 megapixels in 62 ms.", holdsIf(planned(tuned) <= plannedSeconds),
		"Their computation alone takes %s in `simd` and %s in `tuned`. The estimate counts no loads or shuffles.", table.Seconds(planned(simd)), table.Seconds(planned(tuned)))

	scaling := s.Grid(s.Sweep("warp/variant=simd,tuned/spes=1,2,4,8,16"), "gops", "variant", "spes")
	most := s.warp("tuned", 16)
	s.Figure("warp-scaling", fmt.Sprintf("On 16 SPEs, `tuned` spends %s of its time on the overhead and %s waiting for DMA, as both images lie in the first chip's memory.",
		table.Percent(s.Metric(most, "overhead-seconds")/most.Seconds), table.Percent(share(most, trace.DMAWait))),
		plots.Lines{Title: "Projective transform: scaling", X: plots.Axis{Label: "SPEs"}, Y: plots.Axis{Label: "Rate", Unit: "GOPS"}, Curves: scaling.Curves()})
}

// warpTimes are one frame's time, and those of its parts when each is alone.
type warpTimes struct{ pixels, total, overhead, compute, transfer float64 }

// covered is the share of the transfers that computation hides.
func (t warpTimes) covered() float64 { return 1 - (t.total-t.overhead-t.compute)/t.transfer }

// timeWarps times frames of the default shape, from small to full size.
func timeWarps(s *section, variant string) (times []warpTimes) {
	for _, eighths := range []int{1, 3, 4, 6, 8} {
		r := s.Run("warp/variant=%s/width=%d/height=%d", variant, warp.FrameWidth*eighths/8, warp.FrameHeight*eighths/8)
		t := warpTimes{pixels: warpPixels(r), total: r.Seconds, overhead: s.Metric(r, "overhead-seconds"), compute: s.Metric(r, "compute-seconds")}
		s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
			t.transfer, err = warpcell.TransferSeconds(ctx, r.Experiment)
			return err
		})
		times = append(times, t)
	}
	return times
}

func warpSizes(s *section) {
	s.Heading("Time against image size")
	figure := plots.Grid{Title: "Projective transform on 8 SPEs: time against image size"}
	t := table.Table{Header: []string{"Variant", "Megapixels", "Time", "Computation alone", "Transfers alone", "Transfers hidden"}}
	full := s.warp("simd", 8)
	published := plots.XY{X: warpPixels(full) / 1e6, Y: warpPublishedSeconds(s, full)}
	byVariant := map[string][]warpTimes{}
	for _, variant := range []string{"simd", "tuned"} {
		times := timeWarps(s, variant)
		byVariant[variant] = times
		curves := []plots.Curve{{Name: "whole frame"}, {Name: "computation alone"}, {Name: "transfers alone"}}
		for _, x := range times {
			for j, seconds := range []float64{x.total, x.compute, x.transfer} {
				curves[j].Points = append(curves[j].Points, plots.XY{X: x.pixels / 1e6, Y: seconds})
			}
			t.Add(variant, table.Digits(x.pixels/1e6, 3), table.Seconds(x.total), table.Seconds(x.compute), table.Seconds(x.transfer), table.Percent(x.covered()))
		}
		if variant == "simd" {
			curves[0].Published = []plots.XY{published}
		}
		figure.Figures = append(figure.Figures, plots.Lines{
			Title: variant, X: plots.Axis{Label: "Image size", Unit: "megapixels"}, Y: plots.Axis{Label: "Time", Unit: "s", Max: max(published.Y, full.Seconds)},
			Curves: curves, Levels: []plots.Level{{Name: "overhead", Value: times[0].overhead}},
		})
	}
	s.Figure("warp-sizes", "The slides' own curves are lost; their one published point is the rate at 10 megapixels.", figure)
	s.Table("Computation is that of the busiest SPE. Transfers alone are the same DMA commands with no routine between them", "", t)

	simd := byVariant["simd"]
	first, last := simd[0], simd[len(simd)-1]
	slope, worst := (last.total-first.total)/(last.pixels-first.pixels), 0.0
	for _, x := range simd {
		worst = max(worst, math.Abs((first.total+slope*(x.pixels-first.pixels))/x.total-1))
	}
	s.Claim("The projective transform's time scales with the image's size.", holdsIf(worst < 0.05),
		"On 8 SPEs it is within %s of a straight line, at %s a megapixel.", table.Percent(worst), table.Seconds(slope*1e6))
	s.Claim("Computation dominates the projective transform.", holdsIf(last.compute > max(last.transfer, last.total/2)),
		"It is %s of a frame on 8 SPEs, and %s the transfers' time.", table.Percent(last.compute/last.total), table.Times(last.compute/last.transfer))
	s.Claim("The projective transform's transfers are partly covered by computation.", holdsIf(last.covered() > 0.1 && last.covered() < 0.95),
		"%s of their time is hidden. The rest is spent issuing more rows than the MFC's queue holds, which is a fitted choice.", table.Percent(last.covered()))
	s.Claim("A frame has about 2 ms of overhead.", notTestable, "It is the machine parameter `ppe.frame_us`, taken from this claim.")
}

func warpCompilers(s *section) {
	s.Heading("Compilers")
	gcc, xlc, simd := s.warp("reference-gcc", 1), s.warp("reference", 1), s.warp("simd", 1)
	column := func(gcc, xlc float64) []string {
		ratio := table.None
		if !math.IsNaN(gcc) {
			ratio = table.Times(xlc / gcc)
		}
		return []string{table.Digits(gcc, 3), table.Digits(xlc, 3), ratio}
	}
	published := func(variant string) float64 { return s.Published("gops", "warp/variant=%s/spes=1", variant) }
	columns := [][]string{
		{"GCC 4.1.1", "XLC 8.01", "XLC / GCC"},
		column(published("reference-gcc"), published("reference")), column(s.Metric(gcc, "gops"), s.Metric(xlc, "gops")),
		column(published("simd-gcc"), published("simd")), column(math.NaN(), s.Metric(simd, "gops")),
	}
	t := table.Table{Header: []string{"Compiler", "ANSI C, published", "ANSI C, modelled", "SIMD C, published", "SIMD C, modelled"}}
	for i := range columns[0] {
		t.Add(columns[0][i], columns[1][i], columns[2][i], columns[3][i], columns[4][i])
	}
	s.Table("GOPS on one SPE", "sweep warp/variant=reference-gcc,reference,simd/spes=1", t)
	s.Text("The loop's `(int)(256.0 * ...)` turns a double into an integer, for which the SPU has no instruction. GCC calls a library routine twice a pixel, "+
		"and loses %s of its cycles to branches; with the conversion in line, that share is %s. The model has one schedule of the SIMD C, so it has no GCC figure there.",
		table.Percent(share(gcc, trace.Branch)), table.Percent(share(xlc, trace.Branch)))
	s.Figure("warp-cycles", "The cycles of each variant on one SPE, by cause. Idle cycles are the frame's overhead.",
		breakdown("Projective transform: where the cycles go", s.Sweep("warp/variant=all/spes=1"), "variant"))
	s.Claim("XLC is much faster than GCC on the projective transform's ANSI C.", holdsIf(gcc.Seconds > 2*xlc.Seconds),
		"It is %s as fast, through the conversion of doubles. Both code shapes are fitted.", table.Times(gcc.Seconds/xlc.Seconds))
	s.Claim("XLC is a little faster than GCC on its SIMD C.", notTestable, "The model has one schedule of that code.")
}

func warpEffort(s *section) {
	s.Heading("Performance against code size")
	slides := plots.Scatter{Title: "The slides", X: plots.Axis{Label: "Lines of source", Scale: plots.Log}, Y: warpRate}
	model := plots.Scatter{Title: "The model", X: plots.Axis{Label: "SPU instructions", Scale: plots.Log}, Y: warpRate}
	t := table.Table{Header: []string{"The slides' version", "Lines", "Published GOPS", "Variant", "SPEs", "Instructions", "Modelled GOPS"}}
	for _, version := range []struct {
		name       string
		lines      int // from the slides' table
		experiment string
	}{
		{"ANSI C (PPE)", 52, "warp/machine=ppe"},
		{"ANSI C (SPE)", 97, "warp/variant=reference/spes=1"},
		{"SIMD C", 512, "warp/variant=simd/spes=1"},
		{"Parallel SIMD", 1248, "warp/variant=simd/spes=8"},
		{"", 0, "warp/variant=unrolled/spes=1"},
		{"", 0, "warp/variant=tuned/spes=1"},
		{"", 0, "warp/variant=tuned/spes=8"},
	} {
		row, colour := slices.Repeat([]string{table.None}, len(t.Header)), "PPE"
		if e, err := bench.Parse(version.experiment); err == nil {
			r := s.Run("%v", e)
			gops, label := s.Metric(r, "gops"), e.Variant()
			if colour = label; e.SPEs() > 1 {
				label += fmt.Sprintf(", %d SPEs", e.SPEs())
			}
			copy(row[3:], []string{e.Variant(), strconv.Itoa(e.SPEs()), table.Count(codeSize(r)), table.Digits(gops, 3)})
			model.Points = append(model.Points, plots.Point{X: float64(codeSize(r)), Y: gops, Label: label, Colour: colour})
		}
		if version.lines > 0 {
			gops := s.Published("gops", "%s", version.experiment)
			copy(row, []string{version.name, table.Count(version.lines), table.Digits(gops, 3)})
			slides.Points = append(slides.Points, plots.Point{X: float64(version.lines), Y: gops, Label: version.name, Colour: colour})
		}
		t.Add(row...)
	}
	s.Figure("warp-effort", "The slides count lines of the whole program. The model counts the instructions of the routines that a frame loads, without the control code, so more SPEs add none.",
		plots.Grid{Title: "Projective transform: performance against code size", Figures: []plots.Figure{slides, model}})
	s.Table("The slides' line counts beside the model's instruction counts", "", t)

	scalar, simd, tuned := s.warp("reference", 1), s.warp("simd", 1), s.warp("tuned", 1)
	growth := func(from, to *kernels.Result) float64 { return float64(codeSize(to)) / float64(codeSize(from)) }
	s.Claim("The projective transform trades effort for performance.", holdsIf(growth(scalar, simd) > 1 && growth(simd, tuned) > 1 && scalar.Seconds > simd.Seconds && simd.Seconds > tuned.Seconds),
		"`simd` has %s the instructions of `reference` for %s the rate; `tuned` has %s those of `simd` for %s.",
		table.Times(growth(scalar, simd)), table.Times(scalar.Seconds/simd.Seconds), table.Times(growth(simd, tuned)), table.Times(simd.Seconds/tuned.Seconds))
}

func warpNudge(s *section) {
	const side = 512
	s.Heading("Truncation and the nudge")
	e, err := bench.Parse(fmt.Sprintf("warp/variant=simd/spes=1/width=%d/height=%[1]d", side))
	s.Check(err)
	transforms := []struct {
		name   string
		matrix warp.Matrix
		wrong  [2]int // without the nudge, and with it
	}{
		{name: "identity", matrix: warp.Identity()},
		{name: "zoom in by 3", matrix: warp.Matrix{1, 0, 0, 0, 1, 0, 0, 0, 3}},
		{name: "zoom in by 4", matrix: warp.Matrix{1, 0, 0, 0, 1, 0, 0, 0, 4}},
		{name: "turn and keystone", matrix: warp.Frame(side, side)},
	}
	t := table.Table{Header: []string{"Transform", "Wrong without the nudge", "Share", "Wrong with it", "Share"}}
	for i := range transforms {
		x := &transforms[i]
		row := []string{x.name}
		for j := range x.wrong {
			s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
				x.wrong[j], err = warpcell.WrongPixels(ctx, e, x.matrix, j == 1)
				return err
			})
			row = append(row, table.Count(x.wrong[j]), table.Percent(float64(x.wrong[j])/(side*side)))
		}
		t.Add(row...)
	}
	identity, turned := transforms[0].wrong, transforms[len(transforms)-1].wrong
	s.Text("The SPU truncates, so the slides' reciprocal of 1 is one bit short, and a position that should be whole falls into the pixel before. They add one bit to each coordinate. "+
		"Without that, the identity gets %s of %s pixels wrong; with it, %s. A turned image has few whole positions: %s pixels are wrong without the nudge, and %s with it.",
		table.Count(identity[0]), table.Count(side*side), table.Count(identity[1]), table.Count(turned[0]), table.Count(turned[1]))
	s.Table(fmt.Sprintf("`simd` on %d x %[1]d pixels of noise, in exact mode. A pixel is wrong if it differs from what the same 8-bit weights give at the exact position", side), "", t)
	s.Claim("The SPU's truncation needs a correction in the projective transform.", holdsIf(identity[0] > 0 && identity[1] == 0),
		"The identity gets %s of its pixels wrong without the one-bit nudge, and %s with it.", table.Percent(float64(identity[0])/(side*side)), table.Percent(float64(identity[1])/(side*side)))
}
