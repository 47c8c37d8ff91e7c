package mpeg2

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// A start code is this prefix and one more byte, and occurs nowhere else in a stream.
const (
	prefix         = "\x00\x00\x01"
	startCodeBytes = len(prefix) + 1
)

// The last bytes of start codes (table 6-1 of the standard).
const (
	pictureCode    = 0x00
	firstSliceCode = 0x01
	lastSliceCode  = 0xaf
	userDataCode   = 0xb2
	sequenceCode   = 0xb3
	extensionCode  = 0xb5
	endCode        = 0xb7
	groupCode      = 0xb8
)

// Open reads the headers of an elementary stream, and finds its slices. The video refers to data, and does not copy it.
// Faults within slices are found only when they are decoded.
//
// It leaves out any B pictures at the start that are predicted from a picture before the stream.
func Open(data []byte) (*Video, error) { return OpenFirst(data, math.MaxInt) }

// OpenFirst is like [Open], but stops after the given number of pictures, which must be at least 1. It ignores any
// damage after the start code that ends the last of them.
func OpenFirst(data []byte, pictures int) (*Video, error) {
	if err := checkStart(data); err != nil {
		return nil, err
	}
	s := scanner{video: &Video{Data: data}, previous: endCode}
	for start := nextStartCode(data, 0); start < len(data); {
		if start+startCodeBytes > len(data) {
			return nil, s.cutInStartCode()
		}
		end := nextStartCode(data, start+startCodeBytes)
		err := s.read(Span{Start: start, End: end})
		if len(s.video.Pictures) >= pictures {
			return s.video, nil // any error is in the unit after the last picture that is wanted
		}
		if err != nil {
			return nil, s.numbered(err)
		}
		start = end
	}
	endsInHeaders := s.picture == nil && s.previous != endCode
	noPictures := s.number == 0
	if noPictures || endsInHeaders {
		return nil, s.numbered(errCut)
	}
	if err := s.endPicture(); err != nil {
		return nil, s.numbered(err)
	}
	return s.video, nil
}

// nextStartCode returns the offset of the first start code at or after the given offset, or len(data) if there is none.
func nextStartCode(data []byte, from int) int {
	n := bytes.Index(data[from:], []byte(prefix))
	if n < 0 {
		return len(data)
	}
	return from + n
}

// A scanner builds a Video, by going through a stream from one start code to the next.
type scanner struct {
	video    *Video
	previous byte // the last byte of the latest start code, or endCode before the first
	number   int  // how many picture headers have been read

	sequence sequence
	closed   bool     // the group of pictures needs no picture before it
	picture  *Picture // the picture that is being read, or nil between pictures
	anchors  []int    // the latest I and P pictures, at most two and oldest first, as indexes of video.Pictures
}

// errCut, like the scanner's other errors, has no subject: [scanner.numbered] puts "picture N" before it.
var errCut = errors.New("is cut short")

// damaged returns the error for a stream that breaks the standard.
func damaged(how string) error { return errors.New("is damaged: " + how) }

// unsupported returns the error for a feature of the standard that this decoder lacks.
func unsupported(feature string) error {
	return fmt.Errorf("uses %s, which this decoder does not support", feature)
}

// numbered puts the picture's number before a fault's message. A fault between two pictures belongs to the later one.
func (s *scanner) numbered(fault error) error {
	if s.picture == nil {
		return fmt.Errorf("picture %d %w", s.number+1, fault)
	}
	return fmt.Errorf("picture %d %w", s.number, fault)
}

// cutInStartCode returns the error for a stream that ends inside a start code, before the byte that says whether a
// slice or another picture is next.
func (s *scanner) cutInStartCode() error {
	if s.picture == nil {
		return s.numbered(errCut)
	}
	return s.numbered(errors.New("is the last to start before the stream is cut short"))
}

