package mpeg2

import (
	"image"

	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// NewImage returns an image of the video's size, whose planes have room for whole macroblocks.
func (v *Video) NewImage() *image.YCbCr {
	layout := v.Layout()
	paddedWidth := int(layout.Columns) * codec.Side
	paddedHeight := int(layout.Rows) * codec.Side
	frame := image.NewYCbCr(image.Rect(0, 0, paddedWidth, paddedHeight), image.YCbCrSubsampleRatio420)
	frame.Rect = image.Rect(0, 0, v.Width, v.Height)
	return frame
}

// Unpack copies a frame from strips, which have the video's [codec.Layout], to an image from [Video.NewImage].
func (v *Video) Unpack(frame *image.YCbCr, strips []codec.Quad) {
	layout := v.Layout()
	for row := range int(layout.Rows) {
		for column := range int(layout.Columns) {
			var tile codec.Tile
			luma, chroma := splitTile(&tile)
			copy(luma, strips[layout.Luma(column, row):])
			copy(chroma, strips[layout.Chroma(column, row):])
			codec.Paint(frame, column, row, &tile)
		}
	}
}

// splitTile returns a tile's rows of luma and its rows of chroma. Each row is one quad.
func splitTile(tile *codec.Tile) (luma, chroma []codec.Quad) {
	const lumaRows = codec.Side
	return tile[:lumaRows], tile[lumaRows:]
}
