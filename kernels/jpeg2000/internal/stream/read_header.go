package stream

import (
	"fmt"
	"image"
)

// These name the features that a style segment's bits ask for: its Options from bit 1, and its BlockOptions from bit 0.
var (
	styleOptions = []string{"start-of-packet markers (SOP)", "end-of-header markers (EPH)"}
	blockOptions = []string{
		"bypass of the MQ coder", "a reset of the contexts after each pass", "termination after each pass",
		"vertically causal contexts", "predictable termination", "segmentation symbols", "HTJ2K's block coder",
	}
)

// progressions name the orders of packets by their loops, from the outermost: layer, resolution, component, position.
var progressions = []string{"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"}

// resolutionFirst is the index of RLCP in progressions. The decoder reads only RLCP and LRCP.
const resolutionFirst = 1

// readSize reads the segment SIZ. The limit is on the image's samples.
func (s *Stream) readSize(segment []byte, limit int) error {
	const beyondPart1 = 0xc000 // the bits of Capabilities that ask for extensions
	const signed = 0x80        // the bit of a component's Depth that marks signed samples
	var size sizeSegment
	rest, err := decodeFields(segment, &size, "SIZ")
	if err != nil {
		return err
	}
	components := make([]component, max(size.Components, 1)) // s.check, below, refuses an image with none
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
	switch {
	case size.Capabilities&beyondPart1 != 0:
		return unsupported("extensions beyond Part 1 of JPEG 2000")
	case size.X|size.Y|size.TileX|size.TileY != 0:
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

// readStyle reads the segment COD into s, and returns the segment and the sizes of blocks and precincts that it gives.
func (s *Stream) readStyle(segment []byte) (style styleSegment, p partition, err error) {
	const hasPrecincts = 1 // a bit of Options
	rest, err := decodeFields(segment, &style, "COD")
	if err != nil {
		return style, p, err
	}
	if err := style.check(s.Planes); err != nil {
		return style, p, err
	}
	s.Levels = int(style.Levels)
	s.Irreversible = style.Reversible == 0
	s.Mixed = style.ComponentTransform
	p.block = image.Pt(int(style.BlockWidth)+leastBlockPower, int(style.BlockHeight)+leastBlockPower)
	if style.Options&hasPrecincts == 0 {
		return style, p, nil
	}
	powers := make([]uint8, s.Levels+1)
	if _, err := decodeFields(rest, powers, "COD"); err != nil {
		return style, p, err
	}
	for resolution, both := range powers {
		power := image.Pt(int(both&0xf), int(both>>4)) // of the width and the height, in four bits each
		if resolution > 0 && min(power.X, power.Y) == 0 {
			return style, p, damaged("a precinct is too small for its bands")
		}
		p.precincts = append(p.precincts, power)
	}
	return style, p, nil
}

// check returns an error if a style is invalid, or has a feature that this decoder lacks.
func (style styleSegment) check(planes int) error {
	for bit, feature := range styleOptions {
		if (style.Options>>(1+bit))&1 != 0 {
			return unsupported(feature)
		}
	}
	for bit, feature := range blockOptions {
		if (style.BlockOptions>>bit)&1 != 0 {
			return unsupported(feature)
		}
	}
	higherOptions := style.Options >> (1 + len(styleOptions))
	higherBlockOptions := style.BlockOptions >> len(blockOptions)
	unknownOption := higherOptions != 0 || higherBlockOptions != 0
	switch {
	case unknownOption || int(style.Progression) >= len(progressions) || style.Reversible > 1:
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

// readSteps reads the segment QCD, and makes the bands.
func (s *Stream) readSteps(segment []byte) error {
	var first uint8
	rest, err := decodeFields(segment, &first, "QCD")
	if err != nil {
		return err
	}
	s.guardBits = int(first >> styleBits)
	s.bands = bandsOf(s.Format)
	steps := make([]uint16, len(s.bands))
	style := first & ((1 << styleBits) - 1)
	switch {
	case style == derived:
		return unsupported("derived quantisation steps")
	case style == expounded && s.Irreversible:
		_, err = decodeFields(rest, steps, "QCD")
	case style == unquantised && !s.Irreversible:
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
		exponent := int(step >> mantissaBits)
		mantissa := int(step & ((1 << mantissaBits) - 1))
		s.setStep(&s.bands[i], exponent, mantissa)
	}
	return nil
}
