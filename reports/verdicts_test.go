package reports

import (
	"math"
	"slices"
	"testing"

	"github.com/cellbench/cellbench/data"
)

// A study's verdicts are tested on two invented sets of findings. In one the model
// agrees with the paper in everything, and in the other it just fails each test.
type twoWays struct {
	agreeing, differing any
	verdicts            []verdict // of the claims in order, when it agrees
}

var (
	rowsThatAgree  = comparisonSet{All: []Comparison{modelled(101), against100("k", data.Predict, 109)}}
	rowsThatDiffer = comparisonSet{All: []Comparison{modelled(101), against100("k", data.Predict, 111)}}

	computing = memoryUse{OfPeak: 0.5, Waiting: 0.04}
	streaming = memoryUse{OfPeak: 0.81, Waiting: 0.26}
	between   = memoryUse{OfPeak: 0.79, Waiting: 0.26}

	linearScaling = fftScaling{OnEight: []float64{8}}
	dwtJustPasses = dwtCase{Chip: 6.1, Blade: 1.51, Bandwidth: 1.26, Interleaving: 1.06, Overlap: 1.06}
)

// modelled is a fitted row whose outside value is 100.
func modelled(value float64) Comparison { return against100("k", data.Fit, value) }

// dwtStudy returns findings in which the lossless wavelet passes every test, so that the arguments decide the verdicts.
// fixedOnOne is the time in fixed point divided by the time in floating point, on one SPE.
func dwtStudy(lossy dwtCase, fixedOnOne float64) dwtFindings {
	f := dwtFindings{Gain: dwtGain, Bottleneck: dwtBottleneck, Lossless: dwtJustPasses, Lossy: lossy}
	f.Fixed.One = fixedOnOne
	return f
}

