package stream

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// A JP2 file (ITU-T T.800, Annex I) is a list of boxes. A box has a length, a name of four characters and a body. The
// box jp2c holds the codestream. The box jp2h, the header, holds further boxes: ihdr for the image's size, colr for its
// colour space, and possibly cdef for the roles of its components and pclr for a palette.

const (
	boxLengthBytes = 4
	boxNameBytes   = 4
	boxHeaderBytes = boxLengthBytes + boxNameBytes
)

// signature is the box that starts every JP2 file.
var signature = box("jP  ", []byte("\r\n\x87\n"))

// An imageHeader is the body of the box ihdr.
type imageHeader struct {
	Height, Width uint32
	Components    uint16
	Depth         uint8 // bits in a sample, less one
	Compression   uint8
	UnknownSpace  bool // the colour space is not known
	HasRights     bool // the file has a box about intellectual property
}

// A colourSpecification is the body of the box colr.
type colourSpecification struct {
	Method uint8
	_, _   uint8  // the precedence and the approximation, which are always 0
	Space  uint32 // valid only if Method is enumerated
}

// enumerated is the method of a colr box that gives its colour space by number. The other method gives an ICC profile.
const enumerated = 1

// The colour spaces that a colr box can name.
const (
	sRGB = 16
	grey = 17
	sYCC = 18
)

// A channel is an entry of a cdef box, which says what a component of the image is for.
type channel struct {
	Component uint16 // from 0
	Kind      uint16
	Colour    uint16 // from 1; 0 for the whole image
}

// The kinds of channel.
const (
	colourChannel = iota
	alpha
	premultipliedAlpha // alpha that the colours have already been multiplied by
)

// box returns a box whose body is the fields, as appendAll writes them.
func box(name string, fields ...any) []byte {
	body := appendAll(nil, fields...)
	return appendAll(nil, uint32(boxHeaderBytes+len(body)), []byte(name), body)
}

// appendBoxes appends the part of a JP2 file that comes before the codestream, given the codestream's size.
func (s *Stream) appendBoxes(file []byte, codestreamBytes int) []byte {
	const compression = 7 // the only compression type that JP2 defines
	space := uint32(grey)
	if s.Planes >= Colours {
		space = sRGB
	}
	ihdr := imageHeader{
		Height:      uint32(s.Height),
		Width:       uint32(s.Width),
		Components:  uint16(s.Planes),
		Depth:       uint8(s.Depth - 1),
		Compression: compression,
	}
	colr := colourSpecification{Method: enumerated, Space: space}
	header := []any{box("ihdr", ihdr), box("colr", colr)}
	hasAlpha := s.Planes%2 == 0 // after one plane of grey, or three of colour
	if hasAlpha {
		channels := make([]channel, s.Planes)
		for i := range uint16(s.Planes) {
			channels[i] = channel{Component: i, Kind: colourChannel, Colour: i + 1}
		}
		channels[s.Planes-1] = channel{Component: uint16(s.Planes - 1), Kind: alpha}
		header = append(header, box("cdef", uint16(s.Planes), channels))
	}
	brand := []byte("jp2 ")
	const minorVersion uint32 = 0
	fileType := box("ftyp", brand, minorVersion, brand) // it ends with the list of compatible brands
	file = appendAll(file, signature, fileType, box("jp2h", header...))
	return appendAll(file, uint32(boxHeaderBytes+codestreamBytes), []byte("jp2c"))
}

// unbox returns the codestream of a JP2 file, or any other file as it is.
func unbox(file []byte) ([]byte, error) {
	if !bytes.HasPrefix(file, signature) {
		return file, nil
	}
	for {
		name, body, rest, err := cutBox(file)
		switch {
		case err != nil:
			return nil, err
		case name == "jp2c":
			return body, nil
		case name == "jp2h":
			if err := checkHeader(body); err != nil {
				return nil, err
			}
		}
		file = rest
	}
}

// cutBox returns the first box of some data, and what follows it.
func cutBox(data []byte) (name string, body, rest []byte, err error) {
	const ( // lengths with a special meaning
		toTheEnd = 0
		extended = 1 // the true length follows the name, in 64 bits
	)
	const extendedHeaderBytes = boxHeaderBytes + 8
	if len(data) < boxHeaderBytes {
		return "", nil, nil, errCutShort
	}
	headerBytes := uint64(boxHeaderBytes)
	length := uint64(binary.BigEndian.Uint32(data)) // of the whole box
	switch {
	case length == toTheEnd:
		length = uint64(len(data))
	case length == extended && len(data) < extendedHeaderBytes:
		return "", nil, nil, errCutShort
	case length == extended:
		headerBytes = extendedHeaderBytes
		length = binary.BigEndian.Uint64(data[boxHeaderBytes:])
	}
	switch {
	case length < headerBytes:
		return "", nil, nil, damaged("a box is shorter than its header")
	case length > uint64(len(data)):
		return "", nil, nil, errCutShort
	}
	name = string(data[boxLengthBytes:boxHeaderBytes])
	return name, data[headerBytes:length], data[length:], nil
}

// checkHeader checks the boxes inside a jp2h box. It returns an error if they say that the components are anything but
// grey, or red, green and blue in that order, followed by any alpha. It does not look inside an ICC profile.
func checkHeader(boxes []byte) error {
	for len(boxes) > 0 {
		name, body, rest, err := cutBox(boxes)
		if err != nil {
			return err
		}
		switch name {
		case "pclr":
			err = unsupported("a palette")
		case "colr":
			err = checkColourSpace(body)
		case "cdef":
			err = checkChannels(body)
		}
		if err != nil {
			return err
		}
		boxes = rest
	}
	return nil
}

// checkColourSpace returns an error if a colr box names a colour space other than sRGB or grey.
func checkColourSpace(body []byte) error {
	var colr colourSpecification
	if _, err := decodeFields(body, &colr, "colr box"); err != nil {
		return err
	}
	if colr.Method != enumerated {
		return nil
	}
	switch colr.Space {
	case sRGB, grey:
		return nil
	case sYCC:
		return unsupported("the colour space sYCC")
	}
	return unsupported(fmt.Sprint("the colour space numbered ", colr.Space))
}

// checkChannels returns an error if a cdef box reorders the colours, or has premultiplied alpha.
func checkChannels(body []byte) error {
	var count uint16
	rest, err := decodeFields(body, &count, "cdef box")
	if err != nil {
		return err
	}
	for range count {
		var c channel
		rest, err = decodeFields(rest, &c, "cdef box")
		switch {
		case err != nil:
			return err
		case c.Kind == premultipliedAlpha:
			return unsupported("premultiplied alpha")
		case c.Kind == colourChannel && c.Colour != c.Component+1:
			return unsupported("colours in another order")
		}
	}
	return nil
}
