package warpcell

import (
	"sync/atomic"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/warp"
)

// The height and left margin of a band are not multiples of a tile's or a vector's size. So a pixel falls in a
// different part of a tile, and a different lane, than in the run that is being checked.
const (
	bandRows   = 61
	bandMargin = 5 // columns on the left
)

// bandsAgree reports whether the output matches a second run of [warp.Apply], made in bands of rows that cut the
// frame into different tiles. [warp.Reference] checks one row of each band, and any pixel on which the two runs
// differ.
func (p *problem) bandsAgree() bool {
	threads := max(p.Threads(), 1)
	buffers := make([][]uint16, threads) // each worker's, for the pixels of a band
	bands := kit.Pieces(p.height, bandRows)
	var failed atomic.Bool
	parallel.For(threads, p.channels*bands, p, func(p *problem, worker, i int) {
		if buffers[worker] == nil {
			buffers[worker] = make([]uint16, (bandMargin+p.width)*min(bandRows, p.height))
		}
		channel := i / bands
		top := (i % bands) * bandRows
		if !p.bandAgrees(channel, top, buffers[worker]) {
			failed.Store(true)
		}
	})
	return !failed.Load()
}

// bandAgrees reports whether the output matches the band whose first row is top. It overwrites buffer with the
// band's pixels.
func (p *problem) bandAgrees(channel, top int, buffer []uint16) bool {
	source, output := p.plane(p.in, channel), p.plane(p.out, channel)
	width := bandMargin + p.width
	band := warp.Plane{Pix: buffer, Width: width, Height: min(bandRows, p.height-top), Stride: width}
	const threads = 1 // the bands already run in parallel
	err := warp.Apply(band, source, p.matrixFrom(-bandMargin, top), threads)
	if err != nil {
		return false
	}
	bandNumber := top / bandRows
	sampled := bandNumber % band.Height // the row that the reference makes, which varies from band to band
	err = p.fillFromReference(band.Row(sampled)[bandMargin:], source, 0, top+sampled)
	if err != nil {
		return false
	}
	for i := range band.Height {
		want := band.Row(i)[bandMargin:]
		for x, got := range output.Row(top + i) {
			if got == want[x] {
				continue
			}
			// Either run may differ from the reference by 1, so the reference decides whether this pixel is wrong.
			err := p.fillFromReference(want[x:x+1], source, x, top+i)
			if err != nil || difference(got, want[x]) > leastTolerance {
				return false
			}
		}
	}
	return true
}

// fillFromReference overwrites pixels with the output of [warp.Reference], from pixel (x, y) rightwards.
func (p *problem) fillFromReference(pixels []uint16, source warp.Plane, x, y int) error {
	row := warp.Plane{Pix: pixels, Width: len(pixels), Height: 1, Stride: len(pixels)}
	return warp.Reference(row, source, p.matrixFrom(x, y))
}

// matrixFrom returns the transform of the part of the output whose top left pixel is (x, y).
func (p *problem) matrixFrom(x, y int) warp.Matrix {
	m := p.matrix
	// The constant terms are the homogeneous coordinates to which a matrix takes the pixel (0, 0).
	xh, yh, w := p.matrix.Project(float64(x), float64(y))
	m[xAxis*matrixSide+constantColumn] = xh
	m[yAxis*matrixSide+constantColumn] = yh
	m[wAxis*matrixSide+constantColumn] = w
	return m
}
