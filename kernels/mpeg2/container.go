package mpeg2

import (
	"bytes"
	"errors"
	"fmt"
)

// checkStart returns an error unless the data start with a sequence header, after any zeros.
func checkStart(data []byte) error {
	zeros := len(data) - len(bytes.TrimLeft(data, "\x00"))
	const prefixZeros = 2 // this many of the zeros belong to the header's start code
	start := max(zeros-prefixZeros, 0)
	startCode := append([]byte(prefix), sequenceCode)
	if bytes.HasPrefix(data[start:], startCode) {
		return nil
	}
	if name := container(data); name != "" {
		const command = "ffmpeg -i FILE -map 0:v:0 -c copy -f mpeg2video video.m2v"
		return fmt.Errorf("it is %s; extract its video with: %s", name, command)
	}
	return errors.New("it is not MPEG-2 video, which starts with a sequence header")
}

// container returns the name of a file's container format, or "" if it recognises none.
func container(data []byte) string {
	const (
		packCode      = "\xba" // the last byte of the start code of a program stream's pack
		matroskaMagic = "\x1a\x45\xdf\xa3"
		packetBytes   = 188 // in a transport stream
		stampBytes    = 4   // of the time stamp that comes before each packet in an .m2ts file
		boxTypeAt     = 4   // the type of an MP4 box follows its size
		formTypeAt    = 8   // the type of a RIFF file follows "RIFF" and its size
	)
	switch {
	case hasAt(data, 0, prefix+packCode):
		return "a program stream (.mpg or .vob)"
	case hasPackets(data, 0, packetBytes), hasPackets(data, stampBytes, stampBytes+packetBytes):
		return "a transport stream (.ts)"
	case hasAt(data, boxTypeAt, "ftyp"):
		return "an MP4 or QuickTime file"
	case hasAt(data, 0, matroskaMagic):
		return "a Matroska file"
	case hasAt(data, 0, "RIFF") && hasAt(data, formTypeAt, "AVI "):
		return "an AVI file"
	}
	return ""
}

// hasPackets reports whether packets of a transport stream start pitch bytes apart, from the offset first.
func hasPackets(data []byte, first, pitch int) bool {
	const syncByte = "G" // starts every packet
	const packets = 3    // random bytes would match this many by chance once in 2²⁴
	for packet := range packets {
		if !hasAt(data, first+packet*pitch, syncByte) {
			return false
		}
	}
	return true
}

// hasAt reports whether data has text at the given offset.
func hasAt(data []byte, offset int, text string) bool {
	return offset < len(data) && bytes.HasPrefix(data[offset:], []byte(text))
}
