package images

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A netpbmFormat is one of the kinds of PGM or PPM file.
type netpbmFormat struct {
	planes int
	plain  bool // the samples are decimal text, and not binary
}

// netpbmMagicBytes is the length of the magic number that starts a file.
const netpbmMagicBytes = 2

// netpbmFormats maps each magic number to its format.
var netpbmFormats = map[string]netpbmFormat{
	"P2": {planes: greyPlanes, plain: true},
	"P3": {planes: colourPlanes, plain: true},
	"P5": {planes: greyPlanes},
	"P6": {planes: colourPlanes},
}

// netpbmFormatOf returns the format of a file. ok is false if the file does not start as a PGM or PPM does.
func netpbmFormatOf(data []byte) (format netpbmFormat, ok bool) {
	magic := data[:min(len(data), netpbmMagicBytes)]
	format, ok = netpbmFormats[string(magic)]
	return format, ok
}

// isSpace reports whether c is white space as in C: a space, or one of \t, \n, \v, \f and \r.
func isSpace(c byte) bool { return c == ' ' || ('\t' <= c && c <= '\r') }

// A scanner holds the unread part of a PGM or PPM file.
type scanner []byte

// skipComment moves to the end of the line, if a comment starts here.
func (s *scanner) skipComment() {
	if len(*s) == 0 || (*s)[0] != '#' {
		return
	}
	end := bytes.IndexAny(*s, "\r\n")
	if end < 0 {
		end = len(*s)
	}
	*s = (*s)[end:]
}

// skipSpace moves past white space and comments.
func (s *scanner) skipSpace() {
	s.skipComment()
	for len(*s) > 0 && isSpace((*s)[0]) {
		*s = (*s)[1:]
		s.skipComment()
	}
}

// number reads the next decimal number. It returns -1 at the end of the file, or if the next word is not a number or is
// absurdly large.
func (s *scanner) number() int {
	s.skipSpace()
	const huge = 1 << 40 // larger than any valid number, but far from overflow
	var n, digits int
	for _, c := range *s {
		if isSpace(c) || c == '#' {
			break
		}
		if c < '0' || c > '9' || n > huge {
			return -1
		}
		n = 10*n + int(c-'0')
		digits++
	}
	*s = (*s)[digits:]
	if digits == 0 {
		return -1
	}
	return n
}

// decodeNetpbm reads the first image of a file that has the given format.
func decodeNetpbm(data []byte, format netpbmFormat) (*Image, error) {
	s := scanner(data[netpbmMagicBytes:])
	width := s.number()
	height := s.number()
	maxval := s.number()
	hasSize := width >= 0 && height >= 0
	hasMaxval := 1 <= maxval && maxval <= max16
	if !hasSize || !hasMaxval {
		return nil, errors.New("the header is damaged: it needs a width, a height and a maxval from 1 to 65535")
	}
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	s.skipComment() // not skipSpace: the first binary sample may have the value of a space
	if format.plain {
		return readPlain(s, width, height, format.planes, maxval)
	}
	return readRaw(s, width, height, format.planes, maxval)
}

// readPlain reads samples that are decimal text.
func readPlain(s scanner, width, height, planes, maxval int) (*Image, error) {
	const minSampleBytes = 2 // a space and a digit
	if len(s) < minSampleBytes*width*height*planes {
		return nil, cutShort(width, height)
	}
	m := New(width, height, planes, maxval)
	for i := range width * height {
		for _, plane := range m.Planes {
			v := s.number()
			if v < 0 && len(s) == 0 {
				return nil, cutShort(width, height)
			}
			if v < 0 || v > maxval {
				return nil, m.badSample(i)
			}
			plane[i] = uint16(v)
		}
	}
	extra := s.number()
	if extra >= 0 {
		return nil, fmt.Errorf("the file has more than the %d x %d pixels that its header promises: correct the header",
			width, height)
	}
	return m, nil
}

// readRaw reads binary samples. It starts at the one white-space byte that ends the header.
func readRaw(s scanner, width, height, planes, maxval int) (*Image, error) {
	stride := width * planes * sampleBytes(maxval)
	const separator = 1 // the white-space byte
	needed := separator + stride*height
	if len(s) < needed {
		return nil, cutShort(width, height)
	}
	// A header written on Windows ends in CR LF. The LF could instead be the first sample after a header that ends in
	// CR alone, but then the file would be one byte shorter.
	if bytes.HasPrefix(s, []byte("\r\n")) && len(s) > needed {
		s = s[len("\r"):]
	}
	m := New(width, height, planes, maxval)
	m.deinterleave(s[separator:], stride)
	for _, plane := range m.Planes {
		i := slices.IndexFunc(plane, func(v uint16) bool { return int(v) > maxval })
		if i >= 0 {
			return nil, m.badSample(i)
		}
	}
	return m, nil
}

// badSample returns the error for an invalid sample in the pixel at index i of a plane.
func (m *Image) badSample(i int) error {
	return fmt.Errorf("the pixel at x=%d, y=%d is not a number from 0 to the header's maxval, %d",
		i%m.Width, i/m.Width, m.Maxval)
}

// EncodeNetpbm writes a binary PGM file (P5) for a grey image, and a PPM file (P6) for a colour one. Neither can
// hold alpha, which is left out.
func EncodeNetpbm(w io.Writer, m *Image) error {
	magic := "P5"
	if len(m.Planes) == colourPlanes {
		magic = "P6"
	}
	if _, err := fmt.Fprintf(w, "%s\n%d %d\n%d\n", magic, m.Width, m.Height, m.Maxval); err != nil {
		return err
	}
	_, err := w.Write(m.interleave(m.Maxval, m.Planes...))
	return err
}

// encodePPM writes P6, even for a grey image.
func encodePPM(w io.Writer, m *Image) error {
	colour := *m
	colour.Planes = m.rgb()
	return EncodeNetpbm(w, &colour)
}
