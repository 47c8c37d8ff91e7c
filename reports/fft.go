package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

const (
	fftSizes = "1024,2048,4096,8192,16384" // those of the slides
	// fftLifted is a memory so fast that only its latency and the bus are left.
	fftLifted = "memory.peak_gbs=1000"
	// fftBytesPerFlop is FFTC's traffic: a stage reads and writes 8 bytes a point for 5 flops.
	fftBytesPerFlop = 16.0 / 5
)

var (
	fftPoints = plots.Axis{Label: "Points", Scale: plots.Log2}
	fftRate   = plots.Axis{Label: "Rate", Unit: "GFLOP/s"}
)

func writeFFT(s *section) {
	s.Text("FFTC shares one complex single-precision transform among the SPEs of a QS20, from main memory to main memory. " +
		"Its radix-2 stages each go through memory and end in a barrier. A rate counts 5 n log₂ n flops. " +
		"The slides' plots are lost, so only the peak rate has a published value.")
	writeFFTPeak(s)
	writeFFTSizes(s)
	writeFFTScaling(s)
	writeFFTStages(s)
	writeFFTBarriers(s)
}

// fftSize spells a number of points as the slides do.
func fftSize(r *kernels.Result) string { return fmt.Sprintf("%dK", r.Experiment.Int("n")>>10) }

// fftBound is the most GFLOP/s that FFTC can get from the memories of some chips.
func fftBound(r *kernels.Result, chips int) float64 {
	return float64(chips) * r.Experiment.Machine.Memory.PeakGBs / fftBytesPerFlop
}

func writeFFTPeak(s *section) {
	const near = 0.15 // a rate this close to the published one would account for it
	s.Heading("The published rate")
	s.CompareTable("FFTC on 8 SPEs, in GFLOP/s", "fft/role=suspect")
	published := s.Published("gflops", "fft/n=8192")
	t := table.Table{Header: []string{"FFTC's data are in", "8K", "16K", "Memory bound", "Traffic at 16K"}}
	var rates, explanations []string
	var described []*kernels.Result
	for _, memory := range []struct {
		words, keys string
		chips       int // 0 for a machine that was never built
	}{
		{"one chip's memory", "memory=local", 1},
		{"both chips' memories", "memory=interleaved", 2},
		{"a memory of unlimited bandwidth", fftLifted, 0},
	} {
		results := s.Sweep("fft/n=8192,16384/%s", memory.keys)
		small, large, bound := results[0].Rate()/1e9, results[1].Rate()/1e9, math.NaN()
		if memory.chips > 0 {
			bound = fftBound(results[0], memory.chips)
			rates = append(rates, fmt.Sprintf("%.1f from %s (bound %.1f)", max(small, large), memory.words, bound))
		}
		if memory.chips == 1 {
			described = results
		}
		t.Add(fmt.Sprintf("%s (`%s`)", memory.words, memory.keys), table.Number(small), table.Number(large), table.Number(bound), table.SI(memoryRate(results[1]), "B/s"))
		switch {
		case min(math.Abs(small/published-1), math.Abs(large/published-1)) > near:
			explanations = append(explanations, fmt.Sprintf("With %s the model reaches %.1f, which does not explain the figure.", memory.words, max(small, large)))
		case memory.chips > 0:
			explanations = append(explanations, fmt.Sprintf("With %s the model reaches %.1f, which would explain the figure.", memory.words, max(small, large)))
		default:
			explanations = append(explanations, fmt.Sprintf("With %s it reaches %.1f to %.1f: the figure fits FFTC's code, latencies and barriers "+
				"if the traffic is nearly free, but no QS20 has such a memory.", memory.words, small, large))
		}
	}
	s.Table("The same code on three memories, in GFLOP/s", "sweep fft/n=8192,16384/memory=local,interleaved/memory.peak_gbs=25.6,1000", t)
	needed, peak := published*fftBytesPerFlop, described[0].Experiment.Machine.Memory.PeakGBs
	s.Text("A stage moves 16 bytes a point for 5 flops, so %.1f GFLOP/s needs %.1f GB/s, and one chip's memory gives %.1f. %s",
		published, needed, peak, strings.Join(explanations, " "))
	s.Explain("fft/role=suspect", "The rate needs %.1f GB/s from a memory of %.1f.", needed, peak)
	s.Claim(fmt.Sprintf("FFTC reaches %.1f GFLOP/s at 8K to 16K points", published),
		holdsIf(max(described[0].Rate(), described[1].Rate())/1e9 >= (1-near)*published), "It reaches %s.", strings.Join(rates, ", and "))
	s.Claim("FFTC is the fastest FFT on the Cell", notTestable, "The rivals of its day, such as FFTW, are not modelled.")
}

