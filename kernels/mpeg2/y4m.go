package mpeg2

import (
	"fmt"
	"image"
	"io"

	"github.com/cellbench/cellbench/internal/round"
)

// Frames is a source of a video's frames. It calls show with each frame in turn, as [Video.Decode] does.
type Frames func(show func(*image.YCbCr) error) error

// Frames returns a source that decodes the video each time that it is called.
func (v *Video) Frames(o Options) Frames {
	return func(show func(*image.YCbCr) error) error { return v.Decode(o, show) }
}

// WriteY4M decodes the video to a YUV4MPEG2 file. After an error, the frames so far have been written.
func (v *Video) WriteY4M(w io.Writer, o Options) error {
	return v.Format.WriteFrames(w, v.Frames(o))
}

// WriteFrames writes frames of this format as a YUV4MPEG2 file.
func (f Format) WriteFrames(w io.Writer, frames Frames) error {
	// The header gives the width, height, frame rate, interlacing, sample aspect ratio and chroma format.
	_, err := fmt.Fprintf(w, "YUV4MPEG2 W%d H%d F%d:%d I%c A%d:%d C420mpeg2\n", f.Width, f.Height,
		f.Rate.Numerator, f.Rate.Denominator, f.Interlacing, f.Aspect.Numerator, f.Aspect.Denominator)
	if err != nil {
		return err
	}
	const subsampling = 2 // of the chroma in 4:2:0, both across and down
	chromaWidth := round.Pieces(f.Width, subsampling)
	chromaHeight := round.Pieces(f.Height, subsampling)
	var buffer []byte
	return frames(func(frame *image.YCbCr) error {
		buffer = append(buffer[:0], "FRAME\n"...)
		buffer = appendPlane(buffer, frame.Y, frame.YStride, f.Width, f.Height)
		buffer = appendPlane(buffer, frame.Cb, frame.CStride, chromaWidth, chromaHeight)
		buffer = appendPlane(buffer, frame.Cr, frame.CStride, chromaWidth, chromaHeight)
		_, err := w.Write(buffer)
		return err
	})
}

// appendPlane appends a plane's samples, without the padding after each row.
func appendPlane(to, plane []byte, stride, width, height int) []byte {
	for y := range height {
		to = append(to, plane[y*stride:][:width]...)
	}
	return to
}
