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
	room := make([][]uint16, threads) // for each worker's band
	bands := kit.Pieces(p.height, bandRows)
	var failed atomic.Bool
	parallel.For(threads, p.channels*bands, p, func(p *problem, worker, i int) {
		if room[worker] == nil {
			room[worker] = make([]uint16, (bandMargin+p.width)*min(bandRows, p.height))
		}
		channel := i / bands
		top := (i % bands) * bandRows
		if !p.bandAgrees(channel, top, room[worker]) {
			failed.Store(true)
		}
	})
	return !failed.Load()
}

// bandAgrees reports whether the output matches the band whose first row is top. It uses room for the band's
// pixels.
func (p *problem) bandAgrees(channel, top int, room []uint16) bool {
	source, output := p.plane(p.in, channel), p.plane(p.out, channel)
	width := bandMargin + p.width
	band := warp.Plane{Pix: room, Width: width, Height: min(bandRows, p.height-top), Stride: width}
	if warp.Apply(band, source, p.matrixFrom(-bandMargin, top), 1) != nil {
		return false
	}
	// exact overwrites pixels with the reference's output from (x, y) rightwards, and reports whether it succeeded.
	exact := func(pixels []uint16, x, y int) bool {
		row := warp.Plane{Pix: pixels, Width: len(pixels), Height: 1, Stride: len(pixels)}
		return warp.Reference(row, source, p.matrixFrom(x, y)) == nil
	}
	bandNumber := top / bandRows
	sampled := bandNumber % band.Height // the row that the reference makes, which varies from band to band
	if !exact(band.Row(sampled)[bandMargin:], 0, top+sampled) {
		return false
	}
	for i := range band.Height {
		want := band.Row(i)[bandMargin:]
		for x, got := range output.Row(top + i) {
			if got == want[x] {
				continue
			}
			// The second run may itself be 1 from the reference, so only the reference can excuse a difference.
			ok := exact(want[x:x+1], x, top+i)
			if !ok || difference(got, want[x]) > leastTolerance {
				return false
			}
		}
	}
	return true
}

// matrixFrom returns the transform of the part of the output whose top left pixel is (x, y).
func (p *problem) matrixFrom(x, y int) warp.Matrix {
	m := p.matrix
	xh, yh, w := p.matrix.Project(float64(x), float64(y))
	for row, v := range [matrixSide]float64{xh, yh, w} {
		m[row*matrixSide+constantColumn] = v
	}
	return m
}
