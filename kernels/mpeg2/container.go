package mpeg2

import (
	"bytes"
	"errors"
	"fmt"
)

// checkStart returns an error unless the data start with a sequence header, after any zeros.
func checkStart(data []byte) error {
	rest := bytes.TrimLeft(data, "\x00")
	zeros := len(data) - len(rest)
	const prefixZeros = 2 // the start code's own zeros, which were trimmed with the others
	if zeros >= prefixZeros && bytes.HasPrefix(rest, []byte{prefix[prefixZeros], sequenceCode}) {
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
	has := func(at int, text string) bool { return bytes.HasPrefix(data[min(at, len(data)):], []byte(text)) }
	// Each packet of a transport stream starts with the byte 'G'. In an .m2ts file, a time stamp comes before each
	// packet.
	packets := func(first, size int) bool { return has(first, "G") && has(first+size, "G") && has(first+2*size, "G") }
	const packetBytes, stampBytes = 188, 4
	const packCode = "\xba" // the last byte of the start code of a program stream's pack
	switch {
	case has(0, prefix+packCode):
		return "a program stream (.mpg or .vob)"
	case packets(0, packetBytes) || packets(stampBytes, stampBytes+packetBytes):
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
