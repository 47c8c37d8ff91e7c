package jpeg2000

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/coder"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
)

// readFileOf parses a file that should hold m. It returns an error if their formats differ, or if m is malformed.
func readFileOf(file []byte, m *Image) (*stream.Stream, error) {
	s, err := stream.Read(file, MaxSamples)
	if err != nil {
		return nil, err
	}
	sameSize := s.Rect() == image.Rect(0, 0, m.Width, m.Height)
	if !sameSize || s.Planes != len(m.Planes) || s.Depth != m.Depth {
		return nil, errors.New("its image has another size, depth or number of planes")
	}
	return s, m.checkSamples()
}

// Check returns an error if what a file holds disagrees with an image. A file of the 5/3 wavelet must give back
// every sample. In a file of the 9/7 wavelet, a coefficient may differ from the image's only by the error that comes
// from rounding, from quantisation and from the bit planes that its block leaves out. Check does not judge how much
// such a file leaves out, which may be whole blocks; [PSNR] measures that.
func Check(file []byte, m *Image, threads int) error {
	s, err := readFileOf(file, m)
	if err != nil {
		return err
	}
	if s.Irreversible {
		got := irreversible.decodeBlocks(s, threads)
		want := irreversible.analyse(s, m, threads)
		return checkCoefficients(s, got, want)
	}
	decoded := reversible.decode(s, threads)
	if !slices.EqualFunc(decoded.Planes, m.Planes, slices.Equal) {
		return errors.New("it decodes to other samples")
	}
	return nil
}

// checkCoefficients compares the coefficients of the blocks that have any passes.
func checkCoefficients(s *stream.Stream, got, want []dwt.Plane[float32]) error {
	rounding := s.RoundingError()
	for _, b := range s.Blocks {
		if b.Passes == 0 {
			continue
		}
		tolerance := truncationError(&b) + rounding
		for y := b.Rect.Min.Y; y < b.Rect.Max.Y; y++ {
			gotRow, wantRow := got[b.Plane].Row(y), want[b.Plane].Row(y)
			for x := b.Rect.Min.X; x < b.Rect.Max.X; x++ {
				if math.Abs(float64(gotRow[x]-wantRow[x])) > tolerance {
					return fmt.Errorf("its coefficient in plane %d, row %d, column %d is %g, not %g",
						b.Plane, y, x, gotRow[x], wantRow[x])
				}
			}
		}
	}
	return nil
}

// truncationError bounds the error in a block's coefficients that comes from quantisation and from the coding passes
// that the file leaves out. The block must have at least one pass.
func truncationError(b *stream.Block) float64 {
	unfinished := coder.Unfinished(b.BitPlanes, b.Passes)
	return math.Ldexp(float64(b.Band.Step), unfinished)
}

// CheckDecoded returns an error unless m is a correct decoding of a file. It decodes the file on one thread, with the
// wavelet transform done step by step as the standard defines it. With the 5/3 wavelet every sample must be equal. With
// the 9/7, m is compared with the unrounded samples, so that a sample may round either way only if it is near a tie.
func CheckDecoded(file []byte, m *Image) error {
	s, err := readFileOf(file, m)
	if err != nil {
		return err
	}
	if s.Irreversible {
		const toNearest = 0.5 // the most that rounding to an integer moves a sample
		return irreversible.checkDecoded(s, m, toNearest+s.RoundingError())
	}
	const tolerance = 0
	return reversible.checkDecoded(s, m, tolerance)
}

// checkDecoded returns an error if a sample of m is further than tolerance from the stream's unrounded sample.
func (p path[T]) checkDecoded(s *stream.Stream, m *Image, tolerance float64) error {
	const threads = 1
	planes := p.decodeBlocks(s, threads)
	transformPlanes(inverseReference[T], s, planes, threads)
	levelShift := math.Ldexp(1, s.Depth-1) // half the samples' range, which encoding subtracts
	brightest := float64(m.Brightest())
	for y := range s.Height {
		if s.Mixed { // undo the colour transform
			p.unmix(planes[0].Row(y), planes[1].Row(y), planes[2].Row(y))
		}
		for i, plane := range planes {
			centred := plane.Row(y)
			for x, got := range m.row(i, y) {
				want := float64(centred[x]) + levelShift
				want = min(max(want, 0), brightest)
				if math.Abs(float64(got)-want) > tolerance {
					return fmt.Errorf("plane %d, row %d, column %d is %d, not %.7g", i, y, x, got, want)
				}
			}
		}
	}
	return nil
}

// inverseReference is [dwt.InverseReference] as a transform. It ignores the number of threads.
func inverseReference[T dwt.Sample](dst, src dwt.Plane[T], levels, _ int) error {
	return dwt.InverseReference(dst, src, levels)
}
