// Package mpeg2cell decodes MPEG-2 video on the modelled Cell, after Bader and Patel's decoder: the PPE finds the
// slices, and the SPEs parse and reconstruct them.
package mpeg2cell

import (
	"fmt"
	"image"
	"strconv"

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
	Keys: []kernels.Key{{
		Name: "pictures", Meaning: "how many to decode at most, from the stream's start", Parse: parsePictures,
		Default: whole, Implied: true,
	}},
	Inputs:  []string{"an MPEG-2 elementary stream (.m2v)"},
	Output:  "the frames, as YUV4MPEG2 (.y4m)",
	Prepare: prepare,
}

// whole is the value of the key pictures that sets no limit.
const whole = "every"

func parsePictures(text string) (string, error) {
	if text == whole {
		return text, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return "", fmt.Errorf("pictures is %s; use a whole number from 1, or %s", text, whole)
	}
	return strconv.Itoa(n), nil
}

type problem struct {
	kernels.Experiment
	path  string // of the user's stream, or "" for our clip
	video *mpeg2.Video

	// Fast mode has none of these.
	want   []uint32     // the checksum of each frame, in the order of display
	got    []uint32     // and those of the run
	frames mpeg2.Frames // gives the output
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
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

// Native keeps only a checksum of each frame, so that a video may be of any length. Saving it decodes it again.
func (p *problem) Native() (kernels.Native, error) {
	o := mpeg2.Options{Threads: p.Threads(), Plain: p.Variant() == "reference"}
	p.frames = p.decoded(o)
	run := func() {
		p.got, _ = checksums(p.frames) // after a fault there are too few, which Verify reports
	}
	return kernels.Native{Run: run}, nil
}

// decoded returns frames that the host decodes each time that they are asked for.
func (p *problem) decoded(o mpeg2.Options) mpeg2.Frames {
	return func(show func(*image.YCbCr) error) error { return p.video.Decode(o, show) }
}
