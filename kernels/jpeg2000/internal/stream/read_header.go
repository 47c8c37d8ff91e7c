package stream

import (
	"fmt"
	"image"
)

// These name the features that the bits of a [styleSegment] ask for. The decoder has none of them.
var (
	// packetOptions is for the bits of Options, from bit 1 up. Bit 0 is hasPrecincts.
	packetOptions = []string{"start-of-packet markers (SOP)", "end-of-header markers (EPH)"}
	// blockOptions is for the bits of BlockOptions, from bit 0 up.
	blockOptions = []string{
		"bypass of the MQ coder", "a reset of the contexts after each pass", "termination after each pass",
		"vertically causal contexts", "predictable termination", "segmentation symbols", "HTJ2K's block coder",
	}
)

// progressions name the orders of packets by their loops, from the outermost: layer, resolution, component, position.
var progressions = []string{"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"}

// resolutionFirst is the index of RLCP in progressions. The decoder reads only RLCP and LRCP.
const resolutionFirst = 1

// readSize reads the segment SIZ, which gives the image's format. limit is the most samples that the image may have.
func (s *Stream) readSize(segment []byte, limit int) error {
	const beyondPart1 = 0xc000 // the bits of Capabilities that ask for extensions
	const signed = 0x80        // the bit of a component's Depth that marks signed samples
	var size sizeSegment
	rest, err := decodeFields(segment, &size, "SIZ")
	if err != nil {
		return err
	}
	// At least one component is read, so that there is a first. If the count is 0, s.check refuses the image below.
	components := make([]component, max(size.Components, 1))
	if _, err := decodeFields(rest, components, "SIZ"); err != nil {
		return err
	}
	for _, c := range components {
		switch {
		case c.Depth&signed != 0:
			return unsupported("signed samples")
		case c.StepX != 1 || c.StepY != 1:
			return unsupported("subsampled components")
		case c.Depth != components[0].Depth:
			return unsupported("components of different depths")
		}
	}
	imageOffset := size.X != 0 || size.Y != 0
	tileOffset := size.TileX != 0 || size.TileY != 0
	switch {
	case size.Capabilities&beyondPart1 != 0:
		return unsupported("extensions beyond Part 1 of JPEG 2000")
	case imageOffset || tileOffset:
		return unsupported("an image offset")
	case size.TileWidth < size.Width || size.TileHeight < size.Height:
		return unsupported("several tiles")
	}
	s.Format = Format{
		Width:  int(size.Width),
		Height: int(size.Height),
		Planes: int(size.Components),
		Depth:  int(components[0].Depth) + 1,
	}
	return s.check(limit)
}

// readStyle reads the segment COD, the coding style, into s. It returns the segment, and the sizes of code blocks and
// precincts that it gives.
func (s *Stream) readStyle(segment []byte) (style styleSegment, p partition, err error) {
	rest, err := decodeFields(segment, &style, "COD")
	if err != nil {
		return style, p, err
	}
	if err := style.check(s.Planes); err != nil {
		return style, p, err
	}
	s.Levels = int(style.Levels)
	s.Irreversible = style.Wavelet == wavelet97
	s.Mixed = style.ComponentTransform
	p.block = image.Pt(int(style.BlockWidth)+leastBlockPower, int(style.BlockHeight)+leastBlockPower)
	if style.Options&hasPrecincts != 0 {
		p.precincts, err = readPrecincts(rest, s.Levels+1)
	}
	return style, p, err
}

// readPrecincts reads the size of each resolution's precincts, as base-2 logarithms. Each size is a byte, with the
// width in its low half and the height in its high half.
func readPrecincts(data []byte, resolutions int) ([]image.Point, error) {
	const halfBits = 4
	packed := make([]uint8, resolutions)
	if _, err := decodeFields(data, packed, "COD"); err != nil {
		return nil, err
	}
	powers := make([]image.Point, resolutions)
	for resolution, both := range packed {
		height, width := splitBits(int(both), halfBits)
		canBeHalved := width > 0 && height > 0
		if resolution > 0 && !canBeHalved {
			return nil, damaged("a precinct is too small for its bands")
		}
		powers[resolution] = image.Pt(width, height)
	}
	return powers, nil
}

// splitBits returns the two fields of a value, given the width of the lower.
func splitBits(value, lowBits int) (high, low int) {
	return value >> lowBits, value & ((1 << lowBits) - 1)
}

// refuseOptions returns an error for the first feature whose bit is set. The first feature has the lowest bit.
func refuseOptions(bits uint8, features []string) error {
	for i, feature := range features {
		if bits&(1<<i) != 0 {
			return unsupported(feature)
		}
	}
	return nil
}

// check returns an error if a style is invalid, or has a feature that this decoder lacks.
func (style styleSegment) check(planes int) error {
	packetBits := style.Options >> 1 // without hasPrecincts
	if err := refuseOptions(packetBits, packetOptions); err != nil {
		return err
	}
	if err := refuseOptions(style.BlockOptions, blockOptions); err != nil {
		return err
	}
	unknownOption := packetBits != 0 || style.BlockOptions != 0 // the known ones have been refused
	unknownProgression := int(style.Progression) >= len(progressions)
	unknownWavelet := style.Wavelet > wavelet53
	switch {
	case unknownOption || unknownProgression || unknownWavelet:
		return damaged("its COD has a value that Part 1 reserves")
	case style.Layers == 0 || style.Levels > MaxReadLevels:
		return damaged("it has %d layers and %d levels", style.Layers, style.Levels)
	case style.ComponentTransform && planes < Colours:
		return damaged("it has a colour transform, and %d components", planes)
	case style.Progression > resolutionFirst:
		return unsupported("the progression order " + progressions[style.Progression])
	case max(style.BlockWidth, style.BlockHeight) > blockPower-leastBlockPower:
		return unsupported(fmt.Sprintf("code blocks with a side of over %d", 1<<blockPower))
	}
	return nil
}

// readSteps reads the segment QCD, which gives the quantisation steps, and makes the bands.
func (s *Stream) readSteps(segment []byte) error {
	var guardAndStyle uint8
	rest, err := decodeFields(segment, &guardAndStyle, "QCD")
	if err != nil {
		return err
	}
	guardBits, quantisationStyle := splitBits(int(guardAndStyle), styleBits)
	s.guardBits = guardBits
	s.bands = bandsOf(s.Format)
	steps := make([]uint16, len(s.bands))
	switch {
	case quantisationStyle == derived:
		return unsupported("derived quantisation steps")
	case quantisationStyle == expounded && s.Irreversible:
		_, err = decodeFields(rest, steps, "QCD")
	case quantisationStyle == unquantised && !s.Irreversible:
		exponents := make([]uint8, len(steps))
		_, err = decodeFields(rest, exponents, "QCD")
		for i, e := range exponents {
			steps[i] = uint16(e>>unusedStepBits) << mantissaBits // as if it had a mantissa of 0
		}
	default:
		return damaged("its quantisation does not suit its wavelet")
	}
	if err != nil {
		return err
	}
	for i, step := range steps {
		exponent, mantissa := splitBits(int(step), mantissaBits)
		s.setStep(&s.bands[i], exponent, mantissa)
	}
	return nil
}
