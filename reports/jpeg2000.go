package reports

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/jpeg2000/jpeg2000cell"
	"github.com/cellbench/cellbench/plots"
)

// jpeg2000Sample holds the keys of the small image on which the variants are compared. The image is small because the
// block coder's time depends on its data, so even fast mode executes each block once for each variant.
const jpeg2000Sample = "width=128/height=128/planes=1/spes=1"

// jpeg2000Findings holds the values that prose/jpeg2000.tmpl shows.
type jpeg2000Findings struct {
	OverPentium float64            // the slides' speed-up over a Pentium 4
	Default     kernels.Experiment // the default experiment, whose keys give the image's size

	Shares  plots.Grid // each stage's share of the time
	Scaling table.Table
	// These cover lossless and lossy coding, and both encoding and decoding, on eight SPEs.
	Gain            valueRange // the speed-up over one SPE
	CoderShare      valueRange // the block coder's share of the time
	GainWithSlowPPE float64    // the least speed-up over one SPE, if the PPE's stages took twice as long

	Lossless, Lossy jpeg2000Encoder
	Transforms      table.Table // how much a faster wavelet transform speeds up the whole encoder

	Sample         string // jpeg2000Sample, for the template to print
	Encode, Decode jpeg2000Gains
	Variants       plots.Bars
}

// A jpeg2000Encoder holds the findings for the lossless or the lossy encoder.
type jpeg2000Encoder struct {
	Rate float64 // samples per second, on eight SPEs
	// Transform and Whole are the speed-ups of the wavelet transform and of the whole encoder, on eight SPEs, when
	// the slides' last version of the transform replaces their first.
	Transform, Whole float64
	// TheirTransform and TheirWhole are the authors' speed-ups over a Pentium 4.
	TheirTransform, TheirWhole float64
	// These are the fractions of the time that the transform and the PPE's stages take, on 1 SPE and on 16.
	TransformOn1, TransformOn16, PPEOn1, PPEOn16 float64
}

// jpeg2000Gains compares the variants of the encoder or of the decoder, on one SPE.
type jpeg2000Gains struct {
	SIMD, Unrolled                  float64 // the speed-ups over `reference`
	ReferenceBranch, UnrolledBranch float64 // the fractions of the cycles that are lost to branches
}

func writeJPEG2000(s *section) {
	// These runs come first because fast mode remembers the routines' times, which speeds up the runs on more SPEs.
	onOne := s.Sweep("jpeg2000/case=all/direction=all/spes=1")
	f := jpeg2000Findings{
		OverPentium: s.Published("speedup-over-pentium4", "jpeg2000"),
		Default:     s.Run("jpeg2000").Experiment,
		Sample:      jpeg2000Sample,
	}
	f.findShares(s)
	f.findScaling(s, onOne)
	f.Transforms.Header = []string{"Case", "Transform", "Its time", "Its gain", "Encoder's time", "Encoder's gain"}
	f.Lossless = f.findEncoder(s, "lossless")
	f.Lossy = f.findEncoder(s, "lossy")
	f.findVariants(s)
	s.Write(f)
}

// stageSeconds returns the total time that a run spends in the given stages.
func stageSeconds(s *section, r *kernels.Result, stages ...jpeg2000cell.Stage) (seconds float64) {
	for _, stage := range stages {
		seconds += s.Metric(r, stage.Metric())
	}
	return seconds
}

// ppeStages lists the stages that run only on the PPE, and so do not get faster with more SPEs.
var ppeStages = []jpeg2000cell.Stage{jpeg2000cell.RateControl, jpeg2000cell.Packets}

// findShares plots each stage's share of the time, at several SPE counts.
func (f *jpeg2000Findings) findShares(s *section) {
	f.Shares.Title = "JPEG 2000: each stage's share of the time"
	add := func(problem, direction, spes string) {
		stack := plots.Stack{Title: problem + " " + direction, X: plots.Axis{Label: "Share", Unit: "%"}, Share: true}
		for _, stage := range jpeg2000cell.Stages {
			stack.Parts = append(stack.Parts, string(stage))
		}
		for _, r := range s.Sweep("jpeg2000/case=%s/direction=%s/spes=%s", problem, direction, spes) {
			row := plots.Row{Name: fmt.Sprint("spes=", r.Experiment.SPEs())}
			for _, stage := range jpeg2000cell.Stages {
				row.Values = append(row.Values, stageSeconds(s, r, stage))
			}
			stack.Rows = append(stack.Rows, row)
		}
		f.Shares.Figures = append(f.Shares.Figures, stack)
	}
	add("lossless", "encode", "1,2,4,8,16")
	add("lossy", "encode", "1,2,4,8,16")
	add("lossless", "decode", "1,8,16")
	add("lossy", "decode", "1,8,16")
}

