package warp

import (
	"image"

	"github.com/cellbench/cellbench/internal/simd"
)

// fillVectors fills a tile by an assembly routine. A compact tile reads inside the source and within compactRadius of
// its anchor, and the source's stride is below compactStride. It takes the routine with float32 positions, and any
// other tile takes the general routine. Each routine is called directly, because a call through a function value would
// move the arguments to the heap.
func (j *job) fillVectors(tile image.Rectangle, local *tileTransform, compact bool) {
	dst := &j.dst.Row(tile.Min.Y)[tile.Min.X]
	cols := tile.Dx()
	rows := tile.Dy()
	src := &j.src
	// The routines prefetch for the next tile, which lies tileWidth output columns to the right. ahead is about how far
	// that moves a read in src.Pix. The slopes, in source pixels per output column, are in the matrix's first column.
	xSlope, ySlope := local.m[0], local.m[3]
	columnsAhead := int(xSlope * tileWidth)
	rowsAhead := int(ySlope * tileWidth)
	ahead := rowsAhead*src.Stride + columnsAhead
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
	xh, yh, w := j.m.Project(float64(tile.Min.X), float64(tile.Min.Y))
	origin := [3]float64{xh, yh, w} // the homogeneous source position of the tile's top left pixel
	m := (*[9]float64)(&j.m)
	if j.vectors == simd.AVX512 {
		generalAVX512(dst, cols, rows, j.dst.Stride, &src.Pix[0], src.Stride, ahead, m, &origin, src.Width, src.Height)
	} else {
		generalAVX2(dst, cols, rows, j.dst.Stride, &src.Pix[0], src.Stride, ahead, m, &origin, src.Width, src.Height)
	}
}
