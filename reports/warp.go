package reports

import (
	"math"
	"strconv"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/warp/warpcell"
	"github.com/cellbench/cellbench/plots"
)

// warpFindings holds the values that prose/warp.tmpl shows about the projective transform of an image. The
// slides are those of Sacco et al. at HPEC 2007, which are the source of the published numbers.
type warpFindings struct {
	Width, Height int // of the default image, or frame, in pixels
	OpsPerPixel   int // as the slides count them

	Rows     comparisonSet // the published rates, each beside the model's
	On1, On8 Comparison    // the rate of `simd`, the slides' vector code, on 1 SPE and on 8
	Overhead Comparison    // the fixed overhead, in seconds per frame
	// Serial is the part of a frame's time, in seconds, that more SPEs do not shorten. It is derived from the
	// published rates on one SPE and on eight.
	Serial float64
	Shapes fittedShapes
	Loops  scalarLoops

	// These describe the variants on one SPE. GCC is `reference-gcc`, and Scalar is `reference`.
	GCC, Scalar, SIMD, Unrolled, Tuned warpVariant
	// By the slides' first estimate, one SPE warps PlannedMegapixels in PlannedSeconds.
	PlannedMegapixels, PlannedSeconds float64

	Rates        plots.Bars
	Frames       table.Table // each variant's time for one frame
	Scaling      plots.Lines
	OverheadOn16 float64     // the fraction of the time of `tuned` on 16 SPEs that is fixed overhead
	WaitingOn16  float64     // the fraction of that run's cycles that are spent waiting for DMA
	Compilers    table.Table // the rates with GCC and with XLC, IBM's compiler
	Cycles       plots.Stack

	Sizes  warpSizes
	Effort warpEffort
	Nudge  warpNudge
}

// A warpVariant describes one version of the code, on one SPE.
type warpVariant struct {
	GOPS           float64 // billions of operations per second
	Instructions   float64 // executed per pixel
	CodeSize       float64 // in instructions
	Branches       float64 // the fraction of the cycles that are lost to branches
	PlannedSeconds float64 // the computation time for warpFindings.PlannedMegapixels
}

// warpRateAxis spans a range that holds all the rates, so that the plots that use it have one scale. They are the bars
// of the variants, and the two panels of warp_effort.go.
var warpRateAxis = plots.Axis{Label: "Rate", Unit: "GOPS", Scale: plots.Log, Min: 0.1, Max: 100}

func writeWarp(s *section) {
	results := s.Sweep("warp/spes=1,8/variant=all")
	one := runWarp(s.source, "simd", 1)
	eight := runWarp(s.source, "simd", 8)
	publishedOn1 := warpPublishedSeconds(s.source, one)
	publishedOn8 := warpPublishedSeconds(s.source, eight)
	f := warpFindings{
		Width:             eight.Experiment.Int("width"),
		Height:            eight.Experiment.Int("height"),
		OpsPerPixel:       warpcell.OpsPerPixel,
		Rows:              s.CompareSet("warp/metric=gops"),
		On1:               s.CompareOne("warp/variant=simd/spes=1/metric=gops"),
		On8:               s.CompareOne("warp/variant=simd/spes=8/metric=gops"),
		Overhead:          s.CompareOne("warp/metric=overhead-seconds"),
		Serial:            serialSeconds(publishedOn1, publishedOn8, 8),
		Shapes:            findFittedShapesOf(s.source, "warp", warpVariantsWithout),
		Loops:             warpLoops(s.source),
		PlannedMegapixels: s.Published("planned-megapixels", "warp/variant=simd/spes=1"),
		PlannedSeconds:    s.Published("planned-seconds", "warp/variant=simd/spes=1"),
		Frames:            warpFrames(s.source, results),
		Compilers:         warpCompilers(s.source),
		Cycles:            warpCycles(s.source),
		Sizes:             findWarpSizes(s.source),
		Effort:            findWarpEffort(s.source),
		Nudge:             findWarpNudge(s.source),
	}
	rates := s.Grid(results, "gops", "variant", "spes")
	f.Rates = plots.Bars{
		Title:  "Projective transform: rate by variant",
		XLabel: "SPEs",
		Groups: rates.groups,
		Y:      warpRateAxis,
		Series: rates.Series(),
	}
	f.findVariants(s.source)
	f.findScaling(s.source)
	s.Write(f)
}

// runWarp returns the result of a variant on a frame of the default size.
func runWarp(s *source, variant string, spes int) *kernels.Result {
	return s.Run("warp/variant=%s/spes=%d", variant, spes)
}

// warpPixels returns the number of pixels in a result's frame.
func warpPixels(r *kernels.Result) float64 { return r.Work.Amount / warpcell.OpsPerPixel }

