package reports

import (
	"math"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

// dwtLadders are the variants of each case; 5/3 has no fixed point to compare.
var dwtLadders = []struct{ name, wavelet, variants string }{
	{"lossless", "5/3", "reference,simd,interleaved,unrolled,tuned"},
	{"lossy", "9/7", "reference,fixed,simd,interleaved,unrolled,tuned"},
}

func dwtRun(s *section, name, variant string, spes int) *kernels.Result {
	return s.Run("dwt/case=%s/variant=%s/spes=%d", name, variant, spes)
}

func writeDWT(s *section) {
	e := s.Run("dwt").Experiment
	s.Text("JPEG 2000's lifting transform of a %d x %d x %d image, in %d resolutions, on `%s`. The slides' plots are lost and their text gives no "+
		"absolute time, so no published values exist for these figures, and nothing is fitted.",
		e.Int("width"), e.Int("height"), e.Int("planes"), e.Int("levels")+1, e.Machine.Name)
	writeDWTScaling(s)
	writeDWTTraffic(s)
	writeDWTChips(s)
	writeDWTClaims(s)
}

func writeDWTScaling(s *section) {
	s.Heading("Time by step")
	figure := plots.Grid{Title: "Wavelet transform: time by step"}
	for _, ladder := range dwtLadders {
		pattern := "dwt/case=" + ladder.name + "/variant=" + ladder.variants + "/spes=1,2,4,8,16"
		results := s.Sweep("%s", pattern)
		g := s.Grid(results, "seconds", "variant", "spes")
		s.Table("Time for "+ladder.wavelet+", by SPE count", "sweep "+pattern, g.Table("Variant", "%s"))
		figure.Figures = append(figure.Figures, plots.Lines{
			Title: ladder.name + " (" + ladder.wavelet + ")", Curves: g.Curves(),
			X: plots.Axis{Label: "SPEs", Scale: plots.Log2}, Y: plots.Axis{Label: "Time", Unit: "s", Scale: plots.Log, Min: 0.005, Max: 3},
			Guides: []plots.Guide{dwtBound(s, results, "unrolled"), dwtBound(s, results, "tuned")},
		})
	}
	s.Figure("dwt-scaling", "Each step of the slides' ladder, and `tuned`. A bound is the bytes that a variant moves, at the peak rate of the memories that hold them.", figure)

	for _, ladder := range dwtLadders {
		seconds := func(variant string, spes int) float64 { return dwtRun(s, ladder.name, variant, spes).Seconds }
		enough := 1
		for seconds("unrolled", enough) > 1.1*seconds("unrolled", 16) {
			enough *= 2
		}
		s.Text("For %s, `unrolled` is %s as fast as `reference` on one SPE and %s on eight, and with %d SPEs it is within 10%% of its time on 16. "+
			"On eight, `tuned` is %s as fast as `unrolled`.", ladder.wavelet,
			table.Times(seconds("reference", 1)/seconds("unrolled", 1)), table.Times(seconds("reference", 8)/seconds("unrolled", 8)),
			enough, table.Times(seconds("unrolled", 8)/seconds("tuned", 8)))
	}
}

func dwtBound(s *section, results []*kernels.Result, variant string) plots.Guide {
	guide := plots.Guide{Name: "bound of " + variant}
	for _, r := range results {
		if r.Experiment.Variant() == variant {
			guide.Points = append(guide.Points, plots.XY{X: float64(r.Experiment.SPEs()), Y: s.Metric(r, "memory-bound-seconds")})
		}
	}
	return guide
}

func writeDWTTraffic(s *section) {
	s.Heading("Bytes moved, and the memory bound")
	t := table.Table{Header: []string{"Case", "Variant", "Moved", "Memory bound", "Time", "Bound over time", "Vertical passes"}}
	figure := plots.Grid{Title: "Wavelet transform on 8 SPEs: time and memory bound", Columns: 1}
	for _, ladder := range dwtLadders {
		stack := plots.Stack{
			Title: ladder.name + " (" + ladder.wavelet + ")", X: plots.Axis{Label: "Time", Unit: "s"},
			Parts: []string{"memory bound", "above the bound"},
		}
		for _, r := range s.Sweep("dwt/case=%s/variant=%s/spes=8", ladder.name, ladder.variants) {
			variant, moved := r.Experiment.Variant(), table.SI(1e6*s.Metric(r, "megabytes-moved"), "B")
			bound, vertical := s.Metric(r, "memory-bound-seconds"), table.None
			if seconds, ok := r.Metric("vertical-seconds"); ok {
				vertical = table.Seconds(seconds)
			}
			t.Add(ladder.name, variant, moved, table.Seconds(bound), table.Seconds(r.Seconds), table.Percent(bound/r.Seconds), vertical)
			stack.Rows = append(stack.Rows, plots.Row{Name: variant + ", " + moved, Values: []float64{bound, r.Seconds - bound}})
		}
		figure.Figures = append(figure.Figures, stack)
	}
	s.Table("Traffic on eight SPEs", "", t)
	s.Figure("dwt-bound", "Each step's bytes, the time that they take at the peak rate, and the rest of its time. "+
		"That rest is computation, refresh, and turning the memory bus between reads and writes.", figure)
}

func writeDWTChips(s *section) {
	s.Heading("The second chip")
	const pattern = "dwt/case=lossy/variant=unrolled,tuned/spes=16/memory=local,interleaved"
	g := s.Grid(s.Sweep(pattern), "seconds", "variant", "memory")
	s.Table("Time for 9/7 on 16 SPEs, by where the image lies", "sweep "+pattern, g.Table("Variant", "memory=%s"))
	unrolled, tuned := dwtRun(s, "lossy", "unrolled", 8).Seconds, dwtRun(s, "lossy", "tuned", 8).Seconds
	s.Text("In the slides' scheme every SPE uses every row, so the image stays in chip 0's memory, and 16 SPEs give %s the speed of eight. "+
		"With its pages dealt to both memories, they give %s. In `tuned` each SPE keeps its rows on its own chip, which gives %s.",
		table.Times(unrolled/g.modelled[0][0]), table.Times(unrolled/g.modelled[0][1]), table.Times(tuned/g.modelled[1][0]))
}

func writeDWTClaims(s *section) {
	lossless, lossy := dwtRun(s, "lossless", "simd", 8), dwtRun(s, "lossy", "simd", 8)
	busy := func(r *kernels.Result) float64 {
		return 1e6 * s.Metric(r, "vertical-megabytes") / s.Metric(r, "vertical-seconds") / (1e9 * r.Experiment.Machine.Memory.PeakGBs)
	}
	s.Claim("Without loop interleaving, bandwidth is the bottleneck of the wavelet transform's vertical pass", holdsIf(min(busy(lossless), busy(lossy)) > 0.75),
		"On 8 SPEs, those passes of `simd` run at %s (5/3) and %s (9/7) of the memory's peak", table.Percent(busy(lossless)), table.Percent(busy(lossy)))

	// The horizontal pass reads and writes the image once.
	trips := func(r *kernels.Result) float64 {
		vertical := s.Metric(r, "vertical-megabytes")
		return vertical / (s.Metric(r, "megabytes-moved") - vertical)
	}
	s.Claim("A naive vertical filtering transfers the image 3 or 6 times", holdsIf(math.Abs(trips(lossless)/3-1) < 0.1 && math.Abs(trips(lossy)/6-1) < 0.1),
		"It makes %.1f round trips for 5/3 and %.1f for 9/7; a lifting step writes back only the rows that it changes", trips(lossless), trips(lossy))

	fixedOverFloat := func(spes int) float64 {
		return dwtRun(s, "lossy", "fixed", spes).Seconds / dwtRun(s, "lossy", "simd", spes).Seconds
	}
	s.Claim("Fixed point is a poor choice for the wavelet transform on the Cell", holdsIf(min(fixedOverFloat(1), fixedOverFloat(8)) > 1),
		"It takes %s as long as float on one SPE, and %s on eight", table.Times(fixedOverFloat(1)), table.Times(fixedOverFloat(8)))

	var gains []float64
	for _, ladder := range dwtLadders {
		for _, step := range [][2]string{{"simd", "interleaved"}, {"interleaved", "unrolled"}} {
			gains = append(gains, dwtRun(s, ladder.name, step[0], 8).Seconds/dwtRun(s, ladder.name, step[1], 8).Seconds)
		}
	}
	s.Claim("Interleaving the lifting steps, then merging the split, each speed the transform up", holdsIf(slices.Min(gains) > 1),
		"On 8 SPEs they gain %s and %s for 5/3, and %s and %s for 9/7", table.Times(gains[0]), table.Times(gains[1]), table.Times(gains[2]), table.Times(gains[3]))

	const wide = 40_000
	local := func(width int) float64 {
		return s.Metric(s.Run("dwt/spes=1/height=64/planes=1/width=%d", width), "local-store-kilobytes")
	}
	s.Claim("The wavelet transform's local-store use does not depend on the image's size", holdsIf(math.Abs(local(wide)/local(64)-1) < 0.01),
		"It is %.0f kB for 64 columns, and %.0f kB for %s", local(64), local(wide), table.Count(wide))

	for _, rival := range []struct{ metric, name string }{{"speedup-over-ppe", "the PPE"}, {"speedup-over-barcelona", "a quad-core Barcelona"}} {
		var ratios, implied [2]string
		for i, ladder := range dwtLadders {
			r := dwtRun(s, ladder.name, "unrolled", 8)
			ratio := s.Published(rival.metric, "%v", r.Experiment)
			ratios[i], implied[i] = strconv.FormatFloat(ratio, 'g', -1, 64), table.Seconds(ratio*r.Seconds)
		}
		s.Claim("One chip's wavelet transform is "+ratios[0]+" (5/3) and "+ratios[1]+" (9/7) times as fast as "+rival.name, notTestable,
			"That processor is not modelled; the ratios would have it take %s and %s", implied[0], implied[1])
	}
}
