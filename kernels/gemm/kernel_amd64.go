package gemm

import (
	"github.com/cellbench/cellbench/internal/round"
	"github.com/cellbench/cellbench/internal/simd"
)

// outer computes what outerPortable does, with the vector instructions and the tile size of the given level.
func outer(level simd.Level, s *strip) {
	switch level {
	case simd.AVX512:
		outerAVX512(s)
	case simd.AVX2:
		outerAVX2(s)
	default:
		outerPortable(s)
	}
}

// inner computes what innerPortable does, with the vector instructions of the given level.
func inner(level simd.Level, s *strip) {
	switch level {
	case simd.AVX512:
		innerAVX512(s)
	case simd.AVX2:
		innerAVX2(s)
	default:
		innerPortable(s)
	}
}

// pack copies a, or its transpose, into dst in the layout of packPortable, with the tile height of the given level.
// The assembly copies the bulk, and packPortable copies the remaining rows and columns.
func pack(level simd.Level, dst []float64, a Matrix, trans bool) {
	height := tiles[level].rows
	var done corner
	switch {
	case level == simd.Portable: // packPortable copies everything
	case trans:
		done = corner{rows: wholeVectors(a.Cols), cols: wholeVectors(a.Rows)}
		for top := 0; top < done.rows; top += height {
			band := dst[top*a.Rows:] // height rows of aᵀ, column-major, so its stride is height
			bottom := min(top+height, done.rows)
			for i := top; i < bottom; i += narrowLanes { // four columns of a become four rows of the band
				to := &band[i-top]
				from := &a.Data[i*a.Stride]
				transposeAVX2(to, from, height, a.Stride, a.Rows)
			}
		}
	default:
		bands := a.Rows / height
		done = corner{rows: bands * height, cols: a.Cols}
		if level == simd.AVX512 {
			packAVX512(&dst[0], &a.Data[0], a.Stride, bands, a.Cols)
		} else {
			packAVX2(&dst[0], &a.Data[0], a.Stride, bands, a.Cols)
		}
	}
	packPortable(dst, a, trans, height, done)
}

// wholeVectors rounds n down to a multiple of 4, since transposeAVX2 works in 4×4 squares.
func wholeVectors(n int) int { return round.AlignDown(n, narrowLanes) }

// transposeInto sets dst to srcᵀ.
func transposeInto(level simd.Level, dst, src *Matrix) {
	var done corner
	if level != simd.Portable {
		done = corner{rows: wholeVectors(src.Rows), cols: wholeVectors(src.Cols)}
		for j := 0; j < done.cols; j += narrowLanes {
			transposeAVX2(&dst.Data[j], &src.Data[j*src.Stride], dst.Stride, src.Stride, src.Rows)
		}
	}
	transposePortable(dst, src, done)
}

// low computes the whole of AB, for an A of at most lowRows rows. No matrix may be empty, and level must not be
// simd.Portable.
func low(level simd.Level, c, a, b *Matrix) {
	if level == simd.AVX512 {
		lowAVX512((*view)(c), (*view)(a), (*view)(b))
	} else {
		lowAVX2((*view)(c), (*view)(a), (*view)(b))
	}
}

// A view has the fields of a Matrix. The generated declarations of the assembly routines use this unnamed type.
type view = struct {
	Rows, Cols, Stride int
	Data               []float64
}

// pairs computes c = Aᵀx with AVX2, for a contiguous A of two rows and at least four columns.
func pairs(c, a, x *Matrix) { pairsAVX2(&c.Data[0], &a.Data[0], &x.Data[0], c.Rows) }
