package stream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"
)

var errCutShort = errors.New("it is cut short")

func damaged(format string, args ...any) error { return fmt.Errorf("it is damaged: "+format, args...) }

func unsupported(feature string) error {
	return fmt.Errorf("it uses %s, which this decoder does not read", feature)
}

// refusedMarkers names the features whose markers change how an image is decoded.
var refusedMarkers = map[uint16]string{
	0xff50: "extended capabilities (CAP), as HTJ2K does",
	0xff53: "a coding style for one component (COC)",
	0xff5d: "quantisation for one component (QCC)",
	0xff5e: "a region of interest (RGN)",
	0xff5f: "changes of progression order (POC)",
	0xff60: "packed packet headers (PPM)",
	0xff61: "packed packet headers (PPT)",
}

// ignoredMarkers change nothing: the lengths of tile parts and of packets, the registration of components, and comments.
var ignoredMarkers = []uint16{0xff55, 0xff57, 0xff58, 0xff63, 0xff64}

// The names of the bits of a style segment's Options after the first, and of its BlockOptions, from the lowest.
var (
	styleOptions = []string{"start-of-packet markers (SOP)", "end-of-header markers (EPH)"}
	blockOptions = []string{
		"bypass of the MQ coder", "a reset of the contexts after each pass", "termination after each pass",
		"vertically causal contexts", "predictable termination", "segmentation symbols", "HTJ2K's block coder",
	}
)

var progressions = []string{"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"}

// Read returns the stream of a JP2 file or a codestream, whose image may have up to limit samples. Its errors call the
// file "it".
func Read(file []byte, limit int) (*Stream, error) {
	codestream, err := unbox(file)
	if err != nil {
		return nil, err
	}
	segments, data, err := split(codestream)
	if err != nil {
		return nil, err
	}
	s := new(Stream)
	if err := s.readSize(segments[imageSize], min(limit, MaxSamples)); err != nil {
		return nil, err
	}
	style, p, err := s.readStyle(segments[codingStyle])
	if err != nil {
		return nil, err
	}
	if err := s.readSteps(segments[quantisation]); err != nil {
		return nil, err
	}
	if err := s.divide(p); err != nil {
		return nil, err
	}
	if err := s.readPackets(data, int(style.Layers), progressions[style.Progression] == "RLCP"); err != nil {
		return nil, err
	}
	return s, nil
}

// codestreamStart is its first two markers.
var codestreamStart = appendAll(nil, uint16(startOfCodestream), uint16(imageSize))

// split returns a codestream's segments by their markers, and the data of its tile parts together. A tile's own segment
// takes the place of the main header's.
func split(codestream []byte) (segments map[uint16][]byte, data []byte, err error) {
	if !bytes.HasPrefix(codestream, codestreamStart) {
		return nil, nil, errors.New("it is not a JPEG 2000 file")
	}
	segments = map[uint16][]byte{}
	partEnd := 0
	for at := markerBytes; at+markerBytes <= len(codestream); {
		marker := binary.BigEndian.Uint16(codestream[at:])
		switch {
		case marker == endOfCodestream:
			return segments, data, nil
		case marker == startOfData && partEnd < at+markerBytes:
			return nil, nil, damaged("it has data outside a tile")
		case marker == startOfData:
			part := codestream[at+markerBytes : partEnd : partEnd] // so that appending to it spares the file
			if len(data) > 0 {
				part = append(data, part...)
			}
			data, at = part, partEnd
			continue
		}
		body, err := segmentAt(codestream[at:])
		if err != nil {
			return nil, nil, err
		}
		if marker == startOfTile {
			if partEnd, err = endOfPart(codestream, at, body); err != nil {
				return nil, nil, err
			}
		}
		segments[marker] = body
		at += markerBytes + 2 + len(body)
	}
	return nil, nil, errCutShort
}

// segmentAt returns the body of the segment whose marker starts some bytes, unless the marker is refused.
func segmentAt(rest []byte) ([]byte, error) {
	marker := binary.BigEndian.Uint16(rest)
	known := []uint16{imageSize, codingStyle, quantisation, startOfTile}
	switch {
	case refusedMarkers[marker] != "":
		return nil, unsupported(refusedMarkers[marker])
	case marker>>8 != 0xff:
		return nil, damaged("%04X stands where a marker should", marker)
	case !slices.Contains(known, marker) && !slices.Contains(ignoredMarkers, marker):
		return nil, unsupported(fmt.Sprintf("the marker %04X", marker))
	case len(rest) < markerBytes+2:
		return nil, errCutShort
	}
	end := markerBytes + int(binary.BigEndian.Uint16(rest[markerBytes:]))
	switch {
	case end < markerBytes+2:
		return nil, damaged("the marker %04X has no length", marker)
	case end > len(rest):
		return nil, errCutShort
	}
	return rest[markerBytes+2 : end], nil
}

