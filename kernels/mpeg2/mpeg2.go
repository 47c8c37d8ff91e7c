// Package mpeg2 decodes MPEG-2 video (ITU-T H.262): elementary streams of the Main Profile, in frame pictures.
//
// [Open] reads a stream's headers and finds its slices. [Video.Decode] then decodes each picture's rows of macroblocks
// in parallel, and [Video.WriteY4M] saves the frames.
package mpeg2

import (
	_ "embed"
	"fmt"

	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

const (
	// MaxWidth and MaxHeight limit a frame's size, in samples. They are the limits of the standard's High Level.
	MaxWidth, MaxHeight = 1920, 1152
	// MaxPictures is the most pictures that a stream may have: over nine hours at 30 frames per second.
	MaxPictures = 1 << 20
)

//go:embed clip.m2v
var clip string

// Clip returns a built-in stream of 13 pictures of 704 x 480. The program internal/draw generates its scene.
func Clip() []byte { return []byte(clip) }

// A Video is a stream whose headers have been read.
type Video struct {
	Format
	Data []byte
	// Pictures are in the stream's order. Cutting the list short, to one picture or more, leaves a valid video.
	Pictures []Picture
}

// A Format describes a video's frames. All have the same size. The other fields are those of the first picture, even if
// the stream later changes them.
type Format struct {
	Width, Height int
	Rate          Ratio // frames per second
	Aspect        Ratio // a sample's width to its height, or 0:0 if the stream does not say
	Interlacing   Interlacing
}

// A Ratio is a fraction in its lowest terms.
type Ratio struct{ Numerator, Denominator int }

// Interlacing says which of a frame's fields is the earlier. Its values are the letters of YUV4MPEG2.
type Interlacing byte

const (
	Progressive      Interlacing = 'p'
	TopFieldFirst    Interlacing = 't'
	BottomFieldFirst Interlacing = 'b'
)

// A Picture is one coded frame.
type Picture struct {
	Number int // in the stream, from 1
	Coding codec.Coding
	// References has, for each direction of prediction, the index in Video.Pictures of the picture that this one is
	// predicted from. Only the directions that its kind uses are set. A B picture that follows a stream's first
	// picture has that picture for both.
	References [2]int
	// Rows has the slices of each row of macroblocks.
	Rows []Span
}

// A Span is a range of bytes in Video.Data.
type Span struct{ Start, End int }

// Layout returns how package codec arranges a frame's samples.
func (v *Video) Layout() codec.Layout { return v.Pictures[0].Coding.Layout }

// DisplayOrder returns the indexes of the pictures, in the order in which they are shown. An I or P picture is sent
// ahead of the B pictures that come before it.
func (v *Video) DisplayOrder() []int {
	order := make([]int, len(v.Pictures))
	for i, p := range v.Pictures {
		order[i] = i
		if p.Coding.Kind == codec.B {
			// The latest I or P picture is last in the order so far, and the B picture goes before it.
			order[i-1], order[i] = order[i], order[i-1]
		}
	}
	return order
}

// faults has the end of the message for each fault in a row.
var faults = map[codec.Fault]string{
	codec.Cut:        "is cut short",
	codec.BadCode:    "is damaged: it has bits that are no code",
	codec.BadAddress: "is damaged: it has a macroblock out of place",
	codec.BadSkip:    "is damaged: it skips a macroblock that has nothing to repeat",
	codec.BadVector:  "is damaged: it has a motion vector that points outside the frame",
	codec.DualPrime:  "is damaged, or uses dual-prime prediction, which this decoder does not support",
}

// RowError returns the error for a fault in one of a picture's rows.
func (p *Picture) RowError(row int, f codec.Fault) error {
	return fmt.Errorf("picture %d, in row %d of its macroblocks, %s", p.Number, row+1, faults[f])
}
