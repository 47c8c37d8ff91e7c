package witness

import (
	"errors"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/tdfir"
	"github.com/cellbench/cellbench/kernels/warp"
	"github.com/cellbench/cellbench/reports/internal/witness/loops"
)

// These seed the noise in a trial's first input and in its second.
const (
	firstSeed  = 1
	secondSeed = 2
)

// AB is one of the BIC thesis's tiles of the product AB.
func AB() Trial {
	a := noiseMatrix(50, 100, firstSeed)
	b := noiseMatrix(100, 100, secondSeed)
	want := gemm.New(a.Rows, b.Cols)
	gemm.MulPlain(want, a, b)
	return product("AB", want, a, b)
}

// AtB is one of the BIC thesis's tiles of AᵀB.
func AtB() Trial {
	a := noiseMatrix(100, 100, firstSeed)
	b := noiseMatrix(100, 50, secondSeed)
	want := gemm.New(a.Cols, b.Cols)
	gemm.MulTransPlain(want, a, b)
	return product("AtB", want, a, b)
}

// noiseMatrix has elements from 0 to 1.
func noiseMatrix(rows, cols int, seed uint64) gemm.Matrix {
	m := gemm.New(rows, cols)
	copy(m.Data, kit.Noise[float64](rows*cols, seed, 0, 1))
	return m
}

// product is the trial of a function that multiplies a and b, and should give want.
func product(function string, want, a, b gemm.Matrix) Trial {
	const epsilon = 0x1p-52 // of a float64
	terms := b.Rows
	// Each term is below 1, so a sum is below terms. It is rounded once for each term.
	tolerance := float64(terms*terms) * epsilon
	return Trial{
		function: function,
		steps:    len(want.Data) * terms,
		arguments: func(spe *cellmodel.SPE) []int {
			c := make([]float64, len(want.Data))
			return append(placeSlices(spe, c, a.Data, b.Data), want.Rows, want.Cols, terms)
		},
		verify: func(spe *cellmodel.SPE, args []int) error { return compare(spe, args[0], want.Data, tolerance) },
	}
}

// Filter is one convolution of the TDFIR slides' bank.
func Filter(samples, taps int) Trial {
	signal := tdfir.Matrix{Rows: 1, Cols: samples, Data: kit.ComplexNoise(samples, firstSeed, 0, 1)}
	filter := tdfir.Matrix{Rows: 1, Cols: taps, Data: kit.ComplexNoise(taps, secondSeed, 0, 1)}
	outputs := samples + taps - 1
	want := tdfir.New(1, outputs)
	tdfir.ConvolvePlain(want, signal, filter)
	tolerance := tdfir.Tolerance(taps) * float64(taps) / 2 // an output is about taps/2 in size
	return Trial{
		function: "Filter",
		steps:    samples * taps,
		arguments: func(spe *cellmodel.SPE) []int {
			outRe, outIm := kit.SplitComplex(make([]complex64, outputs))
			inRe, inIm := kit.SplitComplex(signal.Data)
			tapRe, tapIm := kit.SplitComplex(filter.Data)
			return placeSlices(spe, outRe, outIm, inRe, inIm, tapRe, tapIm)
		},
		verify: func(spe *cellmodel.SPE, args []int) error {
			re, im := kit.SplitComplex(want.Data)
			reAt, imAt := args[0], args[2] // each is followed by its length
			return errors.Join(compare(spe, reAt, re, tolerance), compare(spe, imAt, im, tolerance))
		},
	}
}

// Warp is one tile of the projective transform, with the double-precision constants of the slides' C.
func Warp() Trial { return warpTile("Warp") }

// WarpSingle is [Warp] in single precision throughout.
func WarpSingle() Trial { return warpTile("WarpSingle") }

// warpTile is the tile at the centre of an image that just fills the source buffer, under the benchmark's transform.
func warpTile(function string) Trial {
	const (
		side      = loops.Pitch
		corner    = (side - loops.BlockSize) / 2 // the tile's first row and column
		origin    = 0                            // the source buffer's first row and column
		greys     = 1 << 16
		tolerance = 545 // what 8-bit weights can lose between black and white; see docs/kernels/warp.md
	)
	matrix := warp.Frame(side, side)
	source := warp.NewPlane(side, side)
	copy(source.Pix, kit.Noise[uint16](side*side, firstSeed, 0, greys))
	return Trial{
		function: function,
		steps:    loops.BlockSize * loops.BlockSize,
		arguments: func(spe *cellmodel.SPE) []int {
			var coeffs []float32
			for _, v := range matrix {
				coeffs = append(coeffs, float32(v))
			}
			tile := make([]uint16, loops.BlockSize*loops.BlockSize)
			args := placeSlices(spe, tile, source.Pix)
			return append(args, place(spe, coeffs), corner, corner, origin, origin)
		},
		verify: func(spe *cellmodel.SPE, args []int) error {
			whole := warp.NewPlane(side, side)
			if err := warp.Reference(whole, source, matrix); err != nil {
				return err
			}
			var want []uint16
			for y := range loops.BlockSize {
				row := whole.Row(corner + y)
				want = append(want, row[corner:corner+loops.BlockSize]...)
			}
			return compare(spe, args[0], want, tolerance)
		},
	}
}
