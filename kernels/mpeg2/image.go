package mpeg2

import (
	"encoding/binary"
	"image"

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

// paint copies a macroblock to an image, and parts its pairs of Cb and Cr.
func paint(frame *image.YCbCr, column, row int, luma, chroma []codec.Quad) {
	at := (row*frame.YStride + column) * codec.Side
	for i := range luma[:codec.Side] {
		*(*codec.Quad)(frame.Y[at:]) = luma[i]
		at += frame.YStride
	}
	const lowHalf = 1<<32 - 1
	at = (row*frame.CStride + column) * codec.ChromaSide
	for i := range chroma[:codec.ChromaSide] {
		left := unzip(binary.LittleEndian.Uint64(chroma[i][:]))
		right := unzip(binary.LittleEndian.Uint64(chroma[i][8:]))
		binary.LittleEndian.PutUint64(frame.Cb[at:], (left&lowHalf)|(right<<32))
		binary.LittleEndian.PutUint64(frame.Cr[at:], (left>>32)|(right&^lowHalf))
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
