package jpeg2000cell

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/jpeg2000"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Verify checks an encoded file against the original, and a decoded image against another decoding.
func (p *problem) Verify() error {
	if p.encodes {
		return p.verifyFile()
	}
	return p.verifyImage()
}

// verifyFile checks the size and the contents of the encoded file. If that is lossy, it also sets p.decoded.
func (p *problem) verifyFile() (err error) {
	if p.Irreversible && float64(len(p.file)) > p.Rate*p.RawBytes() {
		return fmt.Errorf("the file has %d bytes, which is over the rate", len(p.file))
	}
	if err := jpeg2000.Check(p.file, p.original, everyCore); err != nil {
		return fmt.Errorf("the file: %w", err)
	}
	if !p.Irreversible {
		return nil
	}
	p.decoded, err = jpeg2000.Decode(p.file, jpeg2000.MaxSamples, everyCore)
	if err != nil {
		return err
	}
	if p.OnHost() {
		return nil // the host's encoder is itself the yardstick of quality
	}
	return p.verifyQuality()
}

// verifyQuality fails a lossy file that has left out too much, which [jpeg2000.Check] cannot tell. The file must be
// about as good as the host encoder's at half the rate. At the same rate, one byte of difference could decide whether
// an important pass fits.
func (p *problem) verifyQuality() error {
	options := p.options()
	options.Rate /= 2
	file, err := jpeg2000.Encode(p.original, options, everyCore)
	if err != nil {
		return nil // half the rate does not even hold the headers, so no quality can be asked for
	}
	yardstick, err := jpeg2000.Decode(file, jpeg2000.MaxSamples, everyCore)
	if err != nil {
		return err
	}
	// The encoder minimises the error of the coefficients, which only approximates the error of the samples.
	const margin = 1.5
	limit := margin*p.rmsError(yardstick) + float64(p.tolerance())
	got := p.rmsError(p.decoded)
	if got > limit {
		return fmt.Errorf("the file's root mean square error is %.3g, and at this rate should be under %.3g", got, limit)
	}
	return nil
}

// rmsError returns the root mean square of the differences between the samples of m and of the original.
func (p *problem) rmsError(m *jpeg2000.Image) float64 {
	const decibelsPerDecade = 20 // the PSNR is 20 log10(peak / error)
	peak := math.Ldexp(1, p.Depth) - 1
	return peak / math.Pow(10, jpeg2000.PSNR(p.original, m)/decibelsPerDecade)
}

// decodeAnotherWay decodes the file with the host's decoder after a run on a Cell. After a run on the host it uses the
// reference decoder, which has its own wavelet transform but the same block coder.
func (p *problem) decodeAnotherWay() (*jpeg2000.Image, error) {
	if p.OnHost() {
		return jpeg2000.DecodeReference(p.file, jpeg2000.MaxSamples)
	}
	return jpeg2000.Decode(p.file, jpeg2000.MaxSamples, everyCore)
}

// tolerance returns how far two correct decodings of a sample may differ. With the 9/7 wavelet a sample may round the
// other way, and each level of the transform adds an error that is a share of the range.
func (p *problem) tolerance() int {
	if !p.Irreversible {
		return 0
	}
	sampleRange := 1 << p.Depth
	return 1 + int(jpeg2000.RoundingPerLevel*float64(p.Levels*sampleRange))
}

// mostDiffering returns how many samples may differ at all between two correct decodings. At a depth of 1 the
// tolerance is the whole range, so there the number is limited: few samples lie near enough to a tie to round the
// other way.
func (p *problem) mostDiffering() int {
	const samplesPerTie = 100
	if p.Depth == 1 {
		return kit.Pieces(p.Samples(), samplesPerTie)
	}
	return p.Samples()
}

// verifyImage compares the decoded image with another decoding of the file.
func (p *problem) verifyImage() error {
	want, err := p.decodeAnotherWay()
	if err != nil {
		return err
	}
	tolerance := p.tolerance()
	differing := 0
	for plane, samples := range p.decoded.Planes {
		for i, got := range samples {
			wanted := want.Planes[plane][i]
			difference := max(got, wanted) - min(got, wanted)
			if int(difference) > tolerance {
				return fmt.Errorf("plane %d, row %d, column %d is %d, not %d", plane, i/p.Width, i%p.Width, got, wanted)
			}
			if difference > 0 {
				differing++
			}
		}
	}
	if differing > p.mostDiffering() {
		return fmt.Errorf("%d of the %d samples differ from those of another decoding", differing, p.Samples())
	}
	return nil
}
