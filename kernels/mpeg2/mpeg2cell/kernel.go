// Package mpeg2cell decodes MPEG-2 video on the modelled Cell, after Bader and Patel's decoder. The PPE, the Cell's
// control core, finds the slices: the runs of macroblocks that can be parsed independently. The SPEs, its vector cores,
// parse and reconstruct them. See docs/glossary.md for the Cell's other terms, such as local store, line and tag.
package mpeg2cell

import (
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/mpeg2"
)

// Kernel decodes an elementary stream to frames.
var Kernel = &kernels.Kernel{
	Name:         "mpeg2",
	Summary:      "MPEG-2 video decoding, in rows of macroblocks from a work queue",
	Variants:     kit.Variants,
	HostVariants: []string{"reference", "tuned"},
	Machine:      "qs20",
	SPEs:         8,
	Keys: []kernels.Key{
		kit.NumberOr(everyPicture, "pictures", "how many to decode at most, from the stream's start",
			1, mpeg2.MaxPictures),
	},
	Inputs:  []string{"an MPEG-2 elementary stream (.m2v)"},
	Output:  "the frames, as YUV4MPEG2 (.y4m)",
	Prepare: prepare,
}

// everyPicture is the value of the key "pictures" that sets no limit.
const everyPicture = "every"

// A problem is one experiment's video, and the checksums of its frames.
type problem struct {
	kernels.Experiment
	path  string // of the user's stream, or "" for the built-in clip
	video *mpeg2.Video

	// These are nil in fast mode, which runs without data.
	want   []uint32     // the expected checksum of each frame, in the order of display
	got    []uint32     // the checksums of the run's frames
	frames mpeg2.Frames // yields the run's frames, for Save
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	if err := checkOutput(r.Out); err != nil {
		return nil, err
	}
	p := &problem{Experiment: r.Experiment}
	if err := p.open(r); err != nil {
		return nil, err
	}
	if p.OnHost() {
		return p, nil
	}
	return p, p.checkFit()
}

// Work counts the samples of luma.
func (p *problem) Work() kernels.Work {
	v := p.video
	return kernels.Work{Amount: float64(v.Width * v.Height * len(v.Pictures)), Unit: kernels.Sample}
}

// Native returns a run that keeps only a checksum of each frame, so that a video may be of any length. Save then
// decodes the video again.
func (p *problem) Native() (kernels.Native, error) {
	o := mpeg2.Options{Threads: p.Threads(), Plain: p.Variant() == "reference"}
	p.frames = p.video.Frames(o)
	run := func() {
		p.got, _ = checksums(p.frames) // a decoding error leaves too few checksums, which Verify reports
	}
	return kernels.Native{Run: run}, nil
}