// read parses one unit of the stream: a start code and the bytes up to the next start code.
func (s *scanner) read(unit Span) error {
	code := s.video.Data[unit.Start+len(prefix)]
	r := &bitReader{data: s.video.Data[unit.Start+startCodeBytes : unit.End]}
	previous := s.previous
	s.previous = code
	const noExtension = -1
	extension := noExtension
	if code == extensionCode {
		const identifierBits = 4
		extension = r.take(identifierBits)
		if r.overrun() {
			return errCut
		}
	}
	switch {
	case previous == sequenceCode && extension != sequenceExtension:
		return errors.New("has no sequence extension: it is damaged, or MPEG-1, which this decoder does not support")
	case previous == pictureCode && extension != codingExtension:
		return damaged("it has no coding extension")
	case code >= firstSliceCode && code <= lastSliceCode:
		row := int(code - firstSliceCode)
		return s.addSlice(row, unit)
	case code == extensionCode:
		err := s.readExtension(r, extension, previous)
		return r.unlessCut(err)
	case code == userDataCode:
		return nil
	}
	// Any other unit ends the picture that is being read.
	if err := s.endPicture(); err != nil {
		return err
	}
	err := s.readHeader(r, code)
	return r.unlessCut(err)
}

// readHeader reads a unit that can come only between pictures, given the last byte of its start code.
func (s *scanner) readHeader(r *bitReader, code byte) error {
	switch code {
	case sequenceCode:
		s.sequence.readHeader(r)
	case groupCode:
		s.readGroup(r)
	case pictureCode:
		return s.readPicture(r)
	case endCode: // it has no body
	default:
		return damaged(fmt.Sprintf("it has the start code %#x", code))
	}
	return nil
}

// addSlice adds a slice to its row of the picture that is being read.
func (s *scanner) addSlice(row int, slice Span) error {
	if s.picture == nil {
		return damaged("it has no header")
	}
	// An encoder may pad a slice with any number of zero bytes, so trim them. But the slice's last code may end in
	// zeros too. That code is a block's end, a pattern of blocks or part of a motion vector, and each of those has a
	// set bit and is under four bytes long. So keeping four zeros keeps all of it.
	const keptZeros = 4
	coded := bytes.TrimRight(s.video.Data[slice.Start:slice.End], "\x00")
	slice.End = min(slice.End, slice.Start+len(coded)+keptZeros)

	rows := s.picture.Rows
	switch {
	case row == len(rows)-1:
		rows[row].End = slice.End // a further slice of the latest row
	case row == len(rows) && row < int(s.picture.Coding.Rows):
		s.picture.Rows = append(rows, slice) // the first slice of the next row
	default:
		return damaged("it has a slice out of place")
	}
	return nil
}

// endPicture adds the picture that has been read, if there is one, to the video. It leaves out a B picture that needs
// an anchor from before the stream. After an error s.picture stays set, so that the error gets its number.
func (s *scanner) endPicture() error {
	p := s.picture
	switch {
	case p == nil:
		return nil
	case len(p.Rows) < int(p.Coding.Rows):
		return errCut
	case p.Coding.Kind != codec.I && len(s.anchors) == 0:
		return errors.New("is predicted, and no I picture comes before it")
	}
	s.picture = nil
	lacksOlderAnchor := p.Coding.Kind == codec.B && len(s.anchors) == 1
	if lacksOlderAnchor && !s.closed {
		return nil
	}
	p.References = s.references(p.Coding.Kind)
	if p.isAnchor() {
		s.anchors = append(s.anchors, len(s.video.Pictures))
		if len(s.anchors) > 2 {
			s.anchors = s.anchors[1:]
		}
	}
	s.video.Pictures = append(s.video.Pictures, *p)
	return nil
}

// references returns the References of the next picture, given its kind. Unless that is I, there must be an anchor.
func (s *scanner) references(kind codec.Kind) [2]int {
	if kind == codec.I {
		return [2]int{}
	}
	older, newer := s.anchors[0], s.anchors[len(s.anchors)-1] // the same, if there is only one
	if kind == codec.P {
		return [2]int{codec.Forward: newer}
	}
	return [2]int{codec.Forward: older, codec.Backward: newer}
}