func writeFFTSizes(s *section) {
	s.Heading("Rate against size")
	results := slices.Concat(s.Sweep("fft/variant=all/n=%s,32768", fftSizes), s.Sweep("fft/variant=tuned/n=65536,131072,262144,524288,1048576"))
	s.Figure("fft-sizes", "Each variant on 8 SPEs. Beyond 32K points, FFTC's twiddles do not fit a local store.", plots.Lines{
		Title: "FFT on 8 SPEs: rate against size", X: fftPoints, Y: plots.Axis{Label: fftRate.Label, Unit: fftRate.Unit, Scale: plots.Log2},
		Curves: s.Grid(results, "gflops", "variant", "n").Curves(),
		Levels: []plots.Level{{Name: "FFTC's memory bound", Value: fftBound(results[0], 1)}},
	})
	slides := s.Sweep("fft/variant=all/n=%s", fftSizes)
	s.Table("GFLOP/s on 8 SPEs", "sweep fft/variant=all/n="+fftSizes, s.Grid(slides, "gflops", "variant", "n").Table("Variant", "n=%s"))

	published := s.Published("gflops", "fft/n=8192") * 1e9
	tuned := s.Sweep("fft/variant=tuned/n=8192,16384")
	best := slices.MaxFunc(results, func(a, b *kernels.Result) int { return cmp.Compare(a.Rate(), b.Rate()) })
	spill := "It crosses memory once each way at every size here."
	if i := slices.IndexFunc(results, func(r *kernels.Result) bool { n, _ := r.Metric("memory-crossings"); return n > 1 }); i >= 0 {
		spill = fmt.Sprintf("From %s the data outgrow the local stores and cross memory twice, at %.1f GFLOP/s.", fftSize(results[i]), results[i].Rate()/1e9)
	}
	s.Text("`tuned` exchanges between local stores instead of through memory. It runs at %.1f times the published rate at 8K and %.1f times at 16K. "+
		"The best rate here is %.1f GFLOP/s, from `%s` at %s. %s For context, the slides quote %.1f GFLOP/s for code made for 16M points alone, "+
		"and an estimate of %.1f for 8K points that are already in one SPE's local store; `tuned` on one SPE reaches %.1f from main memory.",
		tuned[0].Rate()/published, tuned[1].Rate()/published, best.Rate()/1e9, best.Experiment.Variant(), fftSize(best), spill,
		s.Published("gflops", "fft/n=16777216/variant=chow/spes=8"), s.Published("gflops", "fft/n=8192/variant=cico/spes=1"),
		s.Run("fft/variant=tuned/spes=1").Rate()/1e9)
	s.Figure("fft-cycles", "The cycles of each variant at 8K points on 8 SPEs. Channel waits are those at barriers.",
		breakdown("FFT: where the cycles go", s.Sweep("fft/variant=all"), "variant"))
}

func writeFFTScaling(s *section) {
	const nearLinear = 0.75 // of the ideal speed-up
	s.Heading("Scaling")
	figure := plots.Grid{Title: "FFT: speed-up over one SPE"}
	onEight := map[string][]float64{} // by size
	for _, variant := range []string{"unrolled", "tuned"} {
		lines := plots.Lines{
			Title: variant, X: plots.Axis{Label: "SPEs", Min: 1}, Y: plots.Axis{Label: "Speed-up"},
			Guides: []plots.Guide{{Name: "linear", Points: []plots.XY{{X: 1, Y: 1}, {X: 8, Y: 8}}}},
		}
		for results := range slices.Chunk(s.Sweep("fft/variant=%s/n=%s/spes=1,2,4,8", variant, fftSizes), 4) {
			curve := plots.Curve{Name: fftSize(results[0])}
			for _, r := range results {
				curve.Points = append(curve.Points, plots.XY{X: float64(r.Experiment.SPEs()), Y: results[0].Seconds / r.Seconds})
			}
			lines.Curves, onEight[variant] = append(lines.Curves, curve), append(onEight[variant], curve.Points[3].Y)
		}
		figure.Figures = append(figure.Figures, lines)
	}
	s.Figure("fft-scaling", "FFTC (`unrolled`) and `tuned` at each of the slides' sizes. No published values survive.", figure)

	fftc := onEight["unrolled"]
	lifted := s.Sweep("fft/n=16384/spes=1,8/%s", fftLifted)
	scaling := fmt.Sprintf("Eight SPEs are %.1f to %.1f times as fast as one; with no memory limit, %.1f times at 16K.",
		slices.Min(fftc), slices.Max(fftc), lifted[0].Seconds/lifted[1].Seconds)
	s.Text("%s For `tuned` the range is %.1f to %.1f.", scaling, slices.Min(onEight["tuned"]), slices.Max(onEight["tuned"]))
	s.Claim("FFTC scales nearly linearly from 1 to 8 SPEs", holdsIf(slices.Max(fftc) >= 8*nearLinear), "%s", scaling)
	s.Claim("FFTC's speed-up grows with the size of the input", holdsIf(slices.IsSorted(fftc)),
		"On 8 SPEs from 1K to 16K it is %s.", strings.Trim(strings.ReplaceAll(fmt.Sprintf("%.2f", fftc), " ", ", "), "[]"))
	one, two := s.Run("fft/n=16384"), s.Sweep("fft/n=16384/spes=16/memory=local,interleaved")
	s.Claim("FFTC should scale well across several chips", holdsIf(one.Seconds/min(two[0].Seconds, two[1].Seconds) >= 2*nearLinear),
		"At 16K, 16 SPEs are %.2f times as fast as 8, or %.2f times with the data in both chips' memories.", one.Seconds/two[0].Seconds, one.Seconds/two[1].Seconds)
}

