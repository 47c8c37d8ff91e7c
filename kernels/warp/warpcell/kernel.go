// Package warpcell runs the projective transform of package warp on the Cell,
// as in Lincoln Laboratory's case study (Sacco et al., HPEC 2007).
//
// Output tiles go round robin to the SPEs. Each fetches the extent box around
// its image in the source, and calls the routine for a whole tile or for one
// that overhangs the source. A tile whose box is too large, in a zoom-out or
// near a horizon, is cut into blocks. The variants share all of that, and differ
// in their routines.
package warpcell

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"unicode"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/warp"
)

// OpsPerPixel is what the slides count their rates by.
const OpsPerPixel = 40

const maxSide = 1 << 20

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
		kit.Choice("tile", "rows of an output tile, which is square, or in tuned twice as wide", quadPixels, 256),
		{Name: "buffers", Meaning: "buffers in each direction", Min: 1, Max: 8, Implied: true, Default: "2"},
		{
			Name: "unroll", Meaning: "quadwords of output in a trip of the vector loop",
			Values: []string{"auto", "1", "2", "4", "8"}, Implied: true, Default: "auto",
		},
		kit.Without(rowCommands, doubles, libraryCall, wideMultiplies, reloads, scalingMultiply, edgeMasks),
	},
	Inputs: []string{"the source image"},
	Output: "the warped image",
	Extras: []kernels.Extra{
		{Name: "matrix", Placeholder: "M00,...,M22", Help: "nine numbers, from output to source, row by row"},
	},
	Prepare: func(r *kernels.Request) (kernels.Problem, error) { return prepare(r) },
}

type problem struct {
	frame
	experiment kernels.Experiment
	array      *kit.Array
	in, out    picture
}

func prepare(r *kernels.Request) (p *problem, err error) {
	p = new(problem)
	text, given := r.Extras["matrix"]
	if given {
		if p.matrix, err = parseMatrix(text); err != nil {
			return nil, err
		}
	}
	p.channels = 1
	input, err := p.open(r)
	if err != nil {
		return nil, err
	}
	p.experiment = r.Experiment
	p.spes = r.SPEs()
	p.width, p.height = r.Int("width"), r.Int("height")
	if !given {
		p.matrix = warp.Frame(p.width, p.height)
	}
	if p.design, err = newDesign(r.Experiment, p.layout); err != nil {
		return nil, err
	}
	p.array = input
	return p, cmp.Or(p.checkSize(), p.checkOutput(r.Out))
}

func (p *problem) Load() (err error) {
	if p.array != nil {
		if p.in, err = load(p.array); err != nil {
			return err
		}
	} else if p.in.Image == nil {
		p.in = noise(p.layout)
	}
	p.out = picture{images.New(p.width, p.height, p.channels, p.in.Maxval), p.in.channelAxis}
	return nil
}

func (p *problem) checkSize() error {
	switch {
	case p.width*p.height > images.MaxPixels:
		return fmt.Errorf("%d x %d is more than the %d pixels that warp takes; use a smaller image",
			p.width, p.height, images.MaxPixels)
	}
	what := fmt.Sprintf("%d channels of %d x %d", p.channels, p.width, p.height)
	return kit.CheckMemory(p.experiment, what, "machine=host", p.layOut)
}

// noise returns the made-up input. Its steps are as steep as any can be, so a
// wrong position shows.
func noise(l layout) picture {
	m, random := images.New(l.width, l.height, 1, math.MaxUint16), rand.NewPCG(1, 2)
	for i := range m.Planes[0] {
		m.Planes[0][i] = uint16(random.Uint64())
	}
	return picture{Image: m}
}

// parseMatrix reads nine numbers, with or without spaces and brackets, and normalises them.
func parseMatrix(text string) (m warp.Matrix, err error) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;[]()", r) })
	if len(fields) != len(m) {
		return m, fmt.Errorf("--matrix has %d numbers; give nine, row by row, as in 1,0,0,0,1,0,0,0,1", len(fields))
	}
	for i, field := range fields {
		if m[i], err = strconv.ParseFloat(field, 64); err != nil {
			return m, fmt.Errorf("--matrix has %q; give nine finite numbers", field)
		}
	}
	return m.Normalise()
}

func (p *problem) Work() kernels.Work {
	return kernels.Work{Amount: OpsPerPixel * float64(p.width*p.height*p.channels), Unit: kernels.Op}
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	p.layOut(chip)
	return p, nil
}

func (p *problem) Put(chip *cellmodel.Chip) {
	p.copyRows(cellmodel.Put, chip, p.source, p.in.Channels())
}
func (p *problem) Get(chip *cellmodel.Chip) {
	p.copyRows(cellmodel.Get, chip, p.output, p.out.Channels())
}

func (p *problem) plane(pixels []uint16) warp.Plane {
	return warp.Plane{Pix: pixels, Width: p.width, Height: p.height, Stride: p.width}
}

// onHost warps one channel in a host variant.
func (p *problem) onHost(variant string, output, source []uint16) error {
	if variant == "reference" {
		return warp.Reference(p.plane(output), p.plane(source), p.matrix)
	}
	return warp.Apply(p.plane(output), p.plane(source), p.matrix, p.experiment.Threads())
}

func (p *problem) Native() (kernels.Native, error) {
	output, source := p.out.Channels(), p.in.Channels()
	return kernels.Native{Run: func() {
		for i := range output {
			// Verify makes the same checks of the same arguments, and reports them.
			_ = p.onHost(p.design.name, output[i], source[i])
		}
	}}, nil
}
