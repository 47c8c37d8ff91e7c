package dwtcell

import (
	"image"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A Design describes a transform that is one stage of another kernel. Its buffering is the [Kernel]'s default.
type Design struct {
	Variant string      // one of the Kernel's; a stage never uses fixed-point numbers, so "fixed" means "simd"
	Lossy   bool        // selects the 9/7 wavelet on float32, instead of the 5/3 on int32
	Inverse bool        // from coefficients to samples
	Size    image.Point // of a plane, whose origin is (0, 0)
	Planes  int
	Levels  int // the number of decompositions
	SPEs    int
}

// A Stage is a transform with its place in a chip's memory.
type Stage struct {
	transform      *transform
	size           image.Point // of a plane
	samples, bands imageArray
}

// NewStage allocates a transform's planes in main memory. It fails if the transform's buffers do not fit the chip's
// local store.
func NewStage(chip *cellmodel.Chip, d Design) (*Stage, error) {
	// A transform is made from a problem, so make one that has the variant, the default value of every other key, and
	// no data. Without data, the problem's type parameter does not matter.
	e, err := Kernel.Parse(Kernel.Name + "/variant=" + d.Variant)
	if err != nil {
		return nil, err
	}
	e.Machine = chip.Machine
	p := &problem[int32]{
		Request:    &kernels.Request{Experiment: e},
		arithmetic: integer,
		inverse:    d.Inverse,
		planes:     d.Planes,
	}
	if d.Lossy {
		p.arithmetic = floating
	}
	t, err := p.newTransform()
	if err != nil {
		return nil, err
	}
	t.spes = d.SPEs
	samples, bands := t.plan(chip, image.Rectangle{Max: d.Size}, d.Levels)
	return &Stage{transform: t, size: d.Size, samples: samples, bands: bands}, nil
}

// Samples returns the memory that holds a plane's samples. Each row starts on a 128-byte cache line, and no other data
// share the row's last cache line.
func (s *Stage) Samples(plane int) kit.Rect { return s.samples.rect(plane, s.size) }

// Bands is like Samples, for the coefficients in the Mallat layout that package dwt describes.
func (s *Stage) Bands(plane int) kit.Rect { return s.bands.rect(plane, s.size) }

// Run does all the levels and returns their time. It may overwrite its input.
func (s *Stage) Run(ppe *cellmodel.PPE) cellmodel.Region { return s.transform.run(ppe).all }
