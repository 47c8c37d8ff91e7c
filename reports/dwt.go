package reports

import (
	"math"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/plots"
)

const (
	// These list each wavelet's variants, in the order of the plots. `reference`, `simd`, `interleaved` and
	// `overlapped` are the steps, which reconstruct the four successive versions of the code by the paper's authors,
	// Bader and Kang. `fixed` is `simd` in fixed point, and `unrolled` and `tuned` are our own.
	dwtLosslessVariants = "reference,simd,interleaved,overlapped,unrolled,tuned"
	dwtLossyVariants    = "reference,fixed,simd,interleaved,overlapped,unrolled,tuned"

	// dwtStrip holds the keys that select the strip of the image on which the authors' code was profiled. The
	// study's side experiments use it too, because it is quicker to simulate than the whole image.
	dwtStrip = "height=392/planes=1"
)

// These thresholds decide the study's verdicts. They are our own choices, so the report prints them.
const (
	// dwtTolerance is the largest relative error allowed between our reconstruction and the authors' code.
	dwtTolerance = 0.15
	// dwtGain is the least speed-up that counts as an improvement.
	dwtGain = 1.05
	// Bandwidth counts as a bottleneck if doubling it gives a speed-up of at least dwtBottleneck.
	dwtBottleneck = 1.25
)

// dwtFindings holds the values that prose/dwt.tmpl shows about the discrete wavelet transform. Each level of the
// transform filters the image's columns, in the vertical pass, and its rows, in the horizontal pass.
type dwtFindings struct {
	// These are [nearLinear] and the thresholds above, for the template to print.
	NearLinear, Tolerance, Gain, Bottleneck float64

	Width, Height   int // of the image, in pixels
	Planes          int // the number of colour components
	Resolutions     int // the full image, and a half-size one from each level
	Lossless, Lossy dwtCase
	// Fixed is the time of `fixed` divided by that of `simd`, for the 9/7 wavelet, on one SPE and on eight.
	Fixed struct{ One, Eight float64 }

	// Times compares our times with the times of the authors' code, and OneSPE does so for one SPE only.
	Times, OneSPE comparisonSet
	// Shares compares the vertical pass's share of the time.
	Shares comparisonSet
	// WorstUnchecked is the worst error in OneSPE without the checks that the authors' code makes before each DMA
	// command of the vertical pass. In our code, those are the fitted code shape "transfer-checks".
	WorstUnchecked float64

	StepsPlot, ScalingPlot, BoundPlot plots.Figure
	Chips, Traffic                    table.Table // see [dwtChipsTable] and [dwtTrafficTable]
}

// A dwtCase holds the findings for one wavelet. The values describe the variant `overlapped`, unless a comment names
// another variant. A field whose name starts with Authors is the same measure for the authors' code.
type dwtCase struct {
	Name, Wavelet string // the value of the key "case", and the wavelet's name: 5/3 or 9/7
	variants      string // the variants to run, joined by commas; only the 9/7 wavelet has `fixed`

	Seconds, AuthorsSeconds float64 // the time on 8 SPEs
	// AllSteps is the speed-up over `reference`, on one SPE.
	AllSteps float64
	// Chip is the speed-up from 1 SPE to 8.
	Chip, AuthorsChip float64
	// Blade is the speed-up from 8 SPEs to the 16 of a two-chip blade, with the image in the first chip's memory.
	Blade, AuthorsBlade float64
	// BladeSpread is like Blade, but with the image's pages spread over both chips' memories.
	BladeSpread float64
	// MemoryUse is the memory traffic on 16 SPEs, as a fraction of one chip's peak bandwidth.
	MemoryUse float64

	// Interleaving is the speed-up of `interleaved` over `simd`, and Overlap is the speed-up of `overlapped` over
	// `interleaved`. Both are on 8 SPEs.
	Interleaving, Overlap, AuthorsOverlap float64
	// Bandwidth is the speed-up of the vertical pass of `simd` when the memory's bandwidth is doubled, on 8 SPEs.
	Bandwidth float64

	// These are the speed-ups of our own variants over `overlapped`, on one SPE or on eight.
	UnrolledOne, UnrolledEight, TunedEight float64

	OverPPE, OverBarcelona float64 // the published speed-ups over the PPE and over AMD's Barcelona
}