// findScaling tabulates the speed-up from more SPEs, and sets Gain, CoderShare and GainWithSlowPPE. onOne holds the
// run of each case and direction on one SPE.
func (f *jpeg2000Findings) findScaling(s *section, onOne []*kernels.Result) {
	f.Scaling.Header = []string{"Case", "Direction", "1 SPE", "8 SPEs", "16 SPEs", "Gain on 8", "Gain on 16"}
	var gains, slowPPEGains, coderShares []float64
	for _, one := range onOne {
		problem := one.Experiment.Case()
		direction := one.Experiment.Value("direction")
		eight := s.Run("jpeg2000/case=%s/direction=%s/spes=8", problem, direction)
		sixteen := s.Run("jpeg2000/case=%s/direction=%s/spes=16", problem, direction)
		f.Scaling.Add(problem, direction,
			table.Seconds(one.Seconds), table.Seconds(eight.Seconds), table.Seconds(sixteen.Seconds),
			table.Times(one.Seconds/eight.Seconds), table.Times(one.Seconds/sixteen.Seconds))

		ppe := stageSeconds(s, one, ppeStages...) // a PPE half as fast would add this much on any number of SPEs
		gains = append(gains, one.Seconds/eight.Seconds)
		slowPPEGains = append(slowPPEGains, (one.Seconds+ppe)/(eight.Seconds+ppe))
		coderShares = append(coderShares, stageSeconds(s, eight, jpeg2000cell.BlockCoder)/eight.Seconds)
	}
	f.Gain = rangeOf(gains)
	f.CoderShare = rangeOf(coderShares)
	f.GainWithSlowPPE = slices.Min(slowPPEGains)
}

// findEncoder measures the lossless or the lossy encoder, and adds its rows to f.Transforms. The stages do not
// overlap, so the encoder's time with each version of the transform is that version's time, from the kernel dwt, plus
// the time of the other stages.
func (f *jpeg2000Findings) findEncoder(s *section, problem string) jpeg2000Encoder {
	on := func(spes int) *kernels.Result { return s.Run("jpeg2000/case=%s/spes=%d", problem, spes) }
	shareOn := func(spes int, stages ...jpeg2000cell.Stage) float64 {
		return stageSeconds(s, on(spes), stages...) / on(spes).Seconds
	}
	others := on(8).Seconds - stageSeconds(s, on(8), jpeg2000cell.Transform)
	transforms := s.Sweep("dwt/case=%s/variant=reference,overlapped/width=%d/height=%d/levels=%d",
		problem, f.Default.Int("width"), f.Default.Int("height"), f.Default.Int("levels"))
	first, last := transforms[0].Seconds, transforms[1].Seconds
	for _, r := range transforms {
		f.Transforms.Add(problem, r.Experiment.Variant(), table.Seconds(r.Seconds), table.Times(first/r.Seconds),
			table.Seconds(others+r.Seconds), table.Times((others+first)/(others+r.Seconds)))
	}
	return jpeg2000Encoder{
		Rate:           on(8).Rate(),
		Transform:      first / last,
		Whole:          (others + first) / (others + last),
		TheirTransform: s.Published("transform-speedup-over-pentium4", "jpeg2000/case=%s", problem),
		TheirWhole:     s.Published("encoder-speedup-over-pentium4", "jpeg2000/case=%s", problem),
		TransformOn1:   shareOn(1, jpeg2000cell.Transform),
		TransformOn16:  shareOn(16, jpeg2000cell.Transform),
		PPEOn1:         shareOn(1, ppeStages...),
		PPEOn16:        shareOn(16, ppeStages...),
	}
}

// findVariants compares the variants on the small image.
func (f *jpeg2000Findings) findVariants(s *section) {
	results := s.Sweep("jpeg2000/direction=all/variant=all/%s", jpeg2000Sample)
	rates := s.Grid(results, sampleRate, "variant", "direction")
	f.Variants = plots.Bars{
		Title:  "Lossless JPEG 2000 on one SPE",
		Groups: rates.groups,
		Y:      plots.Axis{Label: "Rate", Unit: "Msample/s"},
		Series: rates.Series(),
	}
	gains := func(direction string) jpeg2000Gains {
		alone := func(variant string) *kernels.Result {
			return s.Run("jpeg2000/direction=%s/variant=%s/%s", direction, variant, jpeg2000Sample)
		}
		reference, unrolled := alone("reference"), alone("unrolled")
		return jpeg2000Gains{
			SIMD:            reference.Seconds / alone("simd").Seconds,
			Unrolled:        reference.Seconds / unrolled.Seconds,
			ReferenceBranch: share(reference, trace.Branch),
			UnrolledBranch:  share(unrolled, trace.Branch),
		}
	}
	f.Encode = gains("encode")
	f.Decode = gains("decode")
}
