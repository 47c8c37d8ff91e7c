package jpeg2000cell

import (
	"fmt"

	"github.com/cellbench/cellbench/kernels/jpeg2000"
)

// Verify checks an encoded file against the original, and a decoded image against another decoding.
func (p *problem) Verify() (err error) {
	if !p.encodes {
		return p.verifyImage()
	}
	if p.Irreversible && float64(len(p.file)) > p.Rate*p.RawBytes() {
		return fmt.Errorf("the file has %d bytes, which is over the rate", len(p.file))
	}
	if err := jpeg2000.Check(p.file, p.original, everyCore); err != nil {
		return fmt.Errorf("the file: %w", err)
	}
	if p.Irreversible {
		p.decoded, err = jpeg2000.Decode(p.file, jpeg2000.MaxSamples, everyCore) // for Answers
	}
	return err
}

// decodeAnotherWay decodes the file independently of the run: with the host's decoder after a run on a Cell, and with
// the reference decoder after a run on the host.
func (p *problem) decodeAnotherWay() (*jpeg2000.Image, error) {
	if p.OnHost() {
		return jpeg2000.DecodeReference(p.file, jpeg2000.MaxSamples)
	}
	return jpeg2000.Decode(p.file, jpeg2000.MaxSamples, everyCore)
}

// tolerance returns how far two correct decodings of a sample may differ. With the 9/7 wavelet a sample may round the
// other way, and each level of the transform adds an error that is a share of the range.
func (p *problem) tolerance() int {
	const sharePerLevel = 1e-5
	if !p.Irreversible {
		return 0
	}
	sampleRange := 1 << p.Depth
	return 1 + int(sharePerLevel*float64(p.Levels*sampleRange))
}

// verifyImage compares the decoded image with another decoding of the file.
func (p *problem) verifyImage() error {
	want, err := p.decodeAnotherWay()
	if err != nil {
		return err
	}
	tolerance := p.tolerance()
	for plane, samples := range p.decoded.Planes {
		for i, got := range samples {
			wanted := want.Planes[plane][i]
			difference := max(got, wanted) - min(got, wanted)
			if int(difference) > tolerance {
				return fmt.Errorf("plane %d, row %d, column %d is %d, not %d", plane, i/p.Width, i%p.Width, got, wanted)
			}
		}
	}
	return nil
}
