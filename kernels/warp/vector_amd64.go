package warp

import (
	"image"

	"github.com/cellbench/cellbench/internal/simd"
)

func (j *job) fillVectors(tile image.Rectangle, place placement, ahead int) {
	var origin [3]float64
	origin[0], origin[1], origin[2] = j.m.Project(float64(tile.Min.X), float64(tile.Min.Y))
	dst, src, m := &j.dst.Row(tile.Min.Y)[tile.Min.X], &j.src, (*[9]float64)(&j.m)

	// Direct calls keep the job on the stack.
	switch wide := j.vectors == simd.AVX512; {
	case wide && place == inside:
		insideAVX512(dst, tile.Dx(), tile.Dy(), j.dst.Stride, &src.Pix[0], src.Width, src.Height, src.Stride, m, &origin, ahead)
	case wide:
		edgeAVX512(dst, tile.Dx(), tile.Dy(), j.dst.Stride, &src.Pix[0], src.Width, src.Height, src.Stride, m, &origin, ahead)
	case place == inside:
		insideAVX2(dst, tile.Dx(), tile.Dy(), j.dst.Stride, &src.Pix[0], src.Width, src.Height, src.Stride, m, &origin, ahead)
	default:
		edgeAVX2(dst, tile.Dx(), tile.Dy(), j.dst.Stride, &src.Pix[0], src.Width, src.Height, src.Stride, m, &origin, ahead)
	}
}