func writeFFTStages(s *section) {
	const low, high = 20, 25 // percent, in the slides
	s.Heading("The first two stages")
	g := s.Grid(s.Sweep("fft/variant=reference,simd,unrolled/n=%s", fftSizes), "first-stages-percent", "variant", "n")
	even := plots.Guide{Name: "if all stages were equal"}
	for stages := 10; stages <= 14; stages++ {
		even.Points = append(even.Points, plots.XY{X: math.Exp2(float64(stages)), Y: 100 * 2 / float64(stages)})
	}
	s.Figure("fft-first-stages", "The share of the time that the two stages with shuffles take on 8 SPEs, barriers included.", plots.Lines{
		Title: "FFTC: share of the first two stages", X: fftPoints, Y: plots.Axis{Label: "Share of the time", Unit: "%"},
		Curves: g.Curves(), Guides: []plots.Guide{even},
		Levels: []plots.Level{{Name: "slides, most", Value: high}, {Name: "slides, least", Value: low}},
	})
	scalar, unrolled := g.modelled[0], g.modelled[2]
	evidence := fmt.Sprintf("From 1K to 16K they take %.1f%% to %.1f%% in scalar code, and %.1f%% to %.1f%% with shuffles and unrolling.",
		scalar[0], scalar[len(scalar)-1], unrolled[0], unrolled[len(unrolled)-1])
	s.Text("%s", evidence)
	s.Claim("The first two FFT stages may take 20 to 25% of the time",
		holdsIf(slices.ContainsFunc(slices.Concat(g.modelled...), func(percent float64) bool { return percent >= low && percent <= high })), "%s", evidence)
}

func writeFFTBarriers(s *section) {
	const significant = 10 // percent
	s.Heading("The barrier")
	bare := s.Grid(s.Sweep("fft/n=1024/barrier=all/spes=2,4,8,16"), "bare-barrier-seconds", "barrier", "spes")
	whole := s.Grid(s.Sweep("fft/barrier=all/n=1024,2048,4096"), "gflops", "barrier", "n")
	s.Figure("fft-barriers", "FFTC's tree, against signals to and from SPE 0 (`central`) and mailboxes to and from the PPE (`ppe`).", plots.Grid{
		Title: "FFTC: three barriers",
		Figures: []plots.Figure{
			plots.Bars{Title: "One barrier alone", XLabel: "SPEs", Groups: bare.groups, Y: plots.Axis{Label: "Time", Unit: "s"}, Series: bare.Series()},
			plots.Bars{Title: "The transform on 8 SPEs", XLabel: "Points", Groups: whole.groups, Y: fftRate, Series: whole.Series()},
		},
	})
	on8 := func(barrier string) float64 {
		return s.Metric(s.Run("fft/n=1024/barrier=%s", barrier), "bare-barrier-seconds")
	}
	tree, central, ppe := on8("tree"), on8("central"), on8("ppe")
	times := fmt.Sprintf("On 8 SPEs the tree takes %s, a barrier through the PPE %s, and one in which every SPE signals SPE 0 %s.",
		table.Seconds(tree), table.Seconds(ppe), table.Seconds(central))
	if central < tree {
		s.Text("%s A signal register ORs what it receives, so SPE 0 is no bottleneck, and the tree's further levels only add latency.", times)
	} else {
		s.Text("%s", times)
	}
	s.Claim("A barrier between SPEs is faster than one through the PPE", holdsIf(tree < ppe), "The tree takes %s and the PPE's %s, on 8 SPEs.", table.Seconds(tree), table.Seconds(ppe))
	s.Claim("A tree is the efficient shape for that barrier", holdsIf(tree <= central), "The tree takes %s and a central one %s, on 8 SPEs.", table.Seconds(tree), table.Seconds(central))
	small, large := s.Metric(s.Run("fft/n=1024"), "barrier-percent"), s.Metric(s.Run("fft/n=16384"), "barrier-percent")
	s.Claim("A barrier after every FFT stage is a significant overhead", holdsIf(min(small, large) >= significant),
		"The SPEs spend %.0f%% of their time in barriers at 1K, and %.0f%% at 16K.", small, large)
}