// endOfPart returns that of the tile part whose marker is at a place.
func endOfPart(codestream []byte, at int, segment []byte) (int, error) {
	var tile tileSegment
	if _, err := decodeFields(segment, &tile, "SOT"); err != nil {
		return 0, err
	}
	switch {
	case tile.Tile > 0:
		return 0, unsupported("several tiles")
	case tile.Bytes == 0:
		return len(codestream) - markerBytes, nil
	case at+int(tile.Bytes) > len(codestream):
		return 0, errCutShort
	}
	return at + int(tile.Bytes), nil
}

// decodeFields fills a value of fixed size from the start of a named segment or box, and returns the rest.
func decodeFields(data []byte, value any, name string) ([]byte, error) {
	n, err := binary.Decode(data, binary.BigEndian, value)
	if err != nil {
		return nil, damaged("its %s is missing or too short", name)
	}
	return data[n:], nil
}

func (s *Stream) readSize(segment []byte, limit int) error {
	const beyondPart1 = 0xc000 // of the capabilities
	var size sizeSegment
	rest, err := decodeFields(segment, &size, "SIZ")
	if err != nil {
		return err
	}
	components := make([]component, max(size.Components, 1))
	if _, err := decodeFields(rest, components, "SIZ"); err != nil {
		return err
	}
	for _, c := range components {
		switch {
		case c.Depth >= 0x80:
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

func (s *Stream) readStyle(segment []byte) (style styleSegment, p partition, err error) {
	const hasPrecincts = 1 // of the options
	rest, err := decodeFields(segment, &style, "COD")
	if err != nil {
		return style, p, err
	}
	if err := style.check(s.Planes); err != nil {
		return style, p, err
	}
	s.Levels = int(style.Levels)
	s.Irreversible = style.Reversible == 0
	s.Mixed = style.Mixed
	p.block = image.Pt(int(style.BlockWidth)+2, int(style.BlockHeight)+2)
	if style.Options&hasPrecincts == 0 {
		return style, p, nil
	}
	powers := make([]uint8, s.Levels+1)
	if _, err := decodeFields(rest, powers, "COD"); err != nil {
		return style, p, err
	}
	for resolution, both := range powers {
		size := image.Pt(int(both&15), int(both>>4))
		if resolution > 0 && min(size.X, size.Y) == 0 {
			return style, p, damaged("a precinct is too small for its bands")
		}
		p.precincts = append(p.precincts, size)
	}
	return style, p, nil
}

func (style styleSegment) check(planes int) error {
	for bit, feature := range styleOptions {
		if style.Options>>(1+bit)&1 != 0 {
			return unsupported(feature)
		}
	}
	for bit, feature := range blockOptions {
		if style.BlockOptions>>bit&1 != 0 {
			return unsupported(feature)
		}
	}
	switch {
	case style.Options>>(1+len(styleOptions)) != 0 || style.BlockOptions>>len(blockOptions) != 0 ||
		int(style.Progression) >= len(progressions) || style.Reversible > 1:
		return damaged("its COD has a value that Part 1 reserves")
	case style.Layers == 0 || style.Levels > MaxReadLevels:
		return damaged("it has %d layers and %d levels", style.Layers, style.Levels)
	case style.Mixed && planes < Colours:
		return damaged("it has a colour transform, and %d components", planes)
	case style.Progression > 1:
		return unsupported("the progression order " + progressions[style.Progression])
	case max(style.BlockWidth, style.BlockHeight) > blockPower-2:
		return unsupported(fmt.Sprintf("code blocks with a side of over %d", 1<<blockPower))
	}
	return nil
}

func (s *Stream) readSteps(segment []byte) error {
	var first uint8
	rest, err := decodeFields(segment, &first, "QCD")
	if err != nil {
		return err
	}
	s.guardBits = int(first >> styleBits)
	s.bands = bandsOf(s.Format)
	steps := make([]uint16, len(s.bands))
	switch style := first & (1<<styleBits - 1); {
	case style == derived:
		return unsupported("derived quantisation steps")
	case style == expounded && s.Irreversible:
		_, err = decodeFields(rest, steps, "QCD")
	case style == unquantised && !s.Irreversible:
		exponents := make([]uint8, len(steps))
		_, err = decodeFields(rest, exponents, "QCD")
		for i, e := range exponents {
			steps[i] = uint16(e) << 8
		}
	default:
		return damaged("its quantisation does not suit its wavelet")
	}
	for i, step := range steps {
		s.setStep(&s.bands[i], int(step>>mantissaBits), int(step&(1<<mantissaBits-1)))
	}
	return err
}
