package reports

import (
	"math"
	"strconv"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// tdfirFindings holds the values that prose/tdfir.tmpl shows about the time-domain FIR filter bank. "The slides"
// are the published study, "Exploring the Cell with HPEC Challenge Benchmarks" by Sacco et al. (2006).
type tdfirFindings struct {
	Rows       comparisonSet
	Set1, Set2 tdfirSet
	OtherSlide float64 // in GFLOP/s, the second of two different rates that the slides print for set 2 on 16 SPEs
	Shapes     fittedShapes
	Loops      scalarLoops

	Variants plots.Bars
	Cycles   plots.Stack
	Scaling  plots.Grid
	TunedOn8 memoryUse // the memory use of `tuned`, for set 2 on 8 SPEs

	Spawn     table.Table // the cost of starting the SPE threads
	SpawnPlot plots.Grid
	Size      table.Table // rate against code size
	SizePlot  plots.Scatter

	// OfPeak is the fraction of 16 SPEs' peak rate that `unrolled` reaches on set 1. The slides give the range from
	// LeastOfPeak to MostOfPeak.
	OfPeak, LeastOfPeak, MostOfPeak float64
	SIMDGain                        float64 // the speed-up of `simd` over `reference`, for set 1 on one SPE
}

// A tdfirSet holds the findings for one of the two data sets of the HPEC Challenge benchmark.
type tdfirSet struct {
	Filters, Taps, Samples int        // the size of the problem
	On16                   Comparison // GFLOP/s on 16 SPEs
	SpeedUp                float64    // of `unrolled` on 16 SPEs over one
	OfPeak, TunedOfPeak    float64    // the fractions of one SPE's peak rate that `unrolled` and `tuned` reach
}

// ScalesWell reports whether the speed-up on 16 SPEs is nearly linear.
func (set tdfirSet) ScalesWell() bool {
	const ofIdeal = 0.9 // our own choice, and stricter than [nearLinear]
	return set.SpeedUp > ofIdeal*bladeSPEs
}

// tdfirSets lists the two data sets, which are the cases of the kernel tdfir.
var tdfirSets = []string{"set1", "set2"}

func writeTDFIR(s *section) {
	// This sweep runs in parallel and caches its results, which most of the later runs reuse.
	s.Sweep("tdfir/case=all/variant=all/spes=1,2,4,8,16")
	onOne := s.Sweep("tdfir/case=all/variant=all/spes=1")
	rates := s.Grid(onOne, "gflops", "variant", "case")
	set1Rate := func(variant string) float64 { return s.Run("tdfir/case=set1/variant=%s/spes=1", variant).Rate() }
	peak := peakFlops(onOne[0].Experiment.Machine, singlePrecision)
	f := tdfirFindings{
		Rows:       s.CompareSet("tdfir/metric=gflops"),
		Set1:       findTDFIRSet(s.source, "set1"),
		Set2:       findTDFIRSet(s.source, "set2"),
		OtherSlide: s.Published("other-slide-gflops", "tdfir/case=set2/spes=16"),
		Shapes:     findFittedShapes(s.source, "tdfir"),
		Loops:      tdfirLoops(s.source),
		Variants: plots.Bars{
			Title:  "TDFIR on one SPE",
			Groups: rates.groups,
			Y:      gflopsAxis,
			Series: rates.Series(),
			Levels: []plots.Level{{Name: "peak", Value: peak / giga}},
		},
		Cycles:      breakdown("TDFIR: where the cycles go", onOne, "case", "variant"),
		Scaling:     tdfirScaling(s.source),
		TunedOn8:    memoryUseOf(s.Run("tdfir/case=set2/variant=tuned/spes=8")),
		OfPeak:      ofPeakFlops(s.Run("tdfir/case=set1/variant=unrolled/spes=16")),
		LeastOfPeak: s.Published("least-peak-percent", "tdfir/case=set1/spes=16") / 100,
		MostOfPeak:  s.Published("most-peak-percent", "tdfir/case=set1/spes=16") / 100,
		SIMDGain:    set1Rate("simd") / set1Rate("reference"),
	}
	f.findSpawn(s.source)
	f.findSize(s.source)
	s.Write(f)
}

// tdfirScaling plots each variant's rate against the number of SPEs, with a panel for each data set.
func tdfirScaling(s *source) plots.Grid {
	figure := plots.Grid{Title: "TDFIR over both chips"}
	for _, set := range tdfirSets {
		results := s.Sweep("tdfir/case=%s/variant=all/spes=1,2,4,8,16", set)
		g := s.Grid(results, "gflops", "variant", "spes")
		lines := plots.Lines{Title: set, X: speAxis, Y: gflopsAxis, Curves: g.Curves()}
		figure.Figures = append(figure.Figures, lines)
	}
	return figure
}

// findTDFIRSet measures one data set.
func findTDFIRSet(s *source, set string) tdfirSet {
	one := s.Run("tdfir/case=%s/variant=unrolled/spes=1", set)
	sixteen := s.Run("tdfir/case=%s/variant=unrolled/spes=16", set)
	return tdfirSet{
		Filters:     one.Experiment.Int("filters"),
		Taps:        one.Experiment.Int("taps"),
		Samples:     one.Experiment.Int("samples"),
		On16:        s.CompareOne("tdfir/case=%s/spes=16/metric=gflops", set),
		SpeedUp:     one.Seconds / sixteen.Seconds,
		OfPeak:      ofPeakFlops(one),
		TunedOfPeak: ofPeakFlops(s.Run("tdfir/case=%s/variant=tuned/spes=1", set)),
	}
}

// A spawnCost models a run that starts (spawns) the SPE threads once, and then applies the filter bank many times.
// Each application is a pass.
type spawnCost struct {
	spawn float64 // the seconds to start the threads
	pass  float64 // the seconds for each pass
}

// passesToBeat returns the number of passes after which c has caught up with a rival that takes less time to spawn.
// It returns NaN if c never catches up.
func (c spawnCost) passesToBeat(rival spawnCost) float64 {
	if c.pass >= rival.pass {
		return math.NaN()
	}
	return math.Ceil((c.spawn - rival.spawn) / (rival.pass - c.pass))
}

// passesToAmortise returns the number of passes after which spawning accounts for at most a tenth of the total time.
func (c spawnCost) passesToAmortise() float64 {
	const passTimePerSpawnTime = 9 // nine tenths of the time in passes, to one tenth in spawning
	return math.Ceil(passTimePerSpawnTime * c.spawn / c.pass)
}

// curve returns the overall rate, including the spawn, against the number of passes. work is the flops in one pass.
func (c spawnCost) curve(name string, work float64) plots.Curve {
	const mostPasses = 1e5 // where the X axis ends; the curve has a point at each power of ten
	curve := plots.Curve{Name: name}
	for passes := 1.0; passes <= mostPasses; passes *= 10 {
		seconds := c.spawn + passes*c.pass
		curve.Points = append(curve.Points, plots.XY{X: passes, Y: passes * work / seconds})
	}
	return curve
}

// findSpawn tabulates and plots how many passes make up for the time of starting the threads.
func (f *tdfirFindings) findSpawn(s *source) {
	f.Spawn.Header = []string{
		"Case", "SPEs", "One pass", "Spawn", "Passes to beat one SPE", "Passes to reach 90% of the rate",
	}
	f.SpawnPlot.Title = "TDFIR with its threads' spawn counted"
	costOf := func(r *kernels.Result) spawnCost {
		return spawnCost{spawn: s.Metric(r, "spawn-seconds"), pass: r.Seconds}
	}
	for _, set := range tdfirSets {
		lines := plots.Lines{
			Title: set,
			X:     plots.Axis{Label: "Passes", Scale: plots.Log},
			Y:     plots.Axis{Label: "Rate", Unit: "FLOP/s", Scale: plots.Log},
		}
		onOne := costOf(s.Run("tdfir/case=%s/spes=1", set))
		for _, r := range s.Sweep("tdfir/case=%s/spes=1,4,16", set) {
			cost := costOf(r)
			spes := strconv.Itoa(r.Experiment.SPEs())
			lines.Curves = append(lines.Curves, cost.curve("spes="+spes, r.Work.Amount))
			toBeatOne := Spell("passes", cost.passesToBeat(onOne))
			toAmortise := Spell("passes", cost.passesToAmortise())
			f.Spawn.Add(set, spes, table.Seconds(cost.pass), table.Seconds(cost.spawn), toBeatOne, toAmortise)
		}
		f.SpawnPlot.Figures = append(f.SpawnPlot.Figures, lines)
	}
}

// findSize tabulates and plots each variant's rate against the size of its code.
func (f *tdfirFindings) findSize(s *source) {
	f.Size.Header = []string{"Variant", "Instructions", "Rate on set 1", "Share of the peak"}
	f.SizePlot = plots.Scatter{
		Title: "TDFIR: rate against code size",
		X:     plots.Axis{Label: "SPU instructions"},
		Y:     plots.Axis{Label: "Rate on one SPE", Unit: "FLOP/s"},
	}
	for _, r := range s.Sweep("tdfir/case=set1/variant=all/spes=1") {
		variant := r.Experiment.Variant()
		size := codeSize(r)
		f.Size.Add(variant, table.Count(size), table.SI(r.Rate(), "FLOP/s"), table.Percent(ofPeakFlops(r)))
		point := plots.Point{X: float64(size), Y: r.Rate(), Label: variant, Colour: variant}
		f.SizePlot.Points = append(f.SizePlot.Points, point)
	}
}