var studiesTwoWays = map[string]twoWays{
	"gemm": {
		gemmFindings{Rows: rowsThatAgree, SIMDGain: 1.5, UnrollGain: 1.6, TunedAB: 1.21},
		gemmFindings{Rows: rowsThatDiffer, SIMDGain: 1.5, UnrollGain: 1.4, TunedAB: 1.19},
		[]verdict{fitted, holds},
	},
	"bic": {
		bicFindings{
			Rows:       rowsThatAgree,
			Precision:  bicPrecision{Digits: 10, ClaimedDigits: 10, SameRankings: true},
			Projection: modelled(100), ProjectionOn4: modelled(104),
			ProductsOn1: 80, ProductsOn2: 69, PentiumProducts: 70,
		},
		bicFindings{
			Rows:       rowsThatDiffer,
			Precision:  bicPrecision{Digits: 9, ClaimedDigits: 10, SameRankings: true},
			Projection: modelled(100), ProjectionOn4: modelled(106),
			ProductsOn1: 69, ProductsOn2: 40, PentiumProducts: 70,
		},
		[]verdict{holds, holds, holds},
	},
	"tdfir": {
		tdfirFindings{
			Rows: rowsThatAgree,
			Set1: tdfirSet{SpeedUp: 16}, Set2: tdfirSet{SpeedUp: 14.5},
			OfPeak: 0.89, LeastOfPeak: 0.8, MostOfPeak: 0.9,
			SIMDGain: 4.1,
		},
		tdfirFindings{
			Rows: rowsThatDiffer,
			Set1: tdfirSet{SpeedUp: 16}, Set2: tdfirSet{SpeedUp: 14.3},
			OfPeak: 0.91, LeastOfPeak: 0.8, MostOfPeak: 0.9,
			SIMDGain: 3.9,
		},
		[]verdict{holds, fitted, holds, notTestable},
	},
	"warp": {
		warpFindings{
			Rows:     rowsThatAgree,
			Overhead: modelled(100),
			GCC:      warpVariant{GOPS: 1},
			Scalar:   warpVariant{GOPS: 2.1, CodeSize: 100},
			SIMD:     warpVariant{GOPS: 4, CodeSize: 101},
			Unrolled: warpVariant{GOPS: 5},
			Tuned:    warpVariant{GOPS: 7.6, PlannedSeconds: 1},
			Sizes:    warpSizes{Deviation: 0.04, Full: warpTimes{Total: 10, Overhead: 3, Compute: 6, Transfer: 2}},
			Nudge:    warpNudge{Identity: wrongPixels{Without: 9, With: 0}},

			PlannedSeconds: 1,
		},
		warpFindings{
			Rows:     rowsThatDiffer,
			Overhead: modelled(120),
			GCC:      warpVariant{GOPS: 1},
			Scalar:   warpVariant{GOPS: 1.9, CodeSize: 100},
			SIMD:     warpVariant{GOPS: 4, CodeSize: 99},
			Unrolled: warpVariant{GOPS: 5},
			Tuned:    warpVariant{GOPS: 7.4, PlannedSeconds: 1.1},
			Sizes:    warpSizes{Deviation: 0.06, Full: warpTimes{Total: 10, Overhead: 6, Compute: 4, Transfer: 2}},
			Nudge:    warpNudge{Identity: wrongPixels{Without: 9, With: 1}},

			PlannedSeconds: 1,
		},
		[]verdict{holds, holds, holds, fitted, fitted, fitted, fitted, notTestable, fitted, holds},
	},
	"covariance": {
		covarianceFindings{
			Pearson: covarianceRuns{QS20: computing, QS22: streaming},
			Kendall: covarianceRuns{QS20: computing, QS22: computing},
			Inline:  covarianceRuns{QS20: computing, QS22: computing},
		},
		covarianceFindings{
			Pearson: covarianceRuns{QS20: memoryUse{Waiting: 0.06}, QS22: between},
			Kendall: covarianceRuns{QS20: between, QS22: computing},
			Inline:  covarianceRuns{QS20: computing, QS22: streaming},
		},
		[]verdict{holds, holds, holds, holds},
	},
	"finance": {
		financeFindings{
			Rows:    rowsThatAgree,
			Twister: twisterFindings{Rate: against100("k", data.Bound, 101)},
			Options: optionFindings{
				Cartesian: optionMethod{Rate: modelled(150), Rival: 100, Claimed: 1.5},
				Polar:     optionMethod{Rate: modelled(201), Rival: 100, Claimed: 2},
			},
		},
		financeFindings{
			Rows:    rowsThatDiffer,
			Twister: twisterFindings{Rate: against100("k", data.Bound, 99)},
			Options: optionFindings{
				Cartesian: optionMethod{Rate: modelled(147), Rival: 100, Claimed: 1.5},
				Polar:     optionMethod{Rate: modelled(199), Rival: 100, Claimed: 2},
			},
		},
		[]verdict{holds, fitted, fitted},
	},
	"fft": {
		fftFindings{
			Real: fftMachine{
				UnrolledScaling: linearScaling,
				Unrolled:        fftAttempt{At8K: 80, At16K: 91, published: 100},
				SIMDScaling:     fftScaling{OnEight: []float64{5, 6.1}, SecondChip: 1, SecondChipSpread: 1.51},
			},
			Ideal:  fftMachine{SIMDScaling: linearScaling, UnrolledScaling: linearScaling},
			Stages: fftStages{SIMD: valueRange{Least: 15, Most: 21}, Holds: true},
			Barriers: fftBarriers{
				Tree: 1, Central: 1.1, PPE: 1.1,
				ShareAt1K: 0.2, ShareAt16K: 0.11, SignificantShare: 0.1,
			},
		},
		fftFindings{
			Real: fftMachine{
				UnrolledScaling: linearScaling,
				Unrolled:        fftAttempt{At8K: 80, At16K: 89, published: 100},
				SIMDScaling:     fftScaling{OnEight: []float64{5.9, 5.8}, SecondChip: 1, SecondChipSpread: 1.49},
			},
			Ideal:  fftMachine{SIMDScaling: linearScaling, UnrolledScaling: linearScaling},
			Stages: fftStages{SIMD: valueRange{Least: 15, Most: 19}},
			Barriers: fftBarriers{
				Tree: 1, Central: 0.9, PPE: 0.9,
				ShareAt1K: 0.2, ShareAt16K: 0.09, SignificantShare: 0.1,
			},
		},
		[]verdict{holds, notTestable, holds, holds, holds, holds, holds, holds, holds},
	},
	"dwt": {
		dwtStudy(dwtJustPasses, 1.06),
		dwtStudy(dwtCase{Chip: 5.9, Blade: 1.49, Bandwidth: 1.24, Interleaving: 1.04, Overlap: 1.04}, 1.04),
		[]verdict{holds, holds, holds, holds, holds, holds, notTestable, notTestable, notTestable},
	},
	"gzip": {
		gzipFindings{
			Compress:   gzipDirection{Gains: variantGains{SIMD: 1.01}, On8: 7.1},
			Decompress: gzipDirection{Gains: variantGains{SIMD: 1.01}, On8: 7.1},
		},
		gzipFindings{
			Compress:   gzipDirection{Gains: variantGains{SIMD: 1.01}, On8: 6.9},
			Decompress: gzipDirection{Gains: variantGains{SIMD: 0.99}, On8: 7.1},
		},
		[]verdict{holds, holds, holds, notTestable},
	},
	"jpeg2000": {
		jpeg2000Findings{Encode: variantGains{SIMD: 1.01}, Decode: variantGains{SIMD: 1.01}},
		jpeg2000Findings{Encode: variantGains{SIMD: 1.01}, Decode: variantGains{SIMD: 0.99}},
		[]verdict{holds, notTestable},
	},
	"mpeg2": {
		mpeg2Findings{Unrolled: mpeg2Run{Rate: 100}, Chip: mpeg2Run{Rate: 610}},
		mpeg2Findings{Unrolled: mpeg2Run{Rate: 100}, Chip: mpeg2Run{Rate: 590}},
		[]verdict{holds, notTestable},
	},
	"cellss": {
		cellssFindings{
			Table1: rowsThatAgree,
			On4:    modelled(100), On8: modelled(97),
			MasterBusy: 0.95, QuickMaster: 150,
			Bundling: 1.1, Locality: 1.02, Buffering: 1.1,
		},
		cellssFindings{
			Table1: rowsThatDiffer,
			On4:    modelled(100), On8: modelled(99),
			MasterBusy: 0.85, QuickMaster: 150,
			Bundling: 1.1, Locality: 1, Buffering: 1.1,
		},
		[]verdict{fitted, holds, holds},
	},
}

