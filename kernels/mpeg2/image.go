package mpeg2

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"

	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// NewImage returns an image of the video's size, whose planes have room for whole macroblocks.
func (v *Video) NewImage() *image.YCbCr {
	layout := v.Layout()
	whole := image.Rect(0, 0, int(layout.Columns)*codec.Side, int(layout.Rows)*codec.Side)
	frame := image.NewYCbCr(whole, image.YCbCrSubsampleRatio420)
	frame.Rect = image.Rect(0, 0, v.Width, v.Height)
	return frame
}

// Unpack fills an image from [Video.NewImage] with a frame that has the video's layout.
func (v *Video) Unpack(frame *image.YCbCr, strips []codec.Quad) {
	layout := v.Layout()
	for row := range int(layout.Rows) {
		for column := range int(layout.Columns) {
			paint(frame, column, row, strips[layout.Luma(column, row):], strips[layout.Chroma(column, row):])
		}
	}
}

// paint copies a macroblock to an image.
func paint(frame *image.YCbCr, column, row int, luma, chroma []codec.Quad) {
	at := (row*frame.YStride + column) * codec.Side
	for i := range luma[:codec.Side] {
		*(*codec.Quad)(frame.Y[at:]) = luma[i]
		at += frame.YStride
	}
	at = (row*frame.CStride + column) * codec.ChromaSide
	for i := range chroma[:codec.ChromaSide] {
		left := unzip(binary.LittleEndian.Uint64(chroma[i][:]))
		right := unzip(binary.LittleEndian.Uint64(chroma[i][8:]))
		binary.LittleEndian.PutUint64(frame.Cb[at:], left&(1<<32-1)|right<<32)
		binary.LittleEndian.PutUint64(frame.Cr[at:], left>>32|right&^(1<<32-1))
		at += frame.CStride
	}
}

// unzip moves a word's even bytes to its low half, and the odd ones to its high half.
func unzip(word uint64) uint64 {
	differing := (word ^ word>>8) & 0x0000_ff00_0000_ff00 // exchanges bytes 1 and 2, and 5 and 6
	word ^= differing | differing<<8
	differing = (word ^ word>>16) & 0x0000_0000_ffff_0000 // and then the middle pairs
	return word ^ (differing | differing<<16)
}

// Frames give each frame of a video to show, as [Video.Decode] does.
type Frames func(show func(*image.YCbCr) error) error

// WriteY4M decodes the video to a YUV4MPEG2 file. After an error, the frames so far have been written.
func (v *Video) WriteY4M(w io.Writer, o Options) error {
	return v.Format.WriteFrames(w, func(show func(*image.YCbCr) error) error { return v.Decode(o, show) })
}

// WriteFrames writes frames of this format as a YUV4MPEG2 file.
func (f Format) WriteFrames(w io.Writer, frames Frames) error {
	_, err := fmt.Fprintf(w, "YUV4MPEG2 W%d H%d F%d:%d I%c A%d:%d C420mpeg2\n", f.Width, f.Height,
		f.Rate.Numerator, f.Rate.Denominator, f.Interlacing, f.Aspect.Numerator, f.Aspect.Denominator)
	if err != nil {
		return err
	}
	var buffer []byte
	return frames(func(frame *image.YCbCr) error {
		buffer = append(buffer[:0], "FRAME\n"...)
		buffer = appendPlane(buffer, frame.Y, frame.YStride, f.Width, f.Height)
		buffer = appendPlane(buffer, frame.Cb, frame.CStride, (f.Width+1)/2, (f.Height+1)/2)
		buffer = appendPlane(buffer, frame.Cr, frame.CStride, (f.Width+1)/2, (f.Height+1)/2)
		_, err := w.Write(buffer)
		return err
	})
}

func appendPlane(to, plane []byte, stride, width, height int) []byte {
	for y := range height {
		to = append(to, plane[y*stride:][:width]...)
	}
	return to
}
