package reports

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

const tdfirPeak = 19.2e9 // flop/s of one SPE at 2.4 GHz

func writeTDFIR(s *section) {
	s.Sweep("tdfir/case=all/variant=all/spes=1,2,4,8,16")
	rate := func(set, variant string, spes int) float64 {
		return s.Run("tdfir/case=%s/variant=%s/spes=%d", set, variant, spes).Rate()
	}
	s.Text("A bank of complex filters on a 2.4 GHz blade: set 1 has 64 filters of 128 taps on 4,096 samples, and set 2 has 20 of 12 on 1,024. "+
		"On one SPE the slides' assembly reaches %s of the peak on set 1 and %s on set 2, where converting the samples takes longer beside so few taps. "+
		"`tuned` converts nothing, and reaches %s and %s.",
		table.Percent(rate("set1", "unrolled", 1)/tdfirPeak), table.Percent(rate("set2", "unrolled", 1)/tdfirPeak),
		table.Percent(rate("set1", "tuned", 1)/tdfirPeak), table.Percent(rate("set2", "tuned", 1)/tdfirPeak))
	s.CompareTable("The slides' rates, in GFLOP/s", "tdfir")
	s.Explain("tdfir/case=set2", "The slides call set 2's runs unstable; their rate an SPE moves by a tenth with the SPE count.")

	one := s.Sweep("tdfir/case=all/variant=all/spes=1")
	byVariant, gflops := s.Grid(one, "gflops", "variant", "case"), plots.Axis{Label: "Rate", Unit: "GFLOP/s"}
	s.Figure("tdfir-variants", "Rate by variant on one SPE.", plots.Bars{
		Title: "TDFIR on one SPE", Groups: byVariant.groups, Y: gflops, Series: byVariant.Series(),
		Levels: []plots.Level{{Name: "peak", Value: tdfirPeak / 1e9}},
	})
	s.Figure("tdfir-cycles", "The cycles of each variant on one SPE, by cause.", breakdown("TDFIR: where the cycles go", one, "case", "variant"))

	scaling := plots.Grid{Title: "TDFIR over both chips"}
	for _, set := range []string{"set1", "set2"} {
		scaling.Figures = append(scaling.Figures, plots.Lines{
			Title: set, X: plots.Axis{Label: "SPEs"}, Y: gflops,
			Curves: s.Grid(s.Sweep("tdfir/case=%s/variant=all/spes=1,2,4,8,16", set), "gflops", "variant", "spes").Curves(),
		})
	}
	bound := s.Run("tdfir/case=set2/variant=tuned/spes=8")
	s.Figure("tdfir-scaling", fmt.Sprintf("Scaling to 16 SPEs. On eight, `tuned` moves %s on set 2 and waits for DMA %s of the time.",
		table.SI(memoryRate(bound), "B/s"), table.Percent(share(bound, trace.DMAWait))), scaling)

	tdfirSpawn(s)
	tdfirCodeSize(s)

	least := min(rate("set1", "unrolled", 16)/rate("set1", "unrolled", 1), rate("set2", "unrolled", 16)/rate("set2", "unrolled", 1))
	s.Claim("TDFIR scales well with the number of SPEs", holdsIf(least > 0.9*16), "16 SPEs are at least %s one, on both sets", table.Times(least))
	efficiency := rate("set1", "unrolled", 16) / (16 * tdfirPeak)
	s.Claim("Hand-coded TDFIR reaches 80 to 90% of the peak", holdsIf(efficiency >= 0.8 && efficiency <= 0.9), "%s on set 1 with 16 SPEs", table.Percent(efficiency))
	gain := rate("set1", "simd", 1) / rate("set1", "reference", 1)
	s.Claim("SIMD code is a substantial gain over standard C", holdsIf(gain > 4), "%s on set 1", table.Times(gain))
	s.Claim("Set 2's times vary by several microseconds from run to run", notTestable, "the model has no operating system, and every run is the same")
}

// tdfirSpawn shows how many passes repay starting the threads.
func tdfirSpawn(s *section) {
	s.Heading("Starting the threads")
	t := table.Table{Header: []string{"Case", "SPEs", "One pass", "Spawn", "Passes to beat one SPE", "Passes to reach 90% of the rate"}}
	figure := plots.Grid{Title: "TDFIR with its threads' spawn counted"}
	for _, set := range []string{"set1", "set2"} {
		lines := plots.Lines{Title: set, X: plots.Axis{Label: "Passes", Scale: plots.Log}, Y: plots.Axis{Label: "Rate", Unit: "FLOP/s", Scale: plots.Log}}
		alone := s.Run("tdfir/case=%s/spes=1", set)
		for _, r := range s.Sweep("tdfir/case=%s/spes=1,4,16", set) {
			spawn, spes := s.Metric(r, "spawn-seconds"), r.Experiment.SPEs()
			curve := plots.Curve{Name: fmt.Sprint("spes=", spes)}
			for passes := 1.0; passes <= 1e5; passes *= 10 {
				curve.Points = append(curve.Points, plots.XY{X: passes, Y: passes * r.Work.Amount / (spawn + passes*r.Seconds)})
			}
			lines.Curves = append(lines.Curves, curve)
			beats := table.None
			if spes > 1 {
				beats = table.Count(int(math.Ceil((spawn - s.Metric(alone, "spawn-seconds")) / (alone.Seconds - r.Seconds))))
			}
			t.Add(set, fmt.Sprint(spes), table.Seconds(r.Seconds), table.Seconds(spawn), beats, table.Count(int(math.Ceil(9*spawn/r.Seconds))))
		}
		figure.Figures = append(figure.Figures, lines)
	}
	s.Table("What the spawn costs `unrolled`", "sweep tdfir/case=all/spes=1,4,16", t)
	s.Figure("tdfir-spawn", "The rate over a run of passes, spawn included. The slides give only the spawn's cost.", figure)
}

func tdfirCodeSize(s *section) {
	s.Heading("Performance against code size")
	lines := map[string]string{"reference": "33", "simd": "110", "unrolled": "371", "tuned": table.None}
	t := table.Table{Header: []string{"Variant", "The slides' lines (unconfirmed)", "Our instructions", "Rate on set 1", "Share of the peak"}}
	figure := plots.Scatter{Title: "TDFIR: rate against code size", X: plots.Axis{Label: "SPU instructions"}, Y: plots.Axis{Label: "Rate on one SPE", Unit: "FLOP/s"}}
	for _, r := range s.Sweep("tdfir/case=set1/variant=all/spes=1") {
		variant, size := r.Experiment.Variant(), codeSize(r)
		t.Add(variant, lines[variant], table.Count(size), table.SI(r.Rate(), "FLOP/s"), table.Percent(r.Rate()/tdfirPeak))
		figure.Points = append(figure.Points, plots.Point{X: float64(size), Y: r.Rate(), Label: variant, Colour: variant})
	}
	s.Table("The routines' size. The slides' table was not available as text, so its line counts are recalled and unconfirmed", "", t)
	s.Figure("tdfir-code-size", "Rate against the size of the routines.", figure)
}

// codeSize counts the instructions of a result's routines.
func codeSize(r *kernels.Result) (instructions int) {
	for _, routine := range r.Routines {
		instructions += routine.Instructions
	}
	return instructions
}
