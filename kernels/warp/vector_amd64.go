package warp

import (
	"image"

	"github.com/cellbench/cellbench/internal/simd"
)

// fillVectors fills a tile by an assembly routine. A compact tile lies inside the source and within compactRadius of
// its anchor, and takes the routine with float32 positions. Any other takes the general routine. Each routine is called
// directly, because a call through a function value would move the arguments to the heap.
func (j *job) fillVectors(tile image.Rectangle, local *tileTransform, compact bool) {
	dst := &j.dst.Row(tile.Min.Y)[tile.Min.X]
	cols := tile.Dx()
	rows := tile.Dy()
	src := &j.src
	// ahead is the distance, in source pixels, from what this tile reads to about where the next tile will read.
	// The routines prefetch that far ahead.
	xSlope, ySlope := local.m[0], local.m[3] // source pixels per output column
	ahead := int(ySlope*tileWidth)*src.Stride + int(xSlope*tileWidth)
	if compact {
		var m [9]float32
		for i, v := range &local.m {
			m[i] = float32(v)
		}
		anchor := &src.Row(local.anchor.Y)[local.anchor.X]
		corner := [2]float32{float32(local.left), float32(local.top)}
		if j.vectors == simd.AVX512 {
			compactAVX512(dst, cols, rows, j.dst.Stride, anchor, src.Stride, ahead, &m, &corner)
		} else {
			compactAVX2(dst, cols, rows, j.dst.Stride, anchor, src.Stride, ahead, &m, &corner)
		}
		return
	}
	var origin [3]float64 // xh, yh and w at the tile's top left pixel
	origin[0], origin[1], origin[2] = j.m.Project(float64(tile.Min.X), float64(tile.Min.Y))
	m := (*[9]float64)(&j.m)
	if j.vectors == simd.AVX512 {
		generalAVX512(dst, cols, rows, j.dst.Stride, &src.Pix[0], src.Stride, ahead, m, &origin, src.Width, src.Height)
	} else {
		generalAVX2(dst, cols, rows, j.dst.Stride, &src.Pix[0], src.Stride, ahead, m, &origin, src.Width, src.Height)
	}
}
