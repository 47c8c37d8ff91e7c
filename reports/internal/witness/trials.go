package witness

import (
	"errors"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/gemm"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/tdfir"
	"github.com/cellbench/cellbench/kernels/warp"
	"github.com/cellbench/cellbench/kernels/warp/warpcell"
	"github.com/cellbench/cellbench/reports/internal/witness/loops"
)

// These are the seeds of the random data in a trial's first and second inputs.
const (
	firstSeed  = 1
	secondSeed = 2
)

// AB returns a trial of the matrix product AB, on one tile of the size that the BIC thesis uses.
func AB() Trial {
	const rows, cols = 50, 100 // the product's shape
	const terms = 100          // the length of each of its sums
	a := noiseMatrix(rows, terms, firstSeed)
	b := noiseMatrix(terms, cols, secondSeed)
	want := gemm.New(rows, cols)
	gemm.MulPlain(want, a, b)
	return product("AB", want, a, b)
}

// AtB is like [AB], for the product AᵀB.
func AtB() Trial {
	const rows, cols = 100, 50
	const terms = 100
	a := noiseMatrix(terms, rows, firstSeed)
	b := noiseMatrix(terms, cols, secondSeed)
	want := gemm.New(rows, cols)
	gemm.MulTransPlain(want, a, b)
	return product("AtB", want, a, b)
}

// noiseMatrix returns a matrix of random elements between 0 and 1.
func noiseMatrix(rows, cols int, seed uint64) gemm.Matrix {
	m := gemm.New(rows, cols)
	copy(m.Data, kit.Noise[float64](rows*cols, seed, 0, 1))
	return m
}

// product returns a trial of the named function of package loops, which multiplies a by b and should produce want.
func product(function string, want, a, b gemm.Matrix) Trial {
	const epsilon = 0x1p-52 // the machine epsilon of a float64
	terms := b.Rows
	// Each term is below 1, so a sum is below terms. It is rounded once for each term.
	tolerance := float64(terms*terms) * epsilon
	return Trial{
		function:   function,
		iterations: len(want.Data) * terms,
		arguments: func(spe *cellmodel.SPE) []int {
			c := make([]float64, len(want.Data))
			args := placeSlices(spe, c, a.Data, b.Data)
			return append(args, want.Rows, want.Cols, terms)
		},
		verify: func(spe *cellmodel.SPE, args []int) error {
			productAt := sliceAddress(args, 0)
			return compare(spe, productAt, want.Data, tolerance)
		},
	}
}

// Filter returns a trial of one convolution from the slides on TDFIR, a bank of time-domain finite impulse response
// filters. The signal has the given number of samples, and the filter the given number of taps (coefficients).
func Filter(samples, taps int) Trial {
	signal := noiseRow(samples, firstSeed)
	filter := noiseRow(taps, secondSeed)
	outputs := samples + taps - 1
	want := tdfir.New(1, outputs)
	tdfir.ConvolvePlain(want, signal, filter)
	// tdfir.Tolerance is relative, so scale it by the modulus of a typical output. Real and imaginary parts both
	// average 1/2 in the inputs, so each tap adds (1/2 + i/2)² on average, whose modulus is 1/2.
	typicalOutput := float64(taps) / 2
	tolerance := tdfir.Tolerance(taps) * typicalOutput
	return Trial{
		function:   "Filter",
		iterations: samples * taps,
		arguments: func(spe *cellmodel.SPE) []int {
			outRe, outIm := kit.SplitComplex(make([]complex64, outputs))
			inRe, inIm := kit.SplitComplex(signal.Data)
			tapRe, tapIm := kit.SplitComplex(filter.Data)
			return placeSlices(spe, outRe, outIm, inRe, inIm, tapRe, tapIm)
		},
		verify: func(spe *cellmodel.SPE, args []int) error {
			re, im := kit.SplitComplex(want.Data)
			reAt := sliceAddress(args, 0)
			imAt := sliceAddress(args, 1)
			return errors.Join(compare(spe, reAt, re, tolerance), compare(spe, imAt, im, tolerance))
		},
	}
}

// noiseRow returns one row of n complex numbers, whose parts are random and between 0 and 1.
func noiseRow(n int, seed uint64) tdfir.Matrix {
	return tdfir.Matrix{Rows: 1, Cols: n, Data: kit.ComplexNoise(n, seed, 0, 1)}
}

// Warp returns a trial of one tile of the projective transform, with the double-precision constants of the slides' C
// code.
func Warp() Trial { return warpTile("Warp") }

// WarpSingle is [Warp] in single precision throughout.
func WarpSingle() Trial { return warpTile("WarpSingle") }

// warpTile returns a trial of the named function of package loops. The source image exactly fills the source buffer,
// the transform is the benchmark's, and the output tile is at the centre of the image.
func warpTile(function string) Trial {
	const (
		side   = loops.Pitch
		corner = (side - loops.BlockSize) / 2 // the tile's first row and column
		origin = 0                            // the source buffer's first row and column
		greys  = 1 << 16                      // the number of values of a pixel
	)
	matrix := warp.Frame(side, side)
	source := warp.NewPlane(side, side)
	copy(source.Pix, kit.Noise[uint16](side*side, firstSeed, 0, greys))
	return Trial{
		function:   function,
		iterations: loops.BlockSize * loops.BlockSize,
		arguments: func(spe *cellmodel.SPE) []int {
			var coeffs []float32
			for _, v := range matrix {
				coeffs = append(coeffs, float32(v))
			}
			tile := make([]uint16, loops.BlockSize*loops.BlockSize)
			args := placeSlices(spe, tile, source.Pix)
			coeffsAt := place(spe, coeffs)
			return append(args, coeffsAt, corner, corner, origin, origin)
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
			tileAt := sliceAddress(args, 0)
			return compare(spe, tileAt, want, warpcell.SlidesTolerance)
		},
	}
}
