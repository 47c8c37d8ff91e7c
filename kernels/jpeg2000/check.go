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

// Check returns an error unless a file is a correct encoding of an image. A file of the 5/3 wavelet must give back
// every sample. In a file of the 9/7 wavelet, each coefficient must differ from the image's by no more than the bit
// planes that its block leaves out. A block that the file leaves out entirely is not checked.
func Check(file []byte, m *Image, threads int) error {
	s, err := stream.Read(file, MaxSamples)
	if err != nil {
		return err
	}
	if s.Rect() != image.Rect(0, 0, m.Width, m.Height) || s.Planes != len(m.Planes) || s.Depth != m.Depth {
		return errors.New("it has an image of another size")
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
	// An SPU truncates floating-point results where the host rounds them, so each level of the transform may add an
	// error that is a small share of the samples' range.
	const sharePerLevel = 1e-5
	sampleRange := math.Ldexp(1, s.Depth)
	rounding := sharePerLevel * float64(s.Levels+1) * sampleRange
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