func TestVerdictsFollowTheFindings(t *testing.T) {
	for id, study := range studiesTwoWays {
		t.Run(id, func(t *testing.T) {
			write := func(findings any) *section {
				s := &section{source: &source{id: id}}
				if err := s.build(func(s *section) { s.Write(findings) }); err != nil {
					t.Fatal(err)
				}
				if len(s.claims) != len(study.verdicts) {
					t.Fatalf("there are %d claims, want %d", len(s.claims), len(study.verdicts))
				}
				return s
			}
			agreeing, differing := write(study.agreeing), write(study.differing)
			if agreeing.headline.verdict == differing.headline.verdict {
				t.Errorf("the scorecard says %q either way", agreeing.headline.verdict)
			}
			for i, want := range study.verdicts {
				yes, no := agreeing.claims[i], differing.claims[i]
				if yes.verdict != want {
					t.Errorf("when the model agrees: %+v, want %q", yes, want)
				}
				followsFindings := want != notTestable && yes.words != gzipCompatibility
				if followsFindings && (no.verdict != doesNotHold || no.evidence == yes.evidence) {
					t.Errorf("when the model differs: %+v", no)
				}
			}
		})
	}
}

// gzipCompatibility is a claim that holds whatever the findings are: if it is false, the study of gzip fails instead.
const gzipCompatibility = "The extended header stays compatible with older gzip readers"

func TestGzipStatesItsCompatibility(t *testing.T) {
	s := &section{source: &source{id: "gzip"}}
	if err := s.build(func(s *section) { s.Write(gzipFindings{}) }); err != nil {
		t.Fatal(err)
	}
	want := claim{
		words:    gzipCompatibility,
		evidence: "Go's `compress/gzip`, which knows no index, reads a file of two blocks that two SPEs wrote.",
		verdict:  holds,
	}
	if !slices.Contains(s.claims, want) {
		t.Errorf("the claims are %+v", s.claims)
	}
}

func TestStudiesArithmetic(t *testing.T) {
	one, many := spawnCost{spawn: 5, pass: 8}, spawnCost{spawn: 21, pass: 2}
	slope, deviation := lineThrough([]warpTimes{
		{Megapixels: 1, Total: 3}, {Megapixels: 2, Total: 4}, {Megapixels: 4, Total: 9},
	})
	for name, c := range map[string]struct{ got, want float64 }{
		"passes to beat one SPE":     {many.passesToBeat(one), 3}, // 21+3*2 < 5+3*8, but 21+2*2 > 5+2*8
		"passes to amortise a spawn": {many.passesToAmortise(), 95},
		"the serial part":            {serialSeconds(2+80, 2+80/8, 8), 2},
		"the transfers hidden":       {warpTimes{Total: 10, Overhead: 2, Compute: 7, Transfer: 4}.Hidden(), 0.75},
		"the slope":                  {slope, 2},
		"the deviation":              {deviation, 0.25},
	} {
		if !closeTo(c.got, c.want) {
			t.Errorf("%s: got %g, want %g", name, c.got, c.want)
		}
	}
	passes := one.passesToBeat(many)
	if !math.IsNaN(passes) {
		t.Errorf("slower passes catch up after %g", passes)
	}
}

// The Pentium's times are derived, so they must give the thesis's speed-ups back.
// Its clock is misstated by 1.3% in places, and it rounds its times.
func TestPentiumTimesFollowFromTheSpeedUps(t *testing.T) {
	for _, c := range []struct{ problem, metric, prefix string }{
		{"gemm/case=atx", "seconds", ""},
		{"gemm/case=atb", "seconds", ""},
		{"gemm/case=ab", "seconds", ""},
		{"bic/case=train", "seconds", ""},
		{"bic/case=project", "seconds", ""},
		{"bic/case=train", "spe-seconds", "multiply-"},
		{"bic/case=project", "spe-seconds", "multiply-"},
	} {
		s := &section{source: new(source)}
		best := c.problem + "/variant=unrolled/spes=6"
		derived := s.Published(c.prefix+"seconds", "%s/machine=pentium4", c.problem) / s.Published(c.metric, "%s", best)
		stated := s.Published(c.prefix+"speedup-over-pentium4", "%s", best)
		if !(math.Abs(derived/stated-1) < 0.02) {
			t.Errorf("%+v: the times give %.2fx, and the thesis states %gx", c, derived, stated)
		}
	}
}
