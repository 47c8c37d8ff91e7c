package reports

import (
	"math"
	"strconv"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// tdfirFindings are what prose/tdfir.tmpl shows.
type tdfirFindings struct {
	Rows       comparisonSet
	Set1, Set2 tdfirSet
	OtherSlide float64 // the second rate that the slides print for set 2 on 16 SPEs
	Shapes     fittedShapes
	Loops      scalarLoops

	Variants plots.Bars
	Cycles   plots.Stack
	Scaling  plots.Grid
	TunedOn8 memoryUse // of set 2

	Spawn     table.Table
	SpawnPlot plots.Grid
	Size      table.Table
	SizePlot  plots.Scatter

	// The share of 16 SPEs' peak that set 1 reaches, and the slides' range for it.
	OfPeak, LeastOfPeak, MostOfPeak float64
	SIMDGain                        float64 // over scalar code, on set 1 and one SPE
}

// A tdfirSet is one of the HPEC Challenge's two problems, and what we find on it.
type tdfirSet struct {
	Filters, Taps, Samples int
	On16                   Comparison
	SpeedUp                float64 // of 16 SPEs over one
	OfPeak, TunedOfPeak    float64 // on one SPE
}

var tdfirSets = []string{"set1", "set2"}

func writeTDFIR(s *section) {
	s.Sweep("tdfir/case=all/variant=all/spes=1,2,4,8,16")
	onOne := s.Sweep("tdfir/case=all/variant=all/spes=1")
	rates := s.Grid(onOne, "gflops", "variant", "case")
	set1 := func(variant string) float64 { return s.Run("tdfir/case=set1/variant=%s/spes=1", variant).Rate() }
	peak := peakFlops(onOne[0].Experiment.Machine, singlePrecision)
	f := tdfirFindings{
		Rows:       s.Beside("tdfir/metric=gflops"),
		Set1:       findTDFIRSet(s, "set1"),
		Set2:       findTDFIRSet(s, "set2"),
		OtherSlide: s.Published("other-slide-gflops", "tdfir/case=set2/spes=16"),
		Shapes:     s.FittedShapes("tdfir"),
		Loops:      tdfirLoops(s),
		Variants: plots.Bars{
			Title:  "TDFIR on one SPE",
			Groups: rates.groups,
			Y:      gflopsAxis,
			Series: rates.Series(),
			Levels: []plots.Level{{Name: "peak", Value: peak / giga}},
		},
		Cycles:      breakdown("TDFIR: where the cycles go", onOne, "case", "variant"),
		Scaling:     plots.Grid{Title: "TDFIR over both chips"},
		TunedOn8:    memoryUseOf(s.Run("tdfir/case=set2/variant=tuned/spes=8")),
		OfPeak:      ofPeakFlops(s.Run("tdfir/case=set1/spes=16")),
		LeastOfPeak: s.Published("least-peak-percent", "tdfir/case=set1/spes=16") / 100,
		MostOfPeak:  s.Published("most-peak-percent", "tdfir/case=set1/spes=16") / 100,
		SIMDGain:    set1("simd") / set1("reference"),
	}
	for _, set := range tdfirSets {
		results := s.Sweep("tdfir/case=%s/variant=all/spes=1,2,4,8,16", set)
		g := s.Grid(results, "gflops", "variant", "spes")
		lines := plots.Lines{Title: set, X: speAxis, Y: gflopsAxis, Curves: g.Curves()}
		f.Scaling.Figures = append(f.Scaling.Figures, lines)
	}
	f.findSpawn(s)
	f.findSize(s)
	s.Write(f)
}

func findTDFIRSet(s *section, set string) tdfirSet {
	one := s.Run("tdfir/case=%s/variant=unrolled/spes=1", set)
	return tdfirSet{
		Filters:     one.Experiment.Int("filters"),
		Taps:        one.Experiment.Int("taps"),
		Samples:     one.Experiment.Int("samples"),
		On16:        s.Compare("tdfir/case=%s/spes=16/metric=gflops", set)[0],
		SpeedUp:     one.Seconds / s.Run("tdfir/case=%s/variant=unrolled/spes=16", set).Seconds,
		OfPeak:      ofPeakFlops(one),
		TunedOfPeak: ofPeakFlops(s.Run("tdfir/case=%s/variant=tuned/spes=1", set)),
	}
}

// A spawnCost is two times, in seconds.
type spawnCost struct {
	spawn float64 // to start the threads
	pass  float64 // of each pass of the filter bank that they then make
}

// passesToBeat is the number of passes after which c has caught up with a rival
// that starts sooner. It is NaN if c never does.
func (c spawnCost) passesToBeat(rival spawnCost) float64 {
	if c.pass >= rival.pass {
		return math.NaN()
	}
	return math.Ceil((c.spawn - rival.spawn) / (rival.pass - c.pass))
}

// passesToAmortise is the number of passes after which the spawn is a tenth of the run.
func (c spawnCost) passesToAmortise() float64 {
	const passTimePerSpawnTime = 9
	return math.Ceil(passTimePerSpawnTime * c.spawn / c.pass)
}

// curve draws the overall rate against the number of passes, given the work of one.
func (c spawnCost) curve(name string, work float64) plots.Curve {
	const mostPasses = 1e5
	curve := plots.Curve{Name: name}
	for passes := 1.0; passes <= mostPasses; passes *= 10 {
		seconds := c.spawn + passes*c.pass
		curve.Points = append(curve.Points, plots.XY{X: passes, Y: passes * work / seconds})
	}
	return curve
}

// findSpawn shows how many passes repay starting the threads.
func (f *tdfirFindings) findSpawn(s *section) {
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
		alone := costOf(s.Run("tdfir/case=%s/spes=1", set))
		for _, r := range s.Sweep("tdfir/case=%s/spes=1,4,16", set) {
			cost := costOf(r)
			spes := strconv.Itoa(r.Experiment.SPEs())
			lines.Curves = append(lines.Curves, cost.curve("spes="+spes, r.Work.Amount))
			f.Spawn.Add(set, spes, table.Seconds(cost.pass), table.Seconds(cost.spawn),
				Spell("passes", cost.passesToBeat(alone)), Spell("passes", cost.passesToAmortise()))
		}
		f.SpawnPlot.Figures = append(f.SpawnPlot.Figures, lines)
	}
}

func (f *tdfirFindings) findSize(s *section) {
	f.Size.Header = []string{"Variant", "Instructions", "Rate on set 1", "Share of the peak"}
	f.SizePlot = plots.Scatter{
		Title: "TDFIR: rate against code size",
		X:     plots.Axis{Label: "SPU instructions"},
		Y:     plots.Axis{Label: "Rate on one SPE", Unit: "FLOP/s"},
	}
	for _, r := range s.Sweep("tdfir/case=set1/variant=all/spes=1") {
		variant := r.Experiment.Variant()
		f.Size.Add(variant, table.Count(codeSize(r)), table.SI(r.Rate(), "FLOP/s"), table.Percent(ofPeakFlops(r)))
		point := plots.Point{X: float64(codeSize(r)), Y: r.Rate(), Label: variant, Colour: variant}
		f.SizePlot.Points = append(f.SizePlot.Points, point)
	}
}