// Follows reports whether every step is within dwtTolerance of the authors' code on one SPE.
func (f dwtFindings) Follows() bool { return f.OneSPE.Original().Worst <= dwtTolerance }

// BothReach reports whether the two wavelets' values are both at least the threshold.
func (dwtFindings) BothReach(lossless, lossy, threshold float64) bool {
	return min(lossless, lossy) >= threshold
}

// These methods report whether a speed-up is nearly linear, within a chip or from one chip to two.
func (c dwtCase) ScalesOnChip() bool  { return scalesWell(c.Chip, oneSPE, chipSPEs) }
func (c dwtCase) ScalesOnBlade() bool { return scalesWell(c.Blade, chipSPEs, bladeSPEs) }
func (c dwtCase) ScalesSpread() bool  { return scalesWell(c.BladeSpread, chipSPEs, bladeSPEs) }

// These methods return the other processors' times, as implied by our time and the published speed-ups.
func (c dwtCase) PPESeconds() float64       { return c.OverPPE * c.Seconds }
func (c dwtCase) BarcelonaSeconds() float64 { return c.OverBarcelona * c.Seconds }

// title returns the heading of the wavelet's panel in a plot, such as "lossy (9/7)".
func (c dwtCase) title() string { return c.Name + " (" + c.Wavelet + ")" }

// run returns the result of one of the wavelet's variants on the whole image.
func (c dwtCase) run(s *source, variant string, spes int) *kernels.Result {
	return s.Run("dwt/case=%s/variant=%s/spes=%d", c.Name, variant, spes)
}

func writeDWT(s *section) {
	f := dwtFindings{
		NearLinear: nearLinear,
		Tolerance:  dwtTolerance,
		Gain:       dwtGain,
		Bottleneck: dwtBottleneck,
		Lossless:   dwtCase{Name: "lossless", Wavelet: "5/3", variants: dwtLosslessVariants},
		Lossy:      dwtCase{Name: "lossy", Wavelet: "9/7", variants: dwtLossyVariants},
		Times:      s.CompareSet("dwt/role=original/metric=seconds"),
		OneSPE:     s.CompareSet("dwt/role=original/metric=seconds/spes=1"),
		Shares:     s.CompareSet("dwt/role=original/metric=vertical-percent"),
	}
	// The plots and tables come first, because their sweeps run the experiments in parallel. The calls of measure below
	// then find those results cached.
	cases := []dwtCase{f.Lossless, f.Lossy}
	f.StepsPlot = dwtStepsPlot(s.source, cases)
	f.ScalingPlot = dwtScalingPlot(s.source, cases)
	f.Chips = dwtChipsTable(s.source, cases)
	f.Traffic = dwtTrafficTable(s.source, cases)
	f.BoundPlot = dwtBoundPlot(s.source, cases)

	f.Lossless.measure(s.source)
	f.Lossy.measure(s.source)
	f.Fixed.One = f.Lossy.run(s.source, "fixed", oneSPE).Seconds / f.Lossy.run(s.source, "simd", oneSPE).Seconds
	f.Fixed.Eight = f.Lossy.run(s.source, "fixed", chipSPEs).Seconds / f.Lossy.run(s.source, "simd", chipSPEs).Seconds
	f.WorstUnchecked = dwtWorstUnchecked(s.source, f.OneSPE)

	e := f.Lossless.run(s.source, "overlapped", chipSPEs).Experiment
	f.Width = e.Int("width")
	f.Height = e.Int("height")
	f.Planes = e.Int("planes")
	f.Resolutions = e.Int("levels") + 1
	s.Write(f)
}

