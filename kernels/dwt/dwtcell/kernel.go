// Package dwtcell runs the JPEG 2000 wavelet transform of package dwt on the modelled Cell, at each step of
// optimisation in Bader and Kang's slides.
//
// The slides' variants follow the loops and the DMA of the authors' source. They do each level in two passes: a
// vertical pass over groups of columns, then a horizontal pass over rows. The unrolled variant keeps the two passes
// and has better loops. The tuned variant fuses the passes, so a level reads and writes main memory once.
//
// Package dwt explains lifting, bands, levels and the cascade, and docs/glossary.md has the Cell's terms. Here a line
// is 128 aligned bytes of memory, and a trip is one iteration of a loop. To split a row or column is to move its even
// samples ahead of its odd samples, and to join it is the reverse.
package dwtcell

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The limits of the keys.
const (
	maxSide    = 1 << 20 // of width and height
	maxPlanes  = 256
	maxSamples = 1 << 29 // of the product of width, height and planes
	maxLevels  = 1000
	maxOrigin  = 1 << 30 // of x0 and y0
)

// transferChecks names the calls of checkTransfer, as a value of the key "without".
const transferChecks = "transfer-checks"

// Kernel is the two-dimensional wavelet transform.
var Kernel = &kernels.Kernel{
	Name:           "dwt",
	Summary:        "JPEG 2000's wavelet transform: 5/3 on int32 (lossless) or 9/7 on float32 (lossy)",
	Cases:          []string{"lossless", "lossy"},
	Variants:       variantNames(),
	DefaultVariant: "overlapped", // the last of the slides' variants
	HostVariants:   []string{"reference", "tuned"},
	Machine:        "qs20",
	SPEs:           8,
	Keys: []kernels.Key{
		{Name: "width", Meaning: "columns", Min: 1, Max: maxSide, Default: "3800"},
		{Name: "height", Meaning: "rows", Min: 1, Max: maxSide, Default: "2600"},
		{Name: "planes", Meaning: "colour components", Min: 1, Max: maxPlanes, Default: "3"},
		{Name: "levels", Meaning: "decompositions, one fewer than resolutions",
			Min: 0, Max: maxLevels, Default: "4"},
		{Name: "direction", Meaning: "from samples to coefficients, or back",
			Values: []string{"forward", "inverse"}, Default: "forward", Implied: true},
		{Name: "x0", Meaning: "the first column's coordinate", Min: 0, Max: maxOrigin, Default: "0", Implied: true},
		{Name: "y0", Meaning: "the first row's coordinate", Min: 0, Max: maxOrigin, Default: "0", Implied: true},
		{Name: "group", Meaning: "columns that the vertical pass takes together",
			Values: []string{"4", "8", "16", "32", "64", "128", "256", "512", "1024"}, Default: "32", Implied: true},
		{Name: "buffers", Meaning: "buffers for a row, or for a separate vertical step; 2 is double buffering",
			Min: 1, Max: 8, Default: "2", Implied: true},
		{Name: "depth", Meaning: "pairs of rows that the interleaved vertical loop buffers",
			Min: minDepth, Max: maxDepth, Default: "8", Implied: true},
		{Name: "batch", Meaning: "rows of a group that are buffered while a band is copied",
			Min: waitsPerBatch, Max: 1024, Default: "64", Implied: true},
		{Name: "unroll", Meaning: "trips of a loop that the unrolled variant takes together",
			Values: []string{"1", "2", "4", "8"}, Default: "8", Implied: true},
		kit.Without(transferChecks),
	},
	Inputs: []string{"an image or an array; with direction=inverse, its coefficients"},
	Output: "the coefficients in Mallat layout, as .npy; with direction=inverse, an array or an image",
	Extras: []kernels.Extra{
		{Name: subbands, Placeholder: "FILE", Help: "also write a picture of the sub-bands", Writes: true},
	},
	Prepare: prepare,
}

// A problem is an image, or its coefficients, and their transform.
type problem[T dwt.Sample] struct {
	*kernels.Request
	arithmetic
	inverse     bool
	rect        image.Rectangle // the coordinates of each plane's samples
	planes      int
	levels      int          // as asked for; a small image may have fewer
	in, out     []T          // plane after plane
	peak        float64      // no sample of in has a greater magnitude
	holdsFloats bool         // the input is an array of a floating-point dtype
	picture     *kit.Picture // the input's dimensions and format, which the output keeps
}

func prepare(r *kernels.Request) (kernels.Problem, error) {
	if r.OnHost() {
		if err := kit.CellOnly(r.Experiment, "group", "buffers", "depth", "batch", "unroll"); err != nil {
			return nil, err
		}
	}
	if r.Case() == "lossless" {
		return newProblem[int32](r)
	}
	return newProblem[float32](r)
}

