package jpeg2000

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/cellbench/cellbench/kernels/dwt"
	"github.com/cellbench/cellbench/kernels/jpeg2000/internal/stream"
)

// RoundingPerLevel bounds the rounding error that one level of the 9/7 transform may add, as a share of the samples'
// range. It allows for an SPU, which truncates floating-point results where the host rounds them.
const RoundingPerLevel = 1e-5

// Check returns an error if what a file holds disagrees with an image. A file of the 5/3 wavelet must give back
// every sample. In a file of the 9/7 wavelet, each coefficient must differ from the image's by no more than the bit
// planes that its block leaves out. Check does not judge how much such a file leaves out, which may be whole blocks;
// [PSNR] measures that.
func Check(file []byte, m *Image, threads int) error {
	s, err := stream.Read(file, MaxSamples)
	if err != nil {
		return err
	}
	if s.Rect() != image.Rect(0, 0, m.Width, m.Height) || s.Planes != len(m.Planes) || s.Depth != m.Depth {
		return errors.New("its image has another size, depth or number of planes")
	}
	if err := m.checkSamples(); err != nil {
		return err
	}
	if s.Irreversible {
		got := irreversible.decodeBlocks(s, threads)
		want := irreversible.analyse(s, m, threads)
		return checkCoefficients(s, got, want)
	}
	decoded := reversible.decode(s, threads, dwt.Inverse)
	if !slices.EqualFunc(decoded.Planes, m.Planes, slices.Equal) {
		return errors.New("it decodes to other samples")
	}
	return nil
}

// checkCoefficients compares the coefficients of the blocks that have any passes.
func checkCoefficients(s *stream.Stream, got, want []dwt.Plane[float32]) error {
	sampleRange := math.Ldexp(1, s.Depth)
	steps := s.Levels + 1 // the colour transform rounds too
	rounding := RoundingPerLevel * float64(steps) * sampleRange
	for _, b := range s.Blocks {
		if b.Passes == 0 {
			continue
		}
		// Count the bit planes that have all their passes. The first plane has only one pass.
		const passesPerPlane = 3
		finished := 1 + (b.Passes-1)/passesPerPlane
		unfinished := b.BitPlanes - finished
		tolerance := math.Ldexp(float64(b.Band.Step), unfinished) + rounding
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
