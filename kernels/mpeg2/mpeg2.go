// Package mpeg2 decodes MPEG-2 video (ITU-T H.262): elementary streams of the Main Profile, in frame pictures.
//
// [Open] reads a stream's headers and finds its slices. [Video.Decode] then decodes each picture's rows of macroblocks
// in parallel, and [Video.WriteY4M] saves the frames.
//
// A macroblock is a square of 16 x 16 pixels, and a slice is a run of macroblocks within one row. An I picture is coded
// by itself, a P picture is predicted from an earlier frame, and a B picture from an earlier and a later one. Only I
// and P pictures serve as references, and they are called anchors. A frame's even rows are its top field, and its odd
// rows its bottom field; in interlaced video they show different moments. Numbers of sections and tables are the
// standard's.
package mpeg2

import (
	_ "embed"
	"fmt"
	"math/big"

	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

const (
	// MaxWidth and MaxHeight limit a frame's size, in pixels. They are the limits of the standard's High Level.
	MaxWidth, MaxHeight = 1920, 1152
	// MaxPictures is the most pictures that a stream may have: over nine hours at 30 frames per second. It is a
	// choice, which bounds the memory that Video.Pictures takes.
	MaxPictures = 1 << 20
)

//go:embed clip.m2v
var clip string

// Clip returns a built-in stream of 13 pictures of 704 x 480. The program internal/draw generates its scene.
func Clip() []byte { return []byte(clip) }

// A Video is a stream whose headers have been read.
type Video struct {
	Format
	Data []byte // the stream
	// Pictures are in the stream's order, and the first is an I picture. Cutting the list short, to one picture or
	// more, leaves a valid video.
	Pictures []Picture
}

// A Format describes a video's frames. All have the same size. The other values are those of the first picture, even if
// the stream later changes them.
type Format struct {
	Width, Height int   // in pixels
	Rate          Ratio // frames per second
	Aspect        Ratio // a sample's width to its height, or 0:0 if the stream does not say
	Interlacing   Interlacing
}

// A Ratio is a fraction in its lowest terms.
type Ratio struct{ Numerator, Denominator int }

// times multiplies by a fraction, and reduces the product to its lowest terms.
func (r Ratio) times(numerator, denominator int) Ratio {
	numerator *= r.Numerator
	denominator *= r.Denominator
	reduced := big.NewRat(int64(numerator), int64(denominator))
	return Ratio{Numerator: int(reduced.Num().Int64()), Denominator: int(reduced.Denom().Int64())}
}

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
	// References has, for [codec.Forward] and [codec.Backward], the index in Video.Pictures of the anchor that this
	// picture is predicted from. Only the directions that its kind uses are set. A B picture with only one anchor
	// before it in the stream has that anchor for both.
	References [2]int
	// Rows has, for each row of macroblocks, the bytes of all its slices.
	Rows []Span
}

// isAnchor reports whether other pictures may be predicted from p.
func (p *Picture) isAnchor() bool { return p.Coding.Kind != codec.B }

// A Span is a range of bytes in Video.Data.
type Span struct{ Start, End int }

// Layout returns how package codec arranges a frame's samples.
func (v *Video) Layout() codec.Layout { return v.Pictures[0].Coding.Layout }

// DisplayOrder returns the indexes of the pictures, in the order in which they are shown. An anchor is sent ahead of
// the B pictures that are shown just before it.
func (v *Video) DisplayOrder() []int {
	order := make([]int, len(v.Pictures))
	for i, p := range v.Pictures {
		order[i] = i
		if !p.isAnchor() {
			// The latest anchor is last in the order so far, and the B picture goes before it.
			order[i-1], order[i] = order[i], order[i-1]
		}
	}
	return order
}

// faultMessages has the end of the message for each fault in a row.
var faultMessages = map[codec.Fault]string{
	codec.Cut:        "is cut short",
	codec.BadCode:    "is damaged: it has bits that are no code",
	codec.BadAddress: "is damaged: it has a macroblock out of place",
	codec.BadSkip:    "is damaged: it skips a macroblock that has nothing to repeat",
	codec.BadVector:  "is damaged: it has a motion vector that points outside the frame",
	codec.DualPrime:  "is damaged, or uses dual-prime prediction, which this decoder does not support",
}

// RowError returns the error for a fault in one of a picture's rows.
func (p *Picture) RowError(row int, f codec.Fault) error {
	return fmt.Errorf("picture %d, in row %d of its macroblocks, %s", p.Number, row+1, faultMessages[f])
}
