package gemm

import "github.com/cellbench/cellbench/internal/simd"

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
	var rows, cols int // what the assembly covers
	switch {
	case level == simd.Portable: // packPortable copies everything
	case trans:
		rows, cols = wholeVectors(a.Cols), wholeVectors(a.Rows)
		for top := 0; top < rows; top += height {
			band := dst[top*a.Rows:]
			for i := top; i < min(top+height, rows); i += narrowLanes {
				transposeAVX2(&band[i-top], &a.Data[i*a.Stride], height, a.Stride, a.Rows)
			}
		}
	case level == simd.AVX512:
		rows, cols = a.Rows/height*height, a.Cols
		packAVX512(&dst[0], &a.Data[0], a.Stride, rows/height, cols)
	default:
		rows, cols = a.Rows/height*height, a.Cols
		packAVX2(&dst[0], &a.Data[0], a.Stride, rows/height, cols)
	}
	packPortable(dst, a, trans, height, rows, cols)
}

// wholeVectors rounds n down to a multiple of 4, since transposeAVX2 works in 4×4 squares.
func wholeVectors(n int) int { return n &^ (narrowLanes - 1) }

// transposeInto sets dst to srcᵀ.
func transposeInto(level simd.Level, dst, src *Matrix) {
	var rows, cols int // what the assembly covers
	if level != simd.Portable {
		rows, cols = wholeVectors(src.Rows), wholeVectors(src.Cols)
		for j := 0; j < cols; j += narrowLanes {
			transposeAVX2(&dst.Data[j], &src.Data[j*src.Stride], dst.Stride, src.Stride, src.Rows)
		}
	}
	transposePortable(dst, src, rows, cols)
}

// low computes the whole of AB, for an A of at most lowRows rows. level must not be simd.Portable.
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

// pairs computes c = Aᵀx with vectors, for a contiguous A of two rows and at least four columns.
func pairs(c, a, x *Matrix) { pairsAVX2(&c.Data[0], &a.Data[0], &x.Data[0], c.Rows) }
