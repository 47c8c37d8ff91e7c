package reports

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/jpeg2000/jpeg2000cell"
	"github.com/cellbench/cellbench/plots"
)

// This study runs a whole codec, of which Bader's slides on fast transforms time only the wavelet transform. The other
// main stage is the block coder, which compresses each small block of the transform's output on its own.

// jpeg2000Sample holds the keys of the small image on which the variants are compared. The image is small because the
// block coder's time depends on its data, so even fast mode executes each block once for each variant.
const jpeg2000Sample = "width=128/height=128/planes=1/spes=1"

// jpeg2000Findings holds the values that prose/jpeg2000.tmpl shows.
type jpeg2000Findings struct {
	OverPentium float64            // the published speed-up over a Pentium 4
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
	Encode, Decode variantGains
	Variants       plots.Bars
}

// A jpeg2000Encoder holds the findings for the lossless or the lossy encoder.
type jpeg2000Encoder struct {
	Rate float64 // samples per second, on eight SPEs
	// Transform and Whole are the speed-ups of the wavelet transform and of the whole encoder, on eight SPEs, when
	// the slides' last version of the transform replaces their first.
	Transform, Whole float64
	// TheirTransform and TheirWhole are the speed-ups of the authors' transform and encoder over a Pentium 4.
	TheirTransform, TheirWhole float64
	// These are the fractions of the time that the transform and the PPE's stages take, on 1 SPE and on 16.
	TransformOn1, TransformOn16, PPEOn1, PPEOn16 float64
}

func writeJPEG2000(s *section) {
	// These runs come first because fast mode remembers the routines' times, which speeds up the runs on more SPEs.
	onOne := s.Sweep("jpeg2000/case=all/direction=all/spes=1")
	f := jpeg2000Findings{
		OverPentium: s.Published("speedup-over-pentium4", "jpeg2000"),
		Default:     s.Run("jpeg2000").Experiment,
		Sample:      jpeg2000Sample,
	}
	f.findShares(s.source)
	f.findScaling(s.source, onOne)
	f.findOnEight(s.source, onOne)
	f.findTransforms(s.source)
	f.Lossless = findJPEG2000Encoder(s.source, "lossless")
	f.Lossy = findJPEG2000Encoder(s.source, "lossy")
	f.findVariants(s.source)
	s.Write(f)
}

// stageSeconds returns the total time that a run spends in the given stages.
func stageSeconds(s *source, r *kernels.Result, stages ...jpeg2000cell.Stage) (seconds float64) {
	for _, stage := range stages {
		seconds += s.Metric(r, stage.Metric())
	}
	return seconds
}

// stageShare returns the fraction of a run's time that it spends in the given stages.
func stageShare(s *source, r *kernels.Result, stages ...jpeg2000cell.Stage) float64 {
	return stageSeconds(s, r, stages...) / r.Seconds
}

// ppeStages lists the stages that run only on the PPE, and so do not get faster with more SPEs.
var ppeStages = []jpeg2000cell.Stage{jpeg2000cell.RateControl, jpeg2000cell.Packets}

