package mpeg2

import (
	"errors"
	"fmt"

	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// This file reads the headers of section 6.2 of the standard, ISO/IEC 13818-2, which gives the order and the widths of
// their fields. The error messages have no subject: [scanner.numbered] puts "picture N" before them.

// A sequence is what the latest sequence header and its extensions say.
type sequence struct {
	width, height               int    // of a frame, in pixels
	displayWidth, displayHeight int    // of the part of the frame that is to be shown; 0 if the stream does not say
	aspectCode, rateCode        int    // aspect_ratio_information and frame_rate_code
	progressive                 bool   // no frame is interlaced
	intra, inter                matrix // the quantiser matrices for intra blocks, and for predicted ones
}

// sizeBits is the number of bits of the width, and of the height, in a sequence header. The sequence extension has two
// higher bits of each.
const sizeBits = 12

// readHeader reads a sequence header. Its values are checked once the sequence extension has completed them.
func (q *sequence) readHeader(r *bitReader) {
	q.width = r.take(sizeBits)
	q.height = r.take(sizeBits)
	q.displayWidth, q.displayHeight = 0, 0
	q.aspectCode = r.take(4)
	q.rateCode = r.take(4)
	r.skip(18 + 1 + 10 + 1) // the bit rate, a marker, the buffer's size and a flag of MPEG-1
	q.intra = defaultIntra
	q.inter = defaultInter
	q.readMatrices(r)
}

// The identifiers of the extensions that are not ignored (table 6-2).
const (
	sequenceExtension = 1
	displayExtension  = 2
	matrixExtension   = 3
	scalableExtension = 5
	codingExtension   = 8
)

// readExtension reads the body of an extension, given the identifier that starts it. The argument previous is the last
// byte of the start code before the extension's.
func (s *scanner) readExtension(r *bitReader, extension int, previous byte) error {
	switch {
	case extension == sequenceExtension && previous == sequenceCode:
		return s.readSequenceExtension(r)
	case extension == codingExtension && previous == pictureCode:
		return s.readCodingExtension(r)
	case extension == displayExtension:
		s.sequence.readDisplayExtension(r)
	case extension == matrixExtension && s.picture != nil:
		s.sequence.readMatrices(r) // matrices for chroma may follow, but do not apply to 4:2:0
		s.sequence.setWeights(&s.picture.Coding)
	case extension == scalableExtension:
		return unsupported("scalable coding")
	case extension == sequenceExtension, extension == codingExtension, extension == matrixExtension:
		return damaged("it has an extension out of place")
	}
	return nil
}

// rates gives the frames per second for each frame_rate_code (table 6-4).
var rates = map[int]Ratio{
	1: {24000, 1001},
	2: {24, 1},
	3: {25, 1},
	4: {30000, 1001},
	5: {30, 1},
	6: {50, 1},
	7: {60000, 1001},
	8: {60, 1},
}

// readSequenceExtension completes s.sequence, checks its values, and applies it to the video's format.
func (s *scanner) readSequenceExtension(r *bitReader) error {
	const ( // the values of chroma_format, apart from 1, which is 4:2:0
		reservedChroma = 0
		chroma422      = 2
		chroma444      = 3
	)
	q := &s.sequence
	r.skip(8) // the profile and the level, which are ignored, as each feature is checked instead
	q.progressive = r.flag()
	chromaFormat := r.take(2)
	q.width |= r.take(2) << sizeBits
	q.height |= r.take(2) << sizeBits
	r.skip(12 + 1 + 8 + 1) // more of the bit rate, a marker, more of the buffer's size, and low_delay
	// The rate is scaled by a fraction. The stream holds its numerator minus 1, and its denominator minus 1.
	rateNumerator := r.take(2) + 1
	rateDenominator := r.take(5) + 1
	rate, knownRate := rates[q.rateCode]
	empty := q.width == 0 || q.height == 0
	switch {
	case chromaFormat == chroma422:
		return unsupported("4:2:2 chroma")
	case chromaFormat == chroma444:
		return unsupported("4:4:4 chroma")
	case chromaFormat == reservedChroma || empty || !knownRate:
		return damaged("its sequence header has a forbidden value")
	case q.width > MaxWidth || q.height > MaxHeight:
		return fmt.Errorf("is %d x %d, and the limit is %d x %d", q.width, q.height, MaxWidth, MaxHeight)
	}
	return s.applySequence(rate.times(rateNumerator, rateDenominator))
}

// applySequence sets the video's size and rate from s.sequence, if no picture has been read. Otherwise it checks that
// the frames keep their size, in pixels and in macroblocks.
func (s *scanner) applySequence(rate Ratio) error {
	q, v := &s.sequence, s.video
	if len(v.Pictures) == 0 {
		v.Format = Format{Width: q.width, Height: q.height, Rate: rate}
		return nil
	}
	sameSize := q.width == v.Width && q.height == v.Height
	if !sameSize || q.layout() != v.Layout() {
		return unsupported("another size of frame than the pictures before it")
	}
	return nil
}

// layout returns the macroblocks that cover a frame. If the sequence may be interlaced, each field must be a whole
// number of macroblocks high.
func (q *sequence) layout() codec.Layout {
	columns := round.Pieces(q.width, codec.Side)
	rows := round.Pieces(q.height, codec.Side)
	if !q.progressive {
		const fields = 2 // the even lines and the odd lines
		rows = round.Up(rows, fields)
	}
	return codec.Layout{Columns: int32(columns), Rows: int32(rows)}
}

// readGroup reads the header of a group of pictures.
func (s *scanner) readGroup(r *bitReader) {
	r.skip(25) // the time code
	s.closed = r.flag()
}

// readPicture reads a picture's header, and starts s.picture.
func (s *scanner) readPicture(r *bitReader) error {
	s.number++
	r.skip(10) // temporal_reference
	kind := codec.Kind(r.take(3))
	s.picture = &Picture{Number: s.number, Coding: codec.Coding{Layout: s.sequence.layout(), Kind: kind}}
	switch {
	case kind < codec.I || kind > codec.B:
		return damaged("it is not an I, P or B picture")
	case s.number > MaxPictures:
		return errors.New("is past the limit on a stream's length")
	}
	return nil
}

// readCodingExtension reads a picture coding extension into the Coding of s.picture. The first picture also
// completes the video's format.
func (s *scanner) readCodingExtension(r *bitReader) error {
	const reservedStructure, framePicture = 0, 3 // of picture_structure
	c := &s.picture.Coding
	validFCodes := readFCodes(r, c)
	c.DCPrecision = int32(r.take(2))
	structure := r.take(2)
	topFieldFirst := r.flag()
	c.FrameOnly = int32(r.take(1))
	concealment := r.flag()
	c.NonLinear = int32(r.take(1))
	c.IntraCodes = int32(r.take(1))
	alternateScan := r.take(1)
	setScan(c, &scans[alternateScan])
	s.sequence.setWeights(c)
	r.skip(2) // repeat_first_field and chroma_420_type
	progressiveFrame := r.flag()
	switch {
	case !validFCodes || structure == reservedStructure:
		return damaged("its coding extension has a forbidden value")
	case structure != framePicture:
		return unsupported("field pictures")
	case concealment:
		return unsupported("concealment motion vectors")
	}
	if len(s.video.Pictures) == 0 {
		s.video.Aspect = s.sequence.aspect()
		s.video.Interlacing = interlacing(progressiveFrame || s.sequence.progressive, topFieldFirst)
	}
	return nil
}

// readFCodes reads the four f_codes, which give the ranges of the motion vectors, into c.ResidualBits. It reports
// whether those that the picture uses are valid.
func readFCodes(r *bitReader, c *codec.Coding) (valid bool) {
	const leastFCode, mostFCode = 1, 9
	valid = true
	for direction := range c.ResidualBits {
		for component := range c.ResidualBits[direction] {
			fCode := r.take(4)
			if direction >= c.Kind.Directions() {
				continue // an unused direction may have any f_code
			}
			c.ResidualBits[direction][component] = int32(fCode - 1)
			if fCode < leastFCode || fCode > mostFCode {
				valid = false
			}
		}
	}
	return valid
}

// interlacing returns the order of fields that a picture's flags give.
func interlacing(progressive, topFieldFirst bool) Interlacing {
	switch {
	case progressive:
		return Progressive
	case topFieldFirst:
		return TopFieldFirst
	}
	return BottomFieldFirst
}
