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

// The last bytes of start codes (table 6-1).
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

// Open reads the headers of an elementary stream, and finds its slices. The video keeps the data. Faults within slices
// come to light only when they are decoded.
//
// It leaves out any B pictures at the start that are predicted from a picture before the stream.
func Open(data []byte) (*Video, error) { return OpenFirst(data, math.MaxInt) }

// OpenFirst is like [Open], but stops at a number of pictures, which is at least 1. What follows them may be damaged.
func OpenFirst(data []byte, pictures int) (*Video, error) {
	if err := checkStart(data); err != nil {
		return nil, err
	}
	s := scanner{video: &Video{Data: data}, previous: endCode}
	for start := bytes.Index(data, []byte(prefix)); start < len(data); {
		if start+startCodeBytes > len(data) {
			return nil, s.cutInStartCode()
		}
		end := len(data)
		if n := bytes.Index(data[start+startCodeBytes:], []byte(prefix)); n >= 0 {
			end = start + startCodeBytes + n
		}
		err := s.read(Span{start, end})
		if len(s.video.Pictures) >= pictures {
			return s.video, nil
		}
		if err != nil {
			return nil, s.numbered(err)
		}
		start = end
	}
	if s.number == 0 || s.picture == nil && s.previous != endCode {
		return nil, s.numbered(errCut)
	}
	if err := s.endPicture(); err != nil {
		return nil, s.numbered(err)
	}
	return s.video, nil
}

// checkStart refuses data that do not start with a sequence header, after any zeros.
func checkStart(data []byte) error {
	rest := bytes.TrimLeft(data, "\x00")
	if len(data)-len(rest) >= 2 && bytes.HasPrefix(rest, []byte{1, sequenceCode}) {
		return nil
	}
	if name := container(data); name != "" {
		const command = "ffmpeg -i FILE -map 0:v:0 -c copy -f mpeg2video video.m2v"
		return fmt.Errorf("it is %s; extract its video with: %s", name, command)
	}
	return errors.New("it is not MPEG-2 video, which starts with a sequence header")
}

// container names the format of a file that wraps video, or returns "".
func container(data []byte) string {
	has := func(at int, text string) bool { return bytes.HasPrefix(data[min(at, len(data)):], []byte(text)) }
	// Each packet of a transport stream has a G, after a time stamp of 4 bytes in an .m2ts file.
	packets := func(first, size int) bool { return has(first, "G") && has(first+size, "G") && has(first+2*size, "G") }
	switch {
	case has(0, prefix+"\xba"):
		return "a program stream (.mpg or .vob)"
	case packets(0, 188) || packets(4, 192):
		return "a transport stream (.ts)"
	case has(4, "ftyp"):
		return "an MP4 or QuickTime file"
	case has(0, "\x1a\x45\xdf\xa3"):
		return "a Matroska file"
	case has(0, "RIFF") && has(8, "AVI "):
		return "an AVI file"
	}
	return ""
}

// A scanner goes through a stream from one start code to the next.
type scanner struct {
	video    *Video
	previous byte // the start code
	number   int  // of the latest picture header

	sequence sequence
	closed   bool     // the group of pictures needs no picture before it
	picture  *Picture // that is being read, or nil between pictures
	anchors  []int    // the latest two I or P pictures, as indexes of the video's
}

var errCut = errors.New("is cut short")

// numbered makes a sentence of a fault, about the picture that has it or whose headers do.
func (s *scanner) numbered(fault error) error {
	if s.picture == nil {
		return fmt.Errorf("picture %d %w", s.number+1, fault)
	}
	return fmt.Errorf("picture %d %w", s.number, fault)
}

// cutInStartCode is the error for a stream that ends before it says whether a slice or another picture is next.
func (s *scanner) cutInStartCode() error {
	if s.picture == nil {
		return s.numbered(errCut)
	}
	return s.numbered(errors.New("is the last to start before the stream is cut short"))
}

// read takes in a start code and what follows it.
func (s *scanner) read(unit Span) error {
	code := s.video.Data[unit.Start+len(prefix)]
	r := &bitReader{data: s.video.Data[unit.Start+startCodeBytes : unit.End]}
	previous := s.previous
	s.previous = code
	extension := -1
	if code == extensionCode {
		extension = r.take(4)
	}
	switch {
	case r.overrun():
		return errCut
	case previous == sequenceCode && extension != sequenceExtension:
		return errors.New("has no sequence extension: it is damaged, or MPEG-1, which this decoder does not support")
	case previous == pictureCode && extension != codingExtension:
		return damaged("it has no coding extension")
	case code >= firstSliceCode && code <= lastSliceCode:
		return s.addSlice(int(code-firstSliceCode), unit)
	case code == extensionCode:
		return r.judge(s.readExtension(r, extension, previous))
	case code == userDataCode:
		return nil
	}
	if err := s.endPicture(); err != nil {
		return err
	}
	switch code {
	case sequenceCode:
		return r.judge(s.sequence.readHeader(r))
	case groupCode:
		return r.judge(s.readGroup(r))
	case pictureCode:
		return r.judge(s.readPicture(r))
	case endCode:
		return nil
	}
	return damaged(fmt.Sprintf("it has the start code %#x", code))
}

func damaged(how string) error { return errors.New("is damaged: " + how) }

func (s *scanner) addSlice(row int, slice Span) error {
	if s.picture == nil {
		return damaged("it has no header")
	}
	// An encoder may pad a slice with any number of zeros. Its last codes can fill a few bytes with them too.
	const keptZeros = 4
	coded := bytes.TrimRight(s.video.Data[slice.Start:slice.End], "\x00")
	slice.End = min(slice.End, slice.Start+len(coded)+keptZeros)

	rows := s.picture.Rows
	switch {
	case row == len(rows)-1:
		rows[row].End = slice.End
	case row == len(rows) && row < int(s.picture.Coding.Rows):
		s.picture.Rows = append(rows, slice)
	default:
		return damaged("it has a slice out of place")
	}
	return nil
}

// endPicture adds the picture that has been read, if there is one, to the video.
func (s *scanner) endPicture() error {
	p := s.picture
	if p == nil {
		return nil
	}
	if len(p.Rows) < int(p.Coding.Rows) {
		return errCut
	}
	kind := p.Coding.Kind
	if kind != codec.I && len(s.anchors) == 0 {
		return errors.New("is predicted, and no I picture comes before it")
	}
	s.picture = nil
	switch kind {
	case codec.P:
		p.References[codec.Forward] = s.anchors[len(s.anchors)-1]
	case codec.B:
		if len(s.anchors) == 1 && !s.closed {
			return nil
		}
		p.References = [2]int{codec.Forward: s.anchors[0], codec.Backward: s.anchors[len(s.anchors)-1]}
	}
	if kind != codec.B {
		s.anchors = append(s.anchors[max(len(s.anchors)-1, 0):], len(s.video.Pictures))
	}
	s.video.Pictures = append(s.video.Pictures, *p)
	return nil
}
