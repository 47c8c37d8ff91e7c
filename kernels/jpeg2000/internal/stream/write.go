package stream

import (
	"encoding/binary"
	"fmt"
	"math"
)

// A Target says what file to make of a stream.
type Target struct {
	// Rate limits the file's size, as a share of the raw samples' size. With 0, every pass is kept. It must be 0 for
	// the reversible transform, whose bands lack the weights (Band.energy) by which truncation compares errors.
	Rate float64
	// Boxed asks for a JP2 file, and not a bare codestream.
	Boxed bool
}

// Limit returns the most bytes that a target's file may have. It returns an error if the headers alone would take more.
func (s *Stream) Limit(t Target) (int, error) {
	if t.Rate == 0 {
		return math.MaxInt, nil
	}
	least := s.overhead(t)
	for _, precincts := range s.resolutions {
		least += len(precincts) // each precinct has one packet, and an empty packet is one byte
	}
	limit := int(t.Rate * s.RawBytes())
	if limit < least {
		return 0, fmt.Errorf("a rate of %g allows this image %d bytes, and its headers take %d; use a higher rate, "+
			"or lossless coding", t.Rate, limit, least)
	}
	return limit, nil
}

// overhead returns how many bytes a file has besides its packets: the headers, and the marker at the end.
func (s *Stream) overhead(t Target) int {
	const packetBytes = 0 // any number gives headers of the same size
	headers := s.appendHeaders(nil, t, packetBytes)
	return len(headers) + markerBytes
}

// Write returns the file of a stream whose blocks have been coded. It truncates the blocks as far as the target's rate
// requires.
func (s *Stream) Write(t Target) ([]byte, error) {
	limit, err := s.Limit(t)
	if err != nil {
		return nil, err
	}
	s.chooseGuardBits()
	overhead := s.overhead(t)
	if t.Rate > 0 {
		s.fit(limit - overhead)
	}
	packetBytes := s.packetBytes()
	file := make([]byte, 0, overhead+packetBytes)
	file = s.appendHeaders(file, t, packetBytes)
	file = s.appendPackets(file)
	file = appendAll(file, uint16(endOfCodestream))
	return file, nil
}

// appendHeaders appends all of a file that comes before the packets, given their total size.
func (s *Stream) appendHeaders(file []byte, t Target, packetBytes int) []byte {
	width, height := uint32(s.Width), uint32(s.Height)
	size := sizeSegment{
		Width: width, Height: height,
		TileWidth: width, TileHeight: height,
		Components: uint16(s.Planes),
	}
	components := make([]component, s.Planes)
	for i := range components {
		components[i] = component{Depth: uint8(s.Depth - 1), StepX: 1, StepY: 1}
	}
	style := styleSegment{
		Layers:             1,
		Wavelet:            wavelet97,
		ComponentTransform: s.Mixed,
		Levels:             uint8(s.Levels),
		BlockWidth:         blockPower - leastBlockPower,
		BlockHeight:        blockPower - leastBlockPower,
	}
	if !s.Irreversible {
		style.Wavelet = wavelet53
	}
	partBytes := sotBytes + markerBytes + packetBytes // the marker is SOD
	tile := tileSegment{Bytes: uint32(partBytes), Parts: 1}

	headers := appendAll(nil, uint16(startOfCodestream))
	headers = appendSegment(headers, imageSize, size, components)
	headers = appendSegment(headers, codingStyle, style)
	headers = appendSegment(headers, quantisation, s.steps())
	headers = appendSegment(headers, startOfTile, tile)
	headers = appendAll(headers, uint16(startOfData))
	if t.Boxed {
		codestreamBytes := len(headers) + packetBytes + markerBytes // the marker is EOC
		file = s.appendBoxes(file, codestreamBytes)
	}
	return append(file, headers...)
}

// steps returns the body of the quantisation segment, QCD.
func (s *Stream) steps() []byte {
	quantisationStyle := unquantised
	if s.Irreversible {
		quantisationStyle = expounded
	}
	segment := []byte{byte((s.guardBits << styleBits) | quantisationStyle)}
	for _, b := range s.bands {
		if s.Irreversible {
			step := (b.exponent << mantissaBits) | b.mantissa
			segment = binary.BigEndian.AppendUint16(segment, uint16(step))
		} else {
			segment = append(segment, byte(b.exponent<<unusedStepBits))
		}
	}
	return segment
}

// appendSegment appends a marker, a length, and the fields as the segment's body.
func appendSegment(data []byte, marker uint16, fields ...any) []byte {
	body := appendAll(nil, fields...)
	return appendAll(data, marker, uint16(lengthBytes+len(body)), body)
}

// appendAll appends values of fixed size, in big-endian order.
func appendAll(data []byte, values ...any) []byte {
	for _, v := range values {
		var err error
		data, err = binary.Append(data, binary.BigEndian, v)
		if err != nil {
			panic(err) // a type of no fixed size
		}
	}
	return data
}
