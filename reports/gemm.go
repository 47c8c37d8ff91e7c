package reports

import (
	"fmt"
	"math"
	"strconv"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// gemmProducts lists the three matrix products of the BIC thesis, in the thesis's order. For each product the thesis
// has two tables, in timer ticks and in seconds, and two figures.
var gemmProducts = []gemmProduct{
	{Case: "atx", Symbol: "Aᵀx", Tables: "7 and 8", VariantsFigure: 22, PentiumFigure: 23},
	{Case: "atb", Symbol: "AᵀB", Tables: "9 and 10", VariantsFigure: 24, PentiumFigure: 25},
	{Case: "ab", Symbol: "AB", Tables: "11 and 12", VariantsFigure: 26, PentiumFigure: 27},
}

// A gemmProduct holds the findings for one of the thesis's matrix products.
type gemmProduct struct {
	Case, Symbol                  string // the value of the key "case", and the product's formula
	Tables                        string // the numbers of the thesis's tables for this product
	VariantsFigure, PentiumFigure int    // the numbers of the thesis's figures that Variants and Pentium redraw

	// [gemmProduct.find] sets these.
	M, N, K           int           // the result is M by N, and each of its elements is a sum of K terms
	Rows              comparisonSet // this product's times beside the published ones
	Variants, Pentium plots.Bars    // the times of every variant, and of the two fastest beside a Pentium 4
}

// gemmFindings holds the values that prose/gemm.tmpl shows.
type gemmFindings struct {
	Rows     comparisonSet // the times of all the products beside the published ones
	Best     Comparison    // AᵀB on six SPEs in `unrolled`, which is the thesis's best code
	Products []gemmProduct
	SpeedUps table.Table
	Shapes   fittedShapes
	Loops    scalarLoops
	Stagger  stagger

	Tuned     table.Table
	TunedGain float64 // the least speed-up of `tuned` over the thesis's best code

	Scaling   plots.Grid
	IdleOn8   float64   // the fraction of SPE cycles that are idle in `unrolled`, for Aᵀx on 8 SPEs
	TunedOn8  memoryUse // the memory use of `tuned`, for Aᵀx on 8 SPEs
	Cycles    plots.Stack
	ByVariant []gemmCycles

	// These are the speed-ups of `simd` over `reference` and of `unrolled` over `simd`, for AᵀB on one SPE.
	SIMDGain, UnrollGain float64
	// These are AB's time divided by AᵀB's on one SPE, in `unrolled` and in `tuned`.
	ThesisAB, TunedAB float64
}

// gemmCycles says how a variant spends its cycles, for AᵀB on one SPE.
type gemmCycles struct {
	Variant      string
	Instructions float64 // executed per multiply-add
	Stall        causeShare
}

func writeGEMM(s *section) {
	s.Sweep("gemm/case=all/variant=all/spes=1,2,4,6") // runs in parallel, and caches the results for the calls below
	onOne := s.Sweep("gemm/case=all/variant=all/spes=1")
	f := gemmFindings{
		Rows:     s.CompareSet("gemm/spes=all/metric=seconds"),
		Best:     s.CompareOne("gemm/case=atb/variant=unrolled/spes=6/metric=seconds"),
		SpeedUps: speedUpTable(),
		Shapes:   findFittedShapes(s.source, "gemm"),
		Loops:    gemmLoops(s.source),
		Stagger:  findStagger(s.source, "gemm/case=atx/spes=4,6/role=fit"),
		Cycles:   breakdown("GEMM: where the cycles go", onOne, "case", "variant"),
	}
	for _, p := range gemmProducts {
		p.find(s.source)
		f.Products = append(f.Products, p)
		f.SpeedUps.Add(speedUpCells(s.source, p.Symbol, "gemm/case="+p.Case, wholeTime)...)
	}
	f.findTuned(s.source)
	f.findScaling(s.source)
	f.findVariants(s.source)
	s.Write(f)
}

// find runs the product, and fills in its dimensions, comparisons and plots.
func (p *gemmProduct) find(s *source) {
	e := s.parse("gemm/case=" + p.Case)
	p.M = e.Int("m")
	p.N = e.Int("n")
	p.K = e.Int("k")
	p.Rows = s.CompareSet("gemm/case=%s/spes=all/metric=seconds", p.Case)

	all := s.Sweep("gemm/case=%s/variant=all/spes=1,2,4,6", p.Case)
	p.Variants = thesisBars(s, p.Symbol+": each optimisation", all, "seconds")
	best := s.Sweep("gemm/case=%s/variant=unrolled,tuned/spes=1,2,4,6", p.Case)
	p.Pentium = thesisBars(s, p.Symbol+": against the Pentium 4", best, "seconds")
	p.Pentium.Levels = pentiumLine(s, "gemm/case="+p.Case, "seconds")
}

// findTuned compares `tuned` with the best times that the thesis published.
func (f *gemmFindings) findTuned(s *source) {
	f.Tuned.Header = []string{"Case", "SPEs", "The thesis's best", "Tuned", "Speed-up", "Of the peak rate"}
	f.TunedGain = math.Inf(1)
	for _, r := range s.Sweep("gemm/case=atx,atb,ab/variant=tuned/spes=1,6") {
		e := r.Experiment
		published := s.Published("seconds", "gemm/case=%s/variant=unrolled/spes=%d", e.Case(), e.SPEs())
		gain := published / r.Seconds
		f.TunedGain = min(f.TunedGain, gain)
		f.Tuned.Add(e.Case(), strconv.Itoa(e.SPEs()), table.Seconds(published), table.Seconds(r.Seconds),
			table.Times(gain), table.Percent(ofPeakFlops(r)))
	}
}

// findScaling plots each product's rate on up to eight SPEs, and sets IdleOn8 and TunedOn8. A PS3 lets programs use
// only six SPEs, so the runs on eight override the machine's SPE count.
func (f *gemmFindings) findScaling(s *source) {
	const onEight = "spes=8/spes_per_chip=8"
	// Run the experiments in parallel, and cache the results for the calls below.
	s.Sweep("gemm/case=all/variant=reference,unrolled,tuned/%s", onEight)
	f.Scaling = plots.Grid{Title: "GEMM on 1 to 8 SPEs", Columns: len(gemmProducts)}
	for _, p := range gemmProducts {
		lines := plots.Lines{Title: p.Symbol, X: speAxis, Y: flopsAxis}
		for _, variant := range []string{"reference", "unrolled", "tuned"} {
			name := fmt.Sprintf("gemm/case=%s/variant=%s", p.Case, variant)
			results := s.Sweep("%s/spes=1,2,4,6", name)
			results = append(results, s.Run("%s/%s", name, onEight))
			lines.Curves = append(lines.Curves, gemmRates(s, results))
		}
		f.Scaling.Figures = append(f.Scaling.Figures, lines)
	}
	unrolled := s.Run("gemm/case=atx/variant=unrolled/%s", onEight)
	tuned := s.Run("gemm/case=atx/variant=tuned/%s", onEight)
	f.IdleOn8 = share(unrolled, trace.Idle)
	f.TunedOn8 = memoryUseOf(tuned)
}

// gemmRates returns the curve of one variant's rate against the number of SPEs. Its markers are the rates that the
// published times imply.
func gemmRates(s *source, results []*kernels.Result) plots.Curve {
	curve := plots.Curve{Name: results[0].Experiment.Variant()}
	for _, r := range results {
		spes := float64(r.Experiment.SPEs())
		curve.Points = append(curve.Points, plots.XY{X: spes, Y: r.Rate()})
		seconds := s.Published("seconds", "%v", r.Experiment)
		if !math.IsNaN(seconds) {
			curve.Published = append(curve.Published, plots.XY{X: spes, Y: r.Work.Amount / seconds})
		}
	}
	return curve
}

// findVariants measures the instructions, stalls and speed-ups of the variants on one SPE.
func (f *gemmFindings) findVariants(s *source) {
	for _, r := range s.Sweep("gemm/case=atb/variant=reference,unrolled,tuned/spes=1") {
		f.ByVariant = append(f.ByVariant, gemmCycles{
			Variant:      r.Experiment.Variant(),
			Instructions: float64(r.Region.Total().Instructions) / multiplyAdds(r),
			Stall:        largestStall(r),
		})
	}
	seconds := func(product, variant string) float64 {
		return s.Run("gemm/case=%s/variant=%s/spes=1", product, variant).Seconds
	}
	f.SIMDGain = seconds("atb", "reference") / seconds("atb", "simd")
	f.UnrollGain = seconds("atb", "simd") / seconds("atb", "unrolled")
	f.ThesisAB = seconds("ab", "unrolled") / seconds("atb", "unrolled")
	f.TunedAB = seconds("ab", "tuned") / seconds("atb", "tuned")
}