// warpPublishedSeconds returns the time that the slides' rate implies for a result's experiment, or NaN if the slides
// have no rate for that experiment.
func warpPublishedSeconds(s *source, r *kernels.Result) float64 {
	return r.Work.Amount / giga / s.Published("gops", "%v", r.Experiment)
}

// serialSeconds solves Amdahl's law for the serial part, given the times on one SPE and on n:
//
//	onOne = serial + parallel
//	onN   = serial + parallel/n
func serialSeconds(onOne, onN, n float64) float64 { return (n*onN - onOne) / (n - 1) }

// findVariants describes each variant on one SPE. f.PlannedMegapixels must be set.
func (f *warpFindings) findVariants(s *source) {
	variant := func(name string) warpVariant {
		r := runWarp(s, name, 1)
		secondsPerPixel := s.Metric(r, "compute-seconds") / warpPixels(r)
		return warpVariant{
			GOPS:           s.Metric(r, "gops"),
			Instructions:   float64(r.Region.Total().Instructions) / warpPixels(r),
			CodeSize:       float64(codeSize(r)),
			Branches:       share(r, trace.Branch),
			PlannedSeconds: secondsPerPixel * f.PlannedMegapixels * mega,
		}
	}
	f.GCC = variant("reference-gcc")
	f.Scalar = variant("reference")
	f.SIMD = variant("simd")
	f.Unrolled = variant("unrolled")
	f.Tuned = variant("tuned")
}

// findScaling plots the rate against the number of SPEs, and measures what limits it on 16.
func (f *warpFindings) findScaling(s *source) {
	results := s.Sweep("warp/variant=simd,tuned/spes=1,2,4,8,16")
	f.Scaling = plots.Lines{
		Title:  "Projective transform: scaling",
		X:      speAxis,
		Y:      plots.Axis{Label: "Rate", Unit: "GOPS"},
		Curves: s.Grid(results, "gops", "variant", "spes").Curves(),
	}
	on16 := runWarp(s, "tuned", 16)
	f.OverheadOn16 = s.Metric(on16, "overhead-seconds") / on16.Seconds
	f.WaitingOn16 = share(on16, trace.DMAWait)
}

// warpCycles plots each variant's cycles on one SPE, by cause.
func warpCycles(s *source) plots.Stack {
	return breakdown("Projective transform: where the cycles go", s.Sweep("warp/variant=all/spes=1"), "variant")
}

// warpFrames tabulates each result's time and rate, and how its cycles are spent.
func warpFrames(s *source, results []*kernels.Result) table.Table {
	t := table.Table{Header: []string{
		"Variant", "SPEs", "Time", "GOPS", "SPE cycles per pixel", "Dual issue", "Waiting for DMA",
	}}
	for _, r := range results {
		e := r.Experiment
		cycles := r.Region.Total().Cycles
		active := cycles.Total() - cycles[trace.Idle] // leaves out the frame's overhead, during which the SPEs are idle
		cyclesPerPixel := float64(active) / warpPixels(r)
		rate := s.Metric(r, "gops")
		dualIssue := share(r, trace.DualIssue)
		waiting := share(r, trace.DMAWait)
		t.Add(e.Variant(), strconv.Itoa(e.SPEs()), table.Seconds(r.Seconds), Spell("gops", rate),
			table.Digits(cyclesPerPixel, 3), table.Percent(dualIssue), table.Percent(waiting))
	}
	return t
}

// warpCompilers returns the slides' table that compares the compilers GCC and XLC, with the model's rates added. A
// variant stands for XLC's code unless its name ends in "-gcc".
func warpCompilers(s *source) table.Table {
	published := func(variant string) float64 { return s.Published("gops", "warp/variant=%s/spes=1", variant) }
	modelled := func(variant string) float64 { return s.Metric(runWarp(s, variant, 1), "gops") }
	t := table.Table{Header: []string{"Code", "GCC 4.1.1", "XLC 8.01", "XLC / GCC"}}
	add := func(code string, gcc, xlc float64) {
		t.Add(code, table.Digits(gcc, 3), table.Digits(xlc, 3), table.Times(xlc/gcc))
	}
	add("ANSI C, published", published("reference-gcc"), published("reference"))
	add("ANSI C, modelled", modelled("reference-gcc"), modelled("reference"))
	add("SIMD C, published", published("simd-gcc"), published("simd"))
	add("SIMD C, modelled", math.NaN(), modelled("simd")) // the model has no `simd-gcc`
	return t
}

// warpVariantsWithout returns the filter part that selects the variants to run when a fitted code shape is left out.
// `reference-gcc` calls a library routine whose time depends on the data, so each run takes seconds to simulate. It is
// therefore run only if leaving the shape out removes that call.
func warpVariantsWithout(shape string) string {
	removesCall := shape == "doubles" || shape == "library-call"
	if removesCall {
		return "" // every variant
	}
	return "/variant=reference,simd"
}
