// Package warpcell runs the projective transform of package warp on the Cell, as in Lincoln Laboratory's case study
// (Sacco et al., HPEC 2007), which the comments call "the slides".
//
// The output is cut into tiles, which go round robin to the SPEs, the Cell's worker cores. An SPE can address only
// its small local store. So for each tile it first fetches, by DMA, the extent box: the rectangle of the source
// that holds every pixel that the tile needs. A tile whose box is too large, in a zoom-out or near a horizon, is cut
// into blocks. The SPE then calls the "partial" routine if the box overhangs the source or the block is a single
// column, and otherwise the "whole" routine. The variants share this scheme, and differ mainly in their routines. The
// tuned variant also has wider tiles, deals them more evenly, and fetches each box with one DMA list.
//
// Package warp explains the transform, its homogeneous coordinate w, and the horizon, where w is 0. The SPU is an
// SPE's processor, and the PPE is the Cell's main core. A quadword is 16 bytes, the size of an SPU register, and a
// line is 128 bytes, the size of a cache line. docs/glossary.md has the Cell's other terms.
package warpcell

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/warp"
)

// OpsPerPixel is the number of operations that the slides count for each pixel when they state a rate.
const OpsPerPixel = 40

// The largest sizes that the keys accept, in pixels.
const (
	maxSide = 1 << 20 // the width or height of an image
	maxTile = 256     // the height of a tile
)

// Kernel is the projective transform.
var Kernel = &kernels.Kernel{
	Name:         "warp",
	Summary:      "bilinear projective transform of a 16-bit image",
	Variants:     []string{"reference-gcc", "reference", "simd", "unrolled", "tuned"},
	HostVariants: []string{"reference", "tuned"},
	Machine:      "mercury-3.2",
	SPEs:         8,
	Keys: []kernels.Key{
		{Name: "width", Meaning: "columns of the image", Min: 1, Max: maxSide, Default: strconv.Itoa(warp.FrameWidth)},
		{Name: "height", Meaning: "rows of the image", Min: 1, Max: maxSide, Default: strconv.Itoa(warp.FrameHeight)},
		kit.Choice("tile", "rows of an output tile, which is square, or in tuned twice as wide", quadPixels, maxTile),
		{Name: "buffers", Meaning: "buffers in each direction", Min: 1, Max: 8, Implied: true, Default: "2"},
		kit.ChoiceAmong("unroll", "quadwords of output in a trip of the vector loop", "1", "2", "4", "8"),
		kit.Without(rowCommands, doubles, libraryCall, wideMultiplies, reloads, scalingMultiply, edgeMasks),
	},
	Inputs: []string{"the source image"},
	Output: "the warped image",
	Extras: []kernels.Extra{
		{Name: "matrix", Placeholder: "M00,...,M22", Help: "nine numbers, from output to source, row by row"},
	},
	Prepare: prepare,
}

// A problem is one image, and the matrix to warp it by.
type problem struct {
	kernels.Experiment
	layout
	matrix    warp.Matrix
	design    design
	picture   *kit.Picture // the form of the input, which the output keeps
	generated bool         // there is no input file
	in, out   []uint16     // channel after channel
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	picture, err := open(r)
	if err != nil {
		return nil, err
	}
	p := &problem{
		Experiment: r.Experiment,
		layout:     layout{width: picture.Width, height: picture.Height, channels: picture.Planes},
		matrix:     warp.Frame(picture.Width, picture.Height),
		picture:    picture,
		generated:  len(r.In) == 0,
	}
	if text, given := r.Extras["matrix"]; given {
		p.matrix, err = parseMatrix(text)
		if err != nil {
			return nil, err
		}
	}
	p.design, err = newDesign(r.Experiment, p.layout)
	if err != nil {
		return nil, err
	}
	return p, cmp.Or(p.checkSize(), p.checkOutput(r.Out))
}

func (p *problem) checkSize() error {
	if p.width*p.height > images.MaxPixels {
		return fmt.Errorf("%d x %d is more than the %d pixels that warp takes; use a smaller image",
			p.width, p.height, images.MaxPixels)
	}
	what := fmt.Sprintf("%d channels of %d x %d", p.channels, p.width, p.height)
	return kit.CheckMemory(p.Experiment, what, "machine=host", func(chip *cellmodel.Chip) { p.newOffload(chip) })
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: OpsPerPixel * float64(p.pixels()), Unit: kernels.Op}
}

// plane returns one channel of an image of the problem's size, whose channels lie one after another in pixels.
func (p *problem) plane(pixels []uint16, channel int) warp.Plane {
	area := p.width * p.height
	return warp.Plane{Pix: pixels[channel*area:][:area], Width: p.width, Height: p.height, Stride: p.width}
}

// warpNatively warps one channel in a host variant.
func (p *problem) warpNatively(variant string, output, source warp.Plane) error {
	if variant == "reference" {
		return warp.Reference(output, source, p.matrix)
	}
	return warp.Apply(output, source, p.matrix, p.Threads())
}

func (p *problem) Native() (kernels.Native, error) {
	run := func() {
		for i := range p.channels {
			// The error can be dropped: Verify makes the same checks of the same arguments, and reports a failure.
			_ = p.warpNatively(p.design.name, p.plane(p.out, i), p.plane(p.in, i))
		}
	}
	return kernels.Native{Run: run}, nil
}