// newProblem opens the input, and checks the sizes and the output files' names.
func newProblem[T dwt.Sample](r *kernels.Request) (kernels.Problem, error) {
	p := &problem[T]{
		Request:    r,
		arithmetic: integer,
		inverse:    r.Value("direction") == "inverse",
		levels:     r.Int("levels"),
	}
	if r.Case() == "lossy" {
		p.arithmetic = floating
		if p.variant().fixedPoint {
			p.arithmetic = fixed
		}
	}
	picture, err := p.open()
	if err != nil {
		return nil, err
	}
	p.picture = picture
	// The sizes are read only now, because open may have set them from the user's file.
	p.planes = r.Int("planes")
	origin := image.Pt(r.Int("x0"), r.Int("y0"))
	p.rect = image.Rect(0, 0, r.Int("width"), r.Int("height")).Add(origin)
	return p, cmp.Or(p.checkSize(), p.checkOutput(), p.checkSubbands())
}

// checkSize refuses an image that is too large for the kernel, or on a Cell for its main memory or local store.
func (p *problem[T]) checkSize() error {
	samples := p.planes * p.area()
	if samples > maxSamples {
		return fmt.Errorf("the image has %d samples, and dwt takes %d; use a smaller one", samples, maxSamples)
	}
	if p.OnHost() {
		return nil
	}
	what := fmt.Sprintf("the levels of %d x %d x %d samples", p.rect.Dx(), p.rect.Dy(), p.planes)
	allocate := func(chip *cellmodel.Chip) { layOut(chip, p.rect, p.planes, p.levels) }
	if err := kit.CheckMemory(p.Experiment, what, "machine=host", allocate); err != nil {
		return err
	}
	_, err := p.newTransform() // only to learn whether the buffers fit
	return err
}

func (p *problem[T]) variant() variant {
	i := slices.IndexFunc(variants, func(v variant) bool { return v.name == p.Variant() })
	return variants[i]
}

// area returns the number of samples in a plane.
func (p *problem[T]) area() int { return p.rect.Dx() * p.rect.Dy() }

// plane returns the ith plane of samples, which is p.in or p.out.
func (p *problem[T]) plane(samples []T, i int) dwt.Plane[T] {
	return dwt.Plane[T]{Pix: samples[i*p.area():][:p.area()], Stride: p.rect.Dx(), Rect: p.rect}
}

// Work counts the standard's arithmetic operations at a fixed number per sample and level. The count is nominal for a
// level of one row or column, which is lifted along one axis only.
func (p *problem[T]) Work() kernels.Work {
	// These count the operations on a pair of samples along one axis, which equal those on one sample along both
	// axes.
	const (
		ops53 = 7  // two lifting steps, of two additions and a shift each, and one addition to round
		ops97 = 14 // four lifting steps, of two additions and a product each, and two products to scale
	)
	samples := 0
	for level := range dwt.Depth(p.rect, p.levels) {
		r := dwt.Resolution(p.rect, level)
		samples += p.planes * r.Dx() * r.Dy()
	}
	switch p.arithmetic {
	case integer:
		return kernels.Work{Amount: ops53 * float64(samples), Unit: kernels.Op}
	case fixed:
		return kernels.Work{Amount: ops97 * float64(samples), Unit: kernels.Op}
	}
	return kernels.Work{Amount: ops97 * float64(samples), Unit: kernels.Flop}
}

// A hostCode is one of package dwt's two implementations of the transform.
type hostCode uint8

const (
	fastCode hostCode = iota
	referenceCode
)

// hostCode returns the code that the variant runs on the host.
func (p *problem[T]) hostCode() hostCode {
	if p.Variant() == "reference" {
		return referenceCode
	}
	return fastCode
}

// compute transforms one plane of the input on the host.
func (p *problem[T]) compute(dst dwt.Plane[T], plane int, c hostCode) error {
	return p.transformOnHost(dst, p.plane(p.in, plane), p.inverse, c)
}

// transformOnHost transforms src into dst, in either direction.
func (p *problem[T]) transformOnHost(dst, src dwt.Plane[T], inverse bool, c hostCode) error {
	switch {
	case c == referenceCode && inverse:
		return dwt.InverseReference(dst, src, p.levels)
	case c == referenceCode:
		return dwt.ForwardReference(dst, src, p.levels)
	case inverse:
		return dwt.Inverse(dst, src, p.levels, p.Threads())
	default:
		return dwt.Forward(dst, src, p.levels, p.Threads())
	}
}

func (p *problem[T]) Native() (kernels.Native, error) {
	c := p.hostCode()
	run := func() {
		for i := range p.planes {
			_ = p.compute(p.plane(p.out, i), i, c) // a plane that failed would not pass Verify
		}
	}
	return kernels.Native{Run: run}, nil
}
