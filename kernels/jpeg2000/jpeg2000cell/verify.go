package jpeg2000cell

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/jpeg2000"
)

// Verify checks an encoded file against the original, and a decoded image against the reference decoder's samples.
func (p *problem) Verify() error {
	if p.encodes {
		return p.verifyFile()
	}
	return jpeg2000.CheckDecoded(p.file, p.decoded)
}

// verifyFile checks the size and the contents of the encoded file. If that is lossy, it also sets p.decoded.
func (p *problem) verifyFile() (err error) {
	if p.Irreversible && float64(len(p.file)) > p.Rate*p.RawBytes() {
		return fmt.Errorf("the file has %d bytes, which is over the rate", len(p.file))
	}
	if err := jpeg2000.Check(p.file, p.original, parallel.EveryCore); err != nil {
		return fmt.Errorf("the file: %w", err)
	}
	if !p.Irreversible {
		return nil
	}
	p.decoded, err = jpeg2000.Decode(p.file, jpeg2000.MaxSamples, parallel.EveryCore)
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
// an important coding pass fits.
func (p *problem) verifyQuality() error {
	options := p.options()
	options.Rate /= 2
	file, err := jpeg2000.Encode(p.original, options, parallel.EveryCore)
	if err != nil {
		return nil // half the rate does not even hold the headers, so no quality can be asked for
	}
	yardstick, err := jpeg2000.Decode(file, jpeg2000.MaxSamples, parallel.EveryCore)
	if err != nil {
		return err
	}
	// The encoder minimises the error of the coefficients, which only approximates the error of the samples. The margin
	// for that is a choice: a narrower one would catch smaller faults, and might fail a sound file.
	const margin = 1.5
	rounding := 1 + p.RoundingError() // the 1 is for a sample that rounds to the other integer
	limit := margin*jpeg2000.RMSError(p.original, yardstick) + rounding
	got := jpeg2000.RMSError(p.original, p.decoded)
	if got > limit {
		return fmt.Errorf("the file's root mean square error is %.3g, and at this rate should be under %.3g",
			got, limit)
	}
	return nil
}
