package stream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

var errCutShort = errors.New("it is cut short")

func damaged(format string, args ...any) error { return fmt.Errorf("it is damaged: "+format, args...) }

func unsupported(feature string) error {
	return fmt.Errorf("it uses %s, which this decoder does not read", feature)
}

// Read parses a JP2 file or a codestream, and refuses an image of more than limit samples. Its errors call the file
// "it", so the caller should put the file's name before them.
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
	style, sizes, err := s.readStyle(segments[codingStyle])
	if err != nil {
		return nil, err
	}
	if err := s.readSteps(segments[quantisation]); err != nil {
		return nil, err
	}
	if err := s.divide(sizes); err != nil {
		return nil, err
	}
	byResolution := style.Progression == resolutionFirst
	if err := s.readPackets(data, int(style.Layers), byResolution); err != nil {
		return nil, err
	}
	return s, nil
}

// codestreamStart is the first two markers of any codestream.
var codestreamStart = appendAll(nil, uint16(startOfCodestream), uint16(imageSize))

// split returns a codestream's segments by their markers, and the joined data of its tile parts. A segment in a tile's
// header replaces the main header's segment with the same marker.
func split(codestream []byte) (segments map[uint16][]byte, data []byte, err error) {
	if !bytes.HasPrefix(codestream, codestreamStart) {
		return nil, nil, errors.New("it is not a JPEG 2000 file")
	}
	segments = map[uint16][]byte{}
	partEnd := 0 // where the latest tile part ends; 0 until the first one starts
	for at := markerBytes; at+markerBytes <= len(codestream); {
		marker := binary.BigEndian.Uint16(codestream[at:])
		switch {
		case marker == endOfCodestream:
			return segments, data, nil
		case marker == startOfData && partEnd < at+markerBytes:
			return nil, nil, damaged("it has data outside a tile")
		case marker == startOfData:
			data = extend(data, codestream[at+markerBytes:partEnd])
			at = partEnd
			continue
		}
		body, err := segmentAt(codestream[at:])
		if err != nil {
			return nil, nil, err
		}
		if marker == startOfTile {
			partEnd, err = endOfPart(codestream, at, body)
			if err != nil {
				return nil, nil, err
			}
		}
		segments[marker] = body
		at += markerBytes + lengthBytes + len(body)
	}
	return nil, nil, errCutShort
}

// extend returns data followed by a part of the file that is being read. If data is empty the result is that part
// itself, with no spare capacity, so that a later call cannot overwrite the file.
func extend(data, part []byte) []byte {
	if len(data) == 0 {
		return slices.Clip(part)
	}
	return append(data, part...)
}

// checkMarker returns an error unless a marker starts a segment that the decoder reads or can ignore.
func checkMarker(marker uint16) error {
	const leastMarker = 0xff00 // every marker starts with the byte 0xff
	parsedMarkers := []uint16{imageSize, codingStyle, quantisation, startOfTile}
	switch {
	case slices.Contains(parsedMarkers, marker) || slices.Contains(ignoredMarkers, marker):
		return nil
	case refusedMarkers[marker] != "":
		return unsupported(refusedMarkers[marker])
	case marker < leastMarker:
		return damaged("%04X stands where a marker should", marker)
	}
	return unsupported(fmt.Sprintf("the marker %04X", marker))
}

// segmentAt returns the body of the segment at the start of rest. It returns an error if the segment is damaged, or if
// its marker is not supported.
func segmentAt(rest []byte) ([]byte, error) {
	marker := binary.BigEndian.Uint16(rest)
	if err := checkMarker(marker); err != nil {
		return nil, err
	}
	if len(rest) < markerBytes+lengthBytes {
		return nil, errCutShort
	}
	length := int(binary.BigEndian.Uint16(rest[markerBytes:]))
	end := markerBytes + length
	switch {
	case length < lengthBytes:
		return nil, damaged("the marker %04X has no length", marker)
	case end > len(rest):
		return nil, errCutShort
	}
	return rest[markerBytes+lengthBytes : end], nil
}

// endOfPart returns the offset at which a tile part ends, given the offset of its marker SOT and the body of that
// segment.
func endOfPart(codestream []byte, at int, segment []byte) (int, error) {
	var tile tileSegment
	if _, err := decodeFields(segment, &tile, "SOT"); err != nil {
		return 0, err
	}
	switch {
	case tile.Tile > 0:
		return 0, unsupported("several tiles")
	case tile.Bytes == 0: // the part reaches to EOC, the codestream's last marker
		return len(codestream) - markerBytes, nil
	case at+int(tile.Bytes) > len(codestream):
		return 0, errCutShort
	}
	return at + int(tile.Bytes), nil
}

// decodeFields fills a value of fixed size from the start of data, and returns the rest. The name of the segment or box
// is only for messages.
func decodeFields(data []byte, value any, name string) ([]byte, error) {
	n, err := binary.Decode(data, binary.BigEndian, value)
	if err != nil {
		return nil, damaged("its %s is missing or too short", name)
	}
	return data[n:], nil
}
