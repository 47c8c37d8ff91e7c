package stream

import (
	"image"
	"math"
	"math/bits"

	"github.com/cellbench/cellbench/kernels/dwt"
)

// A Band is a sub-band, with its quantiser. All the planes of an image share the same bands.
type Band struct {
	dwt.Band
	// Step is the quantiser's step size, which is 1 for the reversible transform.
	Step float32

	exponent, mantissa int // of Step, as the header gives it
	// energy is the squared error in the plane's samples that results from an error of one step in a coefficient. It is
	// set only for encoding with the irreversible transform.
	energy float64
}

const (
	mantissaBits  = 11
	bandsPerLevel = 3 // HL, LH and HH; the coarsest level also has LL
)

// bandsOf lists an image's bands in the order of the header. Unlike [dwt.Bands], it includes the empty bands of levels
// beyond those that the image is large enough for.
func bandsOf(f Format) []Band {
	bands := make([]Band, 1, 1+bandsPerLevel*f.Levels) // the first is LL
	for level := f.Levels; level > 0; level-- {
		for _, orientation := range [bandsPerLevel]dwt.Orientation{dwt.HL, dwt.LH, dwt.HH} {
			bands = append(bands, Band{Band: dwt.Band{Level: level, Orientation: orientation}})
		}
	}
	for _, b := range dwt.Bands(f.Rect(), f.Levels) {
		i := 0 // for LL; the other orientations are numbered from 1, in the order above
		if b.Orientation != dwt.LL {
			i = bandsPerLevel*(f.Levels-b.Level) + int(b.Orientation)
		}
		bands[i].Band = b
	}
	return bands
}

// rangeBits returns the nominal range of the band's coefficients, in bits. Each high-pass filter adds one bit to the
// samples' depth.
func (b *Band) rangeBits(depth int) int { return depth + bits.OnesCount(uint(b.Orientation)) }

// mostBitPlanes returns the most bit planes that a block of a band may have.
func (s *Stream) mostBitPlanes(b *Band) int { return s.guardBits + b.exponent - 1 }

// setStep gives a band the step that a header describes.
func (s *Stream) setStep(b *Band, exponent, mantissa int) {
	b.exponent, b.mantissa = exponent, mantissa
	b.Step = 1
	if s.Irreversible {
		significand := 1 + float64(mantissa)/(1<<mantissaBits)
		b.Step = float32(math.Ldexp(significand, b.rangeBits(s.Depth)-exponent))
	}
}

// chooseSteps sets each band's step so that an error of one step in a coefficient does about as much harm as an error
// of 1 in a sample. That is finer than most rates need, and rate control then drops the lower bit planes.
func (s *Stream) chooseSteps() {
	for i := range s.bands {
		b := &s.bands[i]
		if !s.Irreversible || b.Rect.Empty() {
			s.setStep(b, b.rangeBits(s.Depth), 0)
			continue
		}
		across := lineEnergy(s.Width, b.Level, b.Orientation&dwt.HL != 0)
		down := lineEnergy(s.Height, b.Level, b.Orientation&dwt.LH != 0)
		energy := across * down

		// Frexp's fraction is from 1/2 to 1, and a header's significand from 1 to 2.
		fraction, power := math.Frexp(1 / math.Sqrt(energy))
		exponent := b.rangeBits(s.Depth) - (power - 1)
		mantissa := int((2*fraction - 1) * (1 << mantissaBits))
		s.setStep(b, exponent, mantissa)
		b.energy = energy * float64(b.Step) * float64(b.Step)
	}
}

// lineEnergy returns the energy of a basis function of the 9/7 wavelet, along a line of some length. It puts a 1 in the
// middle of a level's low or high band, takes the inverse transform, and sums the squares.
func lineEnergy(length, level int, high bool) float64 {
	const wideEnough = 10 // coefficients in the band, enough that the ends of the line have no effect
	r := image.Rect(0, 0, min(length, wideEnough<<level), 1)
	start, end := 0, dwt.Resolution(r, level).Dx() // the low band, which the high band follows
	if high {
		start, end = end, dwt.Resolution(r, level-1).Dx()
	}
	line := dwt.NewPlane[float32](r)
	line.Pix[(start+end)/2] = 1
	const threads = 1
	_ = dwt.Inverse(line, line, level, threads) // it fails only on a malformed plane
	energy := 0.0
	for _, v := range line.Pix {
		energy += float64(v) * float64(v)
	}
	return energy
}

// chooseGuardBits sets the number of guard bits to the usual two, or to more if some block needs them, as a block of
// saturated colours can.
func (s *Stream) chooseGuardBits() {
	s.guardBits = 2
	for i := range s.Blocks {
		b := &s.Blocks[i]
		s.guardBits += max(b.BitPlanes-s.mostBitPlanes(b.Band), 0)
	}
}