// findShares plots each stage's share of the time, at several SPE counts.
func (f *jpeg2000Findings) findShares(s *source) {
	f.Shares.Title = "JPEG 2000: each stage's share of the time"
	add := func(coding, direction, spes string) {
		stack := plots.Stack{Title: coding + " " + direction, X: plots.Axis{Label: "Share", Unit: "%"}, Share: true}
		for _, stage := range jpeg2000cell.Stages {
			stack.Parts = append(stack.Parts, string(stage))
		}
		for _, r := range s.Sweep("jpeg2000/case=%s/direction=%s/spes=%s", coding, direction, spes) {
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

// rerunOnSPEs runs each result's experiment again, on the given number of SPEs.
func rerunOnSPEs(s *source, results []*kernels.Result, spes int) []*kernels.Result {
	return s.rerun(results, func(kernels.Experiment) string { return fmt.Sprint("spes=", spes) })
}

// findScaling tabulates the speed-up from more SPEs. onOne holds the run of each case and direction on one SPE.
func (f *jpeg2000Findings) findScaling(s *source, onOne []*kernels.Result) {
	f.Scaling.Header = []string{"Case", "Direction", "1 SPE", "8 SPEs", "16 SPEs", "Gain on 8", "Gain on 16"}
	onEight := rerunOnSPEs(s, onOne, chipSPEs)
	onSixteen := rerunOnSPEs(s, onOne, bladeSPEs)
	for i, one := range onOne {
		eight, sixteen := onEight[i], onSixteen[i]
		f.Scaling.Add(one.Experiment.Case(), one.Experiment.Value("direction"),
			table.Seconds(one.Seconds), table.Seconds(eight.Seconds), table.Seconds(sixteen.Seconds),
			table.Times(one.Seconds/eight.Seconds), table.Times(one.Seconds/sixteen.Seconds))
	}
}

// findOnEight sets Gain, CoderShare and GainWithSlowPPE. onOne is as for findScaling.
func (f *jpeg2000Findings) findOnEight(s *source, onOne []*kernels.Result) {
	var gains, slowPPEGains, coderShares []float64
	onEight := rerunOnSPEs(s, onOne, chipSPEs)
	for i, one := range onOne {
		eight := onEight[i]
		ppe := stageSeconds(s, one, ppeStages...) // a PPE half as fast would add this much on any number of SPEs
		gains = append(gains, one.Seconds/eight.Seconds)
		slowPPEGains = append(slowPPEGains, (one.Seconds+ppe)/(eight.Seconds+ppe))
		coderShares = append(coderShares, stageShare(s, eight, jpeg2000cell.BlockCoder))
	}
	f.Gain = rangeOf(gains)
	f.CoderShare = rangeOf(coderShares)
	f.GainWithSlowPPE = slices.Min(slowPPEGains)
}

// An encoderTime is the time of the encoder on eight SPEs, with one version of the wavelet transform.
type encoderTime struct {
	version          string  // a variant of the kernel dwt
	transform, whole float64 // seconds
}

// encoderTimes returns the times of the "lossless" or "lossy" encoder with the slides' first and last versions of the
// transform. The stages do not overlap, so the whole time is the version's time, from the kernel dwt, plus the time of
// the encoder's other stages.
func encoderTimes(s *source, coding string) (first, last encoderTime) {
	encoder := s.Run("jpeg2000/case=%s/spes=8", coding)
	otherStages := encoder.Seconds - stageSeconds(s, encoder, jpeg2000cell.Transform)
	e := encoder.Experiment
	with := func(version string) encoderTime {
		transform := s.Run("dwt/case=%s/variant=%s/spes=8/width=%d/height=%d/planes=%d/levels=%d",
			coding, version, e.Int("width"), e.Int("height"), e.Int("planes"), e.Int("levels"))
		return encoderTime{version: version, transform: transform.Seconds, whole: otherStages + transform.Seconds}
	}
	return with("reference"), with("overlapped")
}

// findTransforms tabulates each encoder's times with the two versions of the transform.
func (f *jpeg2000Findings) findTransforms(s *source) {
	f.Transforms.Header = []string{"Case", "Transform", "Its time", "Its gain", "Encoder's time", "Encoder's gain"}
	for _, coding := range []string{"lossless", "lossy"} {
		first, last := encoderTimes(s, coding)
		for _, t := range []encoderTime{first, last} {
			f.Transforms.Add(coding, t.version,
				table.Seconds(t.transform), table.Times(first.transform/t.transform),
				table.Seconds(t.whole), table.Times(first.whole/t.whole))
		}
	}
}

// findJPEG2000Encoder measures the "lossless" or "lossy" encoder.
func findJPEG2000Encoder(s *source, coding string) jpeg2000Encoder {
	on := func(spes int) *kernels.Result { return s.Run("jpeg2000/case=%s/spes=%d", coding, spes) }
	first, last := encoderTimes(s, coding)
	return jpeg2000Encoder{
		Rate:           on(chipSPEs).Rate(),
		Transform:      first.transform / last.transform,
		Whole:          first.whole / last.whole,
		TheirTransform: s.Published("transform-speedup-over-pentium4", "jpeg2000/case=%s", coding),
		TheirWhole:     s.Published("encoder-speedup-over-pentium4", "jpeg2000/case=%s", coding),
		TransformOn1:   stageShare(s, on(oneSPE), jpeg2000cell.Transform),
		TransformOn16:  stageShare(s, on(bladeSPEs), jpeg2000cell.Transform),
		PPEOn1:         stageShare(s, on(oneSPE), ppeStages...),
		PPEOn16:        stageShare(s, on(bladeSPEs), ppeStages...),
	}
}

// findVariants compares the variants on the small image.
func (f *jpeg2000Findings) findVariants(s *source) {
	results := s.Sweep("jpeg2000/direction=all/variant=all/%s", jpeg2000Sample)
	rates := s.Grid(results, sampleRate, "variant", "direction")
	f.Variants = plots.Bars{
		Title:  "Lossless JPEG 2000 on one SPE",
		Groups: rates.groups,
		Y:      plots.Axis{Label: "Rate", Unit: "Msample/s"},
		Series: rates.Series(),
	}
	f.Encode = findVariantGains(s, "jpeg2000/direction=encode/"+jpeg2000Sample)
	f.Decode = findVariantGains(s, "jpeg2000/direction=decode/"+jpeg2000Sample)
}