// measure runs the wavelet's experiments, and fills in the numbers of c.
func (c *dwtCase) measure(s *source) {
	ours := func(variant string, spes int) float64 { return c.run(s, variant, spes).Seconds }
	published := func(metric, variant string, spes int) float64 {
		return s.Published(metric, "%v", c.run(s, variant, spes).Experiment)
	}
	authors := func(variant string, spes int) float64 { return published("seconds", variant, spes) }

	c.Seconds = ours("overlapped", chipSPEs)
	c.AuthorsSeconds = authors("overlapped", chipSPEs)
	c.AllSteps = ours("reference", oneSPE) / ours("overlapped", oneSPE)
	c.Chip = ours("overlapped", oneSPE) / c.Seconds
	c.AuthorsChip = authors("overlapped", oneSPE) / c.AuthorsSeconds
	c.Blade = c.Seconds / ours("overlapped", bladeSPEs)
	c.AuthorsBlade = c.AuthorsSeconds / authors("overlapped", bladeSPEs)
	c.BladeSpread = c.runPlaced(s, "interleaved", chipSPEs).Seconds / c.runPlaced(s, "interleaved", bladeSPEs).Seconds
	blade := c.run(s, "overlapped", bladeSPEs)
	// The memory bound is the time that the traffic would take at the peak bandwidth.
	c.MemoryUse = s.Metric(blade, "memory-bound-seconds") / blade.Seconds

	c.Interleaving = ours("simd", chipSPEs) / ours("interleaved", chipSPEs)
	c.Overlap = ours("interleaved", chipSPEs) / c.Seconds
	c.AuthorsOverlap = authors("interleaved", chipSPEs) / c.AuthorsSeconds
	c.Bandwidth = c.gainFromBandwidth(s)

	c.UnrolledOne = ours("overlapped", oneSPE) / ours("unrolled", oneSPE)
	c.UnrolledEight = c.Seconds / ours("unrolled", chipSPEs)
	c.TunedEight = c.Seconds / ours("tuned", chipSPEs)

	c.OverPPE = published("speedup-over-ppe", "overlapped", chipSPEs)
	c.OverBarcelona = published("speedup-over-barcelona", "overlapped", chipSPEs)
}

// runPlaced runs `overlapped` with the image where the key "memory" puts it: "local" is the first chip's memory, and
// "interleaved", which is unrelated to the variant of that name, spreads the pages over both chips' memories.
func (c dwtCase) runPlaced(s *source, memory string, spes int) *kernels.Result {
	return s.Run("dwt/case=%s/variant=overlapped/spes=%d/memory=%s", c.Name, spes, memory)
}

// gainFromBandwidth computes c.Bandwidth, on a strip of the image.
func (c dwtCase) gainFromBandwidth(s *source) float64 {
	usual := s.Run("dwt/case=%s/variant=simd/spes=8/%s", c.Name, dwtStrip)
	doubled := s.Run("%v/memory.peak_gbs=%g", usual.Experiment, 2*usual.Experiment.Machine.Memory.PeakGBs)
	return s.Metric(usual, "vertical-seconds") / s.Metric(doubled, "vertical-seconds")
}

// dwtWorstUnchecked returns the rows' worst error if the fitted code shape "transfer-checks" is left out. It measures
// the cost of the checks on a strip of the image, and scales each row's modelled time in proportion.
func dwtWorstUnchecked(s *source, rows comparisonSet) (worst float64) {
	for _, c := range rows.All {
		with := s.Run("%s/%s", c.Experiment, dwtStrip)
		without := s.Run("%s/%s/without=transfer-checks", c.Experiment, dwtStrip)
		scale := without.Seconds / with.Seconds
		unchecked := Comparison{Row: c.Row, Modelled: c.Modelled * scale}
		worst = max(worst, math.Abs(unchecked.Miss()))
	}
	return worst
}
