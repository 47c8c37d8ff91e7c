package images

import (
	"encoding/binary"
	"fmt"
	"iter"
)

// Markers of JPEG's segments, from table B.1 of ITU-T T.81.
const (
	baselineFrame              = 0xc0
	extendedFrame              = 0xc1
	progressiveFrame           = 0xc2
	losslessFrame              = 0xc3
	arithmeticFrame            = 0xc9
	arithmeticProgressiveFrame = 0xca
	startOfScan                = 0xda
	restartInterval            = 0xdd
)

// unsupportedJPEGFeature returns a description of a feature of the JPEG file that image/jpeg would refuse or misread,
// or "" if it finds none. It knows only some of the features that image/jpeg refuses, and looks no further than the
// header of the first scan.
func unsupportedJPEGFeature(data []byte) string {
	const (
		// These are the offsets of fields in a frame's header.
		precisionAt    = 0 // bits of a sample
		componentsAt   = 5 // the number of components
		lumaSamplingAt = 7 // the sampling factors of the first component

		oneBlock = 0x11 // horizontal and vertical sampling factors of 1
	)
	var (
		subsampled    bool // luma has more samples than chroma
		restarts      bool // the scans have restart markers
		separateScans bool // the file is progressive, or its first scan has one component alone
	)
	for marker, body := range jpegHeaders(data) {
		switch marker {
		case losslessFrame:
			return "lossless coding"
		case arithmeticFrame, arithmeticProgressiveFrame:
			return "arithmetic coding"
		case restartInterval:
			restarts = len(body) == 2 && binary.BigEndian.Uint16(body) != 0
		case baselineFrame, extendedFrame, progressiveFrame:
			if len(body) <= lumaSamplingAt {
				return "" // the header is damaged, which the decoder will report
			}
			if body[precisionAt] != jpegDepth {
				return fmt.Sprint(body[precisionAt], " bits per sample")
			}
			subsampled = body[componentsAt] > 1 && body[lumaSamplingAt] != oneBlock
			separateScans = marker == progressiveFrame
		case startOfScan:
			if len(body) > 0 && body[0] == 1 { // the first byte is the scan's number of components
				separateScans = true
			}
		}
	}
	// In a scan that has only luma, the standard counts the restart interval in single blocks, but image/jpeg counts it
	// in groups of blocks.
	if subsampled && separateScans && restarts {
		return "restart markers in progressive or separate scans of subsampled colour"
	}
	return ""
}

// jpegHeaders yields the marker and the body of each segment, up to and including the header of the first scan. It
// stops at a segment that is damaged or cut short.
func jpegHeaders(data []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		// A segment starts with 0xff and its marker, and then has a length that counts its own two bytes.
		const (
			markerPrefix = 0xff
			markerBytes  = 2
			headerBytes  = 4
		)
		rest := data[markerBytes:] // skip the start-of-image marker
		for len(rest) >= headerBytes && rest[0] == markerPrefix {
			marker := rest[1]
			if marker == markerPrefix { // padding
				rest = rest[1:]
				continue
			}
			end := markerBytes + int(binary.BigEndian.Uint16(rest[markerBytes:]))
			if end < headerBytes || end > len(rest) {
				return
			}
			if !yield(marker, rest[headerBytes:end]) || marker == startOfScan {
				return
			}
			rest = rest[end:]
		}
	}
}
