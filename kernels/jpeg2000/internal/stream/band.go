package stream

import (
	"image"
	"math"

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
	mantissaBits  = 11 // in a header's description of a step
	bandsPerLevel = 3  // HL, LH and HH; the coarsest level also has LL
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
		i := 0 // for LL
		if b.Orientation != dwt.LL {
			resolution := f.Levels - b.Level + 1
			i = firstBandAt(resolution) + int(b.Orientation-dwt.HL)
		}
		bands[i].Band = b
	}
	return bands
}

// firstBandAt returns the index in Stream.bands of the band HL of a resolution above 0.
func firstBandAt(resolution int) int { return 1 + bandsPerLevel*(resolution-1) }

// bandsAt returns the bands that a resolution adds to the one below.
func (s *Stream) bandsAt(resolution int) []Band {
	if resolution == 0 {
		return s.bands[:1] // LL
	}
	return s.bands[firstBandAt(resolution):][:bandsPerLevel]
}

func (b *Band) isHighAcross() bool { return b.Orientation == dwt.HL || b.Orientation == dwt.HH }
func (b *Band) isHighDown() bool   { return b.Orientation == dwt.LH || b.Orientation == dwt.HH }

// rangeBits returns the nominal range of the band's coefficients, in bits. Each high-pass filter adds one bit to the
// samples' depth.
func (b *Band) rangeBits(depth int) int {
	bits := depth
	if b.isHighAcross() {
		bits++
	}
	if b.isHighDown() {
		bits++
	}
	return bits
}

// mostBitPlanes returns the most bit planes that a block of a band may have (the standard's equation E-2).
func (s *Stream) mostBitPlanes(b *Band) int { return s.guardBits + b.exponent - 1 }

// setStep gives a band the step that a header describes (the standard's equation E-3).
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
			s.setStep(b, b.rangeBits(s.Depth), 0) // a step of 1
			continue
		}
		across := lineEnergy(s.Width, b.Level, b.isHighAcross())
		down := lineEnergy(s.Height, b.Level, b.isHighDown())
		basisEnergy := across * down
		step := 1 / math.Sqrt(basisEnergy)

		fraction, power := math.Frexp(step)
		significand := 2 * fraction // Frexp's fraction is from 1/2 to 1, and a header's significand from 1 to 2
		exponent := b.rangeBits(s.Depth) - (power - 1)
		mantissa := int((significand - 1) * (1 << mantissaBits))
		s.setStep(b, exponent, mantissa)
		b.energy = basisEnergy * float64(b.Step) * float64(b.Step)
	}
}

// lineEnergy returns the energy of a basis function of the 9/7 wavelet, along a line of length samples. It puts a 1 in
// the middle of a level's low or high band, takes the inverse transform, and sums the squares.
func lineEnergy(length, level int, high bool) float64 {
	// A basis function spans at most seven of its band's coefficients, so in the middle of ten it misses the line's
	// ends.
	const wideEnough = 10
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
		excess := b.BitPlanes - s.mostBitPlanes(b.Band)
		if excess > 0 {
			s.guardBits += excess // which raises mostBitPlanes by as much
		}
	}
}
